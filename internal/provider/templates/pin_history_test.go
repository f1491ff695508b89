package templates_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/fixture"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/registry"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/tftest"
)

func TestARollbackReturnsToItsPinnedImage(t *testing.T) {
	w := newImageWorkspace(t, registry.Config{})
	original := inDockerMode("keep_builds = 3")
	w.Config(original).TryApply().Succeeds()
	first := w.base.Digest
	other := w.registry.Push("other:latest", registry.Image{})
	w.moveTag("2")

	for _, change := range []string{
		inDockerMode("keep_builds = 3\nrebuild_triggers = { week = \"2\" }"),
		fixture.Template(fmt.Sprintf("keep_builds = 3\ncompatibility = \"docker\"\nfrom_image = %q", other.Name)),
	} {
		w.Config(change).TryApply().Succeeds()
		builds := w.Sim.BuildsStarted()
		tftest.Equal(t, "requests to the registry", w.requestsDuring(func() { w.Config(original).TryApply().Succeeds() }), nil)
		fixture.CheckBuildCount(w.Workspace, builds)
		w.checkBuiltFrom("1", first)
	}

	// A pin lasts no longer than keep_builds keeps a build.
	w.Config(fixture.TemplateThatRuns("true", "keep_builds = 1")).TryApply().Succeeds()
	w.Config(original).TryApply().Succeeds()
	w.checkBuiltFrom("2", w.base.Digest)
}

func TestARenamedTemplateLooksItsDownloadUpAgain(t *testing.T) {
	var version atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, version.Load()) }))
	t.Cleanup(server.Close)
	named := func(name string) string {
		return fixture.Declare(fixture.App, fmt.Sprintf("name = %q\ndockerfile_content = %q", name, "FROM debian:12\nADD "+server.URL+"/tool /opt/"))
	}
	w := fixture.OnCloud(t)
	w.Config(named("old")).TryApply().Succeeds()
	version.Add(1)
	w.Config(named("new")).Apply()
	tftest.Equal(t, "template", fixture.TheTemplate(w).Name, "new")
}

func TestADockerfileErrorDoesNotLoseTheLogin(t *testing.T) {
	w := newImageWorkspace(t, registry.Config{Login: registry.BasicLogin, Username: "ada", Password: "hunter22"})
	w.Write("app/Dockerfile", "ARG BASE="+w.base.Name+"\nFROM $BASE AS first\nFROM first\nCOPPY main.py /app/\n")
	w.Config(inDockerMode("registry_auth {\nusername = \"ada\"\npassword_wo = \"hunter22\"\n}"))
	w.TryPlan().Fails("Dockerfile:4").Omits("denied")
}

func TestADestroyLooksUpNoNewImage(t *testing.T) {
	w := newImageWorkspace(t, registry.Config{})
	w.Config(inDockerMode("")).TryApply().Succeeds()
	w.Config(inDockerMode(`rebuild_triggers = { week = "2" }`))
	tftest.Equal(t, "requests to the registry", w.requestsDuring(func() { w.Destroy() }), nil)
}
