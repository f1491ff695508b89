package core

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b"
)

const unrecordedCause = "The state was written by an earlier version of the provider and does not record its team, so a key of another team would look the same."

// sweptUnproven marks a policy whose violations were listed with a key that nothing had proved.
const sweptUnproven PrivateKey[bool] = "swept_unproven"

// isUnrecorded reports whether neither state nor team_id names the resource's team.
func (g GuardedResource) isUnrecorded(recorded TeamRecord) bool {
	return recorded == TeamRecord{} && g.API != nil && g.API.TeamID() == "" && !g.isManagedByAdmin()
}

// readUnrecorded ends the refresh of an unrecorded resource. It records the team only on proof, since a wrong guess would lock the right key out.
func (g GuardedResource) readUnrecorded(ctx context.Context, prior tfsdk.State, record TeamRecord, resp *resource.ReadResponse) {
	diags, team := &resp.Diagnostics, g.team
	switch {
	case resp.State.Raw.IsNull():
		if !g.cannotHaveExpired(ctx, prior) {
			return
		}
		team.unrecordedIsMissing.Store(true)
		diags.Append(g.missingWarning(ctx, prior, "Check that the key is the right one before you apply."))
	case !g.actsOnWholeTeam(), team.unrecordedIsFound.Load(), !sweptUnproven.Get(ctx, resp.Private) && shareAViolator(ctx, prior, resp.State):
		team.unrecordedIsFound.Store(true)
		diags.Append(RecordedTeam.Set(ctx, resp.Private, record)...)
	default:
		diags.Append(sweptUnproven.Set(ctx, resp.Private, true)...)
		if !hasRepairsToMake(ctx, resp.State) {
			return
		}
		team.unrecordedWouldRepair.Store(true)
		diags.AddWarning("The policy's team is not confirmed", fmt.Sprintf(
			"The policy will change sandboxes of %s. %s Set team_id to confirm the team.", team.describeOwnTeam(ctx), unrecordedCause))
	}
	// Whichever of the policy and the missing object is read last reports this.
	if team.unrecordedIsMissing.Load() && team.unrecordedWouldRepair.Load() && !team.unrecordedIsFound.Load() {
		reportTeam(fmt.Errorf("the policy in e2b_team_settings would change sandboxes of %s, where E2B does not find another resource of this state. %s Nothing was changed.\n\n"+
			"To go on, set team_id in the provider block (E2B_PROJECT_ID, E2B_TEAM_ID) to the team that this state belongs to",
			team.describeOwnTeam(ctx), unrecordedCause), diags)
	}
}

// warnIfForgotten comes before a Delete, which takes "not found" for success. It reads again, since a destroy may skip the refresh.
func (g GuardedResource) warnIfForgotten(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	if !g.isUnrecorded(RecordedTeam.Get(ctx, req.Private)) || !g.cannotHaveExpired(ctx, req.State) {
		return
	}
	read := resource.ReadResponse{State: req.State, Identity: resp.Identity, Private: resp.Private}
	g.Resource.Read(ctx, resource.ReadRequest{State: req.State, Identity: req.Identity, Private: req.Private}, &read)
	if read.State.Raw.IsNull() {
		resp.Diagnostics.Append(g.missingWarning(ctx, req.State,
			"It leaves state. If the key was the wrong one, the object still exists: import it with the right key, and set team_id."))
	}
}

func (g GuardedResource) missingWarning(ctx context.Context, state tfsdk.State, advice string) diag.Diagnostic {
	id := stringInState(ctx, state, "id")
	// Terraform folds warnings that share a summary, which would hide the IDs.
	return diag.NewWarningDiagnostic(g.TypeName+" "+id+" is not in the API key's team",
		fmt.Sprintf("E2B does not find it in %s. %s %s", g.team.describeOwnTeam(ctx), unrecordedCause, advice))
}

// cannotHaveExpired reports whether only a deletion or another team's key explains that the object is missing.
// It is false for what checkTemplateOwner covers.
func (g GuardedResource) cannotHaveExpired(ctx context.Context, state tfsdk.State) bool {
	switch g.TypeName {
	case "e2b_volume", "e2b_secret", "e2b_webhook":
		return true
	case "e2b_sandbox":
		end, _ := time.Parse(time.RFC3339, stringInState(ctx, state, "end_at"))
		return end.After(g.API.Now()) || stringInState(ctx, state, "on_timeout") == "pause" || stringInState(ctx, state, "state") == string(e2b.Paused)
	}
	return false
}

// shareAViolator reports whether two states of e2b_team_settings list the same sandbox.
func shareAViolator(ctx context.Context, first, second tfsdk.State) bool {
	before := violators(ctx, first)
	return slices.ContainsFunc(violators(ctx, second), func(id attr.Value) bool { return slices.ContainsFunc(before, id.Equal) })
}

func violators(ctx context.Context, settings tfsdk.State) (ids []attr.Value) {
	var violations []types.Object
	settings.GetAttribute(ctx, path.Root("violations"), &violations)
	for _, violation := range violations {
		ids = append(ids, violation.Attributes()["sandbox_id"])
	}
	return ids
}

func hasRepairsToMake(ctx context.Context, settings tfsdk.State) bool {
	var count types.Int64
	settings.GetAttribute(ctx, path.Root("mendable_count"), &count)
	return count.ValueInt64() > 0
}

// checkTemplateOwner is for state that records no team. Templates alone tell
// another team's from one that is gone, and their full names start with the team's.
func (g GuardedResource) checkTemplateOwner(ctx context.Context, state tfsdk.State) error {
	attribute := map[string]string{"e2b_template": "id", "e2b_snapshot": "id", "e2b_template_tag": "template_id"}[g.TypeName]
	if attribute == "" || g.API == nil {
		return nil
	}
	id := stringInState(ctx, state, attribute)
	if id == "" {
		return nil
	}
	ctx, cancel := briefly(ctx)
	defer cancel()
	if _, err := g.API.ResolveTemplate(ctx, id); !errors.Is(err, e2b.ErrOtherTeamsTemplate) {
		return nil
	}
	owner := "the team of template " + id
	if slug := e2b.ParseTemplateRef(stringInState(ctx, state, "full_name")).Team; slug != "" {
		owner = "team " + slug
	}
	return g.team.refuse(g.TypeName, owner, g.team.describeOwnTeam(ctx))
}

// stringInState gives "" for an attribute that is null, or that the resource does not have.
func stringInState(ctx context.Context, state tfsdk.State, attribute string) string {
	var value types.String
	state.GetAttribute(ctx, path.Root(attribute), &value)
	return value.ValueString()
}
