package provider_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/e2b-tf/terraform-provider-e2b/internal/simulator"
	"github.com/e2b-tf/terraform-provider-e2b/internal/tftest"
)

func importBlock(address, id string) string {
	return fmt.Sprintf("import {\n  to = %s\n  id = %q\n}\n", address, id)
}

func TestAnExistingNameIsRefusedWithItsImportBlock(t *testing.T) {
	w := onCloud(t).Config(template(debian))
	theirs := w.Sim.SeedTemplate(simulator.TemplateSeed{Name: "app", Tags: []string{"default", "v1"}})
	w.Plan().Says("already exists")
	w.TryApply().Fails(fmt.Sprintf("id = %q", theirs.TemplateID), "rebuild_triggers")
	builds(w, 0)

	w.Config(template(debian)+importBlock(app, theirs.TemplateID)).Apply().Says("Tags left in place", "v1")
	tftest.Equal(t, "default", launched(w, theirs.TemplateID).ID, w.Attr(app, "build_id"))
	tftest.Equal(t, "a tag that was never configured", launched(w, "app:v1").ID, theirs.ID)
}

func TestImportingOurOwnTemplateBuildsAndReplacesNothing(t *testing.T) {
	tftest.OnBoth(t, func(_ *testing.T, w *tftest.Workspace) {
		w.Config(running("a", "cpu_count = 4") + boxOfApp).Apply()
		for _, id := range []string{"app", "acme/app", w.Attr(app, "id")} {
			w.Run("state", "rm", app).Succeeds()
			w.Import(app, id)
			w.Apply().Does("update " + app)
		}
		builds(w, 1)
	})
}

func TestATemplateWithoutASourceManagesTagsAndPublic(t *testing.T) {
	w := onCloud(t).Config(template(""))
	w.Sim.SeedTemplate(simulator.TemplateSeed{Name: "app", CPUCount: 4, Tags: []string{"default", "v1"}})
	w.Import(app, "app")
	w.Settled()
	tftest.Equal(t, "cpu_count", w.Attr(app, "cpu_count"), "4")

	meddle(w, "POST", "/v3/templates", `{"name": "app"}`)
	w.Config(template(`tags = ["default", "v1", "v2"]`)).Apply()
	tftest.Equal(t, "default while a build waits", theTemplate(w).Tags["default"], newestBuild(w).ID)

	w.Config(template(""))
	newer := w.Sim.SeedTemplate(simulator.TemplateSeed{Name: "app"})
	w.Apply().Does()
	w.Config(template("tags = [\"default\", \"prod\"]\npublic = true")).Apply().Does("update " + app)
	tftest.Equal(t, "prod", launched(w, "app:prod").ID, newer.ID)
	tftest.Equal(t, "public", theTemplate(w).Public, true)

	w.Config(template("cpu_count = 8")).TryPlan().Fails("Missing source", "takes a new build")
	builds(w, 0)
}

func TestANamelessTemplateCannotBeRebuilt(t *testing.T) {
	w := onCloud(t).Config(template(debian))
	id := w.Sim.SeedTemplate(simulator.TemplateSeed{}).TemplateID
	w.Import(app, id)
	w.TryPlan().Fails("has no name", fmt.Sprintf("name = %q", id))
	w.Config(strings.Replace(template("public = true"), `name = "app"`, fmt.Sprintf("name = %q", id), 1)).Apply().Does("update " + app)
	tftest.Equal(t, "public", theTemplate(w).Public, true)
}

func TestImportingWhatIsNotOurs(t *testing.T) {
	w := onCloud(t).Config(template(""))
	w.Run("import", "-no-color", app, "absent").Fails("template 'absent' not found")
	w.Run("import", "-no-color", app, "base").Fails("another team")
}

func TestImportByIdentity(t *testing.T) {
	tftest.NeedsTerraform(t, "1.12", "resource identity")
	w := onCloud(t)
	templateID := w.Sim.SeedTemplate(simulator.TemplateSeed{Name: "app"}).TemplateID
	sandboxID := w.Sim.SeedSandboxes(1, simulator.SandboxSeed{AutoPause: true})[0]
	w.Config(template("") + sandbox("") + identityBlock(app, templateID) + identityBlock(box, sandboxID)).Apply()
	tftest.Equal(t, "IDs", []string{w.Attr(app, "id"), w.Attr(box, "id")}, []string{templateID, sandboxID})
}

func identityBlock(address, id string) string {
	return fmt.Sprintf("import {\n  to = %s\n  identity = { id = %q }\n}\n", address, id)
}

func TestRenamingAnImportedTemplateOfOurs(t *testing.T) {
	w := onCloud(t).Config(template(debian))
	w.Apply()
	w.Run("state", "rm", app).Succeeds()
	w.Import(app, "app")
	w.Config(strings.Replace(template(debian), `name = "app"`, `name = "renamed"`, 1)).Apply().Does("replace " + app)
	tftest.Equal(t, "build", launched(w, "renamed").ID, w.Attr(app, "build_id"))
}

func TestATemplateWithoutASourceKeepsItsLastTag(t *testing.T) {
	w := onCloud(t).Config(template("tags = []"))
	w.Sim.SeedTemplate(simulator.TemplateSeed{Name: "app", Tags: []string{"v1"}})
	w.Import(app, "app")
	w.TryApply().Fails("without a tag")
	launched(w, "app:v1")
}

func TestImportFindsOurBuildWhereverDefaultIs(t *testing.T) {
	w := onCloud(t)
	w.Config(running("a", "")).Apply()
	w.Config(running("b", `tags = ["prod"]`) + boxOfApp).Apply()
	w.Run("state", "rm", app).Succeeds()
	w.Import(app, "app")
	w.Apply().Does("update " + app)
	builds(w, 2)
}

func TestATagThatMayLaunchAnOlderBuildIsNotDeleted(t *testing.T) {
	w := onSelfHosted(t)
	old := w.Sim.SeedTemplate(simulator.TemplateSeed{Name: "app", Tags: []string{"stable"}})
	w.Sim.SeedTemplate(simulator.TemplateSeed{Name: "app"})
	meddle(w, "POST", "/v3/templates", `{"name": "app", "tags": ["stable"]}`)
	w.Config(importBlock(app, "app")+template(`tags = ["default"]`)).Apply().Says("Tags left in place", "stable")
	tftest.Equal(t, "stable", launched(w, "app:stable").ID, old.ID)
}

func TestTwoResourcesCannotShareAName(t *testing.T) {
	w := onCloud(t).Config(template(debian + "count = 2"))
	w.Sim.Inject(simulator.Fault{Route: simulator.RouteBuildStatus, Latency: 300 * time.Millisecond})
	w.TryApply().Fails("already exists")
	tftest.Only(t, "resource", w.Addresses())
}

func TestAnIgnoredSourceDoesNotLetStepsPassUnbuilt(t *testing.T) {
	w := onCloud(t).Config(importBlock(app, "app") + running("a", "lifecycle { ignore_changes = [from_image] }"))
	w.Sim.SeedTemplate(simulator.TemplateSeed{Name: "app"})
	w.TryPlan().Fails("Missing source")
}
