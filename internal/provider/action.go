package provider

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework-timeouts/action/timeouts"
	"github.com/hashicorp/terraform-plugin-framework/action"
	"github.com/hashicorp/terraform-plugin-framework/action/schema"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b"
)

var idOfSandbox = stringCheck{"sandbox ID", checkIDOfSandbox}

func checkIDOfSandbox(id string) error {
	if id == "" || strings.Trim(id, "abcdefghijklmnopqrstuvwxyz0123456789") != "" {
		return errors.New("a sandbox's ID has only lower-case letters and digits. Pass its id, such as e2b_sandbox.app.id")
	}
	return nil
}

// actionTarget is the arguments that every action has.
type actionTarget struct {
	SandboxID types.String   `tfsdk:"sandbox_id"`
	Timeouts  timeouts.Value `tfsdk:"timeouts"`
}

func (t actionTarget) target() actionTarget { return t }

// sandboxActionSchema adds the arguments of actionTarget to an action's own.
func sandboxActionSchema(ctx context.Context, description string, own map[string]schema.Attribute) schema.Schema {
	attributes := map[string]schema.Attribute{
		"sandbox_id": schema.StringAttribute{Required: true, Validators: idOfSandbox.alone(), MarkdownDescription: "ID of the sandbox."},
	}
	maps.Copy(attributes, own)
	limit := timeouts.BlockWithOpts(ctx, timeouts.Opts{InvokeDescription: sandboxTimeLimit.describeFor("the action")})
	return schema.Schema{MarkdownDescription: description, Attributes: attributes, Blocks: map[string]schema.Block{"timeouts": limit}}
}

// invokeOnSandbox is an action's Invoke: act gets the configuration and the sandbox's ID.
func invokeOnSandbox[M interface{ target() actionTarget }](ctx context.Context, a *actionBase,
	req action.InvokeRequest, resp *action.InvokeResponse, act func(ctx context.Context, id string, config M) error,
) {
	var config M
	if !a.inExpectedTeam(ctx, &resp.Diagnostics) || failed(&resp.Diagnostics, req.Config.Get(ctx, &config)) {
		return
	}
	id := config.target().SandboxID.ValueString()
	defer a.api.TakeTurn(id)()
	ctx, cancel := sandboxTimeLimit.bound(ctx, config.target().Timeouts.Invoke)
	defer cancel()

	err := act(ctx, id, config)
	if errors.Is(err, e2b.ErrNotFound) {
		err = blame(path.Root("sandbox_id"), fmt.Errorf("%w. It may have been killed or have timed out; an apply starts an e2b_sandbox anew", err))
	}
	if err != nil {
		resp.Diagnostics.Append(sandboxFailure(a.typeName+" failed on sandbox "+id, err))
	}
}

// progress is silent after an interrupt, when the next event would end the call before the action has tidied up.
func progress(ctx context.Context, resp *action.InvokeResponse, message string) {
	if !errors.Is(ctx.Err(), context.Canceled) {
		resp.SendProgress(action.InvokeProgressEvent{Message: message})
	}
}
