package fleet

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/hashicorp/terraform-plugin-log/tflog"

	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b"
	"github.com/e2b-tf/terraform-provider-e2b/internal/policy"
)

// mostCorrections is how often a timeout that came out too late is set again.
const mostCorrections = 3

// checkClock asks for the sandbox's newest metric when its timeout is in question and the clocks
// disagree, since that metric bears E2B's own time. Without one, the clocks stay in doubt.
func (v *visit) checkClock(ctx context.Context) {
	if now := v.now(); !v.verdict.Breaks(policy.RuleTimeout) || !now.IsInDoubt() && !v.sweep.clock.hasSourceBehind(now.Latest) {
		return
	}
	v.sweep.askedTime.Do(func() {
		ctx, cancel := context.WithTimeout(e2b.WithoutRetries(ctx), longestClockCheck)
		defer cancel()
		samples, err := v.sweep.api.SandboxMetrics(ctx, v.sandbox.ID, e2b.Period{})
		if err != nil {
			tflog.Debug(ctx, "Could not read E2B's time from a sandbox's metrics", map[string]any{"cause": err.Error()})
		}
		for _, sample := range samples {
			v.sweep.clock.notePresent(time.Unix(sample.UnixTime, 0))
		}
	})
	v.judge()
}

// shorten sets the timeout, which E2B counts from when the request arrives. If the clocks were wrong
// or the request was slow, that can move the end later, so shorten reads the new end and corrects it.
func (v *visit) shorten(ctx context.Context) error {
	// An interrupt must not leave a later end uncorrected.
	ctx, cancel := e2b.WithGracePeriod(ctx)
	defer cancel()
	oldEnd, timeout := v.sandbox.EndAt, time.Duration(v.verdict.TimeoutSeconds)*time.Second

	// The request is not given up when it is slow: E2B might still act on it, after the read that checks it.
	err := v.setTimeout(ctx, timeout)
	if err != nil && !e2b.MayHaveActed(err) {
		return err
	}
	sent := time.Now()
	v.read(ctx)
	v.readAgainIfUnreadable(ctx)
	switch {
	case v.isUnreadable():
		return errors.Join(err, fmt.Errorf("%w: reading it back failed: %s", errMayEndLater, v.readFailure.Error()))
	case !v.isRunning():
		return err
	case v.sandbox.EndAt.Equal(oldEnd) && err == nil:
		return errNotInForce
	case v.sandbox.EndAt.Equal(oldEnd):
		return err
	}

	setAt := v.sandbox.EndAt.Add(-timeout)
	switch {
	case !setAt.Before(oldEnd):
		// It would have expired by then, so this end is one that its owner has just set.
		return err
	case v.sandbox.EndAt.After(oldEnd) || setAt.Sub(v.now().Latest) > policy.ClockSlack:
		return v.correctEnd(ctx, oldEnd, setAt, sent)
	case err == nil:
		v.noteTimeoutSet(setAt)
	}
	return err
}

// correctEnd sets the timeout again after it took effect later than expected, at setAt on E2B's clock.
// It does so even if the end is early enough, since only a second result tells a late
// request or a wrong clock from an owner who lengthened the timeout just then.
func (v *visit) correctEnd(ctx context.Context, oldEnd, setAt, sent time.Time) error {
	var delay time.Duration // that the last correction met
	for range mostCorrections {
		end := v.sandbox.EndAt
		target := end
		if oldEnd.Before(end) {
			target = oldEnd
		}
		expectedAt := setAt.Add(time.Since(sent))
		timeout := (target.Sub(expectedAt) - delay - policy.ClockSlack).Truncate(time.Second)
		if timeout <= 0 {
			break
		}
		err := v.setTimeout(ctx, timeout)
		sentAgain := time.Now()
		if v.read(ctx); v.isUnreadable() || !v.isRunning() {
			break
		}
		if v.sandbox.EndAt.Equal(end) {
			// A write that had no effect says nothing about the time.
			_ = e2b.Sleep(ctx, e2b.RetryAfter(err))
			continue
		}
		setAt, sent = v.sandbox.EndAt.Add(-timeout), sentAgain
		if !v.sandbox.EndAt.After(target) {
			v.noteTimeoutSet(setAt)
			return nil
		}
		delay = max(setAt.Sub(expectedAt), 0)
	}
	if late := v.sandbox.EndAt.Sub(oldEnd); late > 0 && v.isRunning() {
		return fmt.Errorf("%w: the last read showed it %v later, and setting it back failed. Check this machine's clock and the server's Date header",
			errMayEndLater, late.Round(time.Second))
	}
	return nil
}

func (v *visit) setTimeout(ctx context.Context, timeout time.Duration) error {
	return v.sweep.api.SetTimeout(e2b.WithoutRetries(ctx), v.sandbox.ID, int64(timeout/time.Second))
}

// noteTimeoutSet keeps a clock that is behind from making the repaired timeout look too long again.
func (v *visit) noteTimeoutSet(at time.Time) {
	v.sweep.clock.notePresent(at)
	if v.sweep.clock.hasSourceBehind(at) {
		v.record.TimeoutSetAt = at
	}
}
