package e2b

import (
	"context"
	"errors"
	"net/http"
)

// eitherGeneration makes the cloud's call, or the older one on a server that does not know it.
func (c *Client) eitherGeneration(ctx context.Context, current, legacy call) (Connection, error) {
	if c.lacksV2Sandboxes.Load() {
		return fetch[Connection](ctx, c, legacy)
	}
	connection, currentErr := fetch[Connection](ctx, c, current)
	if !mayLackRoute(currentErr) {
		return connection, currentErr
	}
	connection, err := fetch[Connection](ctx, c, legacy)
	switch {
	case errors.Is(err, ErrUnknownRoute):
		return connection, currentErr
	case err == nil || errors.Is(currentErr, ErrUnknownRoute):
		c.lacksV2Sandboxes.Store(true)
	}
	return connection, err
}

// mayLackRoute reports whether a refusal could be a router's. Each router has its own wording, so
// this errs towards yes: the server did not act, and the older route repeats a real refusal.
func mayLackRoute(err error) bool {
	refusal, ok := errors.AsType[*Error](err)
	if !ok {
		return false
	}
	switch refusal.Status {
	case http.StatusNotFound, http.StatusMethodNotAllowed, http.StatusNotImplemented:
		return true
	}
	return errors.Is(err, ErrUnknownRoute) || errors.Is(err, ErrNotE2B) && !IsTransient(err) && !MayHaveActed(err)
}
