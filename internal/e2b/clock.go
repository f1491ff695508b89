package e2b

import (
	"net/http"
	"time"
)

// clockReading pairs the server's time with the local time at which it was read.
type clockReading struct{ server, local time.Time }

func (c *Client) readClock(header http.Header) {
	if date, err := http.ParseTime(header.Get("Date")); err == nil {
		c.clock.Store(&clockReading{date, time.Now()})
	}
}

// Now returns the server's time, going by its latest Date header, which is up to
// a second behind. Until a reply has had one, it is this machine's time.
func (c *Client) Now() time.Time {
	if reading := c.clock.Load(); reading != nil {
		return reading.server.Add(time.Since(reading.local))
	}
	return time.Now()
}
