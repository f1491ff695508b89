package e2b

import (
	"context"
	"net/http"
	"sync"
	"time"

	"github.com/hashicorp/terraform-plugin-log/tflog"
)

// KeepAlive renews a running sandbox's timeout until stop is called, so that
// it lasts as long as this process needs it and not much longer.
func (c *Client) KeepAlive(ctx context.Context, id string, leaseSeconds int64) (stop func()) {
	return keepRenewing(ctx, id, leaseSeconds, func(ctx context.Context) error { return c.SetTimeout(ctx, id, leaseSeconds) })
}

// Hold keeps a running sandbox from timing out until release is called. Unlike
// KeepAlive it never shortens the sandbox's life, so it suits one that is not ours.
// A paused sandbox answers as if it were gone.
func (c *Client) Hold(ctx context.Context, id string, leaseSeconds int64) (release func(), err error) {
	type refresh struct {
		Seconds int64 `json:"duration"`
	}
	extend := call{method: http.MethodPost, path: route("/sandboxes/%s/refreshes", id), body: refresh{leaseSeconds}, subject: "sandbox"}
	if err := c.send(ctx, extend); err != nil {
		return nil, err
	}
	return keepRenewing(ctx, id, leaseSeconds, func(ctx context.Context) error { return c.send(ctx, extend) }), nil
}

// keepRenewing calls renew each time a third of the lease has passed, so that one failure does not end it.
func keepRenewing(ctx context.Context, id string, leaseSeconds int64, renew func(context.Context) error) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var renewing sync.WaitGroup
	renewing.Go(func() {
		for Sleep(ctx, time.Duration(leaseSeconds)*time.Second/3) == nil {
			if err := renew(ctx); err != nil {
				tflog.Warn(ctx, "Could not renew a sandbox's timeout", map[string]any{"sandbox_id": id, "cause": err.Error()})
			}
		}
	})
	return func() { cancel(); renewing.Wait() }
}
