package sandboxes_test

import (
	"syscall"
	"testing"
	"time"

	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/fixture"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/simulator"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/tftest"
)

// holds checks a file's text, which is "" if the file is missing.
func holds(w *tftest.Workspace, path, want string) {
	w.T.Helper()
	file, _ := fixture.TheSandbox(w).Machine.Stat(path)
	tftest.Equal(w.T, path, file.Text, want)
}

func TestAnInterruptWaitsForAPause(t *testing.T) {
	w := fixture.OnCloud(t)
	w.Config(fixture.Sandbox("")).Apply()
	begun, release := w.Sim.HoldSaves()
	apply := w.Config(fixture.Sandbox(`desired_state = "paused"`)).StartApply()
	<-begun
	apply.Interrupt()
	release()
	apply.Wait()
	tftest.Equal(t, "state", fixture.TheSandbox(w).State, simulator.Paused)
	tftest.Equal(t, "losses", fixture.TheSandbox(w).Losses, nil)
}

func TestAFailedPauseIsAnErrorAndTheNextApplyWritesAgain(t *testing.T) {
	w := fixture.OnSelfHosted(t)
	config := func(version string) *tftest.Workspace {
		return w.Config(fixture.Sandbox("desired_state = \"paused\"\nfiles = { \"/a\" = \"" + version + "\" }\n" + fixture.NetworkBlock(`allow_out = ["`+version+`"]`)))
	}
	config("evil.com").Apply()
	w.Sim.Inject(simulator.Fault{Route: simulator.RoutePauseSandbox, NodeFails: true})
	config("github.com").TryApply().Fails("sandbox "+w.Attr(fixture.Box, "id")+" went back", "Error pausing sandbox")
	holds(w, "/a", "evil.com")

	w.Apply("-refresh=false").Does("update " + fixture.Box)
	holds(w, "/a", "github.com")
	fixture.CheckReaches(w, "github.com")
}

func TestGoingBackToAnOlderSaveIsDriftInFiles(t *testing.T) {
	for name, save := range map[string]func(w *tftest.Workspace, id string){
		"snapshot": func(w *tftest.Workspace, id string) { snapshotBy(w, id, "snap") },
		"pause and resume": func(w *tftest.Workspace, id string) {
			fixture.CallAsTeammate(w, "POST", "/sandboxes/"+id+"/pause", "")
			fixture.CallAsTeammate(w, "POST", "/sandboxes/"+id+"/connect", `{"timeout": 300}`)
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := fixture.OnCloud(t)
			config := func(files string) *tftest.Workspace {
				return w.Config(fixture.Sandbox("on_timeout = \"kill\"\nfiles = " + files))
			}
			config(`{ "/edited" = "1", "/dropped" = "1", "/same" = "1" }`).TryApply().Succeeds()
			save(w, w.Attr(fixture.Box, "id"))
			config(`{ "/edited" = "2", "/same" = "1" }`).TryApply().Succeeds()
			w.Sim.Advance(6 * time.Minute)
			holds(w, "/edited", "1")

			w.Apply().Does("update "+fixture.Box).Says("went back", w.Attr(fixture.Box, "id"))
			tftest.Equal(t, "writes", fixture.TheSandbox(w).Writes[3:], []simulator.FileWrite{{Path: "/edited", User: "user", Content: "2"}})
			tftest.Equal(t, "command", tftest.Only(t, "command", fixture.TheSandbox(w).Commands).Command, "rm -f -- /dropped")
		})
	}
}

func TestAPauseJustAfterAWriteIsNoDrift(t *testing.T) {
	w := fixture.OnCloud(t)
	w.Config(fixture.Sandbox("")).TryApply().Succeeds()
	w.Config(fixture.Sandbox(`files = { "/a" = "1" }`)).TryApply().Succeeds()
	fixture.CallAsTeammate(w, "POST", "/sandboxes/"+w.Attr(fixture.Box, "id")+"/pause", "")
	w.Plan().Does().Omits("went back")
}

func TestANamedSnapshotSurvivesABusyNode(t *testing.T) {
	w := fixture.OnSelfHosted(t)
	w.Sim.Inject(simulator.Fault{Route: simulator.RouteCreateSnapshot, NodeBusy: true})
	w.Write("provider.tf", fixture.ProviderBlock("max_retries = 2"))
	w.Config(fixture.SnapshotOf(fixture.StraySandbox(w), "snap")).Apply()
	tftest.Equal(t, "id", fixture.TheTemplate(w).ID, w.Attr(fixture.Snap, "id"))
}

func TestASourceThatGoesBackAfterItsSnapshotIsAnError(t *testing.T) {
	w := fixture.OnCloud(t)
	source := w.Sim.SeedSandboxes(1, simulator.SandboxSeed{Paused: true})[0]
	w.Sim.Inject(simulator.Fault{Route: simulator.RoutePauseSandbox, NodeFails: true})
	w.Config(fixture.SnapshotOf(source, "snap")).TryApply().Fails("sandbox " + source + " went back")
	tftest.Equal(t, "id", fixture.TheTemplate(w).ID, w.Attr(fixture.Snap, "id"))
}

func TestADateHeaderThatIsAheadDoesNotFailAPause(t *testing.T) {
	w := tftest.New(t, simulator.Config{DateOffset: 30 * time.Second})
	w.Config(fixture.Sandbox(`files = { "/a" = "1" }`)).TryApply().Succeeds()
	w.Config(fixture.Sandbox("desired_state = \"paused\"\n" + `files = { "/a" = "2" }`)).Apply()
	holds(w, "/a", "2")
}

func TestADateHeaderThatIsBehindDoesNotHideAnOlderSave(t *testing.T) {
	w := tftest.New(t, simulator.Config{DateOffset: -10 * time.Minute})
	config := func(text string) *tftest.Workspace {
		return w.Config(fixture.Sandbox("on_timeout = \"kill\"\ntimeout_seconds = 3600\nfiles = { \"/a\" = \"" + text + "\" }"))
	}
	config("1").TryApply().Succeeds()
	w.Sim.Advance(20 * time.Minute)
	snapshotBy(w, w.Attr(fixture.Box, "id"), "snap")
	config("2").TryApply().Succeeds()
	w.Sim.Advance(time.Hour)
	holds(w, "/a", "1")
	w.Plan().Does("update " + fixture.Box)
}

func TestASignalToTheProcessGroupWaitsForAPause(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGHUP} {
		t.Run(signal.String(), func(t *testing.T) {
			w := tftest.New(t, simulator.Config{SaveDuration: 2 * time.Second})
			fixture.StraySandbox(w)
			begun, release := w.Sim.HoldSaves()
			apply := w.Config(fixture.OwnerPolicy).StartApply()
			<-begun
			apply.SignalGroup(signal)
			release()
			apply.Wait()
			// SIGHUP ends the CLI at once, so its exit does not say that the pause is over.
			time.Sleep(3 * time.Second)
			tftest.Equal(t, "state", fixture.TheSandbox(w).State, simulator.Paused)
			tftest.Equal(t, "losses", fixture.TheSandbox(w).Losses, nil)
		})
	}
}
