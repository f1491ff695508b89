package provider_test

import (
	"net/http"
	"testing"

	"github.com/e2b-tf/terraform-provider-e2b/internal/simulator"
	"github.com/e2b-tf/terraform-provider-e2b/internal/tftest"
)

func TestAServerThatIgnoresFiltersMisleadsNoPolicyOrLookup(t *testing.T) {
	w := tftest.New(t, simulator.Config{IgnoreListFilters: true})
	w.Sim.SeedTemplate(simulator.TemplateSeed{Name: "theirs"})
	ofBase := stray(w)
	newest := w.Sim.SeedSandboxes(1, simulator.SandboxSeed{Template: "theirs"})[0]

	w.Config(template(debian) + teamSettings(sandboxPolicy("base", "pause", `match { templates = ["base"] }`+"\n"+usgsOnly)) + `
data "e2b_sandboxes" "base" {
  template = "base"
  limit    = 1
}`)
	w.TryApply().Succeeds()
	tftest.Equal(t, "listed", w.Attr("data.e2b_sandboxes.base", "ids", "0"), ofBase)
	canReach(w, ofBase, "example.com", false)
	canReach(w, newest, "example.com", true)

	blocker := w.Sim.SeedSandboxes(1, simulator.SandboxSeed{Template: "app"})[0]
	w.TryApply("-destroy").Fails("The template is in use", blocker).Omits(newest)
}

func TestAnEmptyReplyIsNoEmptyTeam(t *testing.T) {
	w := onCloud(t).Config(teamSettings(sandboxPolicy("all", "pause", usgsOnly)))
	w.Sim.Inject(simulator.Fault{Route: simulator.RouteListSandboxes, Times: simulator.Always, Reply: &simulator.Reply{Status: http.StatusOK, Body: "null"}})
	w.TryApply().Fails("not from E2B's API")
}

func TestASandboxStartsAndResumesWithoutTheNewerRoutes(t *testing.T) {
	w := onCloud(t)
	for _, route := range []simulator.Route{simulator.RouteCreateSandboxV2, simulator.RouteConnectSandboxV2} {
		w.Sim.Inject(simulator.Fault{Route: route, Times: simulator.Always, Reply: &simulator.Reply{Status: http.StatusMethodNotAllowed}})
	}
	w.Config(sandbox(`desired_state = "paused"`)).Apply()
	w.Config(sandbox(`desired_state = "running"`)).Apply()
	tftest.Equal(t, "state", theSandbox(w).State, simulator.Running)
}
