package provider

import (
	"context"
	"net/http"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b"
)

const sandboxTimeLimit = timeLimit(20 * time.Minute)

const (
	// sandboxImported holds from an import to the first update, while state lacks what E2B cannot return.
	sandboxImported note[bool] = "imported"
	// egressUnconfirmed holds after a failed network update: E2B stores rules
	// before it applies them, so a read may show rules that are not in force.
	egressUnconfirmed note[bool] = "egress_unconfirmed"
	// sandboxChanges is set by each update.
	sandboxChanges note[*changeTimes] = "change_times"
)

var (
	_ fullResource                        = (*sandboxResource)(nil)
	_ resource.ResourceWithModifyPlan     = (*sandboxResource)(nil)
	_ resource.ResourceWithValidateConfig = (*sandboxResource)(nil)
)

type sandboxResource struct{ resourceBase }

func newSandboxResource() resource.Resource { return &sandboxResource{resourceNamed("e2b_sandbox")} }

func (*sandboxResource) ValidateConfig(ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	var network types.Object
	if !failed(&resp.Diagnostics, req.Config.GetAttribute(ctx, path.Root("network"), &network)) {
		validateNetwork(ctx, path.Root("network"), network, &resp.Diagnostics)
	}
}

func (r *sandboxResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	var state sandboxModel
	if failed(&resp.Diagnostics, req.State.Get(ctx, &state)) || !r.connected(&resp.Diagnostics) {
		return
	}
	ctx, cancel := sandboxTimeLimit.bound(ctx, state.Timeouts.Delete)
	defer cancel()
	err := r.awaitSpares(ctx, req, &resp.Diagnostics)
	if err == nil {
		err = r.api.Kill(ctx, state.ID.ValueString())
	}
	if err != nil {
		resp.Diagnostics.Append(failure("Cannot kill sandbox "+state.ID.ValueString(), err))
	}
}

// sandboxFailure is failure, pointed at the argument that E2B's words are about.
func sandboxFailure(summary string, err error) diag.Diagnostic {
	network := path.Root("network")
	switch {
	case e2b.IsTimeoutTooLong(err):
		return failure("timeout_seconds is above the limit of the team's plan", blame(path.Root("timeout_seconds"), err))
	case e2b.HasStatus(err, http.StatusNotFound, "template"), e2b.HasStatus(err, http.StatusForbidden, "template"):
		err = blame(path.Root("template"), err)
	case e2b.HasStatus(err, http.StatusBadRequest, "mounts"):
		err = blame(path.Root("volume_mounts"), err)
	case e2b.HasStatus(err, http.StatusBadRequest, "rule"), e2b.HasStatus(err, http.StatusBadRequest, "header"):
		err = blame(network.AtName("request_headers"), err)
	case e2b.HasStatus(err, http.StatusBadRequest, "egress proxy"), e2b.HasStatus(err, http.StatusForbidden, "egress proxy"):
		err = blame(network.AtName("egress_proxy"), err)
	case e2b.HasStatus(err, http.StatusBadRequest, "mask request host"):
		err = blame(network.AtName("mask_request_host"), err)
	}
	return failure(summary, err)
}
