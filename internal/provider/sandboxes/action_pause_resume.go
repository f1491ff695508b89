package sandboxes

import (
	"context"
	"math"

	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework/action"
	"github.com/hashicorp/terraform-plugin-framework/action/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/e2b-tf/terraform-provider-e2b/internal/provider/core"
	"github.com/e2b-tf/terraform-provider-e2b/internal/sandbox"
)

type pauseAction struct{ core.ActionBase }

// NewPauseAction returns the e2b_sandbox_pause action.
func NewPauseAction() action.Action { return &pauseAction{core.NewActionBase("e2b_sandbox_pause")} }

func (*pauseAction) Schema(ctx context.Context, _ action.SchemaRequest, resp *action.SchemaResponse) {
	resp.Schema = sandboxActionSchema(ctx, "Pauses a sandbox, keeping its memory and disk. One that is already paused is left as it is. "+
		"An interrupt or a timeout waits for a pause that has begun, since E2B would drop the sandbox. "+
		"The next apply resumes an `e2b_sandbox` whose `desired_state` is `running`.", nil)
}

func (a *pauseAction) Invoke(ctx context.Context, req action.InvokeRequest, resp *action.InvokeResponse) {
	invokeOnSandbox(ctx, &a.ActionBase, req, resp, func(ctx context.Context, id string, _ actionTarget) error {
		if err := sandbox.Pause(ctx, a.API, id); err != nil {
			return err
		}
		progress(ctx, resp, "Sandbox "+id+" is paused")
		return nil
	})
}

type resumeModel struct {
	actionTarget
	TimeoutSeconds types.Int64 `tfsdk:"timeout_seconds"`
}

type resumeAction struct{ core.ActionBase }

// NewResumeAction returns the e2b_sandbox_resume action.
func NewResumeAction() action.Action { return &resumeAction{core.NewActionBase("e2b_sandbox_resume")} }

func (*resumeAction) Schema(ctx context.Context, _ action.SchemaRequest, resp *action.SchemaResponse) {
	resp.Schema = sandboxActionSchema(ctx, "Resumes a paused sandbox. A running one gets more time if it has less than `timeout_seconds` left, and never loses any. "+
		"The next apply pauses an `e2b_sandbox` whose `desired_state` is `paused`.",
		map[string]schema.Attribute{
			"timeout_seconds": core.OptionalInt64(int64validator.Between(1, math.MaxInt32),
				"Seconds that the sandbox runs from now, up to the limit of the team's plan. Default: 300."),
		})
}

func (a *resumeAction) Invoke(ctx context.Context, req action.InvokeRequest, resp *action.InvokeResponse) {
	invokeOnSandbox(ctx, &a.ActionBase, req, resp, func(ctx context.Context, id string, config resumeModel) error {
		if _, err := a.API.Connect(ctx, id, core.Int64Or(config.TimeoutSeconds, defaultTimeoutSeconds)); err != nil {
			return err
		}
		progress(ctx, resp, "Sandbox "+id+" is running")
		return nil
	})
}
