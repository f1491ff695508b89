package fleet_test

import (
	"testing"
	"time"

	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b"
	"github.com/e2b-tf/terraform-provider-e2b/internal/fleet"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/simulator"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/tftest"
)

func TestASandboxWhoseReadHangsIsUnreadable(t *testing.T) {
	if twoSweeps := 2 * fleet.LongestWaitForOneSandbox(); twoSweeps > 2*time.Minute {
		t.Errorf("one sandbox can hold a plan for %v", twoSweeps)
	}
	fleet.ShortenReads(t, 200*time.Millisecond)
	sim, url := tftest.Serve(t, simulator.Config{})
	api, err := e2b.New(e2b.Config{Endpoints: e2b.Endpoints{APIURL: url}, APIKey: simulator.APIKey, MaxRetries: e2b.DefaultMaxRetries})
	if err != nil {
		t.Fatal(err)
	}
	tm := &team{Server: sim, t: t, api: api, memory: fleet.Memory{"unlisted": {Unconfirmed: true}}}
	id := tm.start(simulator.SandboxSeed{})
	tm.Inject(simulator.Fault{Route: simulator.RouteGetSandbox, Latency: time.Hour, Times: simulator.Always})

	tm.finds(tm.audit(usgsOnly), 0, 0, id+" unreadable", "unlisted unreadable")
	tftest.Equal(t, "remembered", tm.memory, fleet.Memory{"unlisted": {Unconfirmed: true}})
}
