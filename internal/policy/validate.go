package policy

import (
	"fmt"
	"slices"

	"github.com/e2b-tf/terraform-provider-e2b/internal/names"
)

// Validate returns the problems of specs[i], one of a team's policies, that no single value shows.
// The entries of its network lists are checked by CheckAllowEntry and CheckDenyEntry.
func Validate(specs []Spec, i int) []Problem {
	s, team := specs[i], Policies(specs)
	var found problems
	if !s.Unknown.Name && slices.ContainsFunc(specs[:i], func(earlier Spec) bool { return !earlier.Unknown.Name && earlier.Name == s.Name }) {
		found.addError("name", "Repeated policy name",
			fmt.Sprintf("Two sandbox_policy blocks are named %q. Give each a name of its own.", s.Name))
	}
	if s.Match != nil && s.Match.Templates == nil && len(s.Match.Metadata) == 0 && !s.Unknown.Templates && !s.Unknown.Metadata {
		found.addError("match", "Empty match block",
			"Set templates or metadata. For a policy that applies to every sandbox, leave the match block out.")
	}
	if s.Network != nil && !s.Unknown.Intent {
		for _, problem := range s.Network.Check(CheckContext{NoInternet: s.Network.NoInternet}) {
			problem.Argument = "network." + problem.Argument
			found = append(found, problem)
		}
	}
	if s.Network != nil && OptionsKnown(specs, i) {
		team[i].checkCeiling(team, &found)
	}
	allKnown := !slices.ContainsFunc(specs, func(other Spec) bool { return other.Unknown.Any })
	if broken := team[i].brokenByOptions(team); allKnown && len(broken) > 0 {
		found.addWarning("match", "This policy's sdk_options break another policy",
			"Other policies match the same sandboxes by template, and the options do not take in: "+
				names.JoinFirst(broken, mostNamedInProblem)+". Repeat their rules in this policy.")
	}
	return found
}

func (p Policy) checkCeiling(team []Policy, found *problems) {
	if p.Ceiling.IsOpen() && !p.NoPublicTraffic {
		found.addWarning("network", "A policy's network restricts nothing",
			"Every sandbox without an egress proxy complies with it, since E2B already blocks private ranges for them. Add allow_out, or deny a public range.")
	}
	if dropped := p.Options(team).droppedFrom(p.Ceiling.Allow); len(dropped) > 0 {
		found.addWarning("network", "Another policy narrows this one's sdk_options",
			"A policy that also matches these sandboxes does not allow all of: "+names.JoinFirst(dropped, mostNamedInProblem)+
				". The options leave out what it forbids. Any deny_out of a public range forbids every domain, since a domain may resolve into it.")
	}
}

// CheckContext holds the other network settings that decide whether an Intent's lists have any effect.
type CheckContext struct{ Proxied, NoInternet bool }

// Check returns the problems of a sandbox's or a policy's network lists that no single entry shows.
func (i Intent) Check(network CheckContext) []Problem {
	var found problems
	if slices.ContainsFunc(i.Allow, IsDomain) && !slices.Contains(i.DenyOut(), AllTraffic) {
		found.addError("allow_unlisted", "Domains need a closed allowlist",
			"E2B takes a domain in allow_out only when everything unlisted is denied. Remove allow_unlisted, or list only addresses and CIDRs.")
	}
	blocked := slices.DeleteFunc(slices.Clone(i.Allow), func(entry string) bool { return !isAlwaysBlocked(entry) })
	if len(blocked) > 0 && !network.Proxied {
		found.addWarning("allow_out", "Private ranges cannot be allowed",
			"E2B blocks private addresses whatever allow_out says, so these have no effect unless the sandbox has an egress proxy "+
				"or a self-hosting operator exempts them: "+names.JoinFirst(blocked, mostNamedInProblem)+".")
	}
	if i.IsClosed() && slices.ContainsFunc(i.Deny, func(entry string) bool { return entry != AllTraffic }) {
		found.addWarning("deny_out", "deny_out has no effect beside allow_out",
			"allow_out already denies everything else, and in E2B an allow beats a deny, so deny_out cannot take anything out of it. "+
				"To use allow_out as exceptions to deny_out, set allow_unlisted = true.")
	}
	if !network.NoInternet && i.AllowUnlisted && len(i.Allow) > 0 && len(i.Deny) == 0 {
		found.addWarning("allow_out", "allow_out restricts nothing",
			"With allow_unlisted = true, allow_out only makes exceptions to deny_out, which is empty.")
	}
	return found
}
