package builder

import (
	"context"
	"errors"
	"fmt"

	"github.com/hashicorp/terraform-plugin-log/tflog"

	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b"
	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b/envd"
	"github.com/e2b-tf/terraform-provider-e2b/internal/sandbox"
)

// verifyLeaseSeconds is how long the throwaway sandbox outlives a provider that is killed.
const verifyLeaseSeconds = 300

// verify runs the commands in a throwaway sandbox of the build.
func (b Builder) verify(ctx context.Context, ref e2b.BuildRef, release Release) error {
	if len(release.Verify) == 0 {
		return nil
	}
	started, err := b.API.CreateSandbox(ctx, e2b.NewSandbox{
		Template: e2b.Reference(ref.TemplateID, ref.BuildID), TimeoutSeconds: verifyLeaseSeconds,
		Env: release.Env, Metadata: map[string]string{"terraform_verify": ref.BuildID},
	})
	defer func() {
		if spares := b.API.AwaitSpares(ctx, started.Spares); b.OnSpares != nil {
			b.OnSpares(spares)
		}
	}()
	if started.SandboxID != "" {
		defer func() {
			if err := b.API.Discard(ctx, started.SandboxID); err != nil {
				tflog.Warn(ctx, "Could not kill the verify sandbox; it expires by itself", map[string]any{"cause": err.Error()})
			}
		}()
	}
	if err != nil {
		return fmt.Errorf("starting a sandbox to verify build %s: %w", ref.BuildID, err)
	}
	defer sandbox.KeepAlive(ctx, b.API, started.SandboxID, verifyLeaseSeconds)()

	for i, script := range release.Verify {
		err := envd.Of(b.API, started.Connection).Run(ctx, envd.Command{
			Script: script, Env: release.Env, Secrets: release.Secrets,
			OnLine: func(line string) { tflog.Info(ctx, line, map[string]any{"verify": i + 1}) },
		})
		if _, failed := errors.AsType[*envd.ExitError](err); failed {
			return &VerifyError{BuildID: ref.BuildID, Index: i, Err: err}
		}
		if errors.Is(err, e2b.ErrNotFound) { // not wrapped, or callers would think that the template is gone
			return fmt.Errorf("the sandbox that was verifying build %s ended before command %d", ref.BuildID, i+1)
		}
		if err != nil {
			return fmt.Errorf("running verify command %d on build %s: %w", i+1, ref.BuildID, err)
		}
	}
	return nil
}
