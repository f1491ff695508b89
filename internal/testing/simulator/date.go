package simulator

import (
	"net/http"
	"time"
)

// SetDateOffset replaces Config.DateOffset, so that the Date header jumps.
func (s *Server) SetDateOffset(offset time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.config.DateOffset = offset
}

// setDate dates a reply, and then lets its time in transit pass.
func (s *Server) setDate(header http.Header, transit time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	header.Set("Date", s.clock.now().Add(s.config.DateOffset).Format(http.TimeFormat))
	if s.config.NoDate {
		header["Date"] = nil // Keeps net/http from adding its own.
	}
	s.clock.offset += transit
}
