package provider

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b"
	"github.com/e2b-tf/terraform-provider-e2b/internal/policy"
)

type networkModel struct {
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

type egressProxyModel struct {
	Address         types.String `tfsdk:"address"`
	Username        types.String `tfsdk:"username"`
	Password        types.String `tfsdk:"password_wo"`
	PasswordVersion types.Int64  `tfsdk:"password_wo_version"`
}

// networkRules is a sandbox's network in E2B's terms, whether wanted or seen.
type networkRules struct {
	e2b.Network
	InternetAccess bool
}

func rulesOf(sandbox e2b.Sandbox) networkRules {
	return networkRules{sandbox.Network, !sandbox.BlocksInternet()}
}

// wantedRules reads a network block. Only the configuration's has the proxy password.
func wantedRules(ctx context.Context, block types.Object, diags *diag.Diagnostics) networkRules {
	m := blockOf[networkModel](ctx, block, diags)
	rules := networkRules{InternetAccess: m.allowsInternet()}
	rules.AllowOut, rules.DenyOut = stringsOf(m.AllowOut), m.intent().DenyOut()
	rules.DNSServers = stringsOf(m.DNSServers)
	rules.AllowPublicTraffic, rules.MaskRequestHost = m.AllowPublicTraffic.ValueBoolPointer(), m.MaskRequestHost.ValueString()
	for _, element := range m.HTTPSPorts.Elements() {
		if port, ok := element.(types.Int64); ok {
			rules.HTTPSPorts = append(rules.HTTPSPorts, port.ValueInt64())
		}
	}

	rules.Rules = map[string][]e2b.Rule{}
	for domain, element := range m.RequestHeaders.Elements() {
		values, _ := element.(types.Map)
		if headers := stringMapOf(values); len(headers) > 0 {
			rules.Rules[strings.ToLower(domain)] = []e2b.Rule{{Transform: e2b.Transform{Headers: headers}}}
		}
	}
	if proxy := blockOf[egressProxyModel](ctx, m.EgressProxy, diags); isKnown(proxy.Address) {
		rules.Proxy = &e2b.EgressProxy{
			Address: proxy.Address.ValueString(), Username: proxy.Username.ValueString(), Password: proxy.Password.ValueString(),
		}
	}
	return rules
}

func (m networkModel) allowsInternet() bool {
	return m.AllowInternetAccess.IsNull() || m.AllowInternetAccess.ValueBool()
}

func (m networkModel) intent() policy.Intent {
	return policy.Intent{Allow: stringsOf(m.AllowOut), Deny: stringsOf(m.DenyOut), AllowUnlisted: m.AllowUnlisted.ValueBool()}
}

// egress spells a block on internet access out as the deny-all. Without it, a read
// cannot tell a block that holds from one that a later update has lifted.
func (r networkRules) egress() e2b.Egress {
	egress := r.Egress
	if !r.InternetAccess && !slices.Contains(egress.DenyOut, e2b.AllTraffic) {
		egress.DenyOut = append(slices.Clone(egress.DenyOut), e2b.AllTraffic)
	}
	return egress
}

// egressDifferences names the arguments in which two networks let out different traffic.
func (r networkRules) egressDifferences(other networkRules) []string {
	return unequal(map[string]bool{
		"allow_out":             policy.SameSet(r.AllowOut, other.AllowOut),
		"deny_out":              policy.SameSet(r.egress().DenyOut, other.egress().DenyOut),
		"allow_internet_access": r.InternetAccess == other.InternetAccess,
		"dns_servers":           (r.DNSServers == nil) == (other.DNSServers == nil) && policy.SameSet(r.DNSServers, other.DNSServers),
		"request_headers":       maps.EqualFunc(r.headersByDomain(), other.headersByDomain(), maps.Equal),
		"egress_proxy":          sameProxy(r.Proxy, other.Proxy),
	})
}

// ingressDifferences does the same for what is fixed at create. An unset allow_public_traffic matches either value.
func (r networkRules) ingressDifferences(other networkRules) []string {
	return unequal(map[string]bool{
		"allow_public_traffic": r.AllowPublicTraffic == nil || *r.AllowPublicTraffic == other.isPublic(),
		"mask_request_host":    r.MaskRequestHost == other.MaskRequestHost,
		"https_ports":          slices.Equal(slices.Sorted(slices.Values(r.HTTPSPorts)), slices.Sorted(slices.Values(other.HTTPSPorts))),
	})
}

func unequal(same map[string]bool) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(same)), func(name string) bool { return same[name] })
}

func (r networkRules) isPublic() bool { return r.AllowPublicTraffic == nil || *r.AllowPublicTraffic }

func (r networkRules) headersByDomain() map[string]map[string]string {
	byDomain := map[string]map[string]string{}
	for domain, rules := range r.Rules {
		if len(rules) > 0 && len(rules[0].Transform.Headers) > 0 {
			byDomain[strings.ToLower(domain)] = rules[0].Transform.Headers
		}
	}
	return byDomain
}

func sameProxy(a, b *e2b.EgressProxy) bool {
	if a == nil || b == nil {
		return a == b
	}
	return strings.EqualFold(strings.TrimSpace(a.Address), strings.TrimSpace(b.Address)) && a.Username == b.Username
}

// onCreate adds the rules to a new sandbox, leaving out what is only E2B's default.
func (r networkRules) onCreate(spec *e2b.NewSandbox) {
	if !r.InternetAccess {
		spec.AllowInternetAccess = &r.InternetAccess
	}
	open := networkRules{InternetAccess: r.InternetAccess}
	if r.AllowPublicTraffic != nil || len(r.egressDifferences(open))+len(r.ingressDifferences(open)) > 0 {
		r.Egress = r.egress()
		spec.Network = &r.Network
	}
}
