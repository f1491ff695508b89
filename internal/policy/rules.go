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

// clockSlack keeps a timeout of exactly the maximum compliant, though E2B tells the time in whole seconds.
const clockSlack = 3 * time.Second

// Subject is a sandbox, with what a read of it does not tell.
type Subject struct {
	e2b.Sandbox
	// Unreadable means that its own read failed, so its network is not known.
	Unreadable bool
	// Unconfirmed means that a change to its egress failed, so a read may show rules that are not in force.
	Unconfirmed bool
	// Refusal is E2B's reason for refusing to change its egress, if it did.
	Refusal string
}

func (s Subject) egress() Egress {
	return Egress{Allow: s.Network.AllowOut, Deny: s.Network.DenyOut, NoInternet: !s.HasInternetAccess(), DNSServers: s.Network.DNSServers}
}

// broken says how the sandbox breaks each rule that it does, in words that time does not change.
func (p Policy) broken(s Subject, now time.Time) map[Rule]string {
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
	// A paused sandbox has no timeout until it resumes.
	if p.MaxTimeoutSeconds > 0 && s.State == e2b.Running && s.Overtime(p.MaxTimeoutSeconds, now) > clockSlack {
		details[RuleTimeout] = fmt.Sprintf("has more than %d seconds left", p.MaxTimeoutSeconds)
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

// Overtime is by how much the time that the sandbox has left exceeds a maximum.
func (s Subject) Overtime(maxSeconds int64, now time.Time) time.Duration {
	return s.EndAt.Sub(now) - time.Duration(maxSeconds)*time.Second
}

func (s Subject) egressBeyond(ceiling Egress) string {
	const mostNamed = 5
	egress := s.egress()
	beyond := egress.Beyond(ceiling)
	var detail string
	switch {
	case len(beyond) == 0 && s.Unconfirmed && !ceiling.IsOpen():
		detail = "shows rules that may not be in force, since its last repair failed"
	case len(beyond) == 0:
		return ""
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
