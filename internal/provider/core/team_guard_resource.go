package core

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b"
)

var (
	_ resource.ResourceWithModifyPlan     = GuardedResource{}
	_ resource.ResourceWithValidateConfig = GuardedResource{}
)

// awaitsDelete marks an object that is gone but stays in state, because its Delete has a spare to remove or a
// warning to give. Terraform calls no Delete for what a refresh removes, and a destroy hides the refresh's warnings.
const awaitsDelete PrivateKey[bool] = "awaits_delete"

// GuardedResource checks the team before each operation of the resource that it wraps.
// The framework sees only those optional interfaces of a resource that are passed on here.
type GuardedResource struct {
	Resource
	*Base
}

func WithTeamGuard(factory func() resource.Resource) func() resource.Resource {
	return func() resource.Resource {
		inner, ok := factory().(Resource)
		if !ok {
			panic(fmt.Sprintf("%T is not built on resourceBase", factory()))
		}
		return GuardedResource{inner, inner.shared()}
	}
}

func (g GuardedResource) ValidateConfig(ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	if inner, ok := g.Resource.(resource.ResourceWithValidateConfig); ok {
		inner.ValidateConfig(ctx, req, resp)
	}
}

// ModifyPlan checks too, since a plan may skip the refresh, and one error stops the whole apply before it begins.
func (g GuardedResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	if req.State.Raw.IsNull() {
		briefCtx, cancel := briefly(ctx)
		defer cancel()
		// An outage is left for the apply to meet.
		if err := g.checkNew(briefCtx); isWrongTeam(err) {
			reportTeam(err, &resp.Diagnostics)
			return
		}
	} else if !g.mayChange(ctx, req.State, resp.Private, &resp.Diagnostics) {
		return
	}
	if inner, ok := g.Resource.(resource.ResourceWithModifyPlan); ok {
		inner.ModifyPlan(ctx, req, resp)
	}
	if awaitsDelete.Get(ctx, req.Private) && !req.State.Raw.IsNull() && !req.Plan.Raw.IsNull() {
		resp.Diagnostics.Append(resp.Plan.SetAttribute(ctx, path.Root("id"), types.StringUnknown())...)
		resp.RequiresReplace.Append(path.Root("id"))
	}
}

func (g GuardedResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	if g.mayAdd(ctx, resp.Private, &resp.Diagnostics) {
		g.Resource.Create(ctx, req, resp)
	}
}

func (g GuardedResource) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	if g.mayAdd(ctx, resp.Private, &resp.Diagnostics) {
		g.Resource.ImportState(ctx, req, resp)
	}
}

func (g GuardedResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	if g.mayChange(ctx, req.State, resp.Private, &resp.Diagnostics) {
		g.Resource.Update(ctx, req, resp)
	}
}

func (g GuardedResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	if g.mayChange(ctx, req.State, resp.Private, &resp.Diagnostics) {
		g.warnIfForgotten(ctx, req, resp)
		g.Resource.Delete(ctx, req, resp)
	}
}

// Read accepts credentials of an unproven team if they find the object.
func (g GuardedResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	diags := &resp.Diagnostics
	recorded := RecordedTeam.Get(ctx, req.Private)
	record, err := g.checkExisting(ctx, req.State, recorded)
	if err != nil && (!isUnproven(err) || g.actsOnWholeTeam()) {
		reportTeam(err, diags)
		return
	}
	g.Resource.Read(ctx, req, resp)

	gone := resp.State.Raw.IsNull()
	keep := gone && hasSpare(ctx, resp.Private)
	switch {
	case diags.HasError():
		if recorded.TeamID == "" {
			reportTeam(g.checkTemplateOwner(ctx, req.State), diags)
		}
		return
	case gone && err != nil:
		reportTeam(err, diags)
		return
	case g.isUnrecorded(recorded):
		keep = gone && g.cannotHaveExpired(ctx, req.State)
		g.readUnrecorded(ctx, req.State, record, resp)
	default:
		diags.Append(RecordedTeam.Set(ctx, resp.Private, record)...)
	}
	if keep {
		resp.State = req.State
	}
	diags.Append(awaitsDelete.Set(ctx, resp.Private, keep)...)
}

// mayAdd checks the team of a resource that is about to enter state, and records it.
func (g GuardedResource) mayAdd(ctx context.Context, private PrivateState, diags *diag.Diagnostics) bool {
	reportTeam(g.checkNew(ctx), diags)
	if diags.HasError() || g.API == nil || g.isManagedByAdmin() {
		return !diags.HasError()
	}
	return !AppendFailed(diags, RecordedTeam.Set(ctx, private, g.team.currentRecord(ctx)))
}

// mayChange checks the team of a resource that is in state, and brings its record up to date.
func (g GuardedResource) mayChange(ctx context.Context, state tfsdk.State, private PrivateState, diags *diag.Diagnostics) bool {
	recorded := RecordedTeam.Get(ctx, private)
	record, err := g.checkExisting(ctx, state, recorded)
	if recorded.TeamID == "" && record != recorded && err == nil {
		err = g.checkTemplateOwner(ctx, state)
	}
	reportTeam(err, diags)
	if g.isUnrecorded(recorded) {
		return err == nil // Only a refresh can prove the team.
	}
	return err == nil && !AppendFailed(diags, RecordedTeam.Set(ctx, private, record))
}

func (g GuardedResource) checkNew(ctx context.Context) error {
	if g.API == nil {
		return nil
	}
	if err := g.team.checkRun(ctx); err != nil || !g.actsOnWholeTeam() {
		return err
	}
	return g.team.checkConfiguredTeam(ctx)
}

func (g GuardedResource) checkExisting(ctx context.Context, state tfsdk.State, recorded TeamRecord) (TeamRecord, error) {
	switch {
	case g.API == nil:
		return recorded, nil
	case g.isManagedByAdmin():
		return recorded, g.checkAdminTeam(ctx, state)
	}
	return g.team.checkResource(ctx, g.TypeName, recorded)
}

// actsOnWholeTeam is true of the resource that changes objects which are not its own. Reading it works in any team.
func (g GuardedResource) actsOnWholeTeam() bool { return g.TypeName == "e2b_team_settings" }

// isManagedByAdmin is true of the resource whose calls go to team_id, whichever team the API key is of.
func (g GuardedResource) isManagedByAdmin() bool { return g.TypeName == "e2b_api_key" }

func (g GuardedResource) checkAdminTeam(ctx context.Context, state tfsdk.State) error {
	owner := stringInState(ctx, state, "team_id")
	switch same, certain := e2b.CompareTeamIDs(owner, g.API.TeamID()); {
	case same || owner == "" || !g.API.HasAdminToken():
		return nil
	case certain:
		return g.team.refuse(g.TypeName, "team "+owner, "team "+g.API.TeamID())
	}
	return unprovenTeam(g.TypeName, fmt.Errorf("it belongs to team %s, and team_id is %s", owner, g.API.TeamID()))
}
