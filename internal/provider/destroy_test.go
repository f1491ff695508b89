package provider_test

import (
	"strings"
	"testing"

	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/fixture"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/simulator"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/tftest"
)

func TestWhatFailsAnApplyDoesNotBlockADestroy(t *testing.T) {
	config := func(arguments string) string {
		return fixture.Template(`dockerfile = "src/Dockerfile"`+"\n"+arguments) + fixture.BoxOfApp
	}
	for name, test := range map[string]struct {
		spoil   func(*tftest.Workspace)
		failure string
	}{
		"copied folder gone": {func(w *tftest.Workspace) { w.Remove("src/dist") }, "Source not found"},
		"Dockerfile broken":  {func(w *tftest.Workspace) { w.Write("src/Dockerfile", "FORM debian:12") }, "Invalid Dockerfile"},
		"context gone, arguments changed": {func(w *tftest.Workspace) {
			w.Remove("src")
			w.Config(config("cpu_count = 4"))
		}, "does not exist"},
		"file gone, template renamed": {func(w *tftest.Workspace) {
			w.Remove("src/dist")
			w.Config(strings.Replace(config(""), `name = "app"`, `name = "renamed"`, 1))
		}, "Source not found"},
		"source removed and resized": {func(w *tftest.Workspace) { w.Config(fixture.Template("cpu_count = 4") + fixture.BoxOfApp) }, "Missing source"},
		"new resources that cannot be made": {func(w *tftest.Workspace) {
			w.Config(config("") + `
resource "e2b_volume" "data" { name = "data" }
resource "e2b_api_key" "ci" { name = "ci" }`)
		}, "needs an admin token"},
	} {
		t.Run(name, func(t *testing.T) {
			w := tftest.New(t, simulator.Config{Features: simulator.Features{NoVolumes: true}})
			w.Write("src/Dockerfile", "FROM debian:12\nCOPY dist/server /server")
			w.Write("src/dist/server", "1")
			w.Config(config("")).TryApply().Succeeds()
			id := fixture.TheSandbox(w).ID

			test.spoil(w)
			w.TryApply().Fails(test.failure)
			tftest.Equal(t, "sandbox", fixture.TheSandbox(w).ID, id)
			w.Run("destroy", "-auto-approve", "-no-color").Succeeds()
			tftest.Equal(t, "things left", len(w.Sim.Templates())+len(w.Sim.Sandboxes()), 0)
		})
	}
}

func TestAFailingListDoesNotBlockTheDestroyOfTeamSettings(t *testing.T) {
	w := fixture.OnCloud(t)
	w.Config(fixture.Sandbox("") + fixture.TeamSettings(fixture.SandboxPolicy("all", "audit", fixture.USGSOnly))).TryApply().Succeeds()
	isList := func(r simulator.Request) bool { return r.Route == simulator.RouteListSandboxes }
	w.Sim.Inject(simulator.Fault{Match: isList, Times: simulator.Always, Reply: &simulator.Reply{Status: 200, Body: "{}"}})
	w.TryPlan().Fails("Cannot read e2b_team_settings")
	w.Destroy()
}
