package provider_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/e2b-tf/terraform-provider-e2b/internal/simulator"
	"github.com/e2b-tf/terraform-provider-e2b/internal/tftest"
)

const prodTag = "e2b_template_tag.prod"

func tagOf(template, tag, buildID string, more ...string) string {
	return declare(prodTag, append(more, fmt.Sprintf("template = %q\ntag = %q\nbuild_id = %q", template, tag, buildID))...)
}

func seedTwoBuilds(w *tftest.Workspace) (v1, v2 simulator.Build) {
	return w.Sim.SeedTemplate(simulator.TemplateSeed{Name: "app", Tags: []string{"default", "v1"}}),
		w.Sim.SeedTemplate(simulator.TemplateSeed{Name: "app", Tags: []string{"v2"}})
}

func TestPromotingApartFromBuilding(t *testing.T) {
	w := onSelfHosted(t)
	v1, v2 := seedTwoBuilds(w)
	user := declare(box, "template = e2b_template_tag.prod.reference")
	w.Config(tagOf("app", "prod", v1.ID) + user).Apply()
	tftest.Equal(t, "what id launches", launched(w, w.Attr(prodTag, "id")).ID, v1.ID)

	w.Config(tagOf("app", "prod", v2.ID)+user).Apply().Does("update "+prodTag, "replace "+box)
	tftest.Equal(t, "the sandbox's build", theSandbox(w).BuildID, v2.ID)

	moveTag(w, "prod", "app:v1")
	w.Config(tagOf(v1.TemplateID, "prod", v2.ID) + user).Apply().Does("update " + prodTag)
	tftest.Equal(t, "prod", launched(w, "app:prod").ID, v2.ID)

	other := w.Sim.SeedTemplate(simulator.TemplateSeed{Name: "other"})
	w.Config(tagOf("app", "prod", other.ID)).TryPlan().Fails("no ready build " + other.ID)
	w.Config(tagOf("other", "prod", other.ID)).Apply().Does("update "+prodTag, "delete "+box)
	_, launches := w.Sim.Launches("app:prod")
	tftest.Equal(t, "the old tag launches", launches, false)
	w.Config(tagOf("absent", "prod", other.ID)).TryApply().Fails("template 'absent' not found")
}

func TestATagFollowsATemplateInTheSameConfiguration(t *testing.T) {
	w := onCloud(t)
	tag := declare(prodTag, "template = e2b_template.app.id", `tag = "prod"`, "build_id = e2b_template.app.build_id")
	w.Config(running("a", "") + tag).Apply()
	w.Config(running("b", "")+tag).Apply().Does("update "+app, "update "+prodTag)
	tftest.Equal(t, "prod", launched(w, "app:prod").ID, w.Attr(app, "build_id"))
	w.Destroy()
}

func TestDestroyingATagLosesNothingUnasked(t *testing.T) {
	w := onCloud(t)
	v1, v2 := seedTwoBuilds(w)
	w.Config(tagOf("app", "default", v2.ID)).Apply()
	w.Destroy().Says("cannot delete the default tag")
	tftest.Equal(t, "default", launched(w, "app").ID, v2.ID)

	w.Config(tagOf("app", "prod", v2.ID)).Apply()
	moveTag(w, "prod", "app:v1")
	w.Destroy().Says("moved to build " + v1.ID)
	tftest.Equal(t, "prod", launched(w, "app:prod").ID, v1.ID)

	only := w.Sim.SeedTemplate(simulator.TemplateSeed{Name: "app", Tags: []string{"only"}})
	w.Config(tagOf("app", "only", only.ID)).TryApply().Fails("to = e2b_template_tag.NAME", fmt.Sprintf(`id = "%s:only"`, only.TemplateID))
	w.Run("import", "-no-color", prodTag, "app").Fails("template:tag")
	w.Import(prodTag, "app:only")
	w.Settled()
	w.TryApply("-destroy").Fails("the only tag of build "+only.ID, "force_destroy")
	w.Config(tagOf("app", "only", only.ID, "force_destroy = true")).Apply()
	w.Destroy()
	tftest.Equal(t, "the tag", theTemplate(w).Tags["only"], "")
}

func TestAFailedRebuildLeavesATagWhoseTemplateWasUnknown(t *testing.T) {
	w := onCloud(t)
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
	w.Config(running("a", `tags = ["staging"]`) + promotion).Apply()
	w.Config(running("broken", `tags = ["staging"]`) + promotion).TryApply().Fails("step 1 (run)")
	tftest.Equal(t, "prod after the failure", launched(w, "app:prod").ID, w.Attr(app, "build_id"))
	w.Config(running("b", `tags = ["staging"]`) + promotion).Apply()
	tftest.Equal(t, "prod", launched(w, "app:prod").ID, w.Attr(app, "build_id"))
}

func TestTwoTagsDestroyedTogetherLeaveTheirBuildOne(t *testing.T) {
	w := onCloud(t)
	_, v2 := seedTwoBuilds(w)
	w.Config(declare(prodTag, `for_each = toset(["a", "b"])`, `template = "app"`, "tag = each.key", fmt.Sprintf("build_id = %q", v2.ID))).Apply()
	meddle(w, "DELETE", "/templates/tags", `{"name": "app", "tags": ["v2"]}`)
	w.Sim.Inject(simulator.Fault{Route: simulator.RouteDeleteTags, Latency: 300 * time.Millisecond})
	w.TryApply("-destroy").Fails("the only tag")
	launched(w, "app:"+v2.ID)
}

func TestTwoResourcesCannotShareATag(t *testing.T) {
	w := onCloud(t)
	v1, v2 := seedTwoBuilds(w)
	w.Sim.Inject(simulator.Fault{Match: simulator.Request.IsWrite, Latency: 300 * time.Millisecond})
	w.Config(declare(prodTag, "count = 2", `template = "app"`, `tag = "prod"`, fmt.Sprintf("build_id = [%q, %q][count.index]", v1.ID, v2.ID)))
	w.TryApply().Fails("already exists", "moved block")
	tftest.Only(t, "resource", w.Addresses())
}
