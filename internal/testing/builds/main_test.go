// Package builds_test builds Dockerfiles through the real CLI, on a simulator that runs their commands,
// and compares each template with what Docker builds. `make test-builds` runs it.
package builds_test

import (
	"fmt"
	"os"
	"testing"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/registry"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/simulator"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/simulator/container"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/tftest"
)

// baseImageVariable names a tar file of a minimal Debian.
const baseImageVariable = "E2B_TEST_BASE_IMAGE"

// baseName is the name under which each test's registry has the base image.
const baseName = "debian:12"

// scratch is a folder that lasts as long as the package's tests.
var scratch string

func TestMain(m *testing.M) { os.Exit(run(m)) }

func run(m *testing.M) int {
	var err error
	if scratch, err = os.MkdirTemp("", "e2b-builds-"); err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	defer os.RemoveAll(scratch)
	return tftest.Main(m)
}

func debian() (registry.Image, error) {
	layer, err := registry.LayerFromFile(os.Getenv(baseImageVariable))
	return registry.Image{Layers: []registry.Layer{layer}, Config: v1.Config{Env: []string{"PATH=" + standardPath}}}, err
}

var (
	noReboots            = simulator.Execution{}
	rebootBeforeEachStep = simulator.Execution{RebootBeforeEachStep: true}
)

// rig is a workspace with a simulator that runs commands, and a registry that has a base image.
type rig struct {
	*tftest.Workspace
	t        *testing.T
	api      *e2b.Client
	registry *registry.Registry
	base     registry.Image
	// pushed holds the registry's images, by name without the host.
	pushed map[string]registry.Pushed
}

func newRig(t *testing.T, base func() (registry.Image, error), execution simulator.Execution) *rig {
	t.Helper()
	if os.Getenv(baseImageVariable) == "" {
		t.Skipf("%s is not set; `make test-builds` runs this test", baseImageVariable)
	}
	must(t, container.Available())
	w := tftest.New(t, simulator.Config{Execution: &execution})
	api, err := e2b.New(e2b.Config{Endpoints: e2b.Endpoints{APIURL: w.URL, SandboxURL: w.URL}, APIKey: simulator.APIKey})
	must(t, err)
	image, err := base()
	must(t, err)

	r := &rig{w, t, api, registry.Start(t, registry.Config{}), image, map[string]registry.Pushed{}}
	r.push(baseName, image)
	return r
}

func (r *rig) push(name string, image registry.Image) { r.pushed[name] = r.registry.Push(name, image) }

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
