package sandboxes_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/fixture"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/simulator"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/tftest"
)

func snapshotBy(w *tftest.Workspace, sandboxID, name string) {
	w.T.Helper()
	fixture.CallAsTeammate(w, "POST", "/sandboxes/"+sandboxID+"/snapshots", fmt.Sprintf(`{"name": %q}`, name))
}

func TestBestOfThreeFromOneSnapshot(t *testing.T) {
	tftest.OnBoth(t, func(t *testing.T, w *tftest.Workspace) {
		w.Config(fixture.Sandbox(`files = { "/work/state" = "prepared" }`+"\n"+`desired_state = "paused"`) +
			fixture.Declare(fixture.Snap, "sandbox_id = e2b_sandbox.box.id", `name = "snap"`) +
			fixture.Declare("e2b_snapshot.nameless", "count = 2", "sandbox_id = e2b_sandbox.box.id") +
			fixture.Declare("e2b_sandbox.attempt", "count = 3", "template = [e2b_snapshot.snap.id, e2b_snapshot.snap.reference, e2b_snapshot.snap.full_name][count.index]"),
		).Apply()

		for i := range 3 {
			attempt, _ := w.Sim.Sandbox(w.Attr(fmt.Sprintf("e2b_sandbox.attempt[%d]", i), "id"))
			file, _ := attempt.Machine.Stat("/work/state")
			tftest.Equal(t, "build and file", []string{attempt.BuildID, file.Text}, []string{w.Attr(fixture.Snap, "build_id"), "prepared"})
		}
		source, _ := w.Sim.Sandbox(w.Attr(fixture.Box, "id"))
		tftest.Equal(t, "the source", source.State, simulator.Paused)
		named, _ := w.Sim.Template("snap")
		tftest.Equal(t, "tags", slices.Collect(maps.Keys(named.Tags)), []string{"default"})
		tftest.Equal(t, "snapshots", len(w.Sim.Templates()), 3)
		w.Destroy()
		tftest.Equal(t, "left over", len(w.Sim.Templates())+len(w.Sim.Sandboxes()), 0)
	})
}

func TestASnapshotOutlivesItsSourceAndGuardsItsDestroy(t *testing.T) {
	w := fixture.OnCloud(t)
	sources := w.Sim.SeedSandboxes(2, simulator.SandboxSeed{})
	w.Config(fixture.SnapshotOf(sources[0], "snap")).Apply()
	fixture.CallAsTeammate(w, "DELETE", "/sandboxes/"+sources[0], "")
	w.Settled()
	w.Config(fixture.SnapshotOf(sources[1], "snap")).Plan().Does("replace " + fixture.Snap)
	w.Config(fixture.SnapshotOf(sources[0], "")).Plan().Does("replace " + fixture.Snap)

	user := w.Sim.SeedSandboxes(1, simulator.SandboxSeed{Template: "snap", Paused: true})[0]
	w.Config(fixture.SnapshotOf(sources[0], "snap")).TryApply("-destroy").Fails("The snapshot is in use", user+" (paused)")
	fixture.CallAsTeammate(w, "DELETE", "/sandboxes/"+user, "")

	theirs := w.Sim.SeedTemplate(simulator.TemplateSeed{Name: "snap"})
	w.Apply().Does("update " + fixture.Snap)
	tftest.Equal(t, "what the name launches", fixture.LaunchedBuild(w, "snap").ID, w.Attr(fixture.Snap, "build_id"))
	w.TryApply("-destroy").Fails("someone else has added build " + theirs.ID)

	fixture.CallAsTeammate(w, "DELETE", "/templates/snap", "")
	w.TryApply().Fails("sandbox_id", "doesn't exist", "running or paused")
}

func TestASnapshotTakesOverNoName(t *testing.T) {
	w := fixture.OnSelfHosted(t)
	source := w.Sim.SeedSandboxes(1, simulator.SandboxSeed{})[0]
	w.Sim.SeedTemplate(simulator.TemplateSeed{Name: "app"})
	snapshotBy(w, source, "theirs")
	w.Config(fixture.SnapshotOf(source, "app")).TryApply().Fails("A template of this name", "another name").Omits("import {")
	w.Config(fixture.SnapshotOf(source, "base")).TryApply().Fails("another team")
	w.Config(fixture.SnapshotOf(source, "theirs")).TryApply().Fails("to = e2b_snapshot.NAME", fmt.Sprintf("id = %q", fixture.LaunchedBuild(w, "theirs").TemplateID))
	tftest.Equal(t, "snapshots asked for", len(w.Sim.Requests(simulator.RouteCreateSnapshot)), 0)

	seeded := make(chan simulator.Build, 1)
	w.Sim.Inject(simulator.Fault{Route: simulator.RouteCreateSnapshot, Before: func(simulator.Request) {
		seeded <- w.Sim.SeedTemplate(simulator.TemplateSeed{Name: "raced"})
	}})
	w.Config(fixture.SnapshotOf(source, "raced")).TryApply().Fails("A template of this name")
	winner := <-seeded
	raced, _ := w.Sim.Template("raced")
	tftest.Equal(t, "tags of the race's winner", raced.Tags, map[string]string{"default": winner.ID})
}

func TestImportingAndListingSnapshots(t *testing.T) {
	w := fixture.OnCloud(t)
	sources := w.Sim.SeedSandboxes(2, simulator.SandboxSeed{})
	fixture.CallAsTeammate(w, "POST", "/sandboxes/"+sources[1]+"/snapshots", "{}")
	snapshotBy(w, sources[0], "snap")
	snapshotBy(w, sources[0], "snap:v2")
	nameless, named := w.Sim.Templates()[0].ID, fixture.LaunchedBuild(w, "snap")
	ordinary := w.Sim.SeedTemplate(simulator.TemplateSeed{Name: "app"}).TemplateID

	w.Config(fixture.SnapshotOf(sources[0], ""))
	w.Run("import", "-no-color", fixture.Snap, "app").Fails("ordinary template")
	w.Run("import", "-no-color", fixture.Snap, "snap:v2").Fails(`Import "snap"`)
	w.Import(fixture.Snap, "acme/snap:default")
	w.Config(fixture.SnapshotOf(sources[0], "") + fmt.Sprintf(`
data "e2b_snapshots" "all" {}
data "e2b_snapshots" "newest" { limit = 1 }
data "e2b_snapshots" "none" { name = "app" }
data "e2b_snapshots" "of_one" { sandbox_id = %q }`, sources[1])).Apply().Does("update " + fixture.Snap)
	tftest.Equal(t, "reference", w.Attr(fixture.Snap, "reference"), named.TemplateID+":"+named.ID)
	tftest.Equal(t, "all", w.Attr("data.e2b_snapshots.all", "ids"), fmt.Sprintf("[%q,%q]", named.TemplateID, nameless))
	tftest.Equal(t, "newest", w.Attr("data.e2b_snapshots.newest", "snapshots"),
		fmt.Sprintf(`[{"full_name":"acme/snap","id":%q,"name":"snap","tag":"v2"}]`, named.TemplateID))
	tftest.Equal(t, "none", w.Attr("data.e2b_snapshots.none", "snapshots"), "[]")
	tftest.Equal(t, "of one", w.Attr("data.e2b_snapshots.of_one", "ids"), fmt.Sprintf("[%q]", nameless))

	w.Config(fixture.SnapshotOf(sources[0], "snap")).Apply().Does("update " + fixture.Snap)

	state := w.Read(tftest.StateFile)
	w.Write(tftest.StateFile, strings.ReplaceAll(state, named.TemplateID, ordinary))
	w.TryApply("-destroy", "-refresh=false").Fails("ordinary template")
	w.Write(tftest.StateFile, state)
	w.Destroy()
	tftest.Equal(t, "templates left", len(w.Sim.Templates()), 2)
}

func TestATemplateIsNotOfferedASnapshotToImport(t *testing.T) {
	w := fixture.OnCloud(t).Config(fixture.Template(fixture.Debian))
	snapshotBy(w, fixture.StraySandbox(w), "app")
	w.TryApply().Fails("A snapshot of this name", "another name").Omits("import {")
}
