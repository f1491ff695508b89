package e2b

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"time"
)

const (
	// defaultStallLimit is how long a connection may move no byte. It is above
	// the 70 s that E2B allows itself to start, pause or snapshot a sandbox.
	defaultStallLimit = 90 * time.Second
	// maxStalls is how many tries of one request may stall, whatever MaxRetries is.
	maxStalls = 3

	// readBudget is the time for all tries of a read, so that none holds up a plan for two minutes.
	readBudget = 110 * time.Second
	// earlyReadStallLimit cuts off a silent try early if another can follow. That leaves the last one 70 s.
	earlyReadStallLimit = 20 * time.Second
	// A plan may make the same read twice, and must not wait two minutes each time. So once a read has
	// used up readBudget, reads of the same URL get only hungReadBudget until hungReadMemory has passed.
	hungReadBudget = 3 * time.Second
	hungReadMemory = 2 * time.Minute
)

// ErrStalled means that a connection stayed open, but stopped moving or did not finish in time.
var ErrStalled = errors.New("the connection stalled")

// stallLimitVariable is empty in a release. Tests set it with the linker's -X
// flag, to name an environment variable that shortens the stall limit.
var stallLimitVariable string

// StallLimit returns how long a connection may move no byte before it is given up.
func (c *Client) StallLimit() time.Duration {
	fromEnvironment, _ := time.ParseDuration(os.Getenv(stallLimitVariable))
	return cmp.Or(c.config.StallLimit, fromEnvironment, defaultStallLimit)
}

// stallGuard is the transport for the tries of one request. It cancels a try that stalls.
type stallGuard struct {
	transport http.RoundTripper
	// limit is how long a try may move no byte in either direction.
	limit time.Duration
	// longestTry, if set, also ends a try that keeps moving.
	longestTry time.Duration
	// budget is set for a read, and is the time that all its tries may take.
	budget  time.Duration
	retries *Retries

	tryStarted time.Time
	spent      time.Duration
	stalls     int
}

// guardFor returns the guard for a request.
func (c *Client) guardFor(req Request, retries *Retries) *stallGuard {
	guard := &stallGuard{transport: c.transport, limit: c.StallLimit(), retries: retries}
	switch {
	case req.Streams:
	case req.Method == http.MethodGet:
		guard.budget = readBudget
		if _, hung := c.hungReads.Load(req.URL.String()); hung {
			guard.budget = hungReadBudget
		}
	default:
		guard.longestTry = defaultStallLimit
	}
	return guard
}

// rememberHungRead shortens the next tries of a read that has used up its budget.
func (c *Client) rememberHungRead(req Request, guard *stallGuard) {
	if guard.budget == readBudget && guard.spent >= readBudget {
		key := req.URL.String()
		c.hungReads.Store(key, true)
		time.AfterFunc(hungReadMemory, func() { c.hungReads.Delete(key) })
	}
}

// limits returns how long the next try may stay silent, and how long it may take, where zero is for ever.
func (g *stallGuard) limits() (silence, total time.Duration) {
	if g.budget == 0 {
		return g.limit, g.longestTry
	}
	silence = g.limit
	if g.stalls < maxStalls-1 && g.retries.Left() {
		silence = min(silence, earlyReadStallLimit)
	}
	return silence, g.budget - g.spent
}

// endTry records how a try ended, and reports whether there is time for another.
func (g *stallGuard) endTry(failure error) bool {
	g.spent += time.Since(g.tryStarted)
	if errors.Is(failure, ErrStalled) {
		g.stalls++
		// What cut this connection off has probably cut off the idle ones too.
		(&http.Client{Transport: g.transport}).CloseIdleConnections()
	}
	return g.stalls < maxStalls && (g.budget == 0 || g.spent < g.budget)
}

func (g *stallGuard) RoundTrip(req *http.Request) (*http.Response, error) {
	g.tryStarted = time.Now()
	silence, total := g.limits()
	try := startWatch(req.Context(), silence, total)

	req = req.WithContext(try.ctx)
	if req.Body != nil && req.Body != http.NoBody {
		req.Body = watchedBody{req.Body, try}
	}
	if getBody := req.GetBody; getBody != nil {
		req.GetBody = func() (io.ReadCloser, error) {
			body, err := getBody()
			return watchedBody{body, try}, err
		}
	}
	resp, err := g.transport.RoundTrip(req)
	if err != nil {
		defer try.stop()
		return nil, try.explain(err)
	}
	try.moved()
	resp.Body = watchedReply{watchedBody{resp.Body, try}}
	return resp, nil
}

// watch cancels the context of one try when the try stalls.
type watch struct {
	ctx   context.Context
	moved func()
	stop  func()
}

func startWatch(ctx context.Context, silence, total time.Duration) *watch {
	ctx, cancel := context.WithCancelCause(ctx)
	cancelAfter := func(limit time.Duration, format string) *time.Timer {
		return time.AfterFunc(limit, func() { cancel(fmt.Errorf(format, ErrStalled, limit.Round(time.Second/10))) })
	}
	silent := cancelAfter(silence, "%w: nothing was sent or received for %v")
	context.AfterFunc(ctx, func() { silent.Stop() })
	if total > 0 {
		overdue := cancelAfter(total, "%w: the reply was not complete after %v")
		context.AfterFunc(ctx, func() { overdue.Stop() })
	}
	return &watch{ctx: ctx, moved: func() { silent.Reset(silence) }, stop: func() { cancel(nil) }}
}

// explain names the stall in place of the cancellation that it caused, which would read as an interrupt.
func (w *watch) explain(err error) error {
	if cause := context.Cause(w.ctx); err != nil && !errors.Is(err, io.EOF) && errors.Is(cause, ErrStalled) {
		return cause
	}
	return err
}

// watchedBody tells its watch of each byte that moves.
type watchedBody struct {
	io.ReadCloser
	watch *watch
}

func (b watchedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if n > 0 {
		b.watch.moved()
	}
	return n, b.watch.explain(err)
}

// watchedReply also ends the watch when it is closed.
type watchedReply struct{ watchedBody }

func (r watchedReply) Close() error {
	defer r.watch.stop()
	return r.ReadCloser.Close()
}
