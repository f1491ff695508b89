package image

import (
	"context"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/e2b-tf/terraform-provider-e2b/internal/build/recipe"
	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/registry"
)

var tool = registry.Image{Files: []registry.File{{Path: "/tool", Text: "v1"}}}

func count(r *registry.Registry, method, path string) (n int) {
	for _, request := range r.Requests() {
		if request.Method == method && strings.Contains(request.Path, path) {
			n++
		}
	}
	return n
}

func TestImageGivesTheSettingsForOurPlatformAndTheDigestOfTheIndex(t *testing.T) {
	r := registry.Start(t, registry.Config{Login: registry.TokenLogin})
	pushed := r.PushIndex("app:1", registry.Image{Platform: "linux/arm64", Config: v1.Config{User: "arm"}}, registry.Image{Config: v1.Config{
		Env: []string{"A=1"}, User: "app", WorkingDir: "/app", Shell: []string{"bash"}, OnBuild: []string{"RUN x"}, Entrypoint: []string{"e"}, Cmd: []string{"c"},
	}})
	client := newClient(t, e2b.Config{})
	want := recipe.Image{
		Digest: pushed.Digest, Env: []string{"A=1"}, User: "app", Workdir: "/app",
		Shell: []string{"bash"}, OnBuild: []string{"RUN x"}, Entrypoint: []string{"e"}, Cmd: []string{"c"},
	}
	for _, name := range []string{pushed.Name, pushed.Name + "@" + pushed.Digest} {
		got, err := client.Image(t.Context(), name)
		must(t, err)
		if diff := cmp.Diff(want, got); diff != "" {
			t.Error(diff)
		}
	}
}

func TestEachNameIsLookedUpOnce(t *testing.T) {
	r := registry.Start(t, registry.Config{})
	pushed, client := r.Push("app:1", tool), newClient(t, e2b.Config{})
	canceled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := client.Image(canceled, pushed.Name); !errors.Is(err, context.Canceled) {
		t.Fatalf("a canceled lookup gave %v", err)
	}
	var group sync.WaitGroup
	for range 5 {
		group.Go(func() {
			if _, err := client.WithAuth(pushed.Name, nil).Image(t.Context(), pushed.Name); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	if n := count(r, http.MethodGet, "/manifests/"); n != 1 {
		t.Errorf("%d lookups", n)
	}
}

func TestDigestPullsOnlyIfTheRegistryRefusesAHead(t *testing.T) {
	r := registry.Start(t, registry.Config{})
	pushed := r.PushIndex("app:1", tool)
	for _, refused := range []bool{false, true} {
		if refused {
			r.Inject(registry.Fault{Method: http.MethodHead, Status: http.StatusMethodNotAllowed})
		}
		got, err := newClient(t, e2b.Config{}).Digest(t.Context(), pushed.Name)
		if pulled := count(r, http.MethodGet, "/manifests/") > 0; err != nil || got != pushed.Digest || pulled != refused {
			t.Errorf("refused %v: digest %s, error %v, pulled %v", refused, got, err, pulled)
		}
	}
}

func TestFailuresSayWhatToDo(t *testing.T) {
	arm := registry.Image{Platform: "linux/arm64"}
	for name, test := range map[string]struct {
		config      registry.Config
		image       string
		fault       registry.Fault
		want        []string
		unavailable bool
	}{
		"missing":         {image: "app:2", want: []string{"app:2", "not found", "name and tag"}},
		"no login":        {config: registry.Config{Login: registry.TokenLogin, Username: "u", Password: secret}, image: "app:1", want: []string{"denied", "docker login"}},
		"other platform":  {image: "arm:1", want: []string{"linux/amd64", "linux/arm64"}},
		"other platforms": {image: "arm:index", want: []string{"linux/amd64", "linux/arm64"}},
		"untrusted":       {config: registry.Config{TLS: true}, image: "app:1", want: []string{"ca_cert_pem"}},
		"rate limit":      {image: "app:1", fault: registry.Fault{Path: "/manifests/", Status: 429}, want: []string{"rate limit", "later"}, unavailable: true},
		"down":            {image: "app:1", fault: registry.Fault{Status: 503}, want: []string{"503", "later"}, unavailable: true},
		"cut":             {image: "app:1", fault: registry.Fault{Path: "/manifests/", Cut: true}, want: []string{"network"}, unavailable: true},
		"invalid name":    {image: "App:" + secret + ":", want: []string{"invalid"}},
	} {
		t.Run(name, func(t *testing.T) {
			r := registry.Start(t, test.config)
			r.Push("app:1", tool)
			r.Push("arm:1", arm)
			r.PushIndex("arm:index", arm)
			if test.fault != (registry.Fault{}) {
				r.Inject(test.fault)
			}
			_, err := newClient(t, e2b.Config{}).Image(t.Context(), r.Host+"/"+test.image)
			wantError(t, err, test.want...)
			if errors.Is(err, ErrUnavailable) != test.unavailable {
				t.Errorf("want unavailable to be %v: %v", test.unavailable, err)
			}
		})
	}
}

func TestASilentOrClosedRegistryIsUnavailable(t *testing.T) {
	server := serve(t, func(_ http.ResponseWriter, req *http.Request) { <-req.Context().Done() })
	for range 2 {
		client := newClient(t, e2b.Config{StallLimit: 50 * time.Millisecond})
		if _, err := client.Digest(t.Context(), server.Listener.Addr().String()+"/app"); !errors.Is(err, ErrUnavailable) {
			t.Errorf("got %v", err)
		}
		server.Close()
	}
}

func TestTheProvidersCertificateAndRetriesApply(t *testing.T) {
	r := registry.Start(t, registry.Config{TLS: true})
	pushed := r.Push("app:1", tool)
	r.Inject(registry.Fault{Path: "/manifests/", Status: http.StatusBadGateway})
	_, err := newClient(t, e2b.Config{CACertPEM: r.CertificatePEM, MaxRetries: 2}).Image(t.Context(), pushed.Name)
	wantError(t, err, "502")
	if n := count(r, http.MethodGet, "/manifests/"); n != 3 {
		t.Errorf("%d tries, want 3", n)
	}
}

func TestOnlyWholeLayersAreVisited(t *testing.T) {
	r := registry.Start(t, registry.Config{})
	layers := []registry.Layer{registry.NewLayer(registry.File{Path: "a"}), registry.NewLayer(registry.File{Path: "b"})}
	pushed := r.Push("app:1", registry.Image{Layers: layers})
	visit := func() (digests []string, err error) {
		err = newClient(t, e2b.Config{MaxRetries: 1}).EachLayer(t.Context(), pushed.Name, func(content io.Reader) error {
			digest, _, err := v1.SHA256(content)
			digests = append(digests, digest.String())
			return err
		})
		return digests, err
	}
	r.Inject(registry.Fault{Path: layers[1].Digest(), Cut: true, Times: 1})
	if got, err := visit(); err != nil || !slices.Equal(got, []string{layers[0].Digest(), layers[1].Digest()}) {
		t.Errorf("after a cut: %v, %v", got, err)
	}
	r.Inject(registry.Fault{Path: layers[1].Digest(), Corrupt: true})
	got, err := visit()
	wantError(t, err, "corrupt", pushed.Name)
	if len(got) != 1 {
		t.Errorf("visited %v", got)
	}
}
