package policy

import (
	"slices"

	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b"
)

// Enforcement is what an apply does about the sandboxes that break a policy.
type Enforcement string

const (
	Audit  Enforcement = "audit"  // nothing
	Repair Enforcement = "repair" // narrows egress and shortens timeouts
	Pause  Enforcement = "pause"  // repairs, and pauses what it cannot repair
)

// Policy is a set of rules for the sandboxes that it matches. A zero field sets no rule.
type Policy struct {
	Name        string
	Enforcement Enforcement
	Match       Match

	// Ceiling holds all that a sandbox may reach.
	Ceiling           Egress
	NoPublicTraffic   bool
	MaxTimeoutSeconds int64
	RequiredMetadata  []string
	MaxCPUCount       int64
	MaxMemoryMB       int64
}

// Match picks sandboxes. Its zero value picks all.
type Match struct {
	// Templates are compared with a sandbox's template ID. Any one will do.
	Templates          []string
	Metadata           map[string]string
	ExcludedSandboxIDs []string
}

func (m Match) picks(sandbox e2b.ListedSandbox) bool {
	return (m.Templates == nil || slices.Contains(m.Templates, sandbox.TemplateID)) &&
		hasAll(sandbox.Metadata, m.Metadata) && !slices.Contains(m.ExcludedSandboxIDs, sandbox.ID)
}

func hasAll(metadata, wanted map[string]string) bool {
	for key, value := range wanted {
		if got, ok := metadata[key]; !ok || got != value {
			return false
		}
	}
	return true
}

// Matching returns the policies that the sandbox must obey.
func Matching(policies []Policy, sandbox e2b.ListedSandbox) []Policy {
	return slices.DeleteFunc(slices.Clone(policies), func(p Policy) bool { return !p.Match.picks(sandbox) })
}

// NeedsNetwork reports whether a rule looks at the network, which lists leave out.
func (p Policy) NeedsNetwork() bool { return p.NoPublicTraffic || p.Ceiling.restricts() }
