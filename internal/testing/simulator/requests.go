package simulator

import (
	"net/http"
	"net/url"
	"slices"
	"time"
)

// Request is an entry of the request log.
type Request struct {
	// At is when it arrived, on the simulator's clock.
	At     time.Time
	Method string
	// Path is escaped as it was sent.
	Path   string
	Route  Route
	Query  url.Values
	Header http.Header
	// Body is empty for an upload, whose size is ContentLength.
	Body          []byte
	ContentLength int64
	// Status is that of the reply, even a lost one. It is zero until there is one.
	Status int
}

// IsWrite reports whether the request asks for a change.
func (r Request) IsWrite() bool { return r.Method != http.MethodGet }

// Requests returns the requests for any of the routes, or all of them, in order
// of arrival.
func (s *Server) Requests(routes ...Route) []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	var requests []Request
	for _, r := range s.requests {
		if len(routes) == 0 || slices.Contains(routes, r.Route) {
			requests = append(requests, *r)
		}
	}
	return requests
}

// ResetRequests empties the request log.
func (s *Server) ResetRequests() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = nil
}

// AfterEach has observe called for every request, after the server has acted
// and before it replies. Calls may overlap.
func (s *Server) AfterEach(observe func(Request)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.observers = append(s.observers, observe)
}

func (s *Server) logArrival(c *call) *Request {
	entry := &Request{
		At:            c.arrived,
		Method:        c.Method,
		Path:          c.URL.EscapedPath(),
		Route:         c.operation.route,
		Query:         c.URL.Query(),
		Header:        c.Header.Clone(),
		Body:          c.body,
		ContentLength: c.ContentLength,
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.config.NoRequestLog {
		s.requests = append(s.requests, entry)
	}
	return entry
}

func (s *Server) logOutcome(entry *Request, answer *reply) (Request, []func(Request)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if answer != nil {
		entry.Status = answer.status
	}
	return *entry, s.observers
}
