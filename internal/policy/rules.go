package policy

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b"
)

// Rule names what a sandbox breaks, by the argument that sets it. Users match on these names.
type Rule string

const (
	RuleNetwork       Rule = "network"
	RulePublicTraffic Rule = "allow_public_traffic"
	RuleTimeout       Rule = "max_timeout_seconds"
	RuleMetadata      Rule = "required_metadata"
	RuleCPUCount      Rule = "max_cpu_count"
	RuleMemory        Rule = "max_memory_mb"
	// RuleUnreadable stands for the rules that could not be checked.
	RuleUnreadable Rule = "unreadable"
)

// Subject is a sandbox, with what a read of it does not tell.
type Subject struct {
	e2b.Sandbox
	// Managed means that Terraform started it, so its own resource decides its settings.
	Managed bool
	// Unreadable means that its own read failed, so its network is not known.
	Unreadable bool
	// Refusal is E2B's reason for refusing to change its egress, if it did.
	Refusal string
	// FailedRepairs are the rules that this sweep has tried and failed to repair.
	FailedRepairs []Rule
}

func (s Subject) egress() Egress {
	noInternet := !s.HasInternetAccess()
	return Egress{
		Allow: s.Network.AllowOut, Deny: s.Network.DenyOut, DNSServers: s.Network.DNSServers, Proxied: s.Network.Proxy != nil,
		NoInternet: noInternet, BlockMayBeLifted: noInternet && !s.BlocksInternet(),
	}
}

// broken says how the sandbox breaks each rule that it does, in words that time does not change.
func (p Policy) broken(s Subject, now Clock) map[Rule]string {
	details := map[Rule]string{}
	if s.Unreadable {
		details[RuleUnreadable] = "could not be read, so it may break any rule"
	} else {
		if detail := s.egressBeyond(p.Ceiling); detail != "" {
			details[RuleNetwork] = detail
		}
		if public := s.Network.AllowPublicTraffic; p.NoPublicTraffic && (public == nil || *public) {
			details[RulePublicTraffic] = "serves its ports without a token"
		}
	}
	if p.exceedsTimeout(s, now.Latest) {
		details[RuleTimeout] = fmt.Sprintf("has more than %d seconds left", p.MaxTimeoutSeconds)
	} else if p.exceedsTimeout(s, now.Earliest) {
		details[RuleTimeout] = fmt.Sprintf("may have more than %d seconds left", p.MaxTimeoutSeconds)
	}
	if missing := slices.DeleteFunc(slices.Sorted(slices.Values(p.RequiredMetadata)), func(key string) bool { return s.Metadata[key] != "" }); len(missing) > 0 {
		details[RuleMetadata] = "lacks the metadata " + strings.Join(missing, ", ")
	}
	if p.MaxCPUCount > 0 && s.CPUCount > p.MaxCPUCount {
		details[RuleCPUCount] = fmt.Sprintf("has %d vCPUs, above %d", s.CPUCount, p.MaxCPUCount)
	}
	if p.MaxMemoryMB > 0 && s.MemoryMB > p.MaxMemoryMB {
		details[RuleMemory] = fmt.Sprintf("has %d MiB of memory, above %d", s.MemoryMB, p.MaxMemoryMB)
	}
	return details
}

// exceedsTimeout is false of a paused sandbox, which has no timeout until it resumes.
func (p Policy) exceedsTimeout(s Subject, now time.Time) bool {
	return p.MaxTimeoutSeconds > 0 && s.State == e2b.Running && s.EndAt.Sub(now) > time.Duration(p.MaxTimeoutSeconds)*time.Second+ClockSlack
}

func (s Subject) egressBeyond(ceiling Egress) string {
	const mostNamed = 5
	egress := s.egress()
	beyond := egress.Beyond(ceiling)
	var detail string
	switch {
	case len(beyond) == 0 && s.EgressUnconfirmed && ceiling.restricts():
		detail = "shows rules that may not be in force, since E2B did not confirm the last change to them"
	case len(beyond) == 0:
		return ""
	case egress.BlockMayBeLifted:
		detail = "has allow_internet_access = false without a deny-all, so a network update may have lifted the block"
	case egress.IsOpen():
		detail = "can reach the whole internet"
	case len(beyond) > mostNamed:
		detail = fmt.Sprintf("can reach %s and %d more", strings.Join(beyond[:mostNamed], ", "), len(beyond)-mostNamed)
	default:
		detail = "can reach " + strings.Join(beyond, ", ")
	}
	if len(beyond) > 0 && IsDomain(beyond[0]) && ceiling.listedAddresses().Contains(zeroAddress) {
		detail += " (a domain may resolve to a denied address)"
	}
	if s.Refusal != "" {
		detail += "; E2B refused the repair: " + s.Refusal
	}
	return detail
}
