package provider_test

import (
	"net/http"
	"testing"

	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/fixture"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/simulator"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/tftest"
)

func TestAServerThatIgnoresFiltersMisleadsNoPolicyOrLookup(t *testing.T) {
	w := tftest.New(t, simulator.Config{IgnoreListFilters: true})
	w.Sim.SeedTemplate(simulator.TemplateSeed{Name: "theirs"})
	ofBase := fixture.StraySandbox(w)
	newest := w.Sim.SeedSandboxes(1, simulator.SandboxSeed{Template: "theirs"})[0]

	w.Config(fixture.Template(fixture.Debian) + fixture.TeamSettings(fixture.SandboxPolicy("base", "pause", `match { templates = ["base"] }`+"\n"+fixture.USGSOnly)) + `
data "e2b_sandboxes" "base" {
  template = "base"
  limit    = 1
}`)
	w.TryApply().Succeeds()
	tftest.Equal(t, "listed", w.Attr("data.e2b_sandboxes.base", "ids", "0"), ofBase)
	fixture.CheckCanReach(w, ofBase, "example.com", false)
	fixture.CheckCanReach(w, newest, "example.com", true)

	blocker := w.Sim.SeedSandboxes(1, simulator.SandboxSeed{Template: "app"})[0]
	w.TryApply("-destroy").Fails("The template is in use", blocker).Omits(newest)
}

func TestAnEmptyReplyIsNoEmptyTeam(t *testing.T) {
	w := fixture.OnCloud(t).Config(fixture.TeamSettings(fixture.SandboxPolicy("all", "pause", fixture.USGSOnly)))
	w.Sim.Inject(simulator.Fault{Route: simulator.RouteListSandboxes, Times: simulator.Always, Reply: &simulator.Reply{Status: http.StatusOK, Body: "null"}})
	w.TryApply().Fails("not from E2B's API")
}

func TestASandboxStartsAndResumesWithoutTheNewerRoutes(t *testing.T) {
	w := fixture.OnCloud(t)
	for _, route := range []simulator.Route{simulator.RouteCreateSandboxV2, simulator.RouteConnectSandboxV2} {
		w.Sim.Inject(simulator.Fault{Route: route, Times: simulator.Always, Reply: &simulator.Reply{Status: http.StatusMethodNotAllowed}})
	}
	w.Config(fixture.Sandbox(`desired_state = "paused"`)).Apply()
	w.Config(fixture.Sandbox(`desired_state = "running"`)).Apply()
	tftest.Equal(t, "state", fixture.TheSandbox(w).State, simulator.Running)
}
