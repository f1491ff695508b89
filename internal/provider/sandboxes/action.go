package sandboxes

import (
	"context"
	"errors"
	"fmt"
	"maps"

	"github.com/hashicorp/terraform-plugin-framework-timeouts/action/timeouts"
	"github.com/hashicorp/terraform-plugin-framework/action"
	"github.com/hashicorp/terraform-plugin-framework/action/schema"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b"
	"github.com/e2b-tf/terraform-provider-e2b/internal/provider/core"
)

// actionTarget is the arguments that every action has.
type actionTarget struct {
	SandboxID types.String   `tfsdk:"sandbox_id"`
	Timeouts  timeouts.Value `tfsdk:"timeouts"`
}

func (t actionTarget) target() actionTarget { return t }

// sandboxActionSchema adds the arguments of actionTarget to an action's own.
func sandboxActionSchema(ctx context.Context, description string, own map[string]schema.Attribute) schema.Schema {
	attributes := map[string]schema.Attribute{
		"sandbox_id": core.RequiredString(validSandboxID, "ID of the sandbox."),
	}
	maps.Copy(attributes, own)
	limit := timeouts.BlockWithOpts(ctx, timeouts.Opts{InvokeDescription: sandboxTimeLimit.DescribeFor("the action")})
	return schema.Schema{MarkdownDescription: description, Attributes: attributes, Blocks: map[string]schema.Block{"timeouts": limit}}
}

// invokeOnSandbox implements Invoke for every action. It calls act with the sandbox locked and the timeout applied.
func invokeOnSandbox[M interface{ target() actionTarget }](ctx context.Context, a *core.ActionBase,
	req action.InvokeRequest, resp *action.InvokeResponse, act func(ctx context.Context, id string, config M) error,
) {
	var config M
	if !a.InExpectedTeam(ctx, &resp.Diagnostics) || core.AppendFailed(&resp.Diagnostics, req.Config.Get(ctx, &config)) {
		return
	}
	id := config.target().SandboxID.ValueString()
	defer a.API.Lock(id)()
	ctx, cancel := sandboxTimeLimit.WithTimeout(ctx, config.target().Timeouts.Invoke)
	defer cancel()

	err := act(ctx, id, config)
	if errors.Is(err, e2b.ErrNotFound) {
		err = core.AtAttribute(path.Root("sandbox_id"), fmt.Errorf("%w. It may have been killed or have timed out; an apply starts an e2b_sandbox anew", err))
	}
	if err != nil {
		resp.Diagnostics.Append(sandboxFailure(a.TypeName+" failed on sandbox "+id, err))
	}
}

// progress shows a message. It sends none after an interrupt, because that would end the call before the action has cleaned up.
func progress(ctx context.Context, resp *action.InvokeResponse, message string) {
	if !errors.Is(ctx.Err(), context.Canceled) {
		resp.SendProgress(action.InvokeProgressEvent{Message: message})
	}
}
