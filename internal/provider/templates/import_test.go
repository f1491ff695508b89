package templates_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/fixture"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/simulator"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/tftest"
)

func TestAnExistingNameIsRefusedWithItsImportBlock(t *testing.T) {
	w := fixture.OnCloud(t).Config(fixture.Template(fixture.Debian))
	theirs := w.Sim.SeedTemplate(simulator.TemplateSeed{Name: "app", Tags: []string{"default", "v1"}})
	w.Plan().Says("already exists")
	w.TryApply().Fails(fmt.Sprintf("id = %q", theirs.TemplateID), "rebuild_triggers")
	fixture.CheckBuildCount(w, 0)

	w.Config(fixture.Template(fixture.Debian)+fixture.ImportBlock(fixture.App, theirs.TemplateID)).Apply().Says("Tags left in place", "v1")
	tftest.Equal(t, "default", fixture.LaunchedBuild(w, theirs.TemplateID).ID, w.Attr(fixture.App, "build_id"))
	tftest.Equal(t, "a tag that was never configured", fixture.LaunchedBuild(w, "app:v1").ID, theirs.ID)
}

func TestImportingOurOwnTemplateBuildsAndReplacesNothing(t *testing.T) {
	tftest.OnBoth(t, func(_ *testing.T, w *tftest.Workspace) {
		w.Config(fixture.TemplateThatRuns("a", "cpu_count = 4") + fixture.BoxOfApp).Apply()
		for _, id := range []string{"app", "acme/app", w.Attr(fixture.App, "id")} {
			w.Run("state", "rm", fixture.App).Succeeds()
			w.Import(fixture.App, id)
			w.Apply().Does("update " + fixture.App)
		}
		fixture.CheckBuildCount(w, 1)
	})
}

func TestATemplateWithoutASourceManagesTagsAndPublic(t *testing.T) {
	w := fixture.OnCloud(t).Config(fixture.Template(""))
	w.Sim.SeedTemplate(simulator.TemplateSeed{Name: "app", CPUCount: 4, Tags: []string{"default", "v1"}})
	w.Import(fixture.App, "app")
	w.Settled()
	tftest.Equal(t, "cpu_count", w.Attr(fixture.App, "cpu_count"), "4")

	fixture.CallAsTeammate(w, "POST", "/v3/templates", `{"name": "app"}`)
	w.Config(fixture.Template(`tags = ["default", "v1", "v2"]`)).Apply()
	tftest.Equal(t, "default while a build waits", fixture.TheTemplate(w).Tags["default"], newestBuild(w).ID)

	w.Config(fixture.Template(""))
	newer := w.Sim.SeedTemplate(simulator.TemplateSeed{Name: "app"})
	w.Apply().Does()
	w.Config(fixture.Template("tags = [\"default\", \"prod\"]\npublic = true")).Apply().Does("update " + fixture.App)
	tftest.Equal(t, "prod", fixture.LaunchedBuild(w, "app:prod").ID, newer.ID)
	tftest.Equal(t, "public", fixture.TheTemplate(w).Public, true)

	w.Config(fixture.Template("cpu_count = 8")).TryPlan().Fails("Missing source", "takes a new build")
	fixture.CheckBuildCount(w, 0)
}

func TestANamelessTemplateCannotBeRebuilt(t *testing.T) {
	w := fixture.OnCloud(t).Config(fixture.Template(fixture.Debian))
	id := w.Sim.SeedTemplate(simulator.TemplateSeed{}).TemplateID
	w.Import(fixture.App, id)
	w.TryPlan().Fails("has no name", fmt.Sprintf("name = %q", id))
	w.Config(strings.Replace(fixture.Template("public = true"), `name = "app"`, fmt.Sprintf("name = %q", id), 1)).Apply().Does("update " + fixture.App)
	tftest.Equal(t, "public", fixture.TheTemplate(w).Public, true)
}

func TestImportingWhatIsNotOurs(t *testing.T) {
	w := fixture.OnCloud(t).Config(fixture.Template(""))
	w.Run("import", "-no-color", fixture.App, "absent").Fails("template 'absent' not found")
	w.Run("import", "-no-color", fixture.App, "base").Fails("another team")
}

func TestImportByIdentity(t *testing.T) {
	tftest.NeedsTerraform(t, "1.12", "resource identity")
	w := fixture.OnCloud(t)
	templateID := w.Sim.SeedTemplate(simulator.TemplateSeed{Name: "app"}).TemplateID
	sandboxID := w.Sim.SeedSandboxes(1, simulator.SandboxSeed{AutoPause: true})[0]
	w.Config(fixture.Template("") + fixture.Sandbox("") + fixture.ImportByIdentityBlock(fixture.App, templateID) + fixture.ImportByIdentityBlock(fixture.Box, sandboxID)).Apply()
	tftest.Equal(t, "IDs", []string{w.Attr(fixture.App, "id"), w.Attr(fixture.Box, "id")}, []string{templateID, sandboxID})
}

func TestRenamingAnImportedTemplateOfOurs(t *testing.T) {
	w := fixture.OnCloud(t).Config(fixture.Template(fixture.Debian))
	w.Apply()
	w.Run("state", "rm", fixture.App).Succeeds()
	w.Import(fixture.App, "app")
	w.Config(strings.Replace(fixture.Template(fixture.Debian), `name = "app"`, `name = "renamed"`, 1)).Apply().Does("replace " + fixture.App)
	tftest.Equal(t, "build", fixture.LaunchedBuild(w, "renamed").ID, w.Attr(fixture.App, "build_id"))
}

func TestATemplateWithoutASourceKeepsItsLastTag(t *testing.T) {
	w := fixture.OnCloud(t).Config(fixture.Template("tags = []"))
	w.Sim.SeedTemplate(simulator.TemplateSeed{Name: "app", Tags: []string{"v1"}})
	w.Import(fixture.App, "app")
	w.TryApply().Fails("without a tag")
	fixture.LaunchedBuild(w, "app:v1")
}

func TestImportFindsOurBuildWhereverDefaultIs(t *testing.T) {
	w := fixture.OnCloud(t)
	w.Config(fixture.TemplateThatRuns("a", "")).Apply()
	w.Config(fixture.TemplateThatRuns("b", `tags = ["prod"]`) + fixture.BoxOfApp).Apply()
	w.Run("state", "rm", fixture.App).Succeeds()
	w.Import(fixture.App, "app")
	w.Apply().Does("update " + fixture.App)
	fixture.CheckBuildCount(w, 2)
}

func TestATagThatMayLaunchAnOlderBuildIsNotDeleted(t *testing.T) {
	w := fixture.OnSelfHosted(t)
	old := w.Sim.SeedTemplate(simulator.TemplateSeed{Name: "app", Tags: []string{"stable"}})
	w.Sim.SeedTemplate(simulator.TemplateSeed{Name: "app"})
	fixture.CallAsTeammate(w, "POST", "/v3/templates", `{"name": "app", "tags": ["stable"]}`)
	w.Config(fixture.ImportBlock(fixture.App, "app")+fixture.Template(`tags = ["default"]`)).Apply().Says("Tags left in place", "stable")
	tftest.Equal(t, "stable", fixture.LaunchedBuild(w, "app:stable").ID, old.ID)
}

func TestTwoResourcesCannotShareAName(t *testing.T) {
	w := fixture.OnCloud(t).Config(fixture.Template(fixture.Debian + "count = 2"))
	w.Sim.Inject(simulator.Fault{Route: simulator.RouteBuildStatus, Latency: 300 * time.Millisecond})
	w.TryApply().Fails("already exists")
	tftest.Only(t, "resource", w.Addresses())
}

func TestAnIgnoredSourceDoesNotLetStepsPassUnbuilt(t *testing.T) {
	w := fixture.OnCloud(t).Config(fixture.ImportBlock(fixture.App, "app") + fixture.TemplateThatRuns("a", "lifecycle { ignore_changes = [from_image] }"))
	w.Sim.SeedTemplate(simulator.TemplateSeed{Name: "app"})
	w.TryPlan().Fails("Missing source")
}
