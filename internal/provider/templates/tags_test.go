package templates_test

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/fixture"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/simulator"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/tftest"
)

func moveTag(w *tftest.Workspace, tag, reference string) {
	w.T.Helper()
	fixture.CallAsTeammate(w, "POST", "/templates/tags", fmt.Sprintf(`{"target": %q, "tags": [%q]}`, reference, tag))
}

func TestTagChangesAndRollbacksBuildNothing(t *testing.T) {
	tftest.OnBoth(t, func(t *testing.T, w *tftest.Workspace) {
		w.Config(fixture.TemplateThatRuns("a", `tags = ["rc1"]`) + fixture.BoxOfApp).Apply()
		first := w.Attr(fixture.App, "reference")
		w.Config(fixture.TemplateThatRuns("a", `tags = ["rc1", "prod"]`) + fixture.BoxOfApp).Apply().Does("update " + fixture.App)
		w.Config(fixture.TemplateThatRuns("b", `tags = ["prod"]`) + fixture.BoxOfApp).Apply()
		second := w.Attr(fixture.App, "build_id")
		tftest.Equal(t, "dropped tag", fixture.TheTemplate(w).Tags["rc1"], "")

		moveTag(w, "theirs", first)
		w.Settled()
		moveTag(w, "prod", first)
		fixture.CallAsTeammate(w, "PATCH", "/v2/templates/app", `{"public": true}`)
		w.Apply().Does("update " + fixture.App)
		tftest.Equal(t, "mended tag", fixture.LaunchedBuild(w, "app:prod").ID, second)
		tftest.Equal(t, "public", fixture.TheTemplate(w).Public, false)

		w.Config(fixture.TemplateThatRuns("a", `tags = ["prod"]`) + fixture.BoxOfApp).Apply()
		tftest.Equal(t, "reference after going back", w.Attr(fixture.App, "reference"), first)
		tftest.Equal(t, "someone else's tag", fixture.LaunchedBuild(w, "app:theirs").ID, fixture.LaunchedBuild(w, "app:prod").ID)
		fixture.CheckBuildCount(w, 2)
	})
}

func TestALostBuildIsMadeAgain(t *testing.T) {
	w := fixture.OnCloud(t)
	w.Config(fixture.TemplateThatRuns("a", `tags = ["v1"]`)).Apply()
	fixture.CallAsTeammate(w, "DELETE", "/templates/tags", fmt.Sprintf(`{"name": "app", "tags": ["v1", "tf-%.24s"]}`, w.Attr(fixture.App, "content_hash")))
	w.Apply().Does("update " + fixture.App)
	tftest.Equal(t, "build", fixture.LaunchedBuild(w, "app:v1").ID, w.Attr(fixture.App, "build_id"))
	fixture.CheckBuildCount(w, 2)
}

func TestKeepBuildsSparesWhatIsNeeded(t *testing.T) {
	w := fixture.OnSelfHosted(t)
	w.Sim.Script(simulator.Script{Contains: "broken", ExitCode: 1})
	contentTags := map[string]string{}
	apply := func(command string, keep int) {
		w.Config(fixture.TemplateThatRuns(command, fmt.Sprint("keep_builds = ", keep))).TryApply().Succeeds()
		contentTags[command] = "tf-" + w.Attr(fixture.App, "content_hash")[:24]
	}
	kept := func(commands ...string) {
		t.Helper()
		want := []string{"default", "pinned"}
		for _, command := range commands {
			want = append(want, contentTags[command])
		}
		tftest.Equal(t, "tags", slices.Sorted(maps.Keys(fixture.TheTemplate(w).Tags)), slices.Sorted(slices.Values(want)))
	}
	apply("a", 2)
	moveTag(w, "pinned", w.Attr(fixture.App, "reference"))
	apply("b", 2)
	apply("c", 2)
	w.Config(fixture.TemplateThatRuns("broken", "")).TryApply().Fails()
	apply("d", 2)
	kept("a", "c", "d")
	apply("c", 1)
	kept("a", "c", "d")
	fixture.CheckBuildCount(w, 5)
}

func TestAMarkLeftByACreateIsRemovedLater(t *testing.T) {
	w := fixture.OnCloud(t).Config(fixture.ProviderBlock("max_retries = 0") + fixture.Template(fixture.Debian))
	w.Sim.Inject(simulator.Fault{Route: simulator.RouteDeleteTags, Reply: simulator.ErrorReply(503, "down")})
	w.TryApply().Fails("tf-creating", "carries on")
	w.Apply().Does("create " + fixture.App)

	moveTag(w, "tf-creating", w.Attr(fixture.App, "reference"))
	w.Apply().Does("update " + fixture.App)
	tftest.Equal(t, "mark", fixture.TheTemplate(w).Tags["tf-creating"], "")
	fixture.CheckBuildCount(w, 1)
}
