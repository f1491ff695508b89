package e2b_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/simulator"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/tftest"
)

func historyClient(t *testing.T, url string) *e2b.Client {
	t.Helper()
	api, err := e2b.New(e2b.Config{Endpoints: e2b.Endpoints{APIURL: url}, APIKey: simulator.APIKey})
	if err != nil {
		t.Fatal(err)
	}
	return api
}

func simulatedHistory(t *testing.T, generation simulator.Generation) (*simulator.Server, *e2b.Client) {
	t.Helper()
	sim, url := tftest.Serve(t, simulator.Config{Generation: generation})
	return sim, historyClient(t, url)
}

// servingLog compares the cursor with each entry's exact time, which is the reading that loses most.
func servingLog(t *testing.T, log []e2b.SandboxLogEntry) *e2b.Client {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		page, wrongSide := slices.Clone(log), time.Time.Before
		if r.FormValue("direction") == "backward" {
			slices.Reverse(page)
			wrongSide = time.Time.After
		}
		if cursor, err := strconv.ParseInt(r.FormValue("cursor"), 10, 64); err == nil {
			page = slices.DeleteFunc(page, func(entry e2b.SandboxLogEntry) bool { return wrongSide(entry.Timestamp, time.UnixMilli(cursor)) })
		}
		_ = json.NewEncoder(w).Encode(map[string][]e2b.SandboxLogEntry{"logs": page[:min(len(page), 1000)]})
	}))
	t.Cleanup(server.Close)
	return historyClient(t, server.URL)
}

func TestALogIsPagedWithoutGapsOrRepeats(t *testing.T) {
	// Each entry comes three times, and several share a millisecond.
	log := make([]e2b.SandboxLogEntry, 2400)
	for i := range log {
		log[i] = e2b.SandboxLogEntry{Timestamp: time.Unix(1e9, int64(i/3)*130_000).UTC(), Message: fmt.Sprint(i / 3)}
	}
	api := servingLog(t, log)
	for period, want := range map[e2b.Period][]e2b.SandboxLogEntry{{}: log, {Start: log[33].Timestamp, End: log[2099].Timestamp}: log[33:2100]} {
		for _, oldestFirst := range []bool{true, false} {
			got, err := e2b.Collect(api.SandboxLogs(t.Context(), "iabc", e2b.SandboxLogFilter{Period: period, OldestFirst: oldestFirst}), 0)
			if !oldestFirst {
				slices.Reverse(got)
			}
			tftest.Equal(t, fmt.Sprint("entries, with error ", err), got, want)
		}
	}
}

func TestAPeriodWiderThanTheServersSearchStillFindsTheLog(t *testing.T) {
	sim, api := simulatedHistory(t, simulator.Cloud)
	id := sim.SeedSandboxes(1, simulator.SandboxSeed{})[0]
	month := e2b.Period{Start: time.Now().AddDate(0, -1, 0), End: time.Now().AddDate(0, 1, 0)}
	for _, oldestFirst := range []bool{true, false} {
		got, err := e2b.Collect(api.SandboxLogs(t.Context(), id, e2b.SandboxLogFilter{Period: month, OldestFirst: oldestFirst}), 0)
		tftest.Equal(t, fmt.Sprint("has entries, with error ", err), len(got) > 0, true)
	}
}

func TestALogThatCannotBePagedIsAnError(t *testing.T) {
	api := servingLog(t, slices.Repeat([]e2b.SandboxLogEntry{{Timestamp: time.Unix(1e9, 0)}}, 1001))
	_, err := e2b.Collect(api.SandboxLogs(t.Context(), "iabc", e2b.SandboxLogFilter{}), 0)
	tftest.Equal(t, fmt.Sprint(err), strings.Contains(fmt.Sprint(err), "cannot be paged"), true)
}

func TestEventsComeOnceThoughNewOnesShiftThePages(t *testing.T) {
	sim, api := simulatedHistory(t, simulator.Cloud)
	ids := sim.SeedSandboxes(150, simulator.SandboxSeed{})
	sim.Inject(simulator.Fault{After: func(simulator.Request) { sim.SeedSandboxes(7, simulator.SandboxSeed{}) }})
	var got []string
	for event, err := range api.SandboxEvents(t.Context(), e2b.EventFilter{}) {
		tftest.Equal(t, "error", err, nil)
		got = slices.Insert(got, 0, event.SandboxID)
	}
	tftest.Equal(t, "sandboxes", got, ids)

	page := sim.Call("GET", "/events/sandboxes?limit=100", "")
	sim.Inject(simulator.Fault{Times: simulator.Always, Reply: &page})
	_, err := e2b.Collect(api.SandboxEvents(t.Context(), e2b.EventFilter{}), 0)
	tftest.Equal(t, fmt.Sprint(err), strings.Contains(fmt.Sprint(err), "does not end"), true)
}

func TestTheTeamIsFoundFromWhatItHas(t *testing.T) {
	sim, api := simulatedHistory(t, simulator.Cloud)
	foundAt := func(want simulator.Route) {
		t.Helper()
		fresh := historyClient(t, api.Endpoints().API())
		id, err := fresh.FindTeamID(t.Context())
		tftest.Equal(t, fmt.Sprint("team, with error ", err), id, simulator.TeamID)
		tftest.Equal(t, "last route", sim.Requests()[len(sim.Requests())-1].Route, want)
	}
	foundAt(simulator.RouteTeamMetrics)

	sim.Inject(simulator.Fault{Route: simulator.RouteTeamMetrics, Reply: simulator.ErrorReply(http.StatusForbidden, "Forbidden"), Times: simulator.Always})
	_, err := api.FindTeamID(t.Context())
	tftest.Equal(t, "unknown when the refusal is reworded", errors.Is(err, e2b.ErrTeamUnknown), true)

	sim.Call("POST", "/events/webhooks",
		`{"name": "a", "url": "https://example.com", "events": ["sandbox.lifecycle.killed"], "signatureSecret": "0123456789abcdef0123456789abcdef"}`)
	foundAt(simulator.RouteListWebhooks)
	sim.SeedSandboxes(1, simulator.SandboxSeed{})
	foundAt(simulator.RouteTeamEvents)
}
