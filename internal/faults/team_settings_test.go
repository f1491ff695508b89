package faults_test

import (
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/e2b-tf/terraform-provider-e2b/internal/simulator"
	"github.com/e2b-tf/terraform-provider-e2b/internal/tftest"
)

// A sandbox started outside Terraform is narrowed and shortened, then narrowed again and paused.
func TestSweepTeamSettings(t *testing.T) {
	versions := map[int]struct {
		rules, allowed string
		state          simulator.SandboxState
	}{
		1: {"max_timeout_seconds = 600", "*.example.com", simulator.Running},
		2: {`required_metadata = ["owner"]`, "api.example.com", simulator.Paused},
	}
	var workspaces sync.Map // by simulator

	sweep(t, scenario{
		// The generations take the same calls here, and this one stores rules that then fail.
		generations: []simulator.Generation{simulator.SelfHosted},
		write: func(w *tftest.Workspace, version int) {
			if _, seeded := workspaces.LoadOrStore(w.Sim, w); !seeded {
				w.Sim.SeedSandboxes(1, simulator.SandboxSeed{})
			}
			w.Config(fmt.Sprintf(`
resource "e2b_team_settings" "this" {
  sandbox_policy {
    name        = "all"
    enforcement = "pause"
    %s
    network { allow_out = [%q] }
  }
}`, versions[version].rules, versions[version].allowed))
		},
		// The policy lives in state alone. What E2B must still have, also after a destroy, is the sandbox.
		live: func(sim *simulator.Server) []string {
			stored, _ := workspaces.Load(sim)
			w, _ := stored.(*tftest.Workspace)
			tftest.Only(w.T, "sandbox", sim.Sandboxes())
			return ids(w.Addresses(), func(string) string { return "team" })
		},
		check: func(w *tftest.Workspace, version int) {
			sandbox := tftest.Only(w.T, "sandbox", w.Sim.Sandboxes())
			if !slices.Equal(sandbox.InForce.AllowOut, []string{versions[version].allowed, "8.8.8.8"}) {
				// A failed repair does not put off the pause, after which the rules can only be reported.
				tftest.Equal(w.T, "state with the old allowlist", sandbox.State, simulator.Paused)
				tftest.Equal(w.T, "violation", w.Attr("e2b_team_settings.this", "violations", "0", "rule"), "network")
			}
			tftest.Equal(w.T, "reaches the internet", sandbox.CanReach("example.org", 443), false)
			tftest.Equal(w.T, "state", sandbox.State, versions[version].state)
			tftest.Equal(w.T, "ends within the maximum", sandbox.EndAt.Sub(w.Sim.Now()) <= 10*time.Minute, true)
		},
	})
}
