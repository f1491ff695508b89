package sandbox

import (
	"context"
	"time"

	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b"
)

// clockTolerance is how far apart two readings of one clock can be, given whole seconds and time in transit.
const clockTolerance = 3 * time.Second

// measureDateSkew returns how far the Date header is ahead of the clock that E2B stamps sandboxes
// with, rounded up. startedAt must be that of a sandbox that has just started.
func measureDateSkew(api *e2b.Client, startedAt time.Time) time.Duration {
	if skew := api.Now().Sub(startedAt); skew.Abs() > clockTolerance {
		return skew + time.Second
	}
	return 0
}

// estimateNow estimates the time on E2B's clock during a run. A gateway may set the Date header, so the
// header is trusted only if this machine's clock agrees with it, or if dateSkew is known (not nil).
func estimateNow(api *e2b.Client, run e2b.Sandbox, dateSkew *time.Duration) time.Time {
	now := time.Now()
	if date := api.Now(); date.Sub(now).Abs() <= clockTolerance {
		now = date
	} else if dateSkew != nil {
		now = date.Add(-*dateSkew)
	}
	if now.Before(run.StartedAt) || now.After(run.EndAt) {
		return run.StartedAt
	}
	return now
}

// momentAfterSaves returns a time on E2B's clock that is later than all past saves of a running
// sandbox, and not later than any future one. before is an earlier read of the sandbox.
func momentAfterSaves(ctx context.Context, api *e2b.Client, before e2b.Sandbox, dateSkew *time.Duration) (time.Time, error) {
	// A snapshot or a fork may have saved the run a moment ago, and E2B gives its time in whole seconds.
	if before.State == e2b.Running {
		wait := time.Second
		if dateSkew != nil && *dateSkew != 0 {
			wait += clockTolerance // With a measured skew, the estimate can be that much too early.
		}
		if err := e2b.Sleep(ctx, wait); err != nil {
			return time.Time{}, err
		}
	}
	run, err := api.Sandbox(ctx, before.ID)
	if before.State == e2b.Paused {
		return run.StartedAt, err
	}
	return estimateNow(api, run, dateSkew), err
}
