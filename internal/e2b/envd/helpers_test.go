package envd_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b"
	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b/envd"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/simulator"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/tftest"
)

func clientOf(t *testing.T, url string, retries int) *e2b.Client {
	t.Helper()
	api, err := e2b.New(e2b.Config{Endpoints: e2b.Endpoints{APIURL: url, SandboxURL: url}, APIKey: simulator.APIKey, MaxRetries: retries})
	if err != nil {
		t.Fatal(err)
	}
	return api
}

// agentBehind is an agent whose every reply comes from the handler, but for the health check.
func agentBehind(t *testing.T, handler http.HandlerFunc) envd.Agent {
	t.Helper()
	routes := http.NewServeMux()
	routes.Handle("/", handler)
	routes.HandleFunc("GET /health", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusNoContent) })
	server := httptest.NewServer(routes)
	t.Cleanup(server.Close)
	return envd.Of(clientOf(t, server.URL, 2), e2b.Connection{SandboxID: "iabc", EnvdVersion: "0.5.0"})
}

// simulated is a simulator with one sandbox.
type simulated struct {
	*simulator.Server
	api *e2b.Client
	id  string
}

func simulate(t *testing.T, generation simulator.Generation, retries int, seed simulator.SandboxSeed) simulated {
	t.Helper()
	sim, url := tftest.Serve(t, simulator.Config{Generation: generation})
	return simulated{sim, clientOf(t, url, retries), sim.SeedSandboxes(1, seed)[0]}
}

func simulateRunning(t *testing.T) simulated {
	t.Helper()
	return simulate(t, simulator.Cloud, 2, simulator.SandboxSeed{})
}

func (s simulated) sandbox() simulator.Sandbox {
	sandbox, _ := s.Sandbox(s.id)
	return sandbox
}

func (s simulated) agent() envd.Agent {
	return envd.Of(s.api, e2b.Connection{SandboxID: s.id, EnvdAccessToken: s.sandbox().EnvdAccessToken})
}

// endsWith checks that err has the words, or is nil if there are none.
func endsWith(t *testing.T, err error, words string) {
	t.Helper()
	if (err == nil) != (words == "") || err != nil && !strings.Contains(err.Error(), words) {
		t.Errorf("got error %v, want %q", err, words)
	}
}
