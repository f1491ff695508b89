package e2b

import (
	"context"
	"net/http"
	"sync"
	"time"

	"github.com/hashicorp/terraform-plugin-log/tflog"
)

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

	ctx, cancel := context.WithCancel(ctx)
	var renewing sync.WaitGroup
	renewing.Go(func() {
		for Sleep(ctx, time.Duration(leaseSeconds)*time.Second/3) == nil {
			if err := c.send(ctx, extend); err != nil {
				tflog.Warn(ctx, "Could not extend a sandbox's life", map[string]any{"sandbox_id": id, "cause": err.Error()})
			}
		}
	})
	return func() { cancel(); renewing.Wait() }, nil
}
