package builder

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/e2b-tf/terraform-provider-e2b/internal/build/lower"
	"github.com/e2b-tf/terraform-provider-e2b/internal/build/payload"
	"github.com/e2b-tf/terraform-provider-e2b/internal/build/recipe"
	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b"
	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b/envd"
	"github.com/e2b-tf/terraform-provider-e2b/internal/shell"
)

// stageMetadataKey marks the sandboxes that stages are read from. Its value is the stage's build ID.
const stageMetadataKey = "terraform_stage"

// stageSandboxError is a failure of a stage's sandbox, or of the way to it, and not of what is in it.
// It does not unwrap to e2b.ErrNotFound, or callers would think that the template is gone.
type stageSandboxError struct{ cause error }

func (e stageSandboxError) Error() string { return "using a sandbox of the stage: " + e.cause.Error() }

func (e stageSandboxError) Is(kind error) bool {
	return kind != e2b.ErrNotFound && errors.Is(e.cause, kind)
}

// sharedSandbox is the sandbox of one stage. It lives for as long as it has users.
type sharedSandbox struct {
	mutex   sync.Mutex
	users   int
	sandbox stageSandbox
	discard func()
}

// WithSandbox implements payload.Stages.
func (s *stageBuilder) WithSandbox(ctx context.Context, r *recipe.Recipe, use func(payload.Sandbox) error) error {
	stage := s.stage(ctx, r)
	ref, err := stage.build()
	if err != nil {
		return err
	}
	sandbox, err := stage.sandbox.acquire(ctx, s.builder, ref)
	if err != nil {
		return fmt.Errorf("preparing to read stage %q: %w", r.StageName, err)
	}
	defer stage.sandbox.release()
	return use(sandbox)
}

func (s *sharedSandbox) acquire(ctx context.Context, b Builder, ref e2b.BuildRef) (stageSandbox, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.users == 0 {
		if err := ctx.Err(); err != nil {
			return stageSandbox{}, err
		}
		agent, discard, err := b.startThrowaway(ctx, ref, e2b.NewSandbox{
			AllowInternetAccess: new(false), Metadata: map[string]string{stageMetadataKey: ref.BuildID},
		})
		if err != nil {
			return stageSandbox{}, stageSandboxError{err}
		}
		s.sandbox, s.discard = stageSandbox{agent}, discard
		if _, err := s.sandbox.Run(ctx, lower.RestoreStageScript); err != nil {
			discard()
			return stageSandbox{}, err
		}
	}
	s.users++
	return s.sandbox, nil
}

func (s *sharedSandbox) release() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.users--; s.users == 0 {
		s.discard()
	}
}

// stageSandbox implements payload.Sandbox.
type stageSandbox struct{ agent envd.Agent }

func (s stageSandbox) Run(ctx context.Context, script string) (string, error) {
	var lines []string
	err := s.agent.Run(ctx, envd.Command{
		// A shell of its own has none of the functions and options that the stage's profile files set.
		Script: "/bin/bash --noprofile --norc -c " + shell.Quote(script), User: "root", Workdir: "/",
		OnLine: func(line string) { lines = append(lines, line) },
	})
	if _, ran := errors.AsType[*envd.ExitError](err); err != nil && !ran {
		return "", stageSandboxError{err}
	}
	return strings.Join(lines, "\n"), err
}

func (s stageSandbox) Open(ctx context.Context, path string) (io.ReadCloser, error) {
	reader, writer := io.Pipe()
	go func() {
		if err := s.agent.ReadFile(ctx, path, writer); err != nil {
			writer.CloseWithError(stageSandboxError{err})
		}
		writer.Close()
	}()
	return reader, nil
}

// sandboxWasLost reports whether a stage's sandbox ended while it was in use.
func sandboxWasLost(err error) bool {
	failure, ok := errors.AsType[stageSandboxError](err)
	return ok && envd.IsLost(failure.cause)
}
