package envd_test

import (
	"context"
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b/envd"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/simulator"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/tftest"
)

func (s simulated) run(ctx context.Context) error {
	return envd.RunIn(ctx, s.api, s.id, envd.Command{Script: "job"})
}

func TestRunInLengthensALifeAndNeverShortensOne(t *testing.T) {
	for timeout, want := range map[time.Duration]time.Duration{20 * time.Second: 2 * time.Minute, time.Hour: time.Hour} {
		s := simulate(t, simulator.Cloud, 0, simulator.SandboxSeed{Timeout: timeout})
		s.Inject(simulator.Fault{Route: simulator.RouteEnvdStart, Before: func(simulator.Request) { s.Advance(time.Minute) }})
		endsWith(t, s.run(t.Context()), "")
		tftest.Equal(t, "lifetime", s.sandbox().EndAt.Sub(s.sandbox().StartedAt).Round(time.Minute), want)
	}
}

func TestRunInResumesASandboxThatPausesJustBeforeTheCommand(t *testing.T) {
	s := simulateRunning(t)
	s.Inject(simulator.Fault{Route: simulator.RouteGetSandbox, After: func(simulator.Request) { s.Call("POST", "/sandboxes/"+s.id+"/pause", "") }})
	endsWith(t, s.run(t.Context()), "")
	tftest.Equal(t, "state and commands", fmt.Sprint(s.sandbox().State, " ", len(s.sandbox().Commands)), "paused 1")
}

func TestRunInDoesNotTrustANotFoundOnceTheCommandIsSent(t *testing.T) {
	s := simulateRunning(t)
	s.Inject(simulator.Fault{Route: simulator.RouteEnvdStart, ActFirst: true, Reply: simulator.ErrorReply(http.StatusBadGateway, "The sandbox was not found")})
	endsWith(t, s.run(t.Context()), "was not found")
	tftest.Equal(t, "commands", len(s.sandbox().Commands), 1)
}

func TestRunInSaysWhatBecameOfTheCommand(t *testing.T) {
	for route, want := range map[simulator.Route]string{
		simulator.RouteConnectSandboxV2: "the command did not run",
		simulator.RouteRefreshSandbox:   "the command did not run",
		simulator.RoutePauseSandbox:     "the command succeeded, but the sandbox could not be paused again",
	} {
		s := simulate(t, simulator.Cloud, 0, simulator.SandboxSeed{Paused: true})
		s.Inject(simulator.Fault{Route: route, Reply: simulator.ErrorReply(http.StatusServiceUnavailable, "down")})
		endsWith(t, s.run(t.Context()), want)
	}
}
