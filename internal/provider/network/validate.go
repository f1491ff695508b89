package network

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/e2b-tf/terraform-provider-e2b/internal/policy"
	"github.com/e2b-tf/terraform-provider-e2b/internal/provider/core"
)

// Validate checks what no single entry shows.
func Validate(ctx context.Context, at path.Path, block types.Object, diags *diag.Diagnostics) {
	m := core.BlockOf[Model](ctx, block, diags)
	if core.FullyKnown(ctx, m.AllowOut, m.DenyOut, m.AllowUnlisted) {
		ValidateLists(at, m, diags)
		warnOfIdleHeaders(at, m, diags)
	}
	if core.IsKnown(m.EgressProxy) && core.BlockOf[ProxyModel](ctx, m.EgressProxy, diags).Address.IsNull() {
		diags.AddAttributeError(at.AtName("egress_proxy"), "Missing proxy address", `egress_proxy needs an address, such as "proxy.example.com:1080".`)
	}

	domains := map[string]bool{}
	for domain := range m.RequestHeaders.Elements() {
		if domains[strings.ToLower(domain)] {
			diags.AddAttributeError(at.AtName("request_headers"), "Repeated request_headers domain",
				fmt.Sprintf("%q appears twice in different letter case. Merge the two entries.", strings.ToLower(domain)))
		}
		domains[strings.ToLower(domain)] = true
	}
}

func ValidateLists(at path.Path, m Model, diags *diag.Diagnostics) {
	intent := m.Intent()
	if slices.ContainsFunc(intent.Allow, policy.IsDomain) && !slices.Contains(intent.DenyOut(), policy.AllTraffic) {
		diags.AddAttributeError(at.AtName("allow_unlisted"), "Domains need a closed allowlist",
			"E2B takes a domain in allow_out only when everything unlisted is denied. Remove allow_unlisted, or list only addresses and CIDRs.")
	}
	if blocked := slices.DeleteFunc(slices.Clone(intent.Allow), func(entry string) bool { return !policy.IsAlwaysBlocked(entry) }); len(blocked) > 0 && m.EgressProxy.IsNull() {
		diags.AddAttributeWarning(at.AtName("allow_out"), "Private ranges cannot be allowed", fmt.Sprintf(
			"E2B blocks private addresses whatever allow_out says, so these have no effect unless the sandbox has an egress proxy or a self-hosting operator exempts them: %s.", core.JoinFirst(blocked, 10)))
	}
	if intent.IsClosed() && slices.ContainsFunc(intent.Deny, func(entry string) bool { return entry != policy.AllTraffic }) {
		diags.AddAttributeWarning(at.AtName("deny_out"), "deny_out has no effect beside allow_out",
			"allow_out already denies everything else, and in E2B an allow beats a deny, so deny_out cannot take anything out of it. "+
				"To use allow_out as exceptions to deny_out, set allow_unlisted = true.")
	}
	if m.allowsInternet() && intent.AllowUnlisted && len(intent.Allow) > 0 && len(intent.Deny) == 0 {
		diags.AddAttributeWarning(at.AtName("allow_out"), "allow_out restricts nothing",
			"With allow_unlisted = true, allow_out only makes exceptions to deny_out, which is empty.")
	}
}

func warnOfIdleHeaders(at path.Path, m Model, diags *diag.Diagnostics) {
	idle := slices.DeleteFunc(slices.Sorted(maps.Keys(m.RequestHeaders.Elements())), m.Intent().MayReach)
	if len(idle) > 0 {
		diags.AddAttributeWarning(at.AtName("allow_out"), "request_headers grant no access",
			fmt.Sprintf("Headers are set for domains that allow_out denies: %s. Add them to allow_out.", core.JoinFirst(idle, 10)))
	}
}
