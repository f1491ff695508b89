package envd

import (
	"context"
	"errors"
	"fmt"

	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b"
)

// leaseSeconds outlasts a minute's outage of the API between two renewals.
const leaseSeconds = 120

// RunIn is Run for a sandbox in any state. A paused one is resumed and paused
// again, and none times out under the command.
func RunIn(ctx context.Context, api *e2b.Client, sandboxID string, command Command) error {
	var sent bool
	var outcome error
	err := api.WhileRunning(ctx, sandboxID, leaseSeconds, func(sandbox e2b.Connection) error {
		release, err := api.Hold(ctx, sandboxID, leaseSeconds)
		if err != nil {
			return err
		}
		defer release()
		// The outcome is kept from WhileRunning, which answers ErrNotFound by calling again.
		sent, outcome = true, Of(api, sandbox).Run(ctx, command)
		return nil
	})
	switch {
	case err == nil:
		return outcome
	case !sent:
		return fmt.Errorf("the command did not run: %w", err)
	case outcome == nil:
		return fmt.Errorf("the command succeeded, but the sandbox could not be paused again: %w", err)
	}
	return errors.Join(outcome, fmt.Errorf("the sandbox could not be paused again: %w", err))
}
