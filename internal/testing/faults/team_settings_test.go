package faults_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/simulator"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/tftest"
)

// A sandbox started outside Terraform is narrowed and shortened, then narrowed again and paused.
func TestSweepTeamSettings(t *testing.T) {
	versions := map[int]struct {
		rules, allowed string
		state          simulator.SandboxState
		timeout        time.Duration
	}{
		1: {"max_timeout_seconds = 600", "*.example.com", simulator.Running, time.Hour},
		2: {`required_metadata = ["owner"]`, "api.example.com", simulator.Paused, 10 * time.Minute},
	}

	sweep(t, scenario{
		// The generations take the same calls here, and this one stores rules that then fail.
		servers: []server{carelessSelfHosted},
		write: func(r *run, version int) {
			// A failed repair pauses the sandbox, and a failed node loses it. The update needs one that runs.
			if version == 2 && !strings.Contains(r.Read("main.tf"), versions[2].rules) && r.sandboxes()[0].State == simulator.Paused {
				r.Sim.Call(http.MethodDelete, "/sandboxes/"+r.sandboxes()[0].ID, "")
			}
			if len(r.sandboxes()) == 0 {
				r.Sim.SeedSandboxes(1, simulator.SandboxSeed{Metadata: map[string]string{"app": "agent"}, Timeout: versions[version].timeout})
			}
			r.Config(fmt.Sprintf(`
resource "e2b_team_settings" "this" {
  sandbox_policy {
    name        = "all"
    enforcement = "pause"
    %s
    match { metadata = { app = "agent" } }
    network { allow_out = [%q] }
  }
}`, versions[version].rules, versions[version].allowed))
		},
		// The policy lives in state alone. What E2B must still have, also after a destroy, is the sandbox.
		live: func(r *run) []string {
			tftest.Only(r.T, "sandbox", r.sandboxes())
			return ids(r.Addresses(), func(string) string { return "team" })
		},
		check: func(r *run, version int) {
			sandbox := tftest.Only(r.T, "sandbox", r.sandboxes())
			isNarrowed := slices.Equal(sandbox.InForce.AllowOut, []string{versions[version].allowed, "8.8.8.8"})
			if sandbox.State == simulator.Paused {
				// A repair that fails ends in a pause, after which the rules can only be reported.
				if !isNarrowed {
					tftest.Equal(r.T, "violation", r.Attr("e2b_team_settings.this", "violations", "0", "rule"), "network")
				}
				return
			}
			tftest.Equal(r.T, "state", sandbox.State, versions[version].state)
			tftest.Equal(r.T, "has the policy's allowlist", isNarrowed, true)
			tftest.Equal(r.T, "reaches the internet", sandbox.CanReach("example.org", 443), false)
			tftest.Equal(r.T, "ends within the maximum", sandbox.EndAt.Sub(r.Sim.Now()) <= 10*time.Minute, true)
		},
	})
}
