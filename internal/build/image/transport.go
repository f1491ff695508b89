package image

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net/http"
	"net/url"
	"time"

	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b"
)

const (
	// lookupStallLimit keeps all the tries of a lookup from holding up a plan for two minutes.
	lookupStallLimit = 30 * time.Second
	maxStalls        = 3
	// longestWait is the longest Retry-After that is waited for. A registry's quota may last for hours.
	longestWait = 30 * time.Second
)

func (c *Client) lookupTransport() http.RoundTripper {
	return typedErrors{c.api.ForeignTransport(min(c.api.StallLimit(), lookupStallLimit))}
}

func (c *Client) downloadTransport() http.RoundTripper {
	return typedErrors{c.api.ForeignTransport(c.api.StallLimit())}
}

// typedErrors reports a failed connection as *e2b.ConnectionError, and a temporary refusal as *statusError.
type typedErrors struct{ transport http.RoundTripper }

func (t typedErrors) RoundTrip(req *http.Request) (*http.Response, error) {
	resp, err := t.transport.RoundTrip(req)
	if _, plainHTTP := errors.AsType[tls.RecordHeaderError](err); plainHTTP {
		return nil, http.ErrSchemeMismatch
	}
	if err != nil {
		return nil, e2b.NewConnectionError(req.URL, err)
	}
	if refusal := newStatusError(req, resp); refusal.isTemporary() {
		resp.Body.Close()
		return nil, refusal
	}
	resp.Body = typedBody{resp.Body, req.URL}
	return resp, nil
}

type typedBody struct {
	io.ReadCloser
	url *url.URL
}

func (b typedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = e2b.NewConnectionError(b.url, err)
	}
	return n, err
}

// retry repeats try after a temporary failure, as often as the provider's max_retries allows.
func (c *Client) retry(ctx context.Context, try func() error) error {
	retries, stalls := c.api.NewRetries(), 0
	for {
		err := try()
		if err == nil {
			return nil
		}
		if errors.Is(err, e2b.ErrStalled) {
			stalls++
		}
		temporary, wait := e2b.IsTransient(err), time.Duration(0)
		if refusal, ok := errors.AsType[*statusError](err); ok {
			temporary, wait = refusal.isTemporary(), refusal.retryAfter
		}
		if temporary && retries.Left() && stalls < maxStalls && wait <= longestWait &&
			e2b.Sleep(ctx, wait) == nil && retries.Wait(ctx, errors.New(safeText(err))) == nil {
			continue
		}
		if ctx.Err() != nil {
			return interruptedError{ctx.Err()}
		}
		return err
	}
}
