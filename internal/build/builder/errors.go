package builder

import (
	"errors"
	"fmt"

	"github.com/e2b-tf/terraform-provider-e2b/internal/build/image"
	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b"
)

// errCancelledByOtherRun means that another run's build of the same template cancelled ours.
var errCancelledByOtherRun = errors.New("another run is building this template at the same time, and E2B cancelled this build for it; " +
	"apply again when that run has ended")

// BuildError is a build that failed, or that we stopped waiting for.
type BuildError struct {
	BuildID string
	Step    string // as the user wrote it; empty if E2B names none
	Reason  string // E2B's words, without secrets
	Output  string // the last lines
	// Stopped is why the wait ended, for a build that E2B may still be running.
	Stopped error

	// cancelled is true if E2B cancelled the build.
	cancelled bool
}

func (e *BuildError) Error() string {
	var where string
	if e.Step != "" {
		where = " at " + e.Step
	}
	if e.Stopped != nil {
		return fmt.Sprintf("Stopped waiting for build %s%s: %v%s", e.BuildID, where, e.Stopped, e2b.LastLines(e.Output))
	}
	return fmt.Sprintf("Build %s failed%s.\n\nE2B says: %s%s", e.BuildID, where, e.Reason, e2b.LastLines(e.Output))
}

func (e *BuildError) Unwrap() error { return e.Stopped }

// VerifyError is a verify command that ran and failed.
type VerifyError struct {
	BuildID string
	Index   int // 0-based
	Err     error
}

func (e *VerifyError) Error() string {
	return fmt.Sprintf("Build %s failed verify command %d, so no tag was moved: %v", e.BuildID, e.Index+1, e.Err)
}

func (e *VerifyError) Unwrap() error { return e.Err }

// launchError is a build that could not be handed to E2B's builder.
type launchError struct{ error }

func (e launchError) Unwrap() error { return e.error }

// isPermanent reports whether applying the same configuration again would fail in the same way.
func isPermanent(err error) bool {
	if build, ok := errors.AsType[*BuildError](err); ok {
		return build.Stopped == nil
	}
	_, unverified := errors.AsType[*VerifyError](err)
	_, unlaunched := errors.AsType[launchError](err)
	_, sandboxFailed := errors.AsType[stageSandboxError](err)
	transient := e2b.IsTransient(err) || sandboxFailed || errors.Is(err, image.ErrUnavailable)
	return unverified || unlaunched && !transient
}

func unfinishedError(templateID string) error {
	return fmt.Errorf("\nTemplate %s is marked as unfinished and is not in state. The next apply carries on with it", templateID)
}

// nameTaken refuses to take over a template, or a snapshot, that this configuration did not make.
func nameTaken(name, templateID string) error {
	return &e2b.ExistsError{Kind: "template", Name: name, ID: templateID}
}
