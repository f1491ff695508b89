package faults_test

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/simulator"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/tftest"
)

var templateWithSandbox = scenario{
	servers: bothServers,
	write: func(r *run, version int) {
		r.Write("app/version.txt", fmt.Sprint(version))
		r.Config(fmt.Sprintf(`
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
	check: func(r *run, version int) {
		template := tftest.Only(r.T, "template", r.templates())
		sandbox := tftest.Only(r.T, "sandbox", r.sandboxes())
		file, _ := sandbox.Machine.Stat("/opt/version.txt")
		tftest.Equal(r.T, "file in the sandbox", file.Text, fmt.Sprint(version))
		tftest.Equal(r.T, "builds so far", r.Sim.BuildsStarted(), version)
		tftest.Equal(r.T, "public", template.Public, version == 2)
		for _, tag := range []string{"default", fmt.Sprint("v", version)} {
			tftest.Equal(r.T, "build of "+tag, template.Launches[tag], sandbox.BuildID)
		}
		if _, unfinished := template.Tags["tf-creating"]; unfinished || version == 2 && template.Tags["v1"] != "" {
			r.T.Errorf("tags left behind: %v", slices.Sorted(maps.Keys(template.Tags)))
		}
	},
}

func TestSweepTemplateWithSandbox(t *testing.T) { sweep(t, templateWithSandbox) }

func TestTheCLIIsKilledOutright(t *testing.T) {
	t.Parallel()
	for _, server := range bothServers {
		for name, route := range map[string]simulator.Route{"upload": simulator.RouteUpload, "build": simulator.RouteBuildStatus} {
			t.Run(server.name+"/during the "+name, func(t *testing.T) {
				r := newRun(t, server)
				for _, op := range operations[:2] {
					templateWithSandbox.prepare(r, op)
					release := r.Sim.HoldBuilds()
					reached, killed := make(chan struct{}), make(chan struct{})
					r.Sim.Inject(simulator.Fault{Route: route, Drop: true, Before: func(simulator.Request) { close(reached); <-killed }})
					process := r.StartApply()
					<-reached
					process.Kill()
					process.Wait().Fails()
					close(killed)

					// The next apply meets the build still running.
					r.Sim.Inject(simulator.Fault{Route: simulator.RouteBuildStatus, After: func(simulator.Request) { release() }})
					templateWithSandbox.recover(r, op)
					tftest.Equal(t, "builds requested", len(r.Sim.Requests(simulator.RouteRequestBuild)), op.version)
				}
			})
		}
	}
}
