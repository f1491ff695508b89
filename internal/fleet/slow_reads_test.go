package fleet_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b"
	"github.com/e2b-tf/terraform-provider-e2b/internal/fleet"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/simulator"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/tftest"
)

// inProcess serves requests without a network, so that a test can run on synctest's clock.
type inProcess struct{ http.Handler }

func (p inProcess) RoundTrip(request *http.Request) (response *http.Response, err error) {
	// The simulator aborts a reply with a panic, as a handler under net/http may.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the reply was aborted: %v", cause)
		}
	}()
	served := httptest.NewRequestWithContext(request.Context(), request.Method, request.URL.String(), request.Body)
	served.Header = request.Header
	recorder := httptest.NewRecorder()
	p.ServeHTTP(recorder, served)
	return recorder.Result(), nil
}

// onFakeClock runs a test whose waits take no real time.
func onFakeClock(t *testing.T, retries int, test func(*testing.T, *team)) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		sim := simulator.New(simulator.Config{})
		defer sim.Close()
		api, err := e2b.New(e2b.Config{Endpoints: e2b.Endpoints{APIURL: "http://127.0.0.1"}, APIKey: simulator.APIKey, MaxRetries: retries, Transport: inProcess{sim}})
		if err != nil {
			t.Fatal(err)
		}
		test(t, &team{Server: sim, t: t, api: api})
	})
}

func TestASandboxWhoseReadHangsIsUnreadable(t *testing.T) {
	onFakeClock(t, e2b.DefaultMaxRetries, func(t *testing.T, tm *team) {
		id, start := tm.start(simulator.SandboxSeed{}), time.Now()
		tm.Inject(simulator.Fault{Route: simulator.RouteGetSandbox, Latency: time.Hour, Times: simulator.Always})
		tm.finds(tm.audit(usgsOnly), 0, 0, id+" unreadable")
		if twoSweeps := 2 * time.Since(start); twoSweeps > 2*time.Minute {
			t.Errorf("one sandbox can delay a plan by %v", twoSweeps)
		}

		tm.memory = fleet.Memory{"unlisted": {Unconfirmed: true}}
		tm.finds(tm.audit(usgsOnly), 0, 0, id+" unreadable", "unlisted unreadable")
		tftest.Equal(t, "remembered", tm.memory, fleet.Memory{"unlisted": {Unconfirmed: true}})
	})
}

func TestReadsAreBoundedAndBackOff(t *testing.T) {
	onFakeClock(t, 3, func(t *testing.T, tm *team) {
		tm.SeedSandboxes(200, simulator.SandboxSeed{})
		tm.Inject(simulator.Fault{
			Route: simulator.RouteGetSandbox, Times: fleet.Workers,
			Reply: simulator.ErrorReply(http.StatusTooManyRequests, "Rate limit exceeded", "Retry-After", "1"),
		})
		var inFlight atomic.Int64
		tm.Inject(simulator.Fault{
			Route: simulator.RouteGetSandbox, Times: simulator.Always, Latency: 20 * time.Millisecond,
			Before: func(simulator.Request) {
				if now := inFlight.Add(1); now > fleet.Workers {
					t.Errorf("%d reads at once", now)
				}
			},
			After: func(simulator.Request) { inFlight.Add(-1) },
		})
		tftest.Equal(t, "repairable", tm.audit(usgsOnly).Repairable, 200)
		reads := tm.Requests(simulator.RouteGetSandbox)
		if pause := reads[fleet.Workers].At.Sub(reads[0].At).Round(10 * time.Millisecond); pause < time.Second {
			t.Errorf("reads went on %v after a Retry-After of a second", pause)
		}
	})
}
