package sandbox

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b"
	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b/envd"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/simulator"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/tftest"
)

func TestExecLengthensALifeAndNeverShortensOne(t *testing.T) {
	for timeout, want := range map[time.Duration]time.Duration{20 * time.Second: 2 * time.Minute, time.Hour: time.Hour} {
		simulated(t, simulator.Config{}, func(t *testing.T, sim *simulator.Server, c *e2b.Client) {
			id := sim.SeedSandboxes(1, simulator.SandboxSeed{Timeout: timeout})[0]
			sim.Inject(simulator.Fault{Route: simulator.RouteEnvdStart, Before: func(simulator.Request) { sim.Advance(time.Minute) }})
			wantError(t, Exec(t.Context(), c, id, envd.Command{Script: "job"}), "")
			tftest.Equal(t, "lifetime", sim.Sandboxes()[0].EndAt.Sub(sim.Sandboxes()[0].StartedAt).Round(time.Minute), want)
		})
	}
}

func TestExecResumesASandboxThatPausesJustBeforeTheCommand(t *testing.T) {
	withSandbox(t, simulator.Config{}, func(t *testing.T, sim *simulator.Server, c *e2b.Client, id string) {
		sim.Inject(simulator.Fault{Route: simulator.RouteGetSandbox, After: func(simulator.Request) { sim.Call("POST", "/sandboxes/"+id+"/pause", "") }})
		wantError(t, Exec(t.Context(), c, id, envd.Command{Script: "job"}), "")
		tftest.Equal(t, "state and commands", fmt.Sprint(sim.Sandboxes()[0].State, " ", len(sim.Sandboxes()[0].Commands)), "paused 1")
	})
}

func TestExecDoesNotTrustANotFoundOnceTheCommandIsSent(t *testing.T) {
	withSandbox(t, simulator.Config{}, func(t *testing.T, sim *simulator.Server, c *e2b.Client, id string) {
		sim.Inject(simulator.Fault{Route: simulator.RouteEnvdStart, ActFirst: true, Reply: simulator.ErrorReply(http.StatusBadGateway, "The sandbox was not found")})
		wantError(t, Exec(t.Context(), c, id, envd.Command{Script: "job"}), "was not found")
		tftest.Equal(t, "commands", len(sim.Sandboxes()[0].Commands), 1)
	})
}

func TestExecSaysWhatBecameOfTheCommand(t *testing.T) {
	for route, want := range map[simulator.Route]string{
		simulator.RouteConnectSandboxV2: "the command did not run",
		simulator.RouteRefreshSandbox:   "the command did not run",
		simulator.RoutePauseSandbox:     "the command succeeded, but the sandbox could not be paused again",
	} {
		simulated(t, simulator.Config{}, func(t *testing.T, sim *simulator.Server, c *e2b.Client) {
			id := sim.SeedSandboxes(1, simulator.SandboxSeed{Paused: true})[0]
			sim.Inject(simulator.Fault{Route: route, Reply: simulator.ErrorReply(http.StatusServiceUnavailable, "down"), Times: simulator.Always})
			wantError(t, Exec(t.Context(), c, id, envd.Command{Script: "job"}), want)
		})
	}
}

func TestHoldRenewsUntilItIsReleased(t *testing.T) {
	simulated(t, simulator.Config{Generation: simulator.SelfHosted}, func(t *testing.T, sim *simulator.Server, c *e2b.Client) {
		id := sim.SeedSandboxes(1, simulator.SandboxSeed{Timeout: 10 * time.Second})[0]
		release, err := hold(t.Context(), c, id, 30)
		wantError(t, err, "")
		time.Sleep(5 * time.Minute)
		release()
		tftest.Equal(t, "sandboxes at the release", len(sim.Sandboxes()), 1)
		time.Sleep(time.Minute)
		tftest.Equal(t, "sandboxes a minute later", len(sim.Sandboxes()), 0)
	})
}
