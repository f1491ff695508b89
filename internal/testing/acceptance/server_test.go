package acceptance_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b"
	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b/credentials"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/simulator"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/tftest"
)

// server is the E2B under test, real or simulated.
type server struct {
	api    *e2b.Client
	config e2b.Config
	// providerBlock has no arguments for a real server, which the provider finds in the environment.
	providerBlock string
	shared        sharedTemplate
}

func newServer(config e2b.Config) (*server, error) {
	api, err := e2b.New(config)
	return &server{api: api, config: config, providerBlock: "provider \"e2b\" {}\n"}, err
}

// liveServer is the one that the provider finds in the environment.
var liveServer = sync.OnceValues(func() (*server, error) {
	// The provider would also take the E2B CLI's login, but a run that costs money should name its team.
	if !isLive() || strings.TrimSpace(os.Getenv("E2B_API_KEY")) == "" {
		return nil, errors.New("set TF_ACC=1 and E2B_API_KEY to act on a real team, where sandboxes are billed")
	}
	config, problems := credentials.Resolve(credentials.Settings{}, os.Getenv)
	if len(problems) > 0 {
		return nil, errors.New(problems[0].Detail)
	}
	config.MaxRetries = e2b.DefaultMaxRetries
	return newServer(config)
})

// serverAt is for a simulator, or a mock, that the test serves.
func serverAt(t *testing.T, apiURL string) *server {
	t.Helper()
	s, err := newServer(e2b.Config{
		Endpoints: e2b.Endpoints{APIURL: apiURL},
		APIKey:    simulator.APIKey, AdminToken: simulator.AdminToken, TeamID: simulator.TeamID,
	})
	must(t, err)
	return s
}

// simulatedServer fails the test unless it leaves the team as it found it.
func simulatedServer(t *testing.T, config simulator.Config) *server {
	t.Helper()
	sim, apiURL := tftest.Serve(t, config)
	sim.Script(simulator.Script{Contains: failingCommand, ExitCode: 3})
	seedOneOfEachKind(t, sim, prefix+"bystander")
	before := describeTeam(sim)

	s := serverAt(t, apiURL)
	// Most users of the cloud have only an API key, so only the self-hosted generation gets the admin token.
	operator := ""
	if config.Generation == simulator.SelfHosted {
		operator = fmt.Sprintf("admin_token = %q\nteam_id = %q\n", simulator.AdminToken, simulator.TeamID)
	}
	s.providerBlock = fmt.Sprintf("provider \"e2b\" {\napi_url = %[1]q\nsandbox_url = %[1]q\napi_key = %q\n%s}\n", apiURL, simulator.APIKey, operator)
	t.Cleanup(func() {
		must(t, s.deleteSharedTemplate(context.Background()))
		tftest.Equal(t, "the team after the test", describeTeam(sim), before)
	})
	return s
}

// seedOneOfEachKind makes each kind of object that the server has, under one name.
func seedOneOfEachKind(t *testing.T, sim *simulator.Server, name string) {
	t.Helper()
	labels := map[string]string{prefix: name}
	sim.SeedTemplate(simulator.TemplateSeed{Name: name})
	sim.SeedSandboxes(1, simulator.SandboxSeed{Template: name, Paused: true, Metadata: labels})
	running := sim.SeedSandboxes(1, simulator.SandboxSeed{Metadata: labels})[0]

	// A server without one of these features refuses the call, and then has no such object to protect.
	named := fmt.Sprintf(`{"name": %q}`, name)
	sim.Call(http.MethodPost, "/sandboxes/"+running+"/snapshots", fmt.Sprintf(`{"name": %q}`, name+snapshotSuffix))
	sim.Call(http.MethodPost, "/volumes", named)
	sim.Call(http.MethodPost, "/secrets", fmt.Sprintf(`{"name": %q, "value": "theirs"}`, name))
	sim.Call(http.MethodPost, "/events/webhooks", fmt.Sprintf(
		`{"name": %q, "url": "https://example.com", "events": ["sandbox.lifecycle.killed"], "signatureSecret": "theirs"}`, name))
	sim.Call(http.MethodPost, "/admin/teams/"+simulator.TeamID+"/api-keys", named, "X-API-Key", "", "X-Admin-Token", simulator.AdminToken)
}

// describeTeam gives, by ID, what a user would miss of each of the team's objects.
func describeTeam(sim *simulator.Server) map[string]string {
	objects := map[string]string{}
	for _, s := range sim.Sandboxes() {
		objects[s.ID] = fmt.Sprint(s.Metadata, s.State, s.EndAt, s.InForce.AllowOut, s.InForce.DenyOut, len(s.Writes), len(s.Commands))
	}
	for _, template := range sim.Templates() {
		objects[template.ID] = fmt.Sprint(template.Names, template.Public, template.Tags, len(template.Builds))
	}
	for _, volume := range sim.Volumes() {
		objects[volume.ID] = fmt.Sprint(volume)
	}
	for _, secret := range sim.Secrets() {
		objects[secret.ID] = fmt.Sprint(secret)
	}
	for _, webhook := range sim.Webhooks() {
		objects[webhook.ID] = fmt.Sprint(webhook)
	}
	for _, key := range sim.APIKeys() {
		objects[key.ID] = key.Name
	}
	return objects
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
