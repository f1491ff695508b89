package policy

import (
	"cmp"
	"slices"

	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b"
)

// Remedy is what an apply does about a violation, or why it does nothing.
type Remedy int

const (
	WillRepair Remedy = iota
	WillPause
	OnlyAudited
	LeftUnread
	LeftPaused
	LeftToTerraform
	LeftBehindProxy
	LeftRefused
	// LeftClockInDoubt is for a timeout that is too long by one clock and not by another.
	LeftClockInDoubt
	// LeftFixed is for what E2B sets once, when a sandbox starts.
	LeftFixed
)

// Violation is one rule of one policy that a sandbox breaks.
type Violation struct {
	SandboxID string
	Policy    string
	Rule      Rule
	Detail    string
	Remedy    Remedy
}

// Compare orders violations by sandbox, policy and rule.
func (v Violation) Compare(other Violation) int {
	return cmp.Or(cmp.Compare(v.SandboxID, other.SandboxID), cmp.Compare(v.Policy, other.Policy), cmp.Compare(v.Rule, other.Rule))
}

// Verdict is what a sandbox breaks, and the changes that an apply makes to it.
type Verdict struct {
	Violations []Violation

	Egress         *Egress
	TimeoutSeconds int64
	Pause          bool
}

// Acts reports whether an apply changes the sandbox.
func (v Verdict) Acts() bool { return v.Egress != nil || v.TimeoutSeconds > 0 || v.Pause }

// Breaks reports whether the sandbox breaks the rule in any policy.
func (v Verdict) Breaks(rule Rule) bool {
	return slices.ContainsFunc(v.Violations, func(violation Violation) bool { return violation.Rule == rule })
}

// Judge holds a sandbox to the policies that match it, at E2B's time now.
func Judge(matching []Policy, s Subject, now Clock) Verdict {
	var verdict Verdict
	var ceilings []Egress
	for _, p := range matching {
		for rule, detail := range p.broken(s, now) {
			remedy := p.remedy(rule, s, now)
			verdict.Violations = append(verdict.Violations, Violation{s.ID, p.Name, rule, detail, remedy})
			switch {
			case remedy == WillPause:
				verdict.Pause = true
			case remedy == WillRepair && rule == RuleTimeout:
				verdict.TimeoutSeconds = min(p.MaxTimeoutSeconds, cmp.Or(verdict.TimeoutSeconds, p.MaxTimeoutSeconds))
			case remedy == WillRepair:
				ceilings = append(ceilings, p.Ceiling)
			}
		}
	}
	if len(ceilings) > 0 {
		verdict.Egress = new(s.egress().Narrow(ceilings...))
	}
	slices.SortFunc(verdict.Violations, Violation.Compare)
	return verdict
}

func (p Policy) remedy(rule Rule, s Subject, now Clock) Remedy {
	switch {
	case s.Unreadable:
		return LeftUnread
	case p.Enforcement != Repair && p.Enforcement != Pause:
		return OnlyAudited
	case s.State != e2b.Running:
		return LeftPaused
	case s.Managed:
		return LeftToTerraform
	case rule == RuleTimeout && !p.exceedsTimeout(s, now.Latest):
		return LeftClockInDoubt
	}
	remedy := s.repairOf(rule)
	if p.Enforcement == Pause && (remedy != WillRepair || slices.Contains(s.FailedRepairs, rule)) {
		return WillPause
	}
	return remedy
}

func (s Subject) repairOf(rule Rule) Remedy {
	proxy := s.Network.Proxy
	switch {
	case rule == RuleTimeout:
		return WillRepair
	case rule != RuleNetwork:
		return LeftFixed
	// A change replaces the proxy too, and no read returns its password or its CA certificate.
	case proxy != nil && (proxy.Username != "" || proxy.UsesTLS()):
		return LeftBehindProxy
	case s.Refusal != "":
		return LeftRefused
	}
	return WillRepair
}
