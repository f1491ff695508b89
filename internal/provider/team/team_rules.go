package team

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/e2b-tf/terraform-provider-e2b/internal/provider/core"
)

func (*settingsResource) TeamRules() core.TeamRules {
	return core.TeamRules{Policy: &core.PolicyRules{SandboxIDs: violatorsInState, HasRepairs: hasRepairsInState}}
}

func violatorsInState(ctx context.Context, state tfsdk.State) []string {
	var violations []types.Object
	state.GetAttribute(ctx, path.Root("violations"), &violations)
	return core.ConvertAll(violations, func(violation types.Object) string {
		id, _ := violation.Attributes()["sandbox_id"].(types.String)
		return id.ValueString()
	})
}

func hasRepairsInState(ctx context.Context, state tfsdk.State) bool {
	var count types.Int64
	state.GetAttribute(ctx, path.Root("mendable_count"), &count)
	return count.ValueInt64() > 0
}
