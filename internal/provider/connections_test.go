package provider_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/fixture"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/simulator"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/tftest"
)

const (
	shortCreate = "\n" + `timeouts { create = "40s" }`
	oneFile     = fixture.Debian + "step {\n  content     = \"a\"\n  destination = \"/a\"\n}"
)

func TestAnApplyOutlivesConnectionsThatStall(t *testing.T) {
	w := fixture.OnCloud(t)
	w.Env[tftest.StallLimitVariable] = "3s"
	faults := []*simulator.Injection{
		w.Sim.Inject(simulator.Fault{Route: simulator.RouteUpload, StopReading: true}),
		w.Sim.Inject(simulator.Fault{Route: simulator.RouteEnvdWriteFile, StopReading: true}),
		w.Sim.Inject(simulator.Fault{Route: simulator.RouteGetSandbox, StallReply: true}),
		w.Sim.Inject(simulator.Fault{Route: simulator.RouteBuildStatus, CutReply: true}),
	}
	w.Config(fixture.Template(oneFile+shortCreate) + fixture.Sandbox(`files = { "/tmp/a" = "text" }`+shortCreate)).Apply()
	for _, fault := range faults {
		tftest.Equal(t, "hits", fault.Hits(), 1)
	}
	tftest.Equal(t, "uploads", len(w.Sim.Uploads()), 1)
	tftest.Equal(t, "file", tftest.Only(t, "write", fixture.TheSandbox(w).Writes).Content, "text")
}

func TestAPlanGivesUpOnAReadThatAlwaysHangs(t *testing.T) {
	w := fixture.OnCloud(t)
	w.Config(fixture.Sandbox("")).Apply()
	w.Env[tftest.StallLimitVariable] = "2s"
	hanging := w.Sim.Inject(simulator.Fault{Route: simulator.RouteGetSandbox, Times: simulator.Always, StopReading: true})
	w.TryPlan().Fails("the connection stalled").Omits("interrupted")
	tftest.Equal(t, "tries", hanging.Hits(), 3)
}

func TestAnUploadURLThatHasExpiredIsReplaced(t *testing.T) {
	tftest.OnBoth(t, func(t *testing.T, w *tftest.Workspace) {
		w.Sim.Inject(simulator.Fault{Route: simulator.RouteUpload, Before: func(simulator.Request) { w.Sim.Advance(31 * time.Minute) }})
		w.Config(fixture.Template(oneFile)).Apply()
		var statuses []int
		for _, upload := range w.Sim.Requests(simulator.RouteUpload) {
			statuses = append(statuses, upload.Status)
		}
		tftest.Equal(t, "uploads", statuses, []int{http.StatusForbidden, http.StatusOK})
	})
}

func TestABackgroundJobHoldsUpNoCommand(t *testing.T) {
	w := fixture.OnCloud(t)
	server := w.Sim.Script(simulator.Script{Contains: "server &", Place: simulator.InSandbox})
	w.Config(fixture.Template(fixture.Debian+`verify = ["server &"]`+shortCreate) + fixture.Sandbox(`setup_commands = ["server &"]`+shortCreate)).Apply()
	tftest.Equal(t, "runs", server.Runs(), 2)

	if tftest.HasTerraform(t, "1.14") {
		fixture.InvokeAction(w, "exec", w.Attr(fixture.Box, "id"), "command = \"server &\"\ntimeouts { invoke = \"40s\" }").Succeeds()
		tftest.Equal(t, "runs", server.Runs(), 3)
	}
}

func TestASetupCommandRunsOnceWhenTheProxyFailsAfterItsStart(t *testing.T) {
	w := fixture.OnCloud(t)
	migrate := w.Sim.Script(simulator.Script{Contains: "migrate"})
	w.Sim.Inject(simulator.Fault{Route: simulator.RouteEnvdStart, ActFirst: true, Reply: simulator.PortNotOpen()})
	w.Config(fixture.Sandbox(`setup_commands = ["migrate"]`)).TryApply().Fails("setup command 1", "may have started")
	tftest.Equal(t, "runs", migrate.Runs(), 1)
}

func TestASandboxURLWithAHostThatTheProxyRefusesIsExplained(t *testing.T) {
	w := fixture.OnSelfHosted(t)
	// With the simulator as the HTTP proxy, the name is never looked up.
	w.Env["HTTP_PROXY"], w.Env["E2B_SANDBOX_URL"] = w.URL, strings.Replace(w.URL, "127.0.0.1", "e2b.localhost", 1)
	w.Config(fixture.Sandbox(`setup_commands = ["true"]`)).TryApply().Fails(`"e2b.localhost"`, "sandbox_url", "an IP address, localhost")
}
