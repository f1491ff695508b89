package policy

import (
	"slices"
	"strings"
)

// Intent is an allowlist as users write it. It denies whatever it does not list,
// whereas E2B's own allowOut restricts nothing unless denyOut has AllTraffic.
type Intent struct {
	// Allow is nil when there is no allowlist. An empty one allows nothing.
	Allow []string
	Deny  []string
	// AllowUnlisted turns Allow into a list of exceptions to Deny.
	AllowUnlisted bool
}

// IsClosed reports whether the intent implies a deny-all.
func (i Intent) IsClosed() bool { return i.Allow != nil && !i.AllowUnlisted }

// DenyOut returns the deny list to send to E2B.
func (i Intent) DenyOut() []string {
	if i.IsClosed() && !slices.Contains(i.Deny, AllTraffic) {
		return append(slices.Clone(i.Deny), AllTraffic)
	}
	return i.Deny
}

// MayReach reports whether traffic to a domain pattern may get out. Any allowed address range counts, since a domain may resolve into it.
func (i Intent) MayReach(pattern string) bool {
	pattern = strings.ToLower(pattern)
	return !i.IsClosed() || slices.ContainsFunc(i.Allow, func(entry string) bool {
		entry = strings.ToLower(entry)
		return !IsDomain(entry) || covers(entry, pattern) || covers(pattern, entry)
	})
}

// Observe returns the intent that E2B's two lists amount to, written as much like i as possible, so that a plan shows only real differences.
func (i Intent) Observe(allowOut, denyOut []string) Intent {
	if SameSet(i.Allow, allowOut) && SameSet(i.DenyOut(), denyOut) {
		return i
	}
	// An empty list from E2B is no allowlist: it must not read as one that denies all.
	seen := Intent{Allow: append([]string(nil), allowOut...), Deny: denyOut}
	if !slices.Contains(denyOut, AllTraffic) {
		seen.AllowUnlisted = len(allowOut) > 0 || i.AllowUnlisted
		return seen
	}
	if slices.Contains(i.Deny, AllTraffic) || len(i.Deny) > 0 && !i.IsClosed() {
		seen.AllowUnlisted = i.AllowUnlisted
		return seen
	}
	seen.Allow = append([]string{}, allowOut...)
	seen.Deny = slices.DeleteFunc(slices.Clone(denyOut), func(entry string) bool { return entry == AllTraffic })
	return seen
}

// SameSet reports whether two lists hold the same entries, in any order and number.
func SameSet(a, b []string) bool {
	distinct := func(list []string) []string { return slices.Compact(slices.Sorted(slices.Values(list))) }
	return slices.Equal(distinct(a), distinct(b))
}
