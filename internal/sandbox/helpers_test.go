package sandbox

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/simulator"
)

// inProcess hands requests straight to the simulator, so that synctest's clock covers every wait.
type inProcess struct{ sim *simulator.Server }

func (p inProcess) RoundTrip(req *http.Request) (*http.Response, error) {
	// A real transport sends nothing for a context that has ended.
	if err := req.Context().Err(); err != nil {
		return nil, err
	}
	recorder := httptest.NewRecorder()
	p.sim.ServeHTTP(recorder, req)
	resp := recorder.Result()
	resp.Request = req
	return resp, nil
}

// simulated runs a test against a simulator in the same process.
func simulated(t *testing.T, config simulator.Config, test func(t *testing.T, sim *simulator.Server, c *e2b.Client)) {
	synctest.Test(t, func(t *testing.T) {
		sim := simulator.New(config)
		defer sim.Close()
		c, err := e2b.New(e2b.Config{
			Endpoints: e2b.Endpoints{APIURL: "http://127.0.0.1", SandboxURL: "http://127.0.0.1"},
			APIKey:    simulator.APIKey, MaxRetries: e2b.DefaultMaxRetries, Transport: inProcess{sim},
		})
		if err != nil {
			t.Fatal(err)
		}
		test(t, sim, c)
	})
}

// withSandbox is simulated with one running sandbox.
func withSandbox(t *testing.T, config simulator.Config, test func(t *testing.T, sim *simulator.Server, c *e2b.Client, id string)) {
	simulated(t, config, func(t *testing.T, sim *simulator.Server, c *e2b.Client) {
		test(t, sim, c, sim.SeedSandboxes(1, simulator.SandboxSeed{})[0])
	})
}

// wantError checks that err has the words, or is nil if there are none.
func wantError(t *testing.T, err error, words string) {
	t.Helper()
	if (err == nil) != (words == "") || err != nil && !strings.Contains(err.Error(), words) {
		t.Fatalf("got error %v, want %q", err, words)
	}
}
