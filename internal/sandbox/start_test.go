package sandbox

import (
	"errors"
	"net/http"
	"testing"
	"time"

	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/simulator"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/tftest"
)

func baseSpec() Spec {
	return Spec{NewSandbox: e2b.NewSandbox{Template: "base", TimeoutSeconds: 300}, Rules: Rules{InternetAccess: true}}
}

func TestStartSetsUpASandboxAndPausesIt(t *testing.T) {
	simulated(t, simulator.Config{}, func(t *testing.T, sim *simulator.Server, c *e2b.Client) {
		spec := baseSpec()
		spec.Files, spec.SetupCommands, spec.Paused = map[string]string{"/tmp/a": "a"}, []string{"true", "true"}, true
		spec.Rules.InternetAccess = false
		started, err := Start(t.Context(), c, spec)
		wantError(t, err, "")
		has := sim.Sandboxes()[0]
		tftest.Equal(t, "reported state", started.State, e2b.Paused)
		tftest.Equal(t, "writes and commands", []int{len(has.Writes), len(has.Commands)}, []int{1, 2})
		tftest.Equal(t, "reaches the internet", has.CanReach("example.com", 443), false)
	})
}

func TestTheTimeoutCountsFromTheEndOfTheSetUp(t *testing.T) {
	simulated(t, simulator.Config{}, func(t *testing.T, sim *simulator.Server, c *e2b.Client) {
		spec := baseSpec()
		spec.TimeoutSeconds, spec.SetupCommands = 30, []string{"true"}
		sim.Inject(simulator.Fault{Route: simulator.RouteEnvdStart, Latency: 45 * time.Second})
		started, err := Start(t.Context(), c, spec)
		wantError(t, err, "")
		tftest.Equal(t, "time left", started.EndAt.Sub(sim.Now()).Round(time.Second), 30*time.Second)
	})
}

func TestAFailedStartNamesTheSandboxAndTheCommand(t *testing.T) {
	simulated(t, simulator.Config{}, func(t *testing.T, sim *simulator.Server, c *e2b.Client) {
		spec := baseSpec()
		spec.SetupCommands = []string{"true", "true"}
		sim.Inject(simulator.Fault{Route: simulator.RouteEnvdStart})
		sim.Inject(simulator.Fault{Route: simulator.RouteEnvdStart, Reply: simulator.ErrorReply(http.StatusBadRequest, "no")})
		started, err := Start(t.Context(), c, spec)
		if failed, ok := errors.AsType[SetupError](err); !ok || failed.Index != 1 {
			t.Errorf("got %v, want a failure of the second command", err)
		}
		tftest.Equal(t, "ID", started.ID, sim.Sandboxes()[0].ID)
	})
}

func TestStartRunsNothingUnderRulesThatTheServerDropped(t *testing.T) {
	simulated(t, simulator.Config{Generation: simulator.SelfHosted}, func(t *testing.T, sim *simulator.Server, c *e2b.Client) {
		spec := baseSpec()
		spec.Rules.HTTPSPorts, spec.SetupCommands = []int64{8443}, []string{"true"}
		_, err := Start(t.Context(), c, spec)
		if failed, ok := errors.AsType[NetworkError](err); !ok || failed.Argument != "https_ports" {
			t.Errorf("got %v, want https_ports not in force", err)
		}
		tftest.Equal(t, "commands", len(sim.Sandboxes()[0].Commands), 0)
	})
}
