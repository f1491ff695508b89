package policy

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"regexp"
	"strings"

	"golang.org/x/net/idna"
)

// AllTraffic is the only spelling of "every address" that E2B takes.
const AllTraffic = "0.0.0.0/0"

// hostName requires the last label to start with a letter, so that a mistyped address is not taken for a domain.
var hostName = regexp.MustCompile(`^(?i)([a-z0-9_]([a-z0-9_-]{0,61}[a-z0-9_])?\.)*([a-z]|[a-z][a-z0-9-]{0,61}[a-z0-9])$`)

// alwaysBlocked lists what no allowlist opens, unless the sandbox has an egress proxy or a self-hosting operator exempts it.
var alwaysBlocked = addressesIn("10.0.0.0/8", "100.64.0.0/10", "127.0.0.0/8", "169.254.0.0/16", "172.16.0.0/12", "192.168.0.0/16")

// parseRange reads an entry as an address or a CIDR. E2B takes everything else for a domain.
// Like E2B, it uses package net, which accepts "/08" and refuses a zone, where netip does the opposite.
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

// IsDomain reports whether E2B treats the entry as a domain pattern.
func IsDomain(entry string) bool {
	_, isRange := parseRange(entry)
	return !isRange
}

// isAlwaysBlocked reports whether the entry lies wholly in the ranges that E2B never lets a sandbox reach.
func isAlwaysBlocked(entry string) bool {
	prefix, ok := parseRange(entry)
	return ok && alwaysBlocked.ContainsPrefix(prefix)
}

// CheckAllowEntry refuses what E2B would refuse, or accept and never match.
func CheckAllowEntry(entry string) error {
	if prefix, ok := parseRange(entry); ok {
		return checkRange(entry, prefix)
	}
	if entry == "*" || isHostName(strings.TrimPrefix(entry, "*.")) && entry != "ALL_TRAFFIC" {
		return nil
	}
	fault, spelling := diagnose(entry)
	if spelling != entry && CheckAllowEntry(spelling) == nil {
		return fmt.Errorf("%s. Write %q", fault, spelling)
	}
	return fmt.Errorf(`%s. Write a domain ("example.com"), its subdomains ("*.example.com"), an IPv4 address or a CIDR ("192.0.2.0/24")`, fault)
}

// CheckDenyEntry accepts only IPv4 addresses and CIDRs.
func CheckDenyEntry(entry string) error {
	if prefix, ok := parseRange(entry); ok {
		return checkRange(entry, prefix)
	}
	if fault, spelling := diagnose(entry); !IsDomain(spelling) && CheckAllowEntry(spelling) == nil {
		return fmt.Errorf("%s. Write %q", fault, spelling)
	}
	return errors.New(`E2B denies only IPv4 addresses and CIDRs such as "192.0.2.0/24", never a domain. ` +
		"To keep a sandbox from a domain, list what it may reach in allow_out, which denies all else")
}

// CheckRuleDomain checks a domain whose requests get headers.
func CheckRuleDomain(domain string) error {
	if !IsDomain(domain) || domain == "*" {
		return errors.New(`headers are set by domain, such as "api.example.com", never by address or "*"`)
	}
	return CheckAllowEntry(domain)
}

func checkRange(entry string, prefix netip.Prefix) error {
	switch {
	case !prefix.Addr().Is4():
		return fmt.Errorf("E2B's firewall matches IPv4 only. Remove the entry; %q stands for all traffic", AllTraffic)
	case prefix.Addr().IsUnspecified() && entry != AllTraffic:
		return fmt.Errorf("E2B takes the zero address only as %q", AllTraffic)
	case hasPaddedLength(entry):
		return fmt.Errorf("the length of a CIDR has no leading zeros. Write %q", prefix)
	}
	return nil
}

// hasPaddedLength is true of a CIDR such as 10.0.0.0/08.
func hasPaddedLength(entry string) bool {
	_, length, _ := strings.Cut(entry, "/")
	return len(length) > 1 && length[0] == '0'
}

func isHostName(name string) bool { return len(name) <= 253 && hostName.MatchString(name) }

// diagnose names what is wrong with an entry and guesses what was meant.
func diagnose(entry string) (fault, spelling string) {
	if trimmed := strings.TrimSpace(entry); trimmed != entry {
		return "E2B does not trim spaces", trimmed
	}
	if entry == "ALL_TRAFFIC" {
		return "ALL_TRAFFIC is only a constant in E2B's SDK", AllTraffic
	}
	if parsed, err := url.Parse(entry); err == nil && parsed.Host != "" {
		return "E2B matches host names, so a URL never matches", parsed.Hostname()
	}
	if host, _, hasPath := strings.Cut(entry, "/"); hasPath {
		if !IsDomain(host) {
			return "the length of a CIDR is 0 to 32", entry
		}
		return "E2B matches host names, so a path never matches", host
	}
	if host, _, err := net.SplitHostPort(entry); err == nil {
		return "entries have no port: a domain opens ports 80 and 443, an address opens all", host
	}
	if star := strings.LastIndex(entry, "*"); star >= 0 || strings.HasPrefix(entry, ".") {
		parent := strings.TrimPrefix(entry[star+1:], ".")
		if star > 0 && !strings.HasPrefix(entry[star+1:], ".") {
			_, parent, _ = strings.Cut(parent, ".")
		}
		return `a wildcard is a leading "*." and nothing else`, "*." + parent
	}
	if trimmed, ok := strings.CutSuffix(entry, "."); ok {
		return "E2B compares names as text, so a final dot never matches", trimmed
	}
	if ascii, err := idna.Lookup.ToASCII(entry); err == nil && !strings.EqualFold(ascii, entry) {
		return "host names travel as ASCII", ascii
	}
	return "this is neither a host name nor an IPv4 address", entry
}
