package provider

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b"
)

// checkFirstRefresh is for state that records no team, when team_id names none either. An object that is
// missing may just have been deleted, so that is a warning. It is an error if a policy would also change
// sandboxes, which could be another team's. Whichever of the two resources is read last reports it.
func (g guardedResource) checkFirstRefresh(ctx context.Context, refreshed tfsdk.State, diags *diag.Diagnostics) {
	const cause = "The state was written by an earlier version of the provider and does not record its team, so a key of another team would look the same."
	switch {
	case refreshed.Raw.IsNull():
		g.team.unrecordedIsMissing.Store(true)
		diags.AddWarning("Not found in the API key's team", fmt.Sprintf(
			"This %s leaves state, because E2B does not find it. %s Check that the key, which is for %s, is the right one before you apply.",
			g.typeName, cause, g.team.describeOwnTeam(ctx)))
	case g.actsOnWholeTeam() && hasRepairsToMake(ctx, refreshed):
		g.team.unrecordedWouldRepair.Store(true)
	default:
		return
	}
	if g.team.unrecordedIsMissing.Load() && g.team.unrecordedWouldRepair.Load() {
		reportTeam(fmt.Errorf("the policy in e2b_team_settings would change sandboxes of %s, where E2B does not find another resource of this state. %s Nothing was changed.\n\n"+
			"To go on, set team_id in the provider block (E2B_PROJECT_ID, E2B_TEAM_ID) to the team that this state belongs to",
			g.team.describeOwnTeam(ctx), cause), diags)
	}
}

func hasRepairsToMake(ctx context.Context, settings tfsdk.State) bool {
	var count types.Int64
	settings.GetAttribute(ctx, path.Root("mendable_count"), &count)
	return count.ValueInt64() > 0
}

// checkTemplateOwner is for state that records no team. Templates alone tell
// another team's from one that is gone, and their full names start with the team's.
func (g guardedResource) checkTemplateOwner(ctx context.Context, state tfsdk.State) error {
	attribute := map[string]string{"e2b_template": "id", "e2b_snapshot": "id", "e2b_template_tag": "template_id"}[g.typeName]
	if attribute == "" || g.api == nil {
		return nil
	}
	id := stringInState(ctx, state, attribute)
	if id == "" {
		return nil
	}
	ctx, cancel := briefly(ctx)
	defer cancel()
	if _, err := g.api.ResolveTemplate(ctx, id); !errors.Is(err, e2b.ErrOtherTeamsTemplate) {
		return nil
	}
	owner := "the team of template " + id
	if slug, _, named := strings.Cut(stringInState(ctx, state, "full_name"), "/"); named {
		owner = "team " + slug
	}
	return g.team.refuse(g.typeName, owner, g.team.describeOwnTeam(ctx))
}

// stringInState gives "" for an attribute that is null, or that the resource does not have.
func stringInState(ctx context.Context, state tfsdk.State, attribute string) string {
	var value types.String
	state.GetAttribute(ctx, path.Root(attribute), &value)
	return value.ValueString()
}
