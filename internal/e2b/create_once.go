package e2b

import (
	"context"
	"errors"
	"fmt"
)

// ErrOutcomeUnknown means that a create failed in a way that may have made the object all the same.
var ErrOutcomeUnknown = errors.New("E2B may have carried out the call")

// createOnce makes an object with a call that must not take effect twice.
// When create fails in a way that leaves the outcome open, find looks for the
// object, and create is repeated only if it is not there. An interrupt lets
// the call in flight finish, so that the caller learns of what was made.
func createOnce[T any](ctx context.Context, c *Client,
	create func(context.Context) (T, error),
	find func(context.Context) (made T, found bool, err error),
) (made T, err error) {
	retries := c.NewRetries()
	for {
		if ctx.Err() != nil {
			return made, errors.Join(ctx.Err(), err)
		}
		graceful, cancel := WithGracePeriod(ctx)
		made, err = create(graceful)
		cancel()
		if err == nil || !MayHaveActed(err) {
			return made, WithCancellation(ctx, err)
		}

		existing, found, findErr := LookFor(ctx, LooksAfter(err, !retries.Left()), find)
		switch {
		case found:
			return existing, nil
		case findErr != nil:
			return made, fmt.Errorf("%w; %w, and looking for the result failed: %s", err, ErrOutcomeUnknown, findErr.Error())
		case !IsTransient(err) || !retries.Left():
			return made, WithCancellation(ctx, err)
		}
		// An interrupt during the wait is reported at the top of the loop.
		_ = retries.Wait(ctx, err)
	}
}

// LooksAfter returns how many times to look for the result of a call that failed with err.
// A server that never answered needs time to finish, and its lists need time to catch up.
func LooksAfter(err error, isLastAttempt bool) int {
	switch {
	case !MayBeInFlight(err):
		return 2
	case isLastAttempt && IsTransient(err):
		return 10 // about 35 seconds, since state will not know of an object that appears later
	}
	return 7 // about 7 seconds
}

// MayBeInFlight reports whether the server may still be working on a call that failed.
func MayBeInFlight(err error) bool {
	return !errors.Is(err, errCallEnded)
}

// LookFor calls find up to looks times, until it finds the result of a call whose reply was lost.
func LookFor[T any](ctx context.Context, looks int, find func(context.Context) (T, bool, error)) (T, bool, error) {
	ctx, cancel := WithGracePeriod(ctx)
	defer cancel()
	for look := 1; ; look++ {
		made, found, err := find(ctx)
		if found || err != nil || look == looks {
			return made, found && err == nil, err
		}
		if err := Sleep(ctx, Backoff(look-1)); err != nil {
			return made, false, err
		}
	}
}
