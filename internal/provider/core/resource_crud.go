package core

import (
	"context"
	"errors"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b"
)

// Create is a resource's Create: act makes the object and fills in what the plan left unknown.
func Create[M any](ctx context.Context, r *ResourceBase, req resource.CreateRequest, resp *resource.CreateResponse, act func(plan *M) error) {
	var plan M
	if AppendFailed(&resp.Diagnostics, req.Plan.Get(ctx, &plan)) {
		return
	}
	if err := act(&plan); err != nil {
		resp.Diagnostics.Append(r.createFailure(err))
		return
	}
	resp.Diagnostics.Append(SaveState(ctx, &resp.State, resp.Identity, &plan)...)
}

// Read is a resource's Read: update brings the model from state up to date.
// Only e2b.ErrNotFound removes the resource from state.
func Read[M any](ctx context.Context, r *ResourceBase, req resource.ReadRequest, resp *resource.ReadResponse, update func(*M) error) {
	var model M
	if AppendFailed(&resp.Diagnostics, req.State.Get(ctx, &model)) {
		return
	}
	var err error
	if r.API != nil {
		err = update(&model)
	} else {
		resp.Diagnostics.AddWarning("Not checked against E2B",
			"The provider block has values that are not known yet, so this plan takes "+r.TypeName+" from state as it is.")
	}
	switch {
	case errors.Is(err, e2b.ErrNotFound):
		// The framework wants an identity even here, and OpenTofu stores none.
		resp.Diagnostics.Append(identify(ctx, &resp.State, resp.Identity)...)
		resp.State.RemoveResource(ctx)
	case err != nil:
		resp.Diagnostics.Append(ErrorDiagnostic("Cannot read "+r.TypeName, err))
	default:
		resp.Diagnostics.Append(SaveState(ctx, &resp.State, resp.Identity, &model)...)
	}
}

// Update is a resource's Update. A failure keeps the old state, so that the next plan still shows the change.
func Update[M any](ctx context.Context, r *ResourceBase, req resource.UpdateRequest, resp *resource.UpdateResponse, act func(plan *M, prior M) error) {
	var plan, prior M
	if AppendFailed(&resp.Diagnostics, append(req.Plan.Get(ctx, &plan), req.State.Get(ctx, &prior)...)) {
		return
	}
	if err := act(&plan, prior); err != nil {
		resp.Diagnostics.Append(ErrorDiagnostic("Cannot update "+r.TypeName, err))
		return
	}
	resp.Diagnostics.Append(SaveState(ctx, &resp.State, resp.Identity, &plan)...)
}

// Delete is a resource's Delete.
func Delete[M any](ctx context.Context, r *ResourceBase, req resource.DeleteRequest, resp *resource.DeleteResponse, act func(state M) error) {
	var state M
	if AppendFailed(&resp.Diagnostics, req.State.Get(ctx, &state)) || !r.Connected(&resp.Diagnostics) {
		return
	}
	if err := act(state); err != nil {
		resp.Diagnostics.Append(ErrorDiagnostic("Cannot destroy "+r.TypeName, err))
	}
}

// WriteOnlyString reads an argument that is in the configuration alone.
func WriteOnlyString(ctx context.Context, config tfsdk.Config, argument string) (string, error) {
	var value types.String
	if diags := config.GetAttribute(ctx, path.Root(argument), &value); diags.HasError() || !IsKnown(value) {
		return "", AtAttribute(path.Root(argument), fmt.Errorf("%s has no value in this apply", argument))
	}
	return value.ValueString(), nil
}

// SaveState writes a model to state, and its id to the identity.
func SaveState[M any](ctx context.Context, state *tfsdk.State, identity *tfsdk.ResourceIdentity, model *M) diag.Diagnostics {
	return append(state.Set(ctx, model), identify(ctx, state, identity)...)
}

func identify(ctx context.Context, state *tfsdk.State, identity *tfsdk.ResourceIdentity) diag.Diagnostics {
	var id types.String
	diags := state.GetAttribute(ctx, path.Root("id"), &id)
	return append(diags, identity.SetAttribute(ctx, path.Root("id"), id)...)
}
