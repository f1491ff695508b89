package sandbox

import (
	"fmt"
	"net/http"
	"strconv"
	"testing"
	"time"

	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/simulator"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/tftest"
)

type files = map[string]string

// noChange is an update of a seeded sandbox that has nothing to do.
func noChange(id string) (Change, *Record) {
	open := Rules{InternetAccess: true}
	return Change{ID: id, TimeoutSeconds: 300, PriorTimeoutSeconds: 300, Rules: open, PriorRules: open}, &Record{Files: files{}}
}

func TestUpdateLeavesASandboxInTheWantedState(t *testing.T) {
	for _, tc := range []struct{ from, wanted, want e2b.SandboxState }{
		{e2b.Running, "", e2b.Running}, {e2b.Running, e2b.Paused, e2b.Paused},
		{e2b.Paused, "", e2b.Paused}, {e2b.Paused, e2b.Running, e2b.Running}, {e2b.Paused, e2b.Paused, e2b.Paused},
	} {
		t.Run(fmt.Sprintf("%s, wanted %q", tc.from, tc.wanted), func(t *testing.T) {
			simulated(t, simulator.Config{}, func(t *testing.T, sim *simulator.Server, c *e2b.Client) {
				change, record := noChange(sim.SeedSandboxes(1, simulator.SandboxSeed{Paused: tc.from == e2b.Paused})[0])
				record.Files = files{"/tmp/same": "s", "/tmp/dropped": "d"}
				change.State, change.Files, change.TimeoutSeconds = tc.wanted, files{"/tmp/same": "s", "/tmp/new": "n"}, 600
				current, err := Update(t.Context(), c, change, record)
				wantError(t, err, "")
				has := sim.Sandboxes()[0]
				tftest.Equal(t, "state", current.State, tc.want)
				tftest.Equal(t, "recorded files", record.Files, change.Files)
				tftest.Equal(t, "writes and deletes", []int{len(has.Writes), len(has.Commands)}, []int{1, 1})
				tftest.Equal(t, "network updates", len(sim.Requests(simulator.RouteUpdateNetwork)), 0)
			})
		})
	}
}

func TestOnlyARefusalLeavesTheEgressConfirmed(t *testing.T) {
	for status, wantUnconfirmed := range map[int]bool{http.StatusBadRequest: false, http.StatusBadGateway: true} {
		withSandbox(t, simulator.Config{}, func(t *testing.T, sim *simulator.Server, c *e2b.Client, id string) {
			change, record := noChange(id)
			change.Rules.InternetAccess = false
			sim.Inject(simulator.Fault{Route: simulator.RouteUpdateNetwork, Reply: simulator.ErrorReply(status, "no"), Times: simulator.Always})
			_, err := Update(t.Context(), c, change, record)
			wantError(t, err, strconv.Itoa(status))
			tftest.Equal(t, "unconfirmed", record.EgressUnconfirmed, wantUnconfirmed)
		})
	}
}

func TestUnconfirmedEgressIsSentAgain(t *testing.T) {
	withSandbox(t, simulator.Config{}, func(t *testing.T, sim *simulator.Server, c *e2b.Client, id string) {
		change, record := noChange(id)
		change.Rules.InternetAccess, change.PriorRules.InternetAccess, record.EgressUnconfirmed = false, false, true
		_, err := Update(t.Context(), c, change, record)
		wantError(t, err, "")
		tftest.Equal(t, "unconfirmed", record.EgressUnconfirmed, false)
		tftest.Equal(t, "reaches the internet", sim.Sandboxes()[0].CanReach("example.com", 443), false)
	})
}

func TestAFileThatAFailedPauseLostIsWrittenAgain(t *testing.T) {
	simulated(t, simulator.Config{}, func(t *testing.T, sim *simulator.Server, c *e2b.Client) {
		change, record := noChange(sim.SeedSandboxes(1, simulator.SandboxSeed{Paused: true})[0])
		change.Files = files{"/tmp/a": "a"}
		sim.Inject(simulator.Fault{Route: simulator.RoutePauseSandbox, NodeFails: true})
		_, err := Update(t.Context(), c, change, record)
		wantError(t, err, "went back to its save")
		tftest.Equal(t, "files after the loss", record.Files, files{"/tmp/a": unknownText})

		_, err = Update(t.Context(), c, change, record)
		wantError(t, err, "")
		tftest.Equal(t, "writes that the sandbox has", len(sim.Sandboxes()[0].Writes), 1)
	})
}

func TestObserveMarksOnlyChangesThatAreNewerThanTheSave(t *testing.T) {
	savedAt := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	before, after := savedAt.Add(-time.Second), savedAt.Add(time.Second)
	for state, want := range map[e2b.SandboxState]files{
		e2b.Running: {"/old": "o", "/new": "n"},
		e2b.Paused:  {"/old": "o", "/new": unknownText, "/deleted": unknownText},
	} {
		record := Record{
			Files:   files{"/old": "o", "/new": "n"},
			Changes: ChangeTimes{Files: map[string]time.Time{"/old": before, "/new": after, "/deleted": after}, Proxy: after},
		}
		record.Observe(e2b.Sandbox{ListedSandbox: e2b.ListedSandbox{State: state, EndAt: savedAt}})
		tftest.Equal(t, "files", record.Files, want)
		tftest.Equal(t, "unconfirmed", record.EgressUnconfirmed, state == e2b.Paused)
	}
}
