package simulator

import (
	"context"
	"slices"
	"sync"
	"time"
)

// UntilReleased is a value for Fault.ActAfter: the request is held until ReleaseLate is called.
const UntilReleased time.Duration = -1

// actLater carries a request out after its caller has had a gateway's reply, or none.
func (s *Server) actLater(c *call, delay time.Duration) {
	c.Request = c.WithContext(context.WithoutCancel(c.Context()))
	act := sync.OnceFunc(func() {
		if !s.isClosed() {
			s.act(c)
		}
	})
	s.mu.Lock()
	defer s.mu.Unlock()
	s.late = append(s.late, act)
	if delay != UntilReleased {
		time.AfterFunc(delay, act)
	}
}

// ReleaseLate carries out, in order, the requests that a Fault's ActAfter still holds.
// It returns when the server has acted on all of them.
func (s *Server) ReleaseLate() {
	s.mu.Lock()
	late := slices.Clone(s.late)
	s.mu.Unlock()
	for _, act := range late {
		act()
	}
}
