package e2b

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/hashicorp/terraform-plugin-log/tflog"
)

type timeoutBody struct {
	Seconds int64 `json:"timeout"`
}

// Connect resumes a paused sandbox for the given time, waiting for room under
// the team's quota. A running sandbox's life is lengthened, never shortened.
func (c *Client) Connect(ctx context.Context, id string, timeoutSeconds int64) (Connection, error) {
	legacy := call{
		method: http.MethodPost, path: route("/sandboxes/%s/connect", id), body: timeoutBody{timeoutSeconds}, subject: "sandbox",
	}
	current := legacy
	current.path = "/v2" + legacy.path
	return WaitForQuota(ctx, func() (Connection, error) { return c.eitherGeneration(ctx, current, legacy) })
}

// SetTimeout makes a running sandbox expire that many seconds from now, or at the
// plan's maximum if that comes first. A paused sandbox answers as if it were gone.
func (c *Client) SetTimeout(ctx context.Context, id string, seconds int64) error {
	return c.send(ctx, call{
		method: http.MethodPost, path: route("/sandboxes/%s/timeout", id), body: timeoutBody{seconds}, subject: "sandbox",
	})
}

// Pause pauses a sandbox. One that is already paused is no error. It sends nothing once ctx has ended,
// and waits for what it has sent. A pause that costs the sandbox its work gives a LostError.
func (c *Client) Pause(ctx context.Context, id string) error {
	sandbox, err := c.Sandbox(ctx, id)
	if err != nil {
		return err
	}
	return c.pauseIfRunning(ctx, sandbox)
}

func (c *Client) pauseIfRunning(ctx context.Context, sandbox Sandbox) error {
	if sandbox.State == Paused {
		return nil
	}
	return c.carryOut(ctx, save{run: sandbox, send: func(ctx context.Context) error { return c.postPause(ctx, sandbox.ID) }})
}

func (c *Client) postPause(ctx context.Context, id string) error {
	return c.send(ctx, call{method: http.MethodPost, path: route("/sandboxes/%s/pause", id), subject: "sandbox", unrepeatable: true})
}

// Kill ends a running or paused sandbox. One that is already gone is no error.
func (c *Client) Kill(ctx context.Context, id string) error {
	return IgnoreNotFound(c.send(ctx, call{method: http.MethodDelete, path: route("/sandboxes/%s", id), subject: "sandbox"}))
}

// Discard is Kill for cleaning up: it goes ahead after an interrupt or a timeout.
func (c *Client) Discard(ctx context.Context, id string) error {
	ctx, cancel := WithGracePeriod(ctx)
	defer cancel()
	return c.Kill(ctx, id)
}

// WhileRunning calls act on a running sandbox. A paused one is resumed for
// timeoutSeconds first and paused again afterwards, unless the run was interrupted.
// If act fails with ErrNotFound, as when the sandbox has just paused, it is called once more.
func (c *Client) WhileRunning(ctx context.Context, id string, timeoutSeconds int64, act func(Connection) error) error {
	sandbox, err := c.Sandbox(ctx, id)
	if err != nil {
		return err
	}
	if sandbox.State == Running {
		if err := act(sandbox.Connection()); !errors.Is(err, ErrNotFound) {
			return err
		}
		if sandbox, err = c.Sandbox(ctx, id); err != nil {
			return err
		}
	}
	if sandbox.State == Running {
		return act(sandbox.Connection())
	}

	connection, err := c.Connect(ctx, id, timeoutSeconds)
	if err != nil {
		if MayHaveActed(err) {
			err = errors.Join(err, c.pauseAgain(ctx, id, time.Time{}))
		}
		return err
	}
	err = act(connection)
	if _, lost := errors.AsType[*LostError](err); lost {
		return err
	}
	return errors.Join(err, c.pauseAgain(ctx, id, sandbox.EndAt))
}

// pauseAgain undoes a resume, also after a timeout. A sandbox that is back in the save of resumedFrom has lost its work.
func (c *Client) pauseAgain(ctx context.Context, id string, resumedFrom time.Time) error {
	graceful, cancel := WithGracePeriod(ctx)
	defer cancel()
	// Only an interrupt stops the pause. The deadline may pass at any point from here on.
	pausing, stop := context.WithCancel(graceful)
	defer stop()
	stopIfInterrupted := func() {
		if ctx.Err() != nil && !errors.Is(ctx.Err(), context.DeadlineExceeded) && !errors.Is(context.Cause(ctx), context.DeadlineExceeded) {
			stop()
		}
	}
	stopIfInterrupted()
	defer context.AfterFunc(ctx, stopIfInterrupted)()

	sandbox, err := c.Sandbox(graceful, id)
	if err == nil && sandbox.State == Paused && sandbox.EndAt.Equal(resumedFrom) {
		return sandbox.SetBackError(nil)
	}
	if err == nil {
		err = c.pauseIfRunning(pausing, sandbox)
	}
	if _, lost := errors.AsType[*LostError](err); err == nil || lost || errors.Is(err, ErrNotFound) || errors.Is(err, ErrOutcomeUnknown) {
		return err
	}
	// Terraform drops the error of an action that was interrupted.
	tflog.Warn(ctx, "A sandbox was resumed and still runs", map[string]any{"sandbox_id": id})
	return fmt.Errorf("sandbox %s was resumed and still runs, until it is paused or times out: %w", id, err)
}

// Resume is Connect for a paused sandbox. A running one is left as it is.
func (c *Client) Resume(ctx context.Context, id string, timeoutSeconds int64) (Connection, error) {
	sandbox, err := c.Sandbox(ctx, id)
	if err != nil || sandbox.State == Running {
		return sandbox.Connection(), err
	}
	return c.Connect(ctx, id, timeoutSeconds)
}
