package registry_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/validate"

	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/registry"
)

var layer = registry.NewLayer(registry.File{Path: "/bin/"}, registry.File{Path: "/bin/tool", Text: "tool"})

// pull reads a whole image with a real client, and checks its digests.
func pull(pushed registry.Pushed, login authn.Authenticator) error {
	reference, err := name.ParseReference(pushed.Name)
	if err != nil {
		return err
	}
	image, err := remote.Image(reference, remote.WithAuth(login))
	if err != nil {
		return err
	}
	return validate.Image(image)
}

func TestAClientNeedsTheRightPassword(t *testing.T) {
	for _, login := range []registry.Login{registry.BasicLogin, registry.TokenLogin} {
		r := registry.Start(t, registry.Config{Login: login, Username: "ada", Password: "right"})
		pushed := r.PushIndex("tools/uv:1", registry.Image{Platform: "linux/arm64"}, registry.Image{Layers: []registry.Layer{layer}})
		if err := pull(pushed, &authn.Basic{Username: "ada", Password: "right"}); err != nil {
			t.Errorf("login %d with the right password: %v", login, err)
		}
		if err := pull(pushed, &authn.Basic{Username: "ada", Password: "wrong"}); err == nil || !strings.Contains(err.Error(), "UNAUTHORIZED") {
			t.Errorf("login %d with a wrong password: %v", login, err)
		}
	}
}

func TestAFaultSpoilsOnlyAsManyAnswersAsItSays(t *testing.T) {
	for want, fault := range map[string]registry.Fault{
		"DENIED":     {Status: http.StatusForbidden},
		"checksum":   {Corrupt: true},
		"undersized": {Cut: true},
	} {
		r := registry.Start(t, registry.Config{})
		pushed := r.Push("uv", registry.Image{Layers: []registry.Layer{layer}})
		fault.Path, fault.Times = layer.Digest(), 1
		r.Inject(fault)
		if err := pull(pushed, authn.Anonymous); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v gave %v, want %q", fault, err, want)
		}
		if err := pull(pushed, authn.Anonymous); err != nil {
			t.Errorf("after %+v: %v", fault, err)
		}
	}
}
