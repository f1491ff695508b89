package tftest

import (
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"testing"
)

// isolatingEnv returns variables that keep the provider away from its defaults: Docker Hub, this machine's Docker and
// Google logins, and Google's metadata server.
func isolatingEnv(t testing.TB, home string) map[string]string {
	// Go never sends a request for a loopback address through a proxy, so only other hosts end up here.
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		t.Logf("refused a request for %s, which is not on this machine", request.Host)
		http.Error(w, "tests reach only loopback addresses", http.StatusForbidden)
	}))
	t.Cleanup(proxy.Close)
	// The client of the metadata server uses no proxy. This one knows no service account.
	metadata := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(metadata.Close)

	metadataHost := metadata.Listener.Addr().String()
	return map[string]string{
		"HTTP_PROXY": proxy.URL, "HTTPS_PROXY": proxy.URL,
		"GCE_METADATA_HOST": metadataHost, "GCE_METADATA_ROOT": metadataHost, "GCE_METADATA_IP": metadataHost,
		"DOCKER_CONFIG": filepath.Join(home, ".docker"), "CLOUDSDK_CONFIG": filepath.Join(home, ".config", "gcloud"),
		"XDG_RUNTIME_DIR": home, "APPDATA": home,
	}
}
