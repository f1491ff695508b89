package provider_test

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/e2b-tf/terraform-provider-e2b/internal/simulator"
	"github.com/e2b-tf/terraform-provider-e2b/internal/tftest"
)

func moveTag(w *tftest.Workspace, tag, reference string) {
	w.T.Helper()
	meddle(w, "POST", "/templates/tags", fmt.Sprintf(`{"target": %q, "tags": [%q]}`, reference, tag))
}

func TestTagChangesAndRollbacksBuildNothing(t *testing.T) {
	tftest.OnBoth(t, func(t *testing.T, w *tftest.Workspace) {
		w.Config(running("a", `tags = ["rc1"]`) + boxOfApp).Apply()
		first := w.Attr(app, "reference")
		w.Config(running("a", `tags = ["rc1", "prod"]`) + boxOfApp).Apply().Does("update " + app)
		w.Config(running("b", `tags = ["prod"]`) + boxOfApp).Apply()
		second := w.Attr(app, "build_id")
		tftest.Equal(t, "dropped tag", theTemplate(w).Tags["rc1"], "")

		moveTag(w, "theirs", first)
		w.Settled()
		moveTag(w, "prod", first)
		meddle(w, "PATCH", "/v2/templates/app", `{"public": true}`)
		w.Apply().Does("update " + app)
		tftest.Equal(t, "mended tag", launched(w, "app:prod").ID, second)
		tftest.Equal(t, "public", theTemplate(w).Public, false)

		w.Config(running("a", `tags = ["prod"]`) + boxOfApp).Apply()
		tftest.Equal(t, "reference after going back", w.Attr(app, "reference"), first)
		tftest.Equal(t, "someone else's tag", launched(w, "app:theirs").ID, launched(w, "app:prod").ID)
		builds(w, 2)
	})
}

func TestALostBuildIsMadeAgain(t *testing.T) {
	w := onCloud(t)
	w.Config(running("a", `tags = ["v1"]`)).Apply()
	meddle(w, "DELETE", "/templates/tags", fmt.Sprintf(`{"name": "app", "tags": ["v1", "tf-%.24s"]}`, w.Attr(app, "content_hash")))
	w.Apply().Does("update " + app)
	tftest.Equal(t, "build", launched(w, "app:v1").ID, w.Attr(app, "build_id"))
	builds(w, 2)
}

func TestKeepBuildsSparesWhatIsNeeded(t *testing.T) {
	w := onSelfHosted(t)
	w.Sim.Script(simulator.Script{Contains: "broken", ExitCode: 1})
	contentTags := map[string]string{}
	apply := func(command string, keep int) {
		w.Config(running(command, fmt.Sprint("keep_builds = ", keep))).TryApply().Succeeds()
		contentTags[command] = "tf-" + w.Attr(app, "content_hash")[:24]
	}
	kept := func(commands ...string) {
		t.Helper()
		want := []string{"default", "pinned"}
		for _, command := range commands {
			want = append(want, contentTags[command])
		}
		tftest.Equal(t, "tags", slices.Sorted(maps.Keys(theTemplate(w).Tags)), slices.Sorted(slices.Values(want)))
	}
	apply("a", 2)
	moveTag(w, "pinned", w.Attr(app, "reference"))
	apply("b", 2)
	apply("c", 2)
	w.Config(running("broken", "")).TryApply().Fails()
	apply("d", 2)
	kept("a", "c", "d")
	apply("c", 1)
	kept("a", "c", "d")
	builds(w, 5)
}

func TestAMarkLeftByACreateIsRemovedLater(t *testing.T) {
	w := onCloud(t).Config(providerBlock("max_retries = 0") + template(debian))
	w.Sim.Inject(simulator.Fault{Route: simulator.RouteDeleteTags, Reply: simulator.ErrorReply(503, "down")})
	w.TryApply().Fails("tf-creating", "carries on")
	w.Apply().Does("create " + app)

	moveTag(w, "tf-creating", w.Attr(app, "reference"))
	w.Apply().Does("update " + app)
	tftest.Equal(t, "mark", theTemplate(w).Tags["tf-creating"], "")
	builds(w, 1)
}
