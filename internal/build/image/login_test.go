package image

import (
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/registry"
)

func basic(user string) string { return base64.StdEncoding.EncodeToString([]byte(user + ":" + secret)) }

func TestEachKindOfRegistryAuthLogsIn(t *testing.T) {
	ecr := serve(t, func(w http.ResponseWriter, req *http.Request) {
		signature := req.Header.Get("Authorization")
		if !strings.Contains(signature, "Credential=KEY/") || !strings.Contains(signature, "/eu-west-1/ecr/aws4_request") {
			http.Error(w, secret, http.StatusBadRequest)
			return
		}
		fmt.Fprintf(w, `{"authorizationData":[{"authorizationToken":%q}]}`, basic("AWS"))
	})
	t.Setenv("AWS_ENDPOINT_URL_ECR", ecr.URL)
	for user, auth := range map[string]e2b.RegistryAuth{
		"ann":       {Type: "registry", Username: "ann", Password: secret},
		"_json_key": {Type: "gcp", ServiceAccountJSON: secret},
		"AWS":       {Type: "aws", AWSAccessKeyID: "KEY", AWSSecretAccessKey: secret, AWSRegion: "eu-west-1"},
	} {
		for _, login := range []registry.Login{registry.BasicLogin, registry.TokenLogin} {
			pushed := registry.Start(t, registry.Config{Login: login, Username: user, Password: secret}).Push("app:1", tool)
			client := newClient(t, e2b.Config{})
			_, err := client.WithAuth(pushed.Name, &auth).Image(t.Context(), pushed.Name)
			must(t, err)

			wrong := e2b.RegistryAuth{Type: auth.Type, Username: "bob", Password: secret, ServiceAccountJSON: secret + "2", AWSAccessKeyID: "OTHER", AWSSecretAccessKey: secret}
			_, err = client.WithAuth(pushed.Name, &wrong).Image(t.Context(), pushed.Name)
			wantError(t, err, "registry_auth")
		}
	}
}

func TestOtherRegistriesGetDockersLoginAndNotRegistryAuth(t *testing.T) {
	base := registry.Start(t, registry.Config{})
	other := registry.Start(t, registry.Config{Login: registry.BasicLogin, Username: "docker", Password: secret})
	pushed := other.Push("app:1", tool)
	client := newClient(t, e2b.Config{}).WithAuth(base.Host+"/base", &e2b.RegistryAuth{Type: "registry", Username: "ann", Password: secret})
	config := fmt.Sprintf(`{"auths":{%q:{"auth":%q}}}`, other.Host, basic("docker"))
	must(t, os.WriteFile(filepath.Join(os.Getenv("DOCKER_CONFIG"), "config.json"), []byte(config), 0o600))
	_, err := client.Image(t.Context(), pushed.Name)
	must(t, err)
	for _, request := range other.Requests() {
		if request.Authorization == "Basic "+basic("ann") {
			t.Errorf("%s got registry_auth", request.Path)
		}
	}
}

func TestARedirectGetsNoCredentialsAndItsSignatureIsNotShown(t *testing.T) {
	r := registry.Start(t, registry.Config{})
	r.Push("app:1", tool)
	r.Push("expired:1", tool)
	store := serve(t, func(w http.ResponseWriter, req *http.Request) {
		wantNoSecret(t, req)
		if strings.Contains(req.URL.Path, "expired") {
			http.Error(w, req.URL.String(), http.StatusBadRequest)
			return
		}
		http.Redirect(w, req, r.URL+req.URL.Path, http.StatusTemporaryRedirect)
	})
	front := serve(t, func(w http.ResponseWriter, req *http.Request) {
		if _, _, loggedIn := req.BasicAuth(); !loggedIn {
			w.Header().Set("WWW-Authenticate", `Basic realm="front"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		http.Redirect(w, req, store.URL+req.URL.Path+"?signature="+secret, http.StatusTemporaryRedirect)
	})
	host := front.Listener.Addr().String()
	client := newClient(t, e2b.Config{}).WithAuth(host+"/app:1", &e2b.RegistryAuth{Type: "registry", Username: "ann", Password: secret})
	must(t, client.EachLayer(t.Context(), host+"/app:1", func(io.Reader) error { return nil }))
	_, err := client.Image(t.Context(), host+"/expired:1")
	wantError(t, err, "400")
}
