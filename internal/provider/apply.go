package provider

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b"
)

// applyCreate is a resource's Create: act makes the object and fills in what the plan left unknown.
func applyCreate[M any](ctx context.Context, r *resourceBase, req resource.CreateRequest, resp *resource.CreateResponse, act func(plan *M) error) {
	var plan M
	if failed(&resp.Diagnostics, req.Plan.Get(ctx, &plan)) {
		return
	}
	if err := act(&plan); err != nil {
		resp.Diagnostics.Append(r.createFailure(err))
		return
	}
	resp.Diagnostics.Append(save(ctx, &resp.State, resp.Identity, &plan)...)
}

// applyUpdate is a resource's Update. A failure keeps the old state, so that the next plan still shows the change.
func applyUpdate[M any](ctx context.Context, r *resourceBase, req resource.UpdateRequest, resp *resource.UpdateResponse, act func(plan *M, prior M) error) {
	var plan, prior M
	if failed(&resp.Diagnostics, append(req.Plan.Get(ctx, &plan), req.State.Get(ctx, &prior)...)) {
		return
	}
	if err := act(&plan, prior); err != nil {
		resp.Diagnostics.Append(failure("Cannot update "+r.typeName, err))
		return
	}
	resp.Diagnostics.Append(save(ctx, &resp.State, resp.Identity, &plan)...)
}

// applyDelete is a resource's Delete.
func applyDelete[M any](ctx context.Context, r *resourceBase, req resource.DeleteRequest, resp *resource.DeleteResponse, act func(state M) error) {
	var state M
	if failed(&resp.Diagnostics, req.State.Get(ctx, &state)) || !r.connected(&resp.Diagnostics) {
		return
	}
	if err := act(state); err != nil {
		resp.Diagnostics.Append(failure("Cannot destroy "+r.typeName, err))
	}
}

// importResolved is ImportState for a resource that has other names than its ID.
func (r *resourceBase) importResolved(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse, resolve func(string) (id string, err error)) {
	r.ImportState(ctx, req, resp)
	var given string
	if resp.Diagnostics.HasError() || failed(&resp.Diagnostics, resp.State.GetAttribute(ctx, path.Root("id"), &given)) {
		return
	}
	id, err := resolve(given)
	if err != nil {
		resp.Diagnostics.Append(failure(fmt.Sprintf("Cannot import %s %q", r.typeName, given), err))
		return
	}
	resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root("id"), id)...)
	resp.Diagnostics.Append(identify(ctx, &resp.State, resp.Identity)...)
}

// createFailure adds to a name that is taken the way to adopt its holder.
func (r *resourceBase) createFailure(err error) diag.Diagnostic {
	taken, ok := errors.AsType[*e2b.ExistsError](err)
	if !ok {
		return failure("Cannot create "+r.typeName, err)
	}
	argument, advice := "name", "Choose another name."
	if taken.Kind == "tag" {
		argument, advice = "tag", importAdvice(r.typeName, taken.ID)
	} else if r.typeName == "e2b_"+taken.Kind {
		advice = importAdvice(r.typeName, taken.ID)
	}
	return diag.NewAttributeErrorDiagnostic(path.Root(argument),
		fmt.Sprintf("A %s of this name already exists", taken.Kind), fmt.Sprintf("%v.\n\n%s", err, advice))
}

// foresee reports at plan what a check says of a create. Other failures are left for the apply to meet.
func (r *resourceBase) foresee(err error, diags *diag.Diagnostics) {
	if _, taken := errors.AsType[*e2b.ExistsError](err); taken {
		diags.Append(asWarning(r.createFailure(err), "The apply fails unless it frees the name first."))
	} else if errors.Is(err, e2b.ErrFeatureOff) || errors.Is(err, e2b.ErrUnknownRoute) || e2b.HasStatus(err, http.StatusUnauthorized, "") {
		diags.Append(r.createFailure(err))
	}
}

// foreseeName is foresee for a new resource's `name`, once that and the provider block are known.
func (r *resourceBase) foreseeName(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse,
	check func(*e2b.Client, context.Context, string) error,
) {
	if r.api == nil || req.Plan.Raw.IsNull() || !req.State.Raw.IsNull() {
		return
	}
	var name types.String
	if !failed(&resp.Diagnostics, req.Plan.GetAttribute(ctx, path.Root("name"), &name)) && isKnown(name) {
		r.foresee(check(r.api, ctx, name.ValueString()), &resp.Diagnostics)
	}
}

// writeOnlyString reads an argument that is in the configuration alone.
func writeOnlyString(ctx context.Context, config tfsdk.Config, argument string) (string, error) {
	var value types.String
	if diags := config.GetAttribute(ctx, path.Root(argument), &value); diags.HasError() || !isKnown(value) {
		return "", blame(path.Root(argument), fmt.Errorf("%s has no value in this apply", argument))
	}
	return value.ValueString(), nil
}
