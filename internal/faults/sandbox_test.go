package faults_test

import (
	"fmt"
	"testing"

	"github.com/e2b-tf/terraform-provider-e2b/internal/simulator"
	"github.com/e2b-tf/terraform-provider-e2b/internal/tftest"
)

// The longest path of an update: resume, change the network and a file, pause again.
func TestSweepPausedSandbox(t *testing.T) {
	sweep(t, scenario{
		write: func(w *tftest.Workspace, version int) {
			w.Config(fmt.Sprintf(`
resource "e2b_sandbox" "job" {
  template       = "base"
  desired_state  = "paused"
  files          = { "/etc/job" = "%[1]d" }
  setup_commands = ["warm-up"]
  network { allow_out = ["v%[1]d.example.com"] }
}`, version))
		},
		live: sandboxIDs,
		check: func(w *tftest.Workspace, version int) {
			sandbox := tftest.Only(w.T, "sandbox", w.Sim.Sandboxes())
			file, _ := sandbox.Machine.Stat("/etc/job")
			tftest.Equal(w.T, "file", file.Text, fmt.Sprint(version))
			tftest.Equal(w.T, "state", sandbox.State, simulator.Paused)
			tftest.Equal(w.T, "commands run", len(sandbox.Commands), 1)
			tftest.Equal(w.T, "v1 reachable", sandbox.CanReach("v1.example.com", 443), version == 1)
			tftest.Equal(w.T, "v2 reachable", sandbox.CanReach("v2.example.com", 443), version == 2)
		},
	})
}
