package templates_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/fixture"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/simulator"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/tftest"
)

func seedTwoBuilds(w *tftest.Workspace) (v1, v2 simulator.Build) {
	return w.Sim.SeedTemplate(simulator.TemplateSeed{Name: "app", Tags: []string{"default", "v1"}}),
		w.Sim.SeedTemplate(simulator.TemplateSeed{Name: "app", Tags: []string{"v2"}})
}

func TestPromotingApartFromBuilding(t *testing.T) {
	w := fixture.OnSelfHosted(t)
	v1, v2 := seedTwoBuilds(w)
	user := fixture.Declare(fixture.Box, "template = e2b_template_tag.prod.reference")
	w.Config(fixture.TagOf("app", "prod", v1.ID) + user).Apply()
	tftest.Equal(t, "what id launches", fixture.LaunchedBuild(w, w.Attr(fixture.ProdTag, "id")).ID, v1.ID)

	w.Config(fixture.TagOf("app", "prod", v2.ID)+user).Apply().Does("update "+fixture.ProdTag, "replace "+fixture.Box)
	tftest.Equal(t, "the sandbox's build", fixture.TheSandbox(w).BuildID, v2.ID)

	moveTag(w, "prod", "app:v1")
	w.Config(fixture.TagOf(v1.TemplateID, "prod", v2.ID) + user).Apply().Does("update " + fixture.ProdTag)
	tftest.Equal(t, "prod", fixture.LaunchedBuild(w, "app:prod").ID, v2.ID)

	other := w.Sim.SeedTemplate(simulator.TemplateSeed{Name: "other"})
	w.Config(fixture.TagOf("app", "prod", other.ID)).TryPlan().Fails("no ready build " + other.ID)
	w.Config(fixture.TagOf("other", "prod", other.ID)).Apply().Does("update "+fixture.ProdTag, "delete "+fixture.Box)
	_, launches := w.Sim.Launches("app:prod")
	tftest.Equal(t, "the old tag launches", launches, false)
	w.Config(fixture.TagOf("absent", "prod", other.ID)).TryApply().Fails("template 'absent' not found")
}

func TestATagFollowsATemplateInTheSameConfiguration(t *testing.T) {
	w := fixture.OnCloud(t)
	tag := fixture.Declare(fixture.ProdTag, "template = e2b_template.app.id", `tag = "prod"`, "build_id = e2b_template.app.build_id")
	w.Config(fixture.TemplateThatRuns("a", "") + tag).Apply()
	w.Config(fixture.TemplateThatRuns("b", "")+tag).Apply().Does("update "+fixture.App, "update "+fixture.ProdTag)
	tftest.Equal(t, "prod", fixture.LaunchedBuild(w, "app:prod").ID, w.Attr(fixture.App, "build_id"))
	w.Destroy()
}

func TestDestroyingATagLosesNothingUnasked(t *testing.T) {
	w := fixture.OnCloud(t)
	v1, v2 := seedTwoBuilds(w)
	w.Config(fixture.TagOf("app", "default", v2.ID)).Apply()
	w.Destroy().Says("cannot delete the default tag")
	tftest.Equal(t, "default", fixture.LaunchedBuild(w, "app").ID, v2.ID)

	w.Config(fixture.TagOf("app", "prod", v2.ID)).Apply()
	moveTag(w, "prod", "app:v1")
	w.Destroy().Says("moved to build " + v1.ID)
	tftest.Equal(t, "prod", fixture.LaunchedBuild(w, "app:prod").ID, v1.ID)

	only := w.Sim.SeedTemplate(simulator.TemplateSeed{Name: "app", Tags: []string{"only"}})
	w.Config(fixture.TagOf("app", "only", only.ID)).TryApply().Fails("to = e2b_template_tag.NAME", fmt.Sprintf(`id = "%s:only"`, only.TemplateID))
	w.Run("import", "-no-color", fixture.ProdTag, "app").Fails("template:tag")
	w.Import(fixture.ProdTag, "app:only")
	w.Settled()
	w.TryApply("-destroy").Fails("the only tag of build "+only.ID, "force_destroy")
	w.Config(fixture.TagOf("app", "only", only.ID, "force_destroy = true")).Apply()
	w.Destroy()
	tftest.Equal(t, "the tag", fixture.TheTemplate(w).Tags["only"], "")
}

func TestAFailedRebuildLeavesATagWhoseTemplateWasUnknown(t *testing.T) {
	w := fixture.OnCloud(t)
	const promotion = `
data "e2b_template" "staging" {
  id  = e2b_template.app.id
  tag = "staging"
}
resource "e2b_template_tag" "prod" {
  template = data.e2b_template.staging.id
  tag      = "prod"
  build_id = data.e2b_template.staging.build_id
}`
	w.Sim.Script(simulator.Script{Contains: "broken", ExitCode: 1})
	w.Config(fixture.TemplateThatRuns("a", `tags = ["staging"]`) + promotion).Apply()
	w.Config(fixture.TemplateThatRuns("broken", `tags = ["staging"]`) + promotion).TryApply().Fails("step 1 (run)")
	tftest.Equal(t, "prod after the failure", fixture.LaunchedBuild(w, "app:prod").ID, w.Attr(fixture.App, "build_id"))
	w.Config(fixture.TemplateThatRuns("b", `tags = ["staging"]`) + promotion).Apply()
	tftest.Equal(t, "prod", fixture.LaunchedBuild(w, "app:prod").ID, w.Attr(fixture.App, "build_id"))
}

func TestTwoTagsDestroyedTogetherLeaveTheirBuildOne(t *testing.T) {
	w := fixture.OnCloud(t)
	_, v2 := seedTwoBuilds(w)
	w.Config(fixture.Declare(fixture.ProdTag, `for_each = toset(["a", "b"])`, `template = "app"`, "tag = each.key", fmt.Sprintf("build_id = %q", v2.ID))).Apply()
	fixture.CallAsTeammate(w, "DELETE", "/templates/tags", `{"name": "app", "tags": ["v2"]}`)
	w.Sim.Inject(simulator.Fault{Route: simulator.RouteDeleteTags, Latency: 300 * time.Millisecond})
	w.TryApply("-destroy").Fails("the only tag")
	fixture.LaunchedBuild(w, "app:"+v2.ID)
}

func TestTwoResourcesCannotShareATag(t *testing.T) {
	w := fixture.OnCloud(t)
	v1, v2 := seedTwoBuilds(w)
	w.Sim.Inject(simulator.Fault{Match: simulator.Request.IsWrite, Latency: 300 * time.Millisecond})
	w.Config(fixture.Declare(fixture.ProdTag, "count = 2", `template = "app"`, `tag = "prod"`, fmt.Sprintf("build_id = [%q, %q][count.index]", v1.ID, v2.ID)))
	w.TryApply().Fails("already exists", "moved block")
	tftest.Only(t, "resource", w.Addresses())
}
