package policy_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/e2b-tf/terraform-provider-e2b/internal/policy"
)

// trials is how many random cases a test tries.
func trials() int {
	if testing.Short() {
		return 300
	}
	return 3000
}

func only(entries ...string) policy.Egress {
	return policy.Egress{Allow: entries, Deny: []string{denyAll}}
}

func allBut(entries ...string) policy.Egress { return policy.Egress{Deny: entries} }

func withDNS(e policy.Egress, servers ...string) policy.Egress {
	e.DNSServers = append([]string{}, servers...)
	return e
}

// widens takes a block that may be lifted to be in force. The DNS server that a domain needs may gain UDP.
func widens(after, before policy.Egress) bool {
	if cmp.Equal(after, before) {
		return false
	}
	before.BlockMayBeLifted = false
	return slices.ContainsFunc(destinations, func(d destination) bool {
		overTCP := destination{address: d.address, port: d.port}
		isDNS := hasDomain(after) && (d.within("8.8.8.8") || d.within(after.DNSServers...))
		return reaches(after, d) && !reaches(before, d) && (!isDNS || !reaches(before, overTCP))
	})
}

func escapes(e, ceiling policy.Egress) bool {
	ceiling.Proxied = e.Proxied
	return slices.ContainsFunc(destinations, func(d destination) bool { return reaches(e, d) && !reaches(ceiling, d) })
}

func TestContainmentAgreesWithTheModel(t *testing.T) {
	r, inside := rand.New(rand.NewPCG(1, 1)), 0
	for range trials() {
		e, ceiling := anyEgress(r), anyCeiling(r)
		beyond := e.Beyond(ceiling)
		if want := escapes(e, ceiling); want != (len(beyond) > 0) {
			t.Fatalf("%+v under %+v: found %q beyond it, but the model says %v", e, ceiling, beyond, want)
		}
		if len(beyond) == 0 {
			inside++
		}
	}
	if inside < trials()/10 || inside > trials()*9/10 {
		t.Errorf("%d of %d cases comply, so one answer is hardly tested", inside, trials())
	}
}

func TestARepairNeverWidensEndsCompliantAndIsStable(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	for range trials() {
		e, ceilings := anyEgress(r), []policy.Egress{anyCeiling(r), anyCeiling(r), anyCeiling(r)}[:1+r.IntN(3)]
		narrowed := e.Narrow(ceilings...)
		reversed := slices.Clone(ceilings)
		slices.Reverse(reversed)

		for property, holds := range map[string]bool{
			"E2B accepts it":               accepted(narrowed),
			"it never widens":              !widens(narrowed, e),
			"it complies":                  !slices.ContainsFunc(ceilings, func(c policy.Egress) bool { return escapes(narrowed, c) }),
			"it is stable":                 cmp.Equal(narrowed.Narrow(ceilings...), narrowed),
			"the order does not matter":    cmp.Equal(e.Narrow(reversed...), narrowed),
			"it keeps the internet switch": narrowed.NoInternet == e.NoInternet,
			"it keeps what all allow":      keepsWhatAllAllow(narrowed, append(reversed, e)),
		} {
			if !holds {
				t.Fatalf("not true that %s: %+v under %+v gives %+v", property, e, ceilings, narrowed)
			}
		}
	}
}

// keepsWhatAllAllow asks for a name only if all allow it at every address, and lets a DNS server go with the last domain.
func keepsWhatAllAllow(narrowed policy.Egress, sides []policy.Egress) bool {
	allAllow := func(d destination) bool {
		return !slices.ContainsFunc(sides, func(side policy.Egress) bool {
			side.Proxied, side.BlockMayBeLifted = narrowed.Proxied, false
			return !reaches(side, d)
		})
	}
	for _, d := range destinations {
		if !allAllow(d) || reaches(narrowed, d) {
			continue
		}
		isUnmapped := func(entry string) bool { return !strings.HasPrefix(entry, "::ffff:") }
		if d.name == "" && (slices.ContainsFunc(narrowed.Allow, isUnmapped) || !hasDomain(sides[len(sides)-1])) {
			return false
		}
		if d.name != "" && !slices.ContainsFunc(destinations, func(other destination) bool {
			return other.name == d.name && other.port == d.port && reaches(policy.Egress{Proxied: narrowed.Proxied}, other) && !allAllow(other)
		}) {
			return false
		}
	}
	return true
}

func TestNarrow(t *testing.T) {
	open := policy.Egress{}
	for name, c := range map[string]struct{ sandbox, ceiling, want policy.Egress }{
		"open takes the ceiling":             {open, only("*.a.com", "192.0.2.0/24"), only("*.a.com", "192.0.2.0/24")},
		"an allowlist alone is open":         {policy.Egress{Allow: []string{"192.0.2.7"}}, only("a.com"), only("a.com")},
		"a wildcard leaves out the apex":     {only("a.com", "X.a.com"), only("*.A.com"), only("x.a.com")},
		"the narrower wildcard wins":         {only("*"), only("*.a.com"), only("*.a.com")},
		"CIDRs nest":                         {only("192.0.0.0/16"), only("192.0.2.0/24"), only("192.0.2.0/24")},
		"a domain is in no CIDR":             {only("a.com", "192.0.2.7"), only("192.0.2.0/24"), only("192.0.2.7")},
		"a domain opens two ports only":      {only(denyAll), only("*"), only("*")},
		"nothing in common is nothing":       {only("b.org"), only("a.com"), only()},
		"junk complies":                      {only("https://b.org", "a.com"), only("a.com"), only("https://b.org", "a.com")},
		"junk still opens DNS":               {only("https://b.org", "192.0.2.7"), only("192.0.2.7"), only("192.0.2.7")},
		"private ranges reach nothing":       {only("10.0.0.0/8"), only(), only("10.0.0.0/8")},
		"a mapped range is IPv4":             {only("::ffff:1.0.0.0/96"), only("a.com"), only("a.com")},
		"a mapped range gains no UDP":        {only("::ffff:1.0.0.0/96"), only("192.0.2.0/24"), only("::ffff:192.0.2.0/120")},
		"deny lists add up":                  {allBut("192.0.2.7"), allBut("198.51.100.0/24"), allBut("192.0.2.7", "198.51.100.0/24")},
		"a private deny costs no domain":     {allBut("169.254.169.254"), only("a.com"), only("a.com")},
		"a domain could undo a public deny":  {allBut("192.0.2.0/25"), only("a.com", "192.0.2.0/24"), only("8.8.8.8", "192.0.2.128/25")},
		"DNS servers stay under the ceiling": {withDNS(open, "1.1.1.1"), only("a.com", "1.1.1.1"), withDNS(only("a.com", "8.8.8.8"), "1.1.1.1")},
		"a DNS server beyond it goes":        {withDNS(only("a.com"), "1.1.1.1"), only("a.com"), withDNS(only("a.com"))},
	} {
		if diff := cmp.Diff(c.want, c.sandbox.Narrow(c.ceiling)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}
