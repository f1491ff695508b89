package image

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/authn"

	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b"
)

// secret stands for every credential and signature. No error may quote it.
const secret = "s3cr3t"

// newClient returns a client with an empty Docker configuration, and without Google's keychain.
func newClient(t *testing.T, config e2b.Config) *Client {
	t.Helper()
	for _, variable := range []string{"HOME", "USERPROFILE", "DOCKER_CONFIG", "XDG_CONFIG_HOME", "XDG_RUNTIME_DIR", "REGISTRY_AUTH_FILE"} {
		t.Setenv(variable, t.TempDir())
	}
	config.APIKey, config.Headers = "e2b_"+secret, map[string]string{"X-Gateway": secret}
	api, err := e2b.New(config)
	must(t, err)
	client := New(api)
	client.keychain = authn.DefaultKeychain
	return client
}

func serve(t *testing.T, handler http.HandlerFunc) *httptest.Server {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, phrases ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("no error, want one with %q", phrases)
	}
	for _, phrase := range phrases {
		if !strings.Contains(err.Error(), phrase) {
			t.Errorf("the error lacks %q: %v", phrase, err)
		}
	}
	if strings.Contains(err.Error(), secret) {
		t.Errorf("the error quotes a secret: %v", err)
	}
}

// wantNoSecret fails if a request carries a login or a secret.
func wantNoSecret(t *testing.T, req *http.Request) {
	t.Helper()
	for name, values := range req.Header {
		if name == "Authorization" || strings.Contains(strings.Join(values, ""), secret) {
			t.Errorf("%s got the header %s", req.URL.Path, name)
		}
	}
}
