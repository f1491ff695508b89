package sandboxes

import (
	"context"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/tfsdk"

	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b"
	"github.com/e2b-tf/terraform-provider-e2b/internal/provider/core"
)

func (*sandboxResource) TeamRules() core.TeamRules {
	return core.TeamRules{MayHaveExpired: mayHaveExpired}
}

func (*snapshotResource) TeamRules() core.TeamRules {
	return core.TeamRules{TemplateIDAttribute: "id", TemplateNameAttribute: "full_name"}
}

// mayHaveExpired reports whether E2B may have killed the sandbox at its timeout. A paused sandbox never expires.
func mayHaveExpired(ctx context.Context, state tfsdk.State, now time.Time) bool {
	if core.StringInState(ctx, state, "on_timeout") == "pause" || core.StringInState(ctx, state, "state") == string(e2b.Paused) {
		return false
	}
	end, _ := time.Parse(time.RFC3339, core.StringInState(ctx, state, "end_at"))
	return !end.After(now)
}
