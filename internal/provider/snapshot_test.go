package provider_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/e2b-tf/terraform-provider-e2b/internal/simulator"
	"github.com/e2b-tf/terraform-provider-e2b/internal/tftest"
)

const snap = "e2b_snapshot.snap"

// snapshotOf leaves an empty name out.
func snapshotOf(sandboxID, name string) string {
	if name != "" {
		name = fmt.Sprintf("name = %q", name)
	}
	return declare(snap, fmt.Sprintf("sandbox_id = %q", sandboxID), name)
}

func snapshotBy(w *tftest.Workspace, sandboxID, name string) {
	w.T.Helper()
	meddle(w, "POST", "/sandboxes/"+sandboxID+"/snapshots", fmt.Sprintf(`{"name": %q}`, name))
}

func TestBestOfThreeFromOneSnapshot(t *testing.T) {
	tftest.OnBoth(t, func(t *testing.T, w *tftest.Workspace) {
		w.Config(sandbox(`files = { "/work/state" = "prepared" }`+"\n"+`desired_state = "paused"`) +
			declare(snap, "sandbox_id = e2b_sandbox.box.id", `name = "snap"`) +
			declare("e2b_snapshot.nameless", "count = 2", "sandbox_id = e2b_sandbox.box.id") +
			declare("e2b_sandbox.attempt", "count = 3", "template = [e2b_snapshot.snap.id, e2b_snapshot.snap.reference, e2b_snapshot.snap.full_name][count.index]"),
		).Apply()

		for i := range 3 {
			attempt, _ := w.Sim.Sandbox(w.Attr(fmt.Sprintf("e2b_sandbox.attempt[%d]", i), "id"))
			file, _ := attempt.Machine.Stat("/work/state")
			tftest.Equal(t, "build and file", []string{attempt.BuildID, file.Text}, []string{w.Attr(snap, "build_id"), "prepared"})
		}
		source, _ := w.Sim.Sandbox(w.Attr(box, "id"))
		tftest.Equal(t, "the source", source.State, simulator.Paused)
		named, _ := w.Sim.Template("snap")
		tftest.Equal(t, "tags", slices.Collect(maps.Keys(named.Tags)), []string{"default"})
		tftest.Equal(t, "snapshots", len(w.Sim.Templates()), 3)
		w.Destroy()
		tftest.Equal(t, "left over", len(w.Sim.Templates())+len(w.Sim.Sandboxes()), 0)
	})
}

func TestASnapshotOutlivesItsSourceAndGuardsItsDestroy(t *testing.T) {
	w := onCloud(t)
	sources := w.Sim.SeedSandboxes(2, simulator.SandboxSeed{})
	w.Config(snapshotOf(sources[0], "snap")).Apply()
	meddle(w, "DELETE", "/sandboxes/"+sources[0], "")
	w.Settled()
	w.Config(snapshotOf(sources[1], "snap")).Plan().Does("replace " + snap)
	w.Config(snapshotOf(sources[0], "")).Plan().Does("replace " + snap)

	user := w.Sim.SeedSandboxes(1, simulator.SandboxSeed{Template: "snap", Paused: true})[0]
	w.Config(snapshotOf(sources[0], "snap")).TryApply("-destroy").Fails("The snapshot is in use", user+" (paused)")
	meddle(w, "DELETE", "/sandboxes/"+user, "")

	theirs := w.Sim.SeedTemplate(simulator.TemplateSeed{Name: "snap"})
	w.Apply().Does("update " + snap)
	tftest.Equal(t, "what the name launches", launched(w, "snap").ID, w.Attr(snap, "build_id"))
	w.TryApply("-destroy").Fails("someone else has added build " + theirs.ID)

	meddle(w, "DELETE", "/templates/snap", "")
	w.TryApply().Fails("sandbox_id", "doesn't exist", "running or paused")
}

func TestASnapshotTakesOverNoName(t *testing.T) {
	w := onSelfHosted(t)
	source := w.Sim.SeedSandboxes(1, simulator.SandboxSeed{})[0]
	w.Sim.SeedTemplate(simulator.TemplateSeed{Name: "app"})
	snapshotBy(w, source, "theirs")
	w.Config(snapshotOf(source, "app")).TryApply().Fails("A template of this name", "another name").Omits("import {")
	w.Config(snapshotOf(source, "base")).TryApply().Fails("another team")
	w.Config(snapshotOf(source, "theirs")).TryApply().Fails("to = e2b_snapshot.NAME", fmt.Sprintf("id = %q", launched(w, "theirs").TemplateID))
	tftest.Equal(t, "snapshots asked for", len(w.Sim.Requests(simulator.RouteCreateSnapshot)), 0)

	seeded := make(chan simulator.Build, 1)
	w.Sim.Inject(simulator.Fault{Route: simulator.RouteCreateSnapshot, Before: func(simulator.Request) {
		seeded <- w.Sim.SeedTemplate(simulator.TemplateSeed{Name: "raced"})
	}})
	w.Config(snapshotOf(source, "raced")).TryApply().Fails("A template of this name")
	winner := <-seeded
	raced, _ := w.Sim.Template("raced")
	tftest.Equal(t, "tags of the race's winner", raced.Tags, map[string]string{"default": winner.ID})
}

func TestImportingAndListingSnapshots(t *testing.T) {
	w := onCloud(t)
	sources := w.Sim.SeedSandboxes(2, simulator.SandboxSeed{})
	meddle(w, "POST", "/sandboxes/"+sources[1]+"/snapshots", "{}")
	snapshotBy(w, sources[0], "snap")
	snapshotBy(w, sources[0], "snap:v2")
	nameless, named := w.Sim.Templates()[0].ID, launched(w, "snap")
	ordinary := w.Sim.SeedTemplate(simulator.TemplateSeed{Name: "app"}).TemplateID

	w.Config(snapshotOf(sources[0], ""))
	w.Run("import", "-no-color", snap, "app").Fails("ordinary template")
	w.Run("import", "-no-color", snap, "snap:v2").Fails(`Import "snap"`)
	w.Import(snap, "acme/snap:default")
	w.Config(snapshotOf(sources[0], "") + fmt.Sprintf(`
data "e2b_snapshots" "all" {}
data "e2b_snapshots" "newest" { limit = 1 }
data "e2b_snapshots" "none" { name = "app" }
data "e2b_snapshots" "of_one" { sandbox_id = %q }`, sources[1])).Apply().Does("update " + snap)
	tftest.Equal(t, "reference", w.Attr(snap, "reference"), named.TemplateID+":"+named.ID)
	tftest.Equal(t, "all", w.Attr("data.e2b_snapshots.all", "ids"), fmt.Sprintf("[%q,%q]", named.TemplateID, nameless))
	tftest.Equal(t, "newest", w.Attr("data.e2b_snapshots.newest", "snapshots"),
		fmt.Sprintf(`[{"full_name":"acme/snap","id":%q,"name":"snap","tag":"v2"}]`, named.TemplateID))
	tftest.Equal(t, "none", w.Attr("data.e2b_snapshots.none", "snapshots"), "[]")
	tftest.Equal(t, "of one", w.Attr("data.e2b_snapshots.of_one", "ids"), fmt.Sprintf("[%q]", nameless))

	w.Config(snapshotOf(sources[0], "snap")).Apply().Does("update " + snap)

	state := w.Read(tftest.StateFile)
	w.Write(tftest.StateFile, strings.ReplaceAll(state, named.TemplateID, ordinary))
	w.TryApply("-destroy", "-refresh=false").Fails("ordinary template")
	w.Write(tftest.StateFile, state)
	w.Destroy()
	tftest.Equal(t, "templates left", len(w.Sim.Templates()), 2)
}

func TestATemplateIsNotOfferedASnapshotToImport(t *testing.T) {
	w := onCloud(t).Config(template(debian))
	snapshotBy(w, stray(w), "app")
	w.TryApply().Fails("A snapshot of this name", "another name").Omits("import {")
}
