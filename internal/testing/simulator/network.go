package simulator

import (
	"maps"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"
)

const allTraffic = "0.0.0.0/0"

// alwaysBlocked cannot be reached, whatever is allowed.
var alwaysBlocked = []string{
	"10.0.0.0/8", "100.64.0.0/10", "127.0.0.0/8", "169.254.0.0/16", "172.16.0.0/12", "192.168.0.0/16",
	"::1", "fc00::/7", "fe80::/10",
}

// Network is a sandbox's network settings.
type Network struct {
	Egress
	AllowPublicTraffic *bool  `json:"allowPublicTraffic,omitempty" check:"nullable"`
	MaskRequestHost    string `json:"maskRequestHost,omitempty"`
	HTTPSPorts         []int  `json:"httpsPorts,omitempty" check:"cloud,maxlen=128,min=1,max=65535"`
}

// Egress is the part of a network that can change while the sandbox lives.
type Egress struct {
	AllowOut []string `json:"allowOut,omitempty"`
	DenyOut  []string `json:"denyOut,omitempty"`
	// DNSServers is nil for the default, and empty for none.
	DNSServers []string          `json:"dnsServers,omitzero" check:"cloud,maxlen=10"`
	Rules      map[string][]Rule `json:"rules,omitempty"`
	Proxy      *Proxy            `json:"egressProxy,omitempty" check:"nullable"`
}

// Rule changes the requests to a domain.
type Rule struct {
	Transform *Transform `json:"transform,omitempty"`
}

// Transform sets headers.
type Transform struct {
	Headers map[string]string `json:"headers,omitempty"`
}

// Proxy is a SOCKS5 proxy for outbound traffic.
type Proxy struct {
	Address  string    `json:"address" check:"required"`
	Username string    `json:"username,omitempty" check:"maxlen=255"`
	Password string    `json:"password,omitempty" check:"maxlen=255"`
	TLS      *ProxyTLS `json:"tls,omitempty" check:"cloud,nullable"`
}

// ProxyTLS secures the connection to a proxy.
type ProxyTLS struct {
	Enabled    bool   `json:"enabled" check:"required"`
	ServerName string `json:"serverName,omitempty" check:"maxlen=253"`
	CACert     string `json:"caCert,omitempty" check:"maxlen=8192"`
}

// shown returns the network as a read gives it: with rule headers in clear,
// but without the proxy's password and certificate.
func (n *Network) shown() *Network {
	if n == nil || n.Proxy == nil {
		return n
	}
	shown, proxy := *n, *n.Proxy
	shown.Proxy, proxy.Password = &proxy, ""
	if proxy.TLS != nil {
		proxy.TLS = &ProxyTLS{Enabled: proxy.TLS.Enabled, ServerName: proxy.TLS.ServerName}
	}
	return &shown
}

func (s *Server) normaliseEgress(e Egress) Egress {
	if e.Proxy != nil {
		proxy := *e.Proxy
		proxy.Address, _ = parseProxyAddress(proxy.Address) // It has been checked.
		e.Proxy = &proxy
	}
	if s.cloud() && e.Rules != nil {
		rules := map[string][]Rule{}
		for domain, list := range e.Rules {
			rules[strings.ToLower(domain)] = list
		}
		e.Rules = rules
	}
	return e
}

// updateNetwork replaces the whole egress: what is omitted is cleared.
func (s *Server) updateNetwork(c *call) (*reply, error) {
	request, err := decode[struct {
		Egress
		AllowInternet *bool `json:"allow_internet_access"`
	}](c, "SandboxNetworkUpdateConfig")
	if err != nil {
		return nil, err
	}
	if err := s.checkEgress(request.Egress, "egressProxy"); err != nil {
		return nil, err
	}
	sb, err := s.sandboxInPath(c, Running)
	if err != nil {
		return nil, err
	}

	if !c.nodeFails || !c.cloud {
		network := valueOr(sb.network, Network{})
		network.Egress = s.normaliseEgress(request.Egress)
		sb.network = &network
		if request.AllowInternet != nil {
			sb.allowInternet = request.AllowInternet
		}
	}
	if c.nodeFails {
		return nil, fail(http.StatusInternalServerError, "Error applying network config to sandbox")
	}
	// The node uses the request's flag, not the stored one, so leaving it out lifts a block.
	sb.inForce = egressInForce(sb.network, request.AllowInternet)
	sb.record(eventUpdated, s.clock.now())
	return emptyReply(http.StatusNoContent), nil
}

// egressInForce returns what the API tells the node.
func egressInForce(network *Network, allowInternet *bool) Egress {
	e := valueOr(network, Network{}).Egress
	if slices.ContainsFunc(e.AllowOut, isDomain) {
		resolvers := e.DNSServers
		if resolvers == nil {
			resolvers = []string{"8.8.8.8"}
		}
		e.AllowOut = slices.Concat(e.AllowOut, resolvers)
	}
	if !valueOr(allowInternet, true) {
		e.DenyOut = []string{allTraffic}
	}
	return e
}

// Permits reports whether a node that enforces e lets a TCP connection out. The
// host is an address, or a name that stands for some public address in no
// listed range.
func (e Egress) Permits(host string, port int) bool {
	address, err := netip.ParseAddr(host)
	if err == nil {
		// Through a proxy, a private address is one of the proxy's own network.
		blocked := e.Proxy == nil && covers(alwaysBlocked, address)
		return !blocked && (covers(unmapped(e.AllowOut), address) || !covers(e.DenyOut, address))
	}
	named := (port == 80 || port == 443) && slices.ContainsFunc(e.AllowOut, func(entry string) bool { return matchesDomain(entry, host) })
	return named || slices.Contains(unmapped(e.AllowOut), allTraffic) || !slices.Contains(e.DenyOut, allTraffic)
}

// Headers returns the headers that the rules for exactly this domain set.
func (e Egress) Headers(domain string) map[string]string {
	headers := map[string]string{}
	for _, rule := range e.Rules[domain] {
		maps.Copy(headers, valueOr(rule.Transform, Transform{}).Headers)
	}
	return headers
}

func matchesDomain(pattern, host string) bool {
	pattern, host = strings.ToLower(pattern), strings.ToLower(host)
	return pattern == host || pattern == "*" || strings.HasPrefix(pattern, "*.") && strings.HasSuffix(host, pattern[1:])
}

func covers(entries []string, address netip.Addr) bool {
	return slices.ContainsFunc(entries, func(entry string) bool {
		prefix, ok := parseRange(entry)
		return ok && prefix.Contains(address)
	})
}

// unmapped spells IPv4-mapped ranges as IPv4, which is how the TCP firewall reads an allowlist.
func unmapped(entries []string) []string {
	const mappingBits = 96
	return convert(entries, func(entry string) string {
		prefix, ok := parseRange(entry)
		if !ok || !prefix.Masked().Addr().Is4In6() {
			return entry
		}
		return netip.PrefixFrom(prefix.Addr().Unmap(), prefix.Bits()-mappingBits).Masked().String()
	})
}

// parseRange reads an address or a CIDR as package net does, which takes "/08" and refuses a zone.
func parseRange(entry string) (netip.Prefix, bool) {
	text, _, _ := strings.Cut(entry, "/")
	address, err := netip.ParseAddr(text)
	if err != nil {
		return netip.Prefix{}, false
	}
	if _, network, err := net.ParseCIDR(entry); err == nil {
		bits, _ := network.Mask.Size()
		return netip.PrefixFrom(address, bits), true
	}
	return netip.PrefixFrom(address, address.BitLen()), net.ParseIP(entry) != nil
}

// isDomain reports whether the entry counts as a domain. Anything but an address or a CIDR does.
func isDomain(entry string) bool {
	_, ok := parseRange(entry)
	return !ok
}
