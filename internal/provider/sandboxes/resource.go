package sandboxes

import (
	"context"
	"errors"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b"
	"github.com/e2b-tf/terraform-provider-e2b/internal/provider/core"
	"github.com/e2b-tf/terraform-provider-e2b/internal/provider/network"
)

const sandboxTimeLimit = core.DefaultTimeout(20 * time.Minute)

const (
	// sandboxImported holds from an import to the first update, while state lacks what E2B cannot return.
	sandboxImported core.PrivateKey[bool] = "imported"
	// egressUnconfirmed holds after a failed network update: E2B stores rules
	// before it applies them, so a read may show rules that are not in force.
	egressUnconfirmed core.PrivateKey[bool] = "egress_unconfirmed"
	// sandboxChanges is set by each update.
	sandboxChanges core.PrivateKey[*changeTimes] = "change_times"
)

var (
	_ core.Resource                       = (*sandboxResource)(nil)
	_ resource.ResourceWithModifyPlan     = (*sandboxResource)(nil)
	_ resource.ResourceWithValidateConfig = (*sandboxResource)(nil)
)

type sandboxResource struct{ core.ResourceBase }

func NewResource() resource.Resource { return &sandboxResource{core.NewResourceBase("e2b_sandbox")} }

func (*sandboxResource) ValidateConfig(ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	var block types.Object
	if !core.AppendFailed(&resp.Diagnostics, req.Config.GetAttribute(ctx, path.Root("network"), &block)) {
		network.Validate(ctx, path.Root("network"), block, &resp.Diagnostics)
	}
}

func (r *sandboxResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	var state sandboxModel
	if core.AppendFailed(&resp.Diagnostics, req.State.Get(ctx, &state)) || !r.Connected(&resp.Diagnostics) {
		return
	}
	ctx, cancel := sandboxTimeLimit.WithTimeout(ctx, state.Timeouts.Delete)
	defer cancel()
	err := r.AwaitSpares(ctx, req, &resp.Diagnostics)
	if err == nil {
		err = r.API.Kill(ctx, state.ID.ValueString())
	}
	if err != nil {
		resp.Diagnostics.Append(core.ErrorDiagnostic("Cannot kill sandbox "+state.ID.ValueString(), err))
	}
}

// sandboxFailure is failure, pointed at the argument that E2B's words are about.
func sandboxFailure(summary string, err error) diag.Diagnostic {
	block := path.Root("network")
	switch {
	case errors.Is(err, e2b.ErrTimeoutTooLong):
		return core.ErrorDiagnostic("timeout_seconds is above the limit of the team's plan", core.AtAttribute(path.Root("timeout_seconds"), err))
	case errors.Is(err, e2b.ErrTemplateMissing), errors.Is(err, e2b.ErrTemplateDenied):
		err = core.AtAttribute(path.Root("template"), err)
	case errors.Is(err, e2b.ErrBadMounts):
		err = core.AtAttribute(path.Root("volume_mounts"), err)
	case errors.Is(err, e2b.ErrBadHeaderRules):
		err = core.AtAttribute(block.AtName("request_headers"), err)
	case errors.Is(err, e2b.ErrBadEgressProxy):
		err = core.AtAttribute(block.AtName("egress_proxy"), err)
	case errors.Is(err, e2b.ErrBadHostMask):
		err = core.AtAttribute(block.AtName("mask_request_host"), err)
	}
	return core.ErrorDiagnostic(summary, err)
}
