package envd_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b"
	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b/envd"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/simulator"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/tftest"
)

func TestACommandWaitsForTheAgentButNeedsNoHealthRoute(t *testing.T) {
	always := func(status int) simulator.Fault {
		return simulator.Fault{Times: simulator.Always, Reply: &simulator.Reply{Status: status}}
	}
	for name, c := range map[string]struct {
		health       simulator.Fault
		checks, sent int
		err          string
	}{
		"agent not up yet": {simulator.Fault{Times: 2, Reply: simulator.PortNotOpen()}, 3, 1, ""},
		"agent never up":   {simulator.Fault{Times: simulator.Always, Reply: simulator.PortNotOpen()}, 3, 0, "the command was not sent"},
		"404":              {always(http.StatusNotFound), 1, 1, ""},
		"403":              {always(http.StatusForbidden), 1, 1, ""},
		"502":              {always(http.StatusBadGateway), 1, 1, ""},
		"dropped":          {simulator.Fault{Times: simulator.Always, Drop: true}, 1, 1, ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := simulateRunning(t)
			c.health.Route = simulator.RouteEnvdHealth
			s.Inject(c.health)
			endsWith(t, s.agent().Run(t.Context(), envd.Command{Script: "job"}), c.err)
			tftest.Equal(t, "health checks", len(s.Requests(simulator.RouteEnvdHealth)), c.checks)
			tftest.Equal(t, "times sent", len(s.Requests(simulator.RouteEnvdStart)), c.sent)
		})
	}
}

func TestAHostThatTheProxyRefusesIsExplained(t *testing.T) {
	const advice = `must be an IP address, localhost, or a name that starts with "sandbox."`
	for host, want := range map[string]string{"e2b.internal:3002": advice, "e2b-proxy.internal": advice, "sandbox.internal": ""} {
		s := simulateRunning(t)
		// The name is only put into the request, and never looked up.
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			r.Host = host
			s.ServeHTTP(w, r)
		}))
		t.Cleanup(server.Close)
		s.api = clientOf(t, server.URL, 0)
		endsWith(t, s.agent().WriteFile(t.Context(), "/tmp/a", ""), want)
		endsWith(t, s.agent().Run(t.Context(), envd.Command{Script: "job"}), want)
	}
}

// simulateStalls is simulateRunning with a client that soon gives up a stalled connection.
func simulateStalls(t *testing.T, fault simulator.Fault) simulated {
	t.Helper()
	t.Parallel()
	s := simulateRunning(t)
	api, err := e2b.New(e2b.Config{Endpoints: s.api.Endpoints(), MaxRetries: 2, StallLimit: 3 * time.Second})
	if err != nil {
		t.Fatal(err)
	}
	s.api = api
	s.Inject(fault)
	return s
}

func TestAWriteThatTheAgentStopsReadingIsRepeated(t *testing.T) {
	tftest.SkipIfShort(t)
	s := simulateStalls(t, simulator.Fault{StopReading: true})
	content := strings.Repeat("a", 16<<20) // more than the sockets' buffers hold
	endsWith(t, s.agent().WriteFile(t.Context(), "/tmp/a", content), "")
	tftest.Equal(t, "bytes written", len(tftest.Only(t, "write", s.sandbox().Writes).Content), len(content))
}

func TestACommandWhoseStreamGoesSilentIsReportedAndNotRepeated(t *testing.T) {
	tftest.SkipIfShort(t)
	s := simulateStalls(t, simulator.Fault{Route: simulator.RouteEnvdStart, StallReply: true})
	s.Script(simulator.Script{Stdout: "working\n"})
	err := s.agent().Run(t.Context(), envd.Command{Script: "job"})
	endsWith(t, err, "may or may not have finished: the connection stalled")
	endsWith(t, err, "working")
	tftest.Equal(t, "commands", len(s.sandbox().Commands), 1)
}

func TestARemovalWhoseStreamGoesSilentIsRepeated(t *testing.T) {
	tftest.SkipIfShort(t)
	s := simulateStalls(t, simulator.Fault{Route: simulator.RouteEnvdStart, StallReply: true})
	endsWith(t, s.agent().RemoveFiles(t.Context(), []string{"/tmp/a"}), "")
	tftest.Equal(t, "commands", len(s.sandbox().Commands), 2)
}

func TestAQuietCommandOutlastsTheStallLimitThroughPings(t *testing.T) {
	tftest.SkipIfShort(t)
	s := simulateStalls(t, simulator.Fault{})
	s.Script(simulator.Script{Duration: 4 * time.Second})
	endsWith(t, s.agent().Run(t.Context(), envd.Command{Script: "job"}), "")
}
