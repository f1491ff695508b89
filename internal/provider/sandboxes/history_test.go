package sandboxes_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/fixture"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/simulator"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/tftest"
)

func history(kind, name, arguments string) string {
	return fmt.Sprintf("data \"e2b_%s\" %q {\n%s\n}\n", kind, name, arguments)
}

func TestMetricsAndLogs(t *testing.T) {
	tftest.OnBoth(t, func(t *testing.T, w *tftest.Workspace) {
		id := w.Sim.SeedSandboxes(3, simulator.SandboxSeed{AutoResume: true, AutoPause: true})[0]
		started := w.Sim.Now()
		w.Sim.Advance(time.Minute)
		fixture.CallAsTeammate(w, "POST", "/sandboxes/"+id+"/pause", "")
		of := fmt.Sprintf("sandbox_id = %q\n", id)
		later := fmt.Sprintf("start = %q\n", started.Add(30*time.Second).Format(time.RFC3339))
		w.Config(history("sandbox_metrics", "all", of) + history("sandbox_metrics", "late", of+later) +
			history("sandbox_metrics", "none", `sandbox_id = "igone"`) +
			history("sandbox_logs", "all", of) + history("sandbox_logs", "first", of+"oldest_first = true\nlimit = 1") +
			history("sandbox_logs", "late", of+later) + history("sandbox_logs", "found", of+`search = "created"`) +
			history("sandbox_logs", "errors", of+`level = "error"`) +
			history("team_metrics", "all", "") + history("team_metrics", "none", `end = "2020-01-01T00:00:00Z"`) + `
output "messages" {
  value = [for log in [data.e2b_sandbox_logs.all, data.e2b_sandbox_logs.first, data.e2b_sandbox_logs.late, data.e2b_sandbox_logs.found, data.e2b_sandbox_logs.errors] :
    join(", ", log.entries[*].message)]
}
output "late_samples" { value = length(data.e2b_sandbox_metrics.late.samples) < length(data.e2b_sandbox_metrics.all.samples) }`).Apply()

		const metrics, team = "data.e2b_sandbox_metrics.", "data.e2b_team_metrics."
		tftest.Equal(t, "messages", w.Output("messages"), `["Sandbox paused, Sandbox created","Sandbox created","Sandbox paused","Sandbox created",""]`)
		tftest.Equal(t, "fields", w.Attr("data.e2b_sandbox_logs.all", "entries", "0", "fields", "sandboxID"), id)
		tftest.Equal(t, "CPU", w.Attr(metrics+"all", "samples", "0", "cpu_used_percent"), "12.5")
		tftest.Equal(t, "latest", w.Attr(metrics+"all", "latest"), w.Attr(metrics+"all", "samples", "12"))
		tftest.Equal(t, "a period has fewer samples", w.Output("late_samples"), "true")
		tftest.Equal(t, "no samples", w.Attr(metrics+"none", "samples")+w.Attr(metrics+"none", "latest"), "[]null")
		tftest.Equal(t, "team", w.Attr(team+"all", "team_id"), simulator.TeamID)
		tftest.Equal(t, "peaks", []string{w.Attr(team+"all", "max_concurrent_sandboxes"), w.Attr(team+"none", "max_concurrent_sandboxes")}, []string{"3", "0"})
		tftest.Equal(t, "calls that mint a key", len(w.Sim.Requests(simulator.RouteListTeams)), 0)
	})
}

func TestTeamMetricsOfAnotherTeam(t *testing.T) {
	w := fixture.OnCloud(t).Config(history("team_metrics", "all", ""))
	w.Env["E2B_TEAM_ID"] = simulator.OtherTeamID
	w.TryPlan().Fails("Set team_id", simulator.TeamID)
	tftest.Equal(t, "requests", len(w.Sim.Requests()), 1)
}

func TestSandboxEvents(t *testing.T) {
	w := fixture.OnCloud(t)
	ids := w.Sim.SeedSandboxes(130, simulator.SandboxSeed{Metadata: map[string]string{"a": "b"}})
	fixture.CallAsTeammate(w, "POST", "/sandboxes/"+ids[0]+"/pause", "")
	fixture.CallAsTeammate(w, "DELETE", "/sandboxes/"+ids[0], "")
	w.Config(history("sandbox_events", "newest", "") + history("sandbox_events", "all", "limit = 1000") +
		history("sandbox_events", "one", fmt.Sprintf("sandbox_id = %q\noldest_first = true", ids[0])) +
		history("sandbox_events", "ends", `types = ["sandbox.lifecycle.paused", "sandbox.lifecycle.killed"]`) + `
output "counts" { value = [for e in [data.e2b_sandbox_events.newest, data.e2b_sandbox_events.all, data.e2b_sandbox_events.ends] : length(e.events)] }
output "life" { value = join(" ", data.e2b_sandbox_events.one.events[*].type) }
output "label" { value = jsondecode(data.e2b_sandbox_events.one.events[0].data_json).sandbox_metadata.a }`).Apply()
	tftest.Equal(t, "counts", w.Output("counts"), "[100,132,2]")
	tftest.Equal(t, "life", strings.ReplaceAll(w.Output("life"), "sandbox.lifecycle.", ""), "created paused killed")
	tftest.Equal(t, "label", w.Output("label"), "b")
}

func TestMissingEventsAreSaidAtOnce(t *testing.T) {
	w := fixture.OnSelfHosted(t).Config(history("sandbox_events", "all", ""))
	w.TryPlan().Fails("keep no events")
	w.Sim.Inject(simulator.Fault{Times: simulator.Always, Reply: simulator.ErrorReply(http.StatusServiceUnavailable, "Webhooks are not available")})
	w.TryPlan().Fails("switched off")
	tftest.Equal(t, "requests", len(w.Sim.Requests()), 2)
}

func TestBadHistoryArguments(t *testing.T) {
	fixture.OnCloud(t).Config(history("team_metrics", "a", "start = \"2026-02-01T00:00:00Z\"\nend = \"2026-01-01T00:00:00Z\"")+
		history("sandbox_logs", "a", "sandbox_id = \"\"\nlevel = \"WARNING\"\nlimit = 0\nstart = \"yesterday\"")+
		history("sandbox_events", "a", `types = ["killed"]`)).
		TryPlan().Fails("end is before start", "Invalid sandbox ID", `"warn"`, "at least 1", "RFC 3339", `"sandbox.lifecycle.killed"`)
}
