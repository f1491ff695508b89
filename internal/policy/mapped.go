package policy

import (
	"net/netip"

	"go4.org/netipx"
)

// mappingBits is the length of the prefix ::ffff:0:0/96, under which IPv6 spells IPv4 addresses.
const mappingBits = 96

// isMapped reports whether the entry is an IPv4-mapped range, such as ::ffff:192.0.2.0/120.
func isMapped(entry string) bool {
	prefix, ok := parseRange(entry)
	return ok && prefix.Masked().Addr().Is4In6()
}

// mappedAddressesIn returns the addresses that the mapped entries of an allowlist open:
// E2B's TCP firewall reads them as IPv4. A mapped deny is not relied on to close anything.
func mappedAddressesIn(entries ...string) *netipx.IPSet {
	return buildSet(func(b *netipx.IPSetBuilder) {
		for _, entry := range entries {
			if isMapped(entry) {
				prefix, _ := parseRange(entry)
				b.AddPrefix(netip.PrefixFrom(prefix.Addr().Unmap(), prefix.Bits()-mappingBits).Masked())
			}
		}
	})
}

// mappedEntriesOf is the inverse of mappedAddressesIn. Like allowEntries, it leaves out the zero address.
func mappedEntriesOf(addresses *netipx.IPSet) []string {
	var entries []string
	for _, prefix := range intersection(addresses, proxiedAddresses).Prefixes() {
		entries = append(entries, netip.PrefixFrom(netip.AddrFrom16(prefix.Addr().As16()), prefix.Bits()+mappingBits).String())
	}
	return entries
}
