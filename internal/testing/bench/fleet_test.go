package bench_test

import (
	"strconv"
	"testing"
	"time"

	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/simulator"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/tftest"
)

var agentSandbox = simulator.SandboxSeed{Metadata: map[string]string{"owner": "forestry", "agent": "burn-analyst"}}

// listing times a whole apply of e2b_sandboxes, which also writes every sandbox to state.
func listing(b *testing.B, count int) time.Duration {
	const data = "data.e2b_sandboxes.all"
	w := workspace(b, simulator.Config{}).Config(`data "e2b_sandboxes" "all" {}`)
	w.Sim.SeedSandboxes(count, agentSandbox)
	took := apply(w)
	tftest.Equal(b, "sandboxes found", w.Attr(data, "running_count"), strconv.Itoa(count))
	tftest.Equal(b, "requests", len(w.Sim.Requests()), count/100)
	return took
}

func BenchmarkTenTimesTheSandboxes(b *testing.B) {
	times := medians(func() time.Duration { return listing(b, 2_000) }, func() time.Duration { return listing(b, 20_000) })
	b.ReportMetric(times[0].Seconds(), "2k-s")
	b.ReportMetric(times[1].Seconds(), "20k-s")
	atMost(b, "times-the-time", times[1].Seconds()/times[0].Seconds(), 12)
}

// The audit's time is a whole plan by the CLI. Reading in turn is the bare requests.
func BenchmarkAuditAgainstReadingInTurn(b *testing.B) {
	const count = 1_100
	w := workspace(b, simulator.Config{Latency: 50 * time.Millisecond}).Config(`
resource "e2b_team_settings" "this" {
  sandbox_policy {
    name = "all"
    network { allow_out = ["*.usgs.gov"] }
  }
}`)
	apply(w)
	w.Sim.SeedSandboxes(count, agentSandbox)
	audit := medians(func() time.Duration { return timed(func() { w.Plan().Says("network: 1100 sandboxes (audited only)") }) })[0]

	api, err := e2b.New(e2b.Config{Endpoints: e2b.Endpoints{APIURL: w.URL}, APIKey: simulator.APIKey})
	must(b, err)
	inTurn := timed(func() {
		for sandbox, err := range api.Sandboxes(b.Context(), e2b.SandboxFilter{}) {
			must(b, err)
			_, err = api.Sandbox(b.Context(), sandbox.ID)
			must(b, err)
		}
	})
	b.ReportMetric(audit.Seconds(), "audit-s")
	b.ReportMetric(inTurn.Seconds(), "in-turn-s")
	atLeast(b, "times-as-fast", inTurn.Seconds()/audit.Seconds(), 10)
}
