package faults_test

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/e2b-tf/terraform-provider-e2b/internal/simulator"
	"github.com/e2b-tf/terraform-provider-e2b/internal/tftest"
)

var templateWithSandbox = scenario{
	write: func(w *tftest.Workspace, version int) {
		w.Write("app/version.txt", fmt.Sprint(version))
		w.Config(fmt.Sprintf(`
resource "e2b_template" "app" {
  name        = "app"
  from_image  = "debian:12"
  context     = "app"
  tags        = ["default", "v%d"]
  public      = %t
  keep_builds = 1
  step {
    copy        = "version.txt"
    destination = "/opt/version.txt"
  }
}
resource "e2b_sandbox" "app" {
  template = e2b_template.app.reference
  network { allow_out = ["example.com"] }
  lifecycle { create_before_destroy = true }
}`, version, version == 2))
	},
	live: func(sim *simulator.Server) []string { return append(templateIDs(sim), sandboxIDs(sim)...) },
	check: func(w *tftest.Workspace, version int) {
		template := tftest.Only(w.T, "template", w.Sim.Templates())
		sandbox := tftest.Only(w.T, "sandbox", w.Sim.Sandboxes())
		file, _ := sandbox.Machine.Stat("/opt/version.txt")
		tftest.Equal(w.T, "file in the sandbox", file.Text, fmt.Sprint(version))
		tftest.Equal(w.T, "builds so far", w.Sim.BuildsStarted(), version)
		tftest.Equal(w.T, "public", template.Public, version == 2)
		for _, tag := range []string{"default", fmt.Sprint("v", version)} {
			tftest.Equal(w.T, "build of "+tag, template.Launches[tag], sandbox.BuildID)
		}
		if _, unfinished := template.Tags["tf-creating"]; unfinished || version == 2 && template.Tags["v1"] != "" {
			w.T.Errorf("tags left behind: %v", slices.Sorted(maps.Keys(template.Tags)))
		}
	},
}

func TestSweepTemplateWithSandbox(t *testing.T) { sweep(t, templateWithSandbox) }

func TestTheCLIIsKilledOutright(t *testing.T) {
	for name, route := range map[string]simulator.Route{"upload": simulator.RouteUpload, "build": simulator.RouteBuildStatus} {
		t.Run("during the "+name, func(t *testing.T) {
			tftest.OnBoth(t, func(t *testing.T, w *tftest.Workspace) {
				watchTags(w)
				for _, op := range operations[:2] {
					templateWithSandbox.prepare(w, op)
					release := w.Sim.HoldBuilds()
					reached, killed := make(chan struct{}), make(chan struct{})
					w.Sim.Inject(simulator.Fault{Route: route, Drop: true, Before: func(simulator.Request) { close(reached); <-killed }})
					process := w.StartApply()
					<-reached
					process.Kill()
					process.Wait().Fails()
					close(killed)

					// The next apply meets the build still running.
					w.Sim.Inject(simulator.Fault{Route: simulator.RouteBuildStatus, After: func(simulator.Request) { release() }})
					templateWithSandbox.survive(w, op, nil, fault{})
					tftest.Equal(t, "builds requested", len(w.Sim.Requests(simulator.RouteRequestBuild)), op.version)
				}
			})
		})
	}
}
