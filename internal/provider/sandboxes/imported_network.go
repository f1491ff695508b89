package sandboxes

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"

	"github.com/e2b-tf/terraform-provider-e2b/internal/provider/core"
	"github.com/e2b-tf/terraform-provider-e2b/internal/provider/network"
)

// warnOfLostSecrets guards the first change to an imported sandbox. A generated configuration
// has neither its header rules nor its proxy password, and E2B clears what an update leaves out.
type warnOfLostSecrets struct{}

func (warnOfLostSecrets) Description(context.Context) string {
	return "warns before an imported sandbox loses its header rules or proxy password"
}

func (w warnOfLostSecrets) MarkdownDescription(ctx context.Context) string { return w.Description(ctx) }

func (warnOfLostSecrets) PlanModifyObject(ctx context.Context, req planmodifier.ObjectRequest, resp *planmodifier.ObjectResponse) {
	if !sandboxImported.Get(ctx, req.Private) || !core.FullyKnown(ctx, req.ConfigValue) {
		return
	}
	diags := &resp.Diagnostics
	wanted, has := network.RulesOf(ctx, req.ConfigValue, diags), network.RulesOf(ctx, req.StateValue, diags)
	if len(wanted.Rules) == 0 && len(has.Rules) > 0 {
		diags.AddAttributeWarning(req.Path.AtName("request_headers"), "This apply removes the sandbox's header rules", fmt.Sprintf(
			"The imported sandbox sets headers for %s, and the configuration has none. Terraform leaves them out of a generated one, "+
				"since they are sensitive. To keep them, write them in request_headers first.", core.JoinFirst(slices.Sorted(maps.Keys(has.Rules)), 5)))
	}
	if proxy := wanted.Proxy; proxy != nil && proxy.Username != "" && proxy.Password == "" && len(wanted.EgressDifferences(has)) > 0 {
		diags.AddAttributeWarning(req.Path.AtName("egress_proxy"), "This apply clears any proxy password",
			"A change to the egress sends all of it again, and E2B does not return the imported sandbox's proxy password. "+
				"If the proxy has one, set password_wo and password_wo_version first.")
	}
}
