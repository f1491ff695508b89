package policy_test

import (
	"math/rand/v2"
	"net/netip"
	"slices"
	"strings"

	"github.com/e2b-tf/terraform-provider-e2b/internal/policy"
)

// The model answers one question, "does this connection get out?", and shares no code with the package.

const denyAll = "0.0.0.0/0"

// destination is a connection to an address. A name is the Host header or SNI, and may resolve to any address.
type destination struct {
	name    string
	address netip.Addr
	port    int
	udp     bool
}

func (d destination) within(entries ...string) bool {
	return slices.ContainsFunc(entries, func(entry string) bool {
		prefix, ok := modelRange(entry)
		return ok && prefix.Contains(d.address)
	})
}

// withinMapped reads IPv4-mapped entries as net.IPNet does, which is what E2B's TCP firewall uses.
func (d destination) withinMapped(entries ...string) bool {
	mapped := destination{address: netip.AddrFrom16(d.address.As16())}
	return !d.udp && slices.ContainsFunc(entries, func(entry string) bool {
		prefix, _ := modelRange(entry)
		return prefix.Bits() >= 96 && mapped.within(entry)
	})
}

func (d destination) named(entry string) bool {
	entry = strings.ToLower(entry)
	parent, wild := strings.CutPrefix(entry, "*.")
	return d.name != "" && (d.port == 80 || d.port == 443) && (entry == "*" || entry == d.name || wild && strings.HasSuffix(d.name, "."+parent))
}

func reaches(e policy.Egress, d destination) bool {
	resolvers := e.DNSServers
	if resolvers == nil {
		resolvers = []string{"8.8.8.8"}
	}
	switch {
	case !e.Proxied && d.within("10.0.0.0/8", "100.64.0.0/10", "127.0.0.0/8", "169.254.0.0/16", "172.16.0.0/12", "192.168.0.0/16"):
		return false
	case d.within(e.Allow...), d.withinMapped(e.Allow...), slices.ContainsFunc(e.Allow, d.named), hasDomain(e) && d.within(resolvers...):
		return true
	}
	return (!e.NoInternet || e.BlockMayBeLifted) && !d.within(e.Deny...)
}

// accepted is E2B's validation.
func accepted(e policy.Egress) bool {
	for _, entry := range slices.Concat(e.Allow, e.Deny) {
		prefix, ok := modelRange(entry)
		if ok && prefix.Addr().Unmap().IsUnspecified() && entry != denyAll || !ok && slices.Contains(e.Deny, entry) {
			return false
		}
	}
	return !hasDomain(e) || slices.Contains(e.Deny, denyAll)
}

func hasDomain(e policy.Egress) bool {
	return slices.ContainsFunc(e.Allow, func(entry string) bool { _, ok := modelRange(entry); return !ok })
}

// parsed only saves time.
var parsed = map[string]netip.Prefix{}

func modelRange(entry string) (netip.Prefix, bool) {
	prefix, seen := parsed[entry]
	if !seen {
		if prefix, _ = netip.ParsePrefix(entry); !prefix.IsValid() {
			prefix, _ = netip.ParsePrefix(entry + "/32")
		}
		parsed[entry] = prefix
	}
	return prefix, prefix.IsValid()
}

var (
	ranges = []string{
		denyAll, "0.0.0.1/1", "128.0.0.0/1", "192.0.2.0/24", "192.0.2.0/25", "192.0.2.200/25", "192.0.2.7",
		"8.8.8.8", "8.8.8.0/24", "1.1.1.1", "10.0.0.0/8", "10.0.0.0/7", "169.254.169.254",
	}
	mappedRanges = []string{"::ffff:1.0.0.0/96", "::ffff:192.0.2.0/120", "::ffff:a00:0/104", "::ffff:1.0.0.0/95"}
	domains      = []string{"*", "*.com", "a.com", "A.Com", "*.a.com", "x.a.com", "*.X.a.com", "xa.com", "b.org"}
	junk         = []string{"", "https://a.com", "a.com:443", "192.0.2.0/33", "*a.com", "x.*.com", "2001:db8::/32"}
)

// destinations has one in each region that the entries above can tell apart.
var destinations = func() (all []destination) {
	for _, text := range []string{"1.1.1.1", "8.8.8.8", "8.8.8.9", "9.9.9.9", "10.1.1.1", "10.1.1.2", "11.1.1.1", "169.254.169.254", "192.0.2.7", "192.0.2.8", "192.0.2.130", "203.0.113.1"} {
		address := netip.MustParseAddr(text)
		all = append(all, destination{"", address, 443, false}, destination{"", address, 53, true}, destination{"a.com", address, 22, false})
		for _, name := range []string{"a.com", "x.a.com", "y.a.com", "z.x.a.com", "xa.com", "c.com", "b.org", "c.net"} {
			all = append(all, destination{name, address, 443, false})
		}
	}
	return all
}()

func some(r *rand.Rand, most int, pool []string) []string {
	var picked []string
	for range r.IntN(most + 1) {
		picked = append(picked, pool[r.IntN(len(pool))])
	}
	return picked
}

// anyCeiling returns rules that a policy may have.
func anyCeiling(r *rand.Rand) policy.Egress {
	e := policy.Egress{Allow: some(r, 3, ranges), Deny: some(r, 2, ranges), NoInternet: r.IntN(6) == 0}
	if r.IntN(3) > 0 {
		e.Allow, e.Deny = append(e.Allow, some(r, 3, domains)...), append(e.Deny, denyAll)
	}
	return e
}

// anyEgress returns rules that E2B accepts for a sandbox.
func anyEgress(r *rand.Rand) policy.Egress {
	e := anyCeiling(r)
	if slices.Contains(e.Deny, denyAll) {
		e.Allow = append(e.Allow, some(r, 1, junk)...)
	}
	if r.IntN(4) == 0 {
		e.Allow, e.Deny = append(e.Allow, some(r, 2, mappedRanges)...), append(e.Deny, some(r, 1, mappedRanges)...)
	}
	e.Proxied = r.IntN(3) == 0
	e.BlockMayBeLifted = e.NoInternet && !slices.Contains(e.Deny, denyAll)
	if r.IntN(3) == 0 {
		e.DNSServers = append([]string{}, some(r, 2, []string{"1.1.1.1", "8.8.8.8", "192.0.2.7", "10.1.1.1"})...)
	}
	return e
}
