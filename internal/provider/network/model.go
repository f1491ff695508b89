package network

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b"
	"github.com/e2b-tf/terraform-provider-e2b/internal/policy"
	"github.com/e2b-tf/terraform-provider-e2b/internal/provider/core"
)

type Model struct {
	AllowOut            types.Set    `tfsdk:"allow_out"`
	DenyOut             types.Set    `tfsdk:"deny_out"`
	AllowUnlisted       types.Bool   `tfsdk:"allow_unlisted"`
	AllowInternetAccess types.Bool   `tfsdk:"allow_internet_access"`
	DNSServers          types.Set    `tfsdk:"dns_servers"`
	RequestHeaders      types.Map    `tfsdk:"request_headers"`
	EgressProxy         types.Object `tfsdk:"egress_proxy"`
	AllowPublicTraffic  types.Bool   `tfsdk:"allow_public_traffic"`
	MaskRequestHost     types.String `tfsdk:"mask_request_host"`
	HTTPSPorts          types.Set    `tfsdk:"https_ports"`
}

type ProxyModel struct {
	Address         types.String `tfsdk:"address"`
	Username        types.String `tfsdk:"username"`
	Password        types.String `tfsdk:"password_wo"`
	PasswordVersion types.Int64  `tfsdk:"password_wo_version"`
}

// Rules is a sandbox's network in E2B's terms, whether wanted or seen.
type Rules struct {
	e2b.Network
	InternetAccess bool
}

func RulesOfSandbox(sandbox e2b.Sandbox) Rules {
	return Rules{sandbox.Network, !sandbox.BlocksInternet()}
}

// RulesOfBlock reads a network block. Only the configuration's has the proxy password.
func RulesOfBlock(ctx context.Context, block types.Object, diags *diag.Diagnostics) Rules {
	m := core.BlockOf[Model](ctx, block, diags)
	rules := Rules{InternetAccess: m.allowsInternet()}
	rules.AllowOut, rules.DenyOut = core.StringsOf(m.AllowOut), m.Intent().DenyOut()
	rules.DNSServers = core.StringsOf(m.DNSServers)
	rules.AllowPublicTraffic, rules.MaskRequestHost = m.AllowPublicTraffic.ValueBoolPointer(), m.MaskRequestHost.ValueString()
	for _, element := range m.HTTPSPorts.Elements() {
		if port, ok := element.(types.Int64); ok {
			rules.HTTPSPorts = append(rules.HTTPSPorts, port.ValueInt64())
		}
	}

	rules.Rules = map[string][]e2b.Rule{}
	for domain, element := range m.RequestHeaders.Elements() {
		values, _ := element.(types.Map)
		if headers := core.StringMapOf(values); len(headers) > 0 {
			rules.Rules[strings.ToLower(domain)] = []e2b.Rule{{Transform: e2b.Transform{Headers: headers}}}
		}
	}
	if proxy := core.BlockOf[ProxyModel](ctx, m.EgressProxy, diags); core.IsKnown(proxy.Address) {
		rules.Proxy = &e2b.EgressProxy{
			Address: proxy.Address.ValueString(), Username: proxy.Username.ValueString(), Password: proxy.Password.ValueString(),
		}
	}
	return rules
}

func (m Model) allowsInternet() bool {
	return m.AllowInternetAccess.IsNull() || m.AllowInternetAccess.ValueBool()
}

func (m Model) Intent() policy.Intent {
	return policy.Intent{Allow: core.StringsOf(m.AllowOut), Deny: core.StringsOf(m.DenyOut), AllowUnlisted: m.AllowUnlisted.ValueBool()}
}

// EgressToSend spells a block on internet access out as the deny-all. Without it, a read
// cannot tell a block that holds from one that a later update has lifted.
func (r Rules) EgressToSend() e2b.Egress {
	egress := r.Egress
	if !r.InternetAccess && !slices.Contains(egress.DenyOut, e2b.AllTraffic) {
		egress.DenyOut = append(slices.Clone(egress.DenyOut), e2b.AllTraffic)
	}
	return egress
}

// EgressDifferences names the arguments in which two networks let out different traffic.
func (r Rules) EgressDifferences(other Rules) []string {
	return core.DifferingNames(map[string]bool{
		"allow_out":             policy.SameSet(r.AllowOut, other.AllowOut),
		"deny_out":              policy.SameSet(r.EgressToSend().DenyOut, other.EgressToSend().DenyOut),
		"allow_internet_access": r.InternetAccess == other.InternetAccess,
		"dns_servers":           (r.DNSServers == nil) == (other.DNSServers == nil) && policy.SameSet(r.DNSServers, other.DNSServers),
		"request_headers":       maps.EqualFunc(r.headersByDomain(), other.headersByDomain(), maps.Equal),
		"egress_proxy":          SameProxy(r.Proxy, other.Proxy),
	})
}

// IngressDifferences does the same for what is fixed at create. An unset allow_public_traffic matches either value.
func (r Rules) IngressDifferences(other Rules) []string {
	return core.DifferingNames(map[string]bool{
		"allow_public_traffic": r.AllowPublicTraffic == nil || *r.AllowPublicTraffic == other.IsPublic(),
		"mask_request_host":    r.MaskRequestHost == other.MaskRequestHost,
		"https_ports":          slices.Equal(slices.Sorted(slices.Values(r.HTTPSPorts)), slices.Sorted(slices.Values(other.HTTPSPorts))),
	})
}

func (r Rules) IsPublic() bool { return r.AllowPublicTraffic == nil || *r.AllowPublicTraffic }

func (r Rules) headersByDomain() map[string]map[string]string {
	byDomain := map[string]map[string]string{}
	for domain, rules := range r.Rules {
		if len(rules) > 0 && len(rules[0].Transform.Headers) > 0 {
			byDomain[strings.ToLower(domain)] = rules[0].Transform.Headers
		}
	}
	return byDomain
}

func SameProxy(a, b *e2b.EgressProxy) bool {
	if a == nil || b == nil {
		return a == b
	}
	return strings.EqualFold(strings.TrimSpace(a.Address), strings.TrimSpace(b.Address)) && a.Username == b.Username
}

// AddToCreate adds the rules to a new sandbox, leaving out what is only E2B's default.
func (r Rules) AddToCreate(spec *e2b.NewSandbox) {
	if !r.InternetAccess {
		spec.AllowInternetAccess = &r.InternetAccess
	}
	open := Rules{InternetAccess: r.InternetAccess}
	if r.AllowPublicTraffic != nil || len(r.EgressDifferences(open))+len(r.IngressDifferences(open)) > 0 {
		r.Egress = r.EgressToSend()
		spec.Network = &r.Network
	}
}
