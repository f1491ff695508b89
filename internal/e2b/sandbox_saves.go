package e2b

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// LostError says that a sandbox lost its work: it is gone, or went back to an older save.
// It does not unwrap, so that no caller takes it for a failure to retry or to ignore.
type LostError struct {
	SandboxID string
	// SetBack is true if the sandbox still exists, paused as it was at SavedAt.
	SetBack bool
	SavedAt time.Time
	// Cause is the failure of the pause or snapshot, if the loss followed one.
	Cause error
}

func (e *LostError) Error() string {
	text := fmt.Sprintf("sandbox %s was lost, with all its files and processes", e.SandboxID)
	if e.SetBack {
		text = fmt.Sprintf("sandbox %s went back to its save of %s. It is paused, and all changes since then are lost",
			e.SandboxID, e.SavedAt.UTC().Format(time.RFC3339))
	}
	if e.Cause != nil {
		text += ". E2B drops a running sandbox when it fails to save it: " + e.Cause.Error()
	}
	return text
}

// SavedBefore reports whether the sandbox is paused in a save that lacks what happened from that moment on.
// Only EndAt tells: E2B updates StartedAt even when a pause fails.
func (s ListedSandbox) SavedBefore(moment time.Time) bool {
	return s.State == Paused && s.EndAt.Before(moment.Truncate(time.Microsecond))
}

// SetBackError describes a paused sandbox that went back to the save it is in.
func (s ListedSandbox) SetBackError(cause error) error {
	return &LostError{SandboxID: s.ID, SetBack: true, SavedAt: s.EndAt, Cause: cause}
}

// MomentAfterSaves returns a time on E2B's clock that is later than every save of a running sandbox so far,
// and not later than any to come. before is an earlier read of the sandbox. dateSkew is nil if it is not known.
func (c *Client) MomentAfterSaves(ctx context.Context, before Sandbox, dateSkew *time.Duration) (time.Time, error) {
	// A snapshot or a fork may have saved the run just now, and E2B gives its time in whole seconds.
	if before.State == Running {
		wait := time.Second
		if dateSkew != nil && *dateSkew != 0 {
			wait += clockTolerance // A measured skew makes the estimate that much earlier.
		}
		if err := Sleep(ctx, wait); err != nil {
			return time.Time{}, err
		}
	}
	run, err := c.Sandbox(ctx, before.ID)
	if before.State == Paused {
		return run.StartedAt, err
	}
	return c.timeDuring(run, dateSkew), err
}

// clockTolerance is how far apart two readings of one clock can be, given whole seconds and time in transit.
const clockTolerance = 3 * time.Second

// DateSkew returns how far the Date header is ahead of the clock that E2B stamps sandboxes with, or a little more.
// startedAt is that of a sandbox that has just started.
func (c *Client) DateSkew(startedAt time.Time) time.Duration {
	if skew := c.Now().Sub(startedAt); skew.Abs() > clockTolerance {
		return skew + time.Second
	}
	return 0
}

// timeDuring is the one estimate of E2B's time during a run. A gateway may set the Date header, so
// that counts only if this machine's clock agrees with it, or its skew is known.
func (c *Client) timeDuring(run Sandbox, dateSkew *time.Duration) time.Time {
	now := time.Now()
	if date := c.Now(); date.Sub(now).Abs() <= clockTolerance {
		now = date
	} else if dateSkew != nil {
		now = date.Add(-*dateSkew)
	}
	if now.Before(run.StartedAt) || now.After(run.EndAt) {
		return run.StartedAt
	}
	return now
}

// save is a pause or a snapshot. E2B drops the sandbox when one fails, or when its caller hangs up.
type save struct {
	// run is a read that shows the sandbox running.
	run  Sandbox
	send func(context.Context) error
	// check follows a failure that the server may have acted on. It reports whether the snapshot was taken
	// all the same, and cleans up if not. It is nil for a pause, whose result the sandbox itself shows.
	check func(ctx context.Context, failure error) (taken bool, err error)
}

// carryOut begins no request once ctx has ended, and waits for each one that it has sent.
// It repeats one only after a read shows the same run still running.
func (c *Client) carryOut(ctx context.Context, s save) error {
	var first error
	for attempt := 0; ; attempt++ {
		if ctx.Err() != nil {
			return errors.Join(ctx.Err(), first)
		}
		sentAt := c.timeDuring(s.run, nil)
		failure := s.send(WithoutRetries(context.WithoutCancel(ctx)))
		if failure == nil {
			return nil
		}
		reported := failure
		if first == nil {
			first = failure
		} else if first.Error() != failure.Error() {
			reported = fmt.Errorf("%s; the last try failed too: %w", first.Error(), failure)
		}
		mayPass := IsTransient(failure) || errors.Is(failure, ErrSandboxBusy)
		if !mayPass && !MayHaveActed(failure) && !errors.Is(failure, ErrAlreadyPaused) {
			return reported
		}

		var taken bool
		var checkErr error
		if s.check != nil && MayHaveActed(failure) {
			taken, checkErr = s.check(ctx, failure)
		}
		retry := mayPass && !taken && checkErr == nil && attempt < c.config.MaxRetries
		if retry {
			_ = Sleep(ctx, DelayAfter(failure, attempt)) // An interrupt is reported at the top of the loop.
		}
		state, err := c.stateAfter(ctx, s.run, sentAt, reported)
		switch {
		case err != nil:
			return errors.Join(err, checkErr)
		case taken, state == Paused && s.check == nil:
			return nil
		case !retry, state == Paused:
			return WithCancellation(ctx, errors.Join(reported, checkErr))
		}
	}
}

// stateAfter reads what a failed save did to a run. It gives an error unless the run goes on or was saved.
func (c *Client) stateAfter(ctx context.Context, run Sandbox, sentAt time.Time, failure error) (SandboxState, error) {
	ctx, cancel := WithGracePeriod(ctx)
	defer cancel()
	// Reads show a sandbox as paused until E2B notices that the connection broke.
	_ = Sleep(ctx, 2*shortestBackoff)
	sandbox, err := c.Sandbox(ctx, run.ID)

	// E2B's own 500 says that the save failed. After a gateway's error, only the time of the save tells.
	saveFailed := errors.Is(failure, ErrInternal)
	switch {
	case errors.Is(err, ErrNotFound):
		return "", &LostError{SandboxID: run.ID, Cause: failure}
	case err != nil:
		return "", fmt.Errorf("%w; %w, which can lose sandbox %s, and reading it failed: %s", failure, ErrOutcomeUnknown, run.ID, err.Error())
	case saveFailed && sandbox.State == Paused, sandbox.SavedBefore(sentAt):
		return "", sandbox.SetBackError(failure)
	case sandbox.State == Running && sandbox.StartedAt.Sub(run.StartedAt).Abs() > time.Millisecond:
		return "", fmt.Errorf("%s; %w. Something has resumed sandbox %s since, so check that it did not go back to an older save",
			failure.Error(), ErrOutcomeUnknown, run.ID)
	}
	return sandbox.State, nil
}
