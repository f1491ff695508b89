package sandbox

import (
	"errors"
	"fmt"
	"time"

	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b"
)

// LostError says that a sandbox lost its work: it is gone, or went back to an older save.
// It does not unwrap, so that no caller mistakes it for a failure to retry or to ignore.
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

// IsLost reports whether err is or wraps a LostError.
func IsLost(err error) bool {
	_, lost := errors.AsType[*LostError](err)
	return lost
}

// SetBackError describes a paused sandbox that went back to the save that it is in. cause may be nil.
func SetBackError(paused e2b.Sandbox, cause error) error {
	return &LostError{SandboxID: paused.ID, SetBack: true, SavedAt: paused.EndAt, Cause: cause}
}

// SavedBefore reports whether a sandbox is paused in a save that is older than the moment.
// It goes by EndAt, because E2B updates StartedAt even when a pause fails.
func SavedBefore(current e2b.Sandbox, moment time.Time) bool {
	return current.State == e2b.Paused && current.EndAt.Before(moment.Truncate(time.Microsecond))
}
