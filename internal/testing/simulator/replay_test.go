package simulator

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/reference"
)

// TestReplay plays each recording of the real server against the self-hosted
// simulator, at the recorded pace on a fake clock, and compares the replies.
func TestReplay(t *testing.T) {
	for _, recording := range reference.Recordings(t) {
		t.Run(recording.Name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) { replay(t, recording) })
		})
	}
}

// replayer holds a simulator in the state that a recording started from.
type replayer struct {
	t   *testing.T
	sim *Server
	// ids maps the recording's random values to the simulator's.
	ids map[string]string
	// headers are added to every request.
	headers http.Header
}

func replay(t *testing.T, recording reference.Recording) {
	scene := scenes[recording.Name]
	r := &replayer{t: t, sim: New(recordedConfig()), ids: map[string]string{}, headers: http.Header{}}
	defer r.sim.Close()
	if start := recording.Exchanges[0].At; !start.IsZero() {
		time.Sleep(time.Until(start.Add(-time.Second)))
	}
	scriptStandIns(r.sim)
	if scene.setUp != nil {
		scene.setUp(r, recording)
	}

	var overtaken []chan *httptest.ResponseRecorder
	for i, exchange := range recording.Exchanges {
		time.Sleep(time.Until(exchange.At))
		if before := scene.before[i]; before != nil {
			before(r)
		}
		if strings.Contains(exchange.Note, "parallel") && exchange.Response.Status == http.StatusAccepted {
			overtaken = r.sendSlowly(exchange.Request, 3)
		}
		var got *httptest.ResponseRecorder
		if strings.Contains(exchange.Note, "parallel") && exchange.Response.Status != http.StatusAccepted {
			got, overtaken = <-overtaken[0], overtaken[1:]
		} else {
			got = r.send(exchange.Request)
		}
		timed := !exchange.At.IsZero()
		for _, difference := range r.compare(exchange.Response, got, timed, scene.unlike[i]) {
			t.Errorf("exchange %d (%s %s): %s", i, exchange.Request.Method, exchange.Request.Path, difference)
		}
		r.compareNode(i, exchange)
	}
}

func (r *replayer) send(recorded reference.Request) *httptest.ResponseRecorder {
	recorded.Path, recorded.Query = r.translate(recorded.Path), r.translate(recorded.Query)
	recorded.Body = json.RawMessage(r.translate(string(recorded.Body)))
	request := recorded.HTTP()
	for name := range request.Header {
		request.Header.Set(name, r.translate(request.Header.Get(name)))
	}
	if recorded.Headers == nil {
		request.Header.Set("X-API-Key", APIKey)
	}
	maps.Copy(request.Header, r.headers)
	got := httptest.NewRecorder()
	r.sim.ServeHTTP(got, request)
	return got
}

// sendSlowly sends copies of a request that arrive now and are served after the next one.
func (r *replayer) sendSlowly(request reference.Request, copies int) []chan *httptest.ResponseRecorder {
	r.sim.Inject(Fault{Times: copies, Latency: time.Millisecond})
	replies := make([]chan *httptest.ResponseRecorder, copies)
	for i := range replies {
		replies[i] = make(chan *httptest.ResponseRecorder, 1)
		go func() { replies[i] <- r.send(request) }()
	}
	synctest.Wait()
	return replies
}

func (r *replayer) translate(text string) string {
	for recorded, ours := range r.ids {
		text = strings.ReplaceAll(text, recorded, ours)
	}
	return text
}

// compareNode checks the rules in force against what the real API told its node.
func (r *replayer) compareNode(i int, exchange reference.Exchange) {
	type egress struct {
		AllowedCidrs, AllowedDomains, DeniedCidrs []string
		EgressProxyPassword                       string
	}
	for _, call := range exchange.BackendCalls {
		var told struct {
			SandboxID string
			Egress    egress
			Sandbox   struct {
				SandboxID string
				Network   struct{ Egress egress }
			}
		}
		if err := json.Unmarshal(call.Request, &told); err != nil {
			r.t.Fatal(err)
		}
		if told.SandboxID == "" {
			told.SandboxID, told.Egress = told.Sandbox.SandboxID, told.Sandbox.Network.Egress
		}
		if told.SandboxID == "" {
			continue // A call to the builder.
		}
		sandbox, _ := r.sim.Sandbox(r.ids[told.SandboxID])
		password := ""
		if sandbox.InForce.Proxy != nil {
			password = sandbox.InForce.Proxy.Password
		}
		describe := func(allowed, denied []string, password string) string {
			return strings.ReplaceAll(fmt.Sprint(slices.Sorted(slices.Values(allowed)), denied, password), "/32", "")
		}
		want := describe(slices.Concat(told.Egress.AllowedCidrs, told.Egress.AllowedDomains), told.Egress.DeniedCidrs, told.Egress.EgressProxyPassword)
		if got := describe(sandbox.InForce.AllowOut, sandbox.InForce.DenyOut, password); got != want {
			r.t.Errorf("exchange %d: in force %s, but the real node was told %s", i, got, want)
		}
	}
}
