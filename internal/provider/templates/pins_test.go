package templates_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/fixture"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/registry"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/simulator"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/tftest"
)

// imageWorkspace builds in Docker mode from an image whose ENV has its version.
type imageWorkspace struct {
	*tftest.Workspace
	registry *registry.Registry
	base     registry.Pushed
}

func newImageWorkspace(t *testing.T, config registry.Config) *imageWorkspace {
	w := &imageWorkspace{Workspace: fixture.OnCloud(t), registry: registry.Start(t, config)}
	w.moveTag("1")
	w.Write("app/Dockerfile", "FROM "+w.base.Name+"\nCOPY main.py /app/\n")
	w.Write("app/main.py", "one")
	return w
}

func (w *imageWorkspace) moveTag(version string) {
	w.base = w.registry.Push("base:latest", registry.Image{Config: v1.Config{Env: []string{"VERSION=" + version}}})
}

func inDockerMode(arguments string) string {
	return fixture.Template("dockerfile = \"app/Dockerfile\"\ncompatibility = \"docker\"\n" + arguments)
}

// checkBuiltFrom checks state and the build against the version of the base image that has the digest.
func (w *imageWorkspace) checkBuiltFrom(version, digest string) {
	w.T.Helper()
	tftest.Equal(w.T, "digest in images", w.Attr(fixture.App, "images", w.base.Name), digest)
	tftest.Equal(w.T, "VERSION in env", w.Attr(fixture.App, "env", "VERSION"), version)
	_, sent, _ := strings.Cut(*fixture.LaunchedBuild(w.Workspace, "app").Request.FromImage, "@")
	tftest.Equal(w.T, "digest sent to E2B", sent, digest)
}

func (w *imageWorkspace) requestsDuring(run func()) []registry.Request {
	before := len(w.registry.Requests())
	run()
	return append([]registry.Request(nil), w.registry.Requests()[before:]...)
}

func TestStatePinsAnImageUntilTheTriggersChange(t *testing.T) {
	w := newImageWorkspace(t, registry.Config{})
	w.Config(inDockerMode("")).TryApply().Succeeds()
	first := w.base.Digest
	w.moveTag("2")

	tftest.Equal(t, "requests to the registry", w.requestsDuring(func() {
		w.Plan("-refresh=false").Does()
		w.Write("app/main.py", "two")
		w.Apply()
	}), nil)
	w.checkBuiltFrom("1", first)

	w.Config(inDockerMode(`rebuild_triggers = { week = "2" }`)).Apply()
	w.checkBuiltFrom("2", w.base.Digest)

	w.Remove("app")
	tftest.Equal(t, "requests in a destroy", w.requestsDuring(func() { w.Destroy() }), nil)
}

func TestAFailedUpdateKeepsThePins(t *testing.T) {
	w := newImageWorkspace(t, registry.Config{})
	w.Config(inDockerMode("")).TryApply().Succeeds()
	w.moveTag("2")
	w.Sim.Script(simulator.Script{Contains: "smoke-test", ExitCode: 1})
	w.Config(inDockerMode("rebuild_triggers = { week = \"2\" }\nverify = [\"smoke-test\"]")).TryApply().Fails("failed verification")
	tftest.Equal(t, "requests to the registry", w.requestsDuring(w.Config(inDockerMode("")).Settled), nil)
}

func TestPullAlwaysFollowsTheTagAndOutlastsAnOutage(t *testing.T) {
	w := newImageWorkspace(t, registry.Config{})
	w.Write("provider.tf", fixture.ProviderBlock("max_retries = 0"))
	w.Config(inDockerMode(`pull = "always"`)).TryApply().Succeeds()
	var methods []string
	for _, request := range w.requestsDuring(w.Settled) {
		if request.Path != "/v2/" {
			methods = append(methods, request.Method)
		}
	}
	tftest.Equal(t, "requests of an unchanged plan", methods, []string{http.MethodHead})

	w.moveTag("2")
	w.TryApply().Succeeds()
	w.checkBuiltFrom("2", w.base.Digest)

	restore := w.registry.Inject(registry.Fault{Status: http.StatusServiceUnavailable})
	w.Write("app/main.py", "two")
	w.TryApply().Succeeds().Says("Cannot check for a newer version", w.base.Name)
	w.checkBuiltFrom("2", w.base.Digest)
	restore()

	w.registry.Inject(registry.Fault{Path: "/manifests/", Status: http.StatusNotFound})
	w.TryPlan().Fails(w.base.Name)
	tftest.Equal(t, "requests in a destroy", w.requestsDuring(func() { w.Destroy() }), nil)
}

func TestASavedPlanNeverBuildsAnotherImage(t *testing.T) {
	w := newImageWorkspace(t, registry.Config{})
	w.Config(inDockerMode("")).Plan("-out=saved")
	w.moveTag("2")
	// Terraform plans again without showing the provider the saved plan, and stops at the difference.
	w.Run("apply", "-json", "saved").Fails("inconsistent final plan")
	fixture.CheckBuildCount(w.Workspace, 0)

	w.TryApply().Succeeds()
	pinned := w.base.Digest
	w.Write("app/main.py", "two")
	w.Plan("-out=saved")
	w.moveTag("3")
	w.Run("apply", "-json", "saved").Succeeds()
	w.checkBuiltFrom("2", pinned)
}

func TestUnknownValuesLeaveTheLookupToTheApply(t *testing.T) {
	t.Parallel()
	const login = "registry_auth {\nusername = \"ada\"\npassword_wo = %s\n}\n"
	known := fmt.Sprintf(login, `"hunter22"`)
	for name, config := range map[string]string{
		"registry_auth":  fixture.UnknownUntilApply(`"hunter22"`) + inDockerMode(fmt.Sprintf(login, "terraform_data.late.output")),
		"provider block": fixture.UnknownUntilApply("3") + fixture.ProviderBlock("max_retries = terraform_data.late.output") + inDockerMode(known),
		"compatibility": fixture.UnknownUntilApply(`"docker"`) +
			fixture.Template("dockerfile = \"app/Dockerfile\"\ncompatibility = terraform_data.late.output\n"+known),
	} {
		t.Run(name, func(t *testing.T) {
			w := newImageWorkspace(t, registry.Config{Login: registry.BasicLogin, Username: "ada", Password: "hunter22"})
			tftest.Equal(t, "requests to the registry", w.requestsDuring(func() { w.Config(config).Plan() }), nil)
			w.Apply()
			w.checkBuiltFrom("1", w.base.Digest)
		})
	}
}

func TestImportPinsTheImagesAndBuildsNothing(t *testing.T) {
	w := newImageWorkspace(t, registry.Config{})
	w.Config(inDockerMode("")).TryApply().Succeeds()
	fixture.RemoveFromState(w.Workspace, fixture.App)
	w.Config(inDockerMode("") + fixture.ImportBlock(fixture.App, "app")).TryApply().Succeeds()
	fixture.CheckBuildCount(w.Workspace, 1)
	tftest.Equal(t, "requests to the registry", w.requestsDuring(w.Settled), nil)
}

func TestStatePinsADownloadWithoutAChecksum(t *testing.T) {
	var version, requests atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		requests.Add(1)
		fmt.Fprint(w, version.Load())
	}))
	t.Cleanup(server.Close)
	source := fmt.Sprintf("dockerfile_content = %q\n", "FROM debian:12\nADD "+server.URL+"/tool /opt/")
	w := fixture.OnCloud(t).Config(fixture.Template(source))
	w.TryApply().Succeeds()

	version.Add(1)
	requests.Store(0)
	w.Config(fixture.Template(source + `step { run = "true" }`)).Apply()
	tftest.Equal(t, "downloads", requests.Load(), 0)

	before := len(w.Sim.Uploads())
	w.Config(fixture.Template(source + `rebuild_triggers = { week = "2" }`)).Apply()
	tftest.Equal(t, "new archives", len(w.Sim.Uploads())-before, 1)
}

func TestWritingADefaultOutBuildsNothing(t *testing.T) {
	w := fixture.OnCloud(t)
	w.Config(fixture.TemplateThatRuns("true", "") + fixture.BoxOfApp).TryApply().Succeeds()
	defaults := "compatibility = \"e2b\"\npull = \"missing\"\nexport_env = false"
	w.Config(fixture.TemplateThatRuns("true", defaults) + fixture.BoxOfApp).Apply().Does("update " + fixture.App)
	fixture.CheckBuildCount(w, 1)
}

func TestEachErrorOfADockerfileIsADiagnostic(t *testing.T) {
	w := fixture.OnCloud(t).Config(fixture.Template(`dockerfile = "app/Dockerfile"`))
	w.Write("app/Dockerfile", "FROM debian:12\nCOPY first.txt /\nCOPY second.txt /\n")
	w.TryPlan().Fails("Dockerfile:2", "Dockerfile:3")
}
