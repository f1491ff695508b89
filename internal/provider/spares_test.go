package provider_test

import (
	"encoding/json"
	"net/http"
	"testing"
	"time"

	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/fixture"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/simulator"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/tftest"
)

// timeOutOnce answers the route's next request with a gateway's timeout, and holds it until ReleaseLate.
func timeOutOnce(w *tftest.Workspace, route simulator.Route) {
	w.Sim.Inject(simulator.Fault{Route: route, Reply: simulator.ErrorReply(http.StatusGatewayTimeout, "timeout"), ActAfter: simulator.UntilReleased})
}

func TestTheNextRunRemovesTheSpareOfALateCreate(t *testing.T) {
	t.Parallel()
	for name, kind := range map[string]struct {
		config string
		route  simulator.Route
		count  func(*simulator.Server) int
	}{
		"sandbox": {fixture.Sandbox(""), simulator.RouteCreateSandboxV2, func(sim *simulator.Server) int { return len(sim.Sandboxes()) }},
		"webhook": {`
resource "e2b_webhook" "audit" {
  name                        = "audit"
  url                         = "https://audit.example.com/e2b"
  events                      = ["sandbox.lifecycle.created"]
  signature_secret_wo         = "a-signing-secret"
  signature_secret_wo_version = 1
}`, simulator.RouteCreateWebhook, func(sim *simulator.Server) int { return len(sim.Webhooks()) }},
		"API key": {`
provider "e2b" {
  admin_token = "` + simulator.AdminToken + `"
  team_id     = "` + simulator.TeamID + `"
}
resource "e2b_api_key" "ci" { name = "ci" }`, simulator.RouteAdminCreateAPIKey, func(sim *simulator.Server) int { return len(sim.APIKeys()) - 1 }},
	} {
		withSpare := func(t *testing.T) *tftest.Workspace {
			w := tftest.New(t, simulator.Config{Features: simulator.Features{NoIdempotency: true}}).Config(kind.config)
			timeOutOnce(w, kind.route)
			w.TryApply().Succeeds().Says("E2B may still create a spare " + name)
			w.Sim.ReleaseLate()
			return w
		}
		t.Run(name+"/apply", func(t *testing.T) {
			w := withSpare(t)
			id := w.Attr(w.Addresses()[0], "id")
			w.Plan().Says("This apply removes a spare " + name)
			tftest.Equal(t, "objects after the plan", kind.count(w.Sim), 2)
			w.Apply().Says("Removed a spare " + name)
			tftest.Equal(t, "objects after the apply", kind.count(w.Sim), 1)
			tftest.Equal(t, "the one in state", w.Attr(w.Addresses()[0], "id"), id)
		})
		t.Run(name+"/destroy", func(t *testing.T) {
			w := withSpare(t)
			w.Destroy().Says("Removed a spare " + name)
			tftest.Equal(t, "objects after the destroy", kind.count(w.Sim), 0)
		})
	}
}

func TestAReplacementRemovesTheSpareButNotAFork(t *testing.T) {
	w := fixture.OnSelfHosted(t).Config(fixture.Sandbox(""))
	timeOutOnce(w, simulator.RouteCreateSandboxV1)
	w.TryApply().Succeeds()
	var kept struct{ Metadata map[string]string }
	if err := json.Unmarshal([]byte(w.Sim.Call("GET", "/sandboxes/"+w.Attr(fixture.Box, "id"), "").Body), &kept); err != nil {
		t.Fatal(err)
	}
	fork := w.Sim.SeedSandboxes(1, simulator.SandboxSeed{Metadata: kept.Metadata})[0]
	w.Sim.ReleaseLate()

	w.Apply("-replace=" + fixture.Box).Says("Removed a spare sandbox")
	left := w.Sim.Sandboxes()
	tftest.Equal(t, "sandboxes", len(left), 2)
	tftest.Equal(t, "the fork and the replacement", []string{left[0].ID, left[1].ID}, []string{fork, w.Attr(fixture.Box, "id")})
}

func TestAThrowawaySandboxLeavesNoSpare(t *testing.T) {
	t.Parallel()
	for name, config := range map[string]string{
		"ephemeral": `ephemeral "e2b_sandbox" "scratch" { template = "base" }`,
		"verify":    fixture.Template(fixture.Debian + `verify = ["true"]`),
	} {
		t.Run(name, func(t *testing.T) {
			w := fixture.OnSelfHosted(t).Config(config)
			timeOutOnce(w, simulator.RouteCreateSandboxV1)
			// The first attempt lands only after the work is done.
			w.Sim.Inject(simulator.Fault{Route: simulator.RouteKillSandbox, After: func(simulator.Request) { time.AfterFunc(time.Second, w.Sim.ReleaseLate) }})
			w.TryApply().Succeeds().Says("Removed a spare sandbox")
			tftest.Equal(t, "sandboxes", len(w.Sim.Sandboxes()), 0)
		})
	}
}

func TestASpareIsRemovedAfterTheKeptSandboxIsGone(t *testing.T) {
	t.Parallel()
	for args, left := range map[string]int{"-destroy": 0, "-refresh=true": 1} {
		t.Run(args, func(t *testing.T) {
			w := fixture.OnSelfHosted(t).Config(fixture.Sandbox(""))
			timeOutOnce(w, simulator.RouteCreateSandboxV1)
			w.TryApply().Succeeds()
			w.Sim.ReleaseLate()
			fixture.CallAsTeammate(w, "DELETE", "/sandboxes/"+w.Attr(fixture.Box, "id"), "")
			w.TryApply(args).Succeeds().Says("Removed a spare sandbox")
			tftest.Equal(t, "sandboxes", len(w.Sim.Sandboxes()), left)
		})
	}
}
