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

// Create implements a resource's Create. It decodes the plan and calls create, which makes the object and sets
// every attribute that the plan left unknown. If create fails, nothing is saved. For an [e2b.ExistsError], the
// diagnostic shows how to import the existing object.
func Create[M any](ctx context.Context, r *ResourceBase, req resource.CreateRequest, resp *resource.CreateResponse, create func(plan *M) error) {
	var plan M
	if AppendFailed(&resp.Diagnostics, req.Plan.Get(ctx, &plan)) {
		return
	}
	if err := create(&plan); err != nil {
		resp.Diagnostics.Append(r.createFailure(err))
		return
	}
	resp.Diagnostics.Append(SaveState(ctx, &resp.State, resp.Identity, &plan)...)
}

// Read implements a resource's Read. It decodes the state and calls refresh, which updates the model from E2B.
// After an import, only the id is set. If refresh fails, its changes to the model are discarded, and only
// [e2b.ErrNotFound] removes the resource from state.
func Read[M any](ctx context.Context, r *ResourceBase, req resource.ReadRequest, resp *resource.ReadResponse, refresh func(state *M) error) {
	var model M
	if AppendFailed(&resp.Diagnostics, req.State.Get(ctx, &model)) {
		return
	}
	var err error
	if r.API != nil {
		err = refresh(&model)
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

// Update implements a resource's Update. It calls update, which changes the object and sets every attribute that
// the plan left unknown. If update fails, the old state is kept, so the next plan still shows the change.
func Update[M any](ctx context.Context, r *ResourceBase, req resource.UpdateRequest, resp *resource.UpdateResponse, update func(plan *M, prior M) error) {
	var plan, prior M
	if AppendFailed(&resp.Diagnostics, append(req.Plan.Get(ctx, &plan), req.State.Get(ctx, &prior)...)) {
		return
	}
	if err := update(&plan, prior); err != nil {
		resp.Diagnostics.Append(ErrorDiagnostic("Cannot update "+r.TypeName, err))
		return
	}
	resp.Diagnostics.Append(SaveState(ctx, &resp.State, resp.Identity, &plan)...)
}

// Delete implements a resource's Delete. It decodes the state and calls remove, which must succeed if the object
// is already gone. If remove fails, the resource stays in state.
func Delete[M any](ctx context.Context, r *ResourceBase, req resource.DeleteRequest, resp *resource.DeleteResponse, remove func(state M) error) {
	var state M
	if AppendFailed(&resp.Diagnostics, req.State.Get(ctx, &state)) || !r.Connected(&resp.Diagnostics) {
		return
	}
	if err := remove(state); err != nil {
		resp.Diagnostics.Append(ErrorDiagnostic("Cannot destroy "+r.TypeName, err))
	}
}

// WriteOnlyString reads a write-only argument, which is in the configuration but never in the plan or state.
func WriteOnlyString(ctx context.Context, config tfsdk.Config, argument string) (string, error) {
	var value types.String
	if diags := config.GetAttribute(ctx, path.Root(argument), &value); diags.HasError() || !IsKnown(value) {
		return "", AtAttribute(path.Root(argument), fmt.Errorf("%s has no value in this apply", argument))
	}
	return value.ValueString(), nil
}

// SaveState writes a model to state, and its id to the identity. [Create], [Read] and [Update] call it, so only
// an operation that does not use them needs to.
func SaveState[M any](ctx context.Context, state *tfsdk.State, identity *tfsdk.ResourceIdentity, model *M) diag.Diagnostics {
	return append(state.Set(ctx, model), identify(ctx, state, identity)...)
}

// identify copies the id attribute from state to the identity.
func identify(ctx context.Context, state *tfsdk.State, identity *tfsdk.ResourceIdentity) diag.Diagnostics {
	var id types.String
	diags := state.GetAttribute(ctx, path.Root("id"), &id)
	return append(diags, identity.SetAttribute(ctx, path.Root("id"), id)...)
}
