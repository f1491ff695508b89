package team

import (
	"context"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/e2b-tf/terraform-provider-e2b/internal/policy"
	"github.com/e2b-tf/terraform-provider-e2b/internal/provider/core"
	"github.com/e2b-tf/terraform-provider-e2b/internal/provider/network"
)

type sandboxPolicyModel struct {
	Name              types.String `tfsdk:"name"`
	Enforcement       types.String `tfsdk:"enforcement"`
	MaxTimeoutSeconds types.Int64  `tfsdk:"max_timeout_seconds"`
	MaxCPUCount       types.Int64  `tfsdk:"max_cpu_count"`
	MaxMemoryMB       types.Int64  `tfsdk:"max_memory_mb"`
	RequiredMetadata  types.Set    `tfsdk:"required_metadata"`
	ExcludeSandboxIDs types.Set    `tfsdk:"exclude_sandbox_ids"`
	Match             types.Object `tfsdk:"match"`
	Network           types.Object `tfsdk:"network"`
}

type matchModel struct {
	Templates types.Set `tfsdk:"templates"`
	Metadata  types.Map `tfsdk:"metadata"`
}

type ceilingModel struct {
	AllowOut            types.Set  `tfsdk:"allow_out"`
	DenyOut             types.Set  `tfsdk:"deny_out"`
	AllowUnlisted       types.Bool `tfsdk:"allow_unlisted"`
	AllowInternetAccess types.Bool `tfsdk:"allow_internet_access"`
	AllowPublicTraffic  types.Bool `tfsdk:"allow_public_traffic"`
}

func (m ceilingModel) asNetwork() network.Model {
	return network.Model{AllowOut: m.AllowOut, DenyOut: m.DenyOut, AllowUnlisted: m.AllowUnlisted, AllowInternetAccess: m.AllowInternetAccess}
}

// policyBlock is a sandbox_policy block with the blocks inside it read too.
type policyBlock struct {
	sandboxPolicyModel
	match   matchModel
	ceiling ceilingModel
}

func policyBlocks(ctx context.Context, list types.List, diags *diag.Diagnostics) []policyBlock {
	var blocks []policyBlock
	for _, element := range list.Elements() {
		object, _ := element.(types.Object)
		m := core.BlockOf[sandboxPolicyModel](ctx, object, diags)
		blocks = append(blocks, policyBlock{m, core.BlockOf[matchModel](ctx, m.Match, diags), core.BlockOf[ceilingModel](ctx, m.Network, diags)})
	}
	return blocks
}

func policiesOf(blocks []policyBlock) []policy.Policy {
	policies := make([]policy.Policy, len(blocks))
	for i, b := range blocks {
		intent := b.ceiling.asNetwork().Intent()
		policies[i] = policy.Policy{
			Name: b.Name.ValueString(), Enforcement: policy.Enforcement(b.Enforcement.ValueString()),
			Match: policy.Match{
				Templates: core.StringsOf(b.match.Templates), Metadata: core.StringMapOf(b.match.Metadata), ExcludedSandboxIDs: core.StringsOf(b.ExcludeSandboxIDs),
			},
			Ceiling:         policy.Egress{Allow: intent.Allow, Deny: intent.DenyOut(), NoInternet: isFalse(b.ceiling.AllowInternetAccess)},
			NoPublicTraffic: isFalse(b.ceiling.AllowPublicTraffic), RequiredMetadata: core.StringsOf(b.RequiredMetadata),
			MaxTimeoutSeconds: b.MaxTimeoutSeconds.ValueInt64(), MaxCPUCount: b.MaxCPUCount.ValueInt64(), MaxMemoryMB: b.MaxMemoryMB.ValueInt64(),
		}
	}
	return policies
}

func isFalse(value types.Bool) bool { return value.Equal(types.BoolValue(false)) }

// validatePolicies checks what no single argument shows.
func validatePolicies(ctx context.Context, list types.List, diags *diag.Diagnostics) {
	blocks, allKnown := policyBlocks(ctx, list, diags), core.FullyKnown(ctx, list)
	policies := policiesOf(blocks)
	for i, b := range blocks {
		at := path.Root("sandbox_policy").AtListIndex(i)
		if core.IsKnown(b.Name) && slices.ContainsFunc(blocks[:i], func(earlier policyBlock) bool { return earlier.Name.Equal(b.Name) }) {
			diags.AddAttributeError(at.AtName("name"), "Repeated policy name",
				fmt.Sprintf("Two sandbox_policy blocks are named %s. Give each a name of its own.", b.Name))
		}
		if core.IsKnown(b.Match) && b.match.Templates.IsNull() && !b.match.Metadata.IsUnknown() && len(b.match.Metadata.Elements()) == 0 {
			diags.AddAttributeError(at.AtName("match"), "Empty match block",
				"Set templates or metadata. For a policy that holds for every sandbox, leave the match block out.")
		}
		if core.FullyKnown(ctx, b.ceiling.AllowOut, b.ceiling.DenyOut, b.ceiling.AllowUnlisted) {
			network.ValidateLists(at.AtName("network"), b.ceiling.asNetwork(), diags)
		}
		if core.IsKnown(b.Network) && optionsKnown(ctx, blocks, policies, i) {
			warnOfCeiling(at.AtName("network"), policies[i], policies, diags)
		}
		if allKnown {
			warnOfOverlooked(at.AtName("match"), policies[i], policies, diags)
		}
	}
}

func warnOfOverlooked(at path.Path, p policy.Policy, team []policy.Policy, diags *diag.Diagnostics) {
	if names := p.Overlooked(team); len(names) > 0 {
		diags.AddAttributeWarning(at, "This policy's sdk_options break another policy", fmt.Sprintf(
			"These also match its sandboxes, by template, which the options do not take in: %s. Repeat their rules in this policy.", core.JoinFirst(names, 10)))
	}
}

func warnOfCeiling(at path.Path, p policy.Policy, team []policy.Policy, diags *diag.Diagnostics) {
	if p.Ceiling.IsOpen() && !p.NoPublicTraffic {
		diags.AddAttributeWarning(at, "A policy's network restricts nothing",
			"Every sandbox without an egress proxy complies with it, since E2B blocks private ranges for those. Add allow_out, or deny a public range.")
	}
	if withheld := p.Options(team).Withheld(p); len(withheld) > 0 {
		diags.AddAttributeWarning(at, "Another policy narrows this one's sdk_options", fmt.Sprintf(
			"A policy that also matches these sandboxes does not allow all of: %s. The options leave out what it forbids. "+
				"Any deny_out of a public range forbids every domain, since a domain may resolve into it.", core.JoinFirst(withheld, 10)))
	}
}

// sdkOptionsModel follows from the policies alone, so a plan knows it.
type sdkOptionsModel struct {
	JavaScript types.Map `tfsdk:"sdk_options"`
	Python     types.Map `tfsdk:"sdk_options_python"`
}

func sdkOptionsOf(ctx context.Context, list types.List, diags *diag.Diagnostics) sdkOptionsModel {
	blocks := policyBlocks(ctx, list, diags)
	if list.IsUnknown() || slices.ContainsFunc(blocks, func(b policyBlock) bool { return !core.IsKnown(b.Name) }) {
		return sdkOptionsModel{types.MapUnknown(types.StringType), types.MapUnknown(types.StringType)}
	}
	policies := policiesOf(blocks)
	javaScript, python := map[string]attr.Value{}, map[string]attr.Value{}
	for i, p := range policies {
		javaScript[p.Name], python[p.Name] = types.StringUnknown(), types.StringUnknown()
		if optionsKnown(ctx, blocks, policies, i) {
			options := p.Options(policies)
			javaScript[p.Name], python[p.Name] = types.StringValue(options.JavaScript()), types.StringValue(options.Python())
		}
	}
	return sdkOptionsModel{types.MapValueMust(types.StringType, javaScript), types.MapValueMust(types.StringType, python)}
}

// optionsKnown looks at the ith policy and at each that may enclose it. What is unknown in a match reads as left out, which only encloses more.
func optionsKnown(ctx context.Context, blocks []policyBlock, policies []policy.Policy, i int) bool {
	for j, b := range blocks {
		if j != i && !policies[j].Match.Encloses(policies[i].Match) {
			continue
		}
		mayEnclose := j != i && b.match.Templates.IsUnknown()
		if mayEnclose || b.Match.IsUnknown() || !core.FullyKnown(ctx, b.match.Metadata, b.Network, b.MaxTimeoutSeconds) {
			return false
		}
	}
	return true
}
