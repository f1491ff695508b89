package policy

import (
	"slices"

	"go4.org/netipx"
)

// Egress is what decides where a sandbox's traffic may go, as E2B stores it:
// an allow beats a deny, and what neither list names is open. The zero value is the open internet.
type Egress struct {
	Allow, Deny []string
	// NoInternet denies all that Allow does not name, whatever Deny says.
	NoInternet bool
	// DNSServers are open whenever Allow has a domain. Nil is E2B's default, and empty is none.
	DNSServers []string
}

// IsOpen reports whether the rules keep a sandbox from nothing.
func (e Egress) IsOpen() bool { return e.reach().isEverywhere() }

// Beyond lists the domains and addresses that e reaches and the ceiling does not.
func (e Egress) Beyond(ceiling Egress) []string {
	own, limit := e.reach(), ceiling.reach()
	domains := slices.DeleteFunc(widest(own.domains), limit.hasDomain)
	return append(domains, entriesOf(intersection(difference(own.addresses, limit.addresses), publicAddresses))...)
}

// Narrow returns rules that reach only what e and every ceiling reach. Rules that
// comply come back as they are. No ceiling may name DNS servers of its own.
func (e Egress) Narrow(ceilings ...Egress) Egress {
	if !slices.ContainsFunc(ceilings, func(ceiling Egress) bool { return len(e.Beyond(ceiling)) > 0 }) {
		return e
	}
	all := []reach{e.reach()}
	for _, ceiling := range ceilings {
		all = append(all, ceiling.reach())
	}
	target := common(all)

	narrowed := Egress{Deny: []string{AllTraffic}, NoInternet: e.NoInternet, DNSServers: e.DNSServers}
	switch {
	case len(target.domains) > 0:
		narrowed.DNSServers = serversWithin(e.DNSServers, target.addresses)
		implied := narrowed.resolvers()
		listed := slices.DeleteFunc(allowEntries(target.addresses), func(entry string) bool { return slices.Contains(implied, entry) })
		narrowed.Allow = slices.Concat(target.domains, listed)
	case !target.addresses.Overlaps(e.listedAddresses()):
		// At most a DNS server is left, which came with domains that are gone.
	case target.addresses.Contains(zeroAddress) && !e.NoInternet:
		// No side denies by default, so a deny list says it best.
		narrowed.Deny = entriesOf(difference(everyAddress, target.addresses))
	default:
		narrowed.Allow = allowEntries(target.addresses)
	}
	return narrowed
}

// allowEntries leaves out the zero address, since E2B refuses a CIDR that starts with it.
func allowEntries(addresses *netipx.IPSet) []string {
	return entriesOf(difference(addresses, addressesIn(zeroAddress.String())))
}

func serversWithin(servers []string, addresses *netipx.IPSet) []string {
	return slices.DeleteFunc(slices.Clone(servers), func(server string) bool {
		return difference(addressesIn(server), addresses).Overlaps(publicAddresses)
	})
}
