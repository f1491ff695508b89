package core

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b"
)

// PendingSpares holds the attempts of a create that E2B may still carry out. Read looks
// for what they made, the plan then shows an update, and Update and Delete remove it.
const PendingSpares PrivateKey[*e2b.Spares] = "spares"

const spareCause = "A request to create it got no answer, and E2B can still carry out such a request. "

// RememberSpares ends a Create whose object goes into state.
func RememberSpares(ctx context.Context, spares e2b.Spares, resp *resource.CreateResponse) {
	WarnOfRemovedSpares(spares, &resp.Diagnostics)
	if spares.MayAppear() {
		resp.Diagnostics.AddWarning("E2B may still create a spare "+string(spares.Kind),
			spareCause+"If "+spares.Describe()+" appears, the next apply or destroy removes it.")
	}
	storeSpares(ctx, spares, resp.Private, &resp.Diagnostics)
}

// ReportSpares is RememberSpares for when no state is left to remember them.
func ReportSpares(spares e2b.Spares, diags *diag.Diagnostics) {
	WarnOfRemovedSpares(spares, diags)
	if spares.MayAppear() {
		diags.AddWarning("E2B may still create a spare "+string(spares.Kind),
			spareCause+"Terraform has stopped looking for it, so if "+spares.Describe()+" appears, delete it.")
	}
}

func WarnOfRemovedSpares(spares e2b.Spares, diags *diag.Diagnostics) {
	if len(spares.Removed) > 0 {
		diags.AddWarning("Removed a spare "+string(spares.Kind),
			"A request to create it got no answer, but E2B carried it out. This removed what it made: "+strings.Join(spares.Removed, ", ")+".")
	}
	if spares.Err != nil {
		diags.Append(AsWarning(ErrorDiagnostic("A spare "+string(spares.Kind)+" may remain", spares.Err), "It comes from a create request that got no answer."))
	}
}

func storeSpares(ctx context.Context, spares e2b.Spares, private PrivateState, diags *diag.Diagnostics) {
	pending := &spares
	if len(spares.Attempts) == 0 {
		pending = nil
	}
	diags.Append(PendingSpares.Set(ctx, private, pending)...)
}

// FindSpares is part of Read, and readErr is the outcome of reading the resource itself.
func (r *ResourceBase) FindSpares(ctx context.Context, readErr error, resp *resource.ReadResponse) {
	pending, gone := PendingSpares.Get(ctx, resp.Private), errors.Is(readErr, e2b.ErrNotFound)
	if pending == nil || readErr != nil && !gone {
		return
	}
	spares := r.API.FindSpares(ctx, *pending)
	WarnOfRemovedSpares(spares, &resp.Diagnostics)
	storeSpares(ctx, spares, resp.Private, &resp.Diagnostics)
}

// hasSpare reports whether Read found a spare.
func hasSpare(ctx context.Context, private PrivateState) bool {
	spares := PendingSpares.Get(ctx, private)
	return spares != nil && len(spares.Found) > 0
}

// PlanSpareRemoval reports whether Read found a spare. The caller must then plan an update, since a plan only reads.
func PlanSpareRemoval(ctx context.Context, req resource.ModifyPlanRequest, diags *diag.Diagnostics) bool {
	spares := PendingSpares.Get(ctx, req.Private)
	if spares == nil || len(spares.Found) == 0 || req.Plan.Raw.IsNull() || req.State.Raw.IsNull() {
		return false
	}
	diags.AddWarning("This apply removes a spare "+string(spares.Kind), fmt.Sprintf(
		"A request to create %s got no answer and was repeated, but E2B carried it out too, and made %s.", spares.KeptID, strings.Join(spares.Found, ", ")))
	return true
}

// PlanUpdateForSpares is PlanSpareRemoval for a resource whose Update fills in created_at.
func PlanUpdateForSpares(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	if PlanSpareRemoval(ctx, req, &resp.Diagnostics) {
		resp.Diagnostics.Append(resp.Plan.SetAttribute(ctx, path.Root("created_at"), types.StringUnknown())...)
	}
}

// RemoveSpares is part of Update.
func (r *ResourceBase) RemoveSpares(ctx context.Context, resp *resource.UpdateResponse) {
	if pending := PendingSpares.Get(ctx, resp.Private); pending != nil {
		spares := r.API.RemoveSpares(ctx, *pending)
		WarnOfRemovedSpares(spares, &resp.Diagnostics)
		storeSpares(ctx, spares, resp.Private, &resp.Diagnostics)
	}
}

// AwaitSpares comes first in Delete. A failure that may pass is an error, so that state keeps the attempts for the next run.
func (r *ResourceBase) AwaitSpares(ctx context.Context, req resource.DeleteRequest, diags *diag.Diagnostics) error {
	pending := PendingSpares.Get(ctx, req.Private)
	if pending == nil {
		return nil
	}
	spares := r.API.AwaitSpares(ctx, *pending)
	if e2b.IsTransient(spares.Err) {
		return fmt.Errorf("removing a spare %s: %w", spares.Kind, spares.Err)
	}
	ReportSpares(spares, diags)
	return nil
}
