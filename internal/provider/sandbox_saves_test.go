package provider_test

import (
	"syscall"
	"testing"
	"time"

	"github.com/e2b-tf/terraform-provider-e2b/internal/simulator"
	"github.com/e2b-tf/terraform-provider-e2b/internal/tftest"
)

// holds checks a file's text, which is "" if the file is missing.
func holds(w *tftest.Workspace, path, want string) {
	w.T.Helper()
	file, _ := theSandbox(w).Machine.Stat(path)
	tftest.Equal(w.T, path, file.Text, want)
}

func TestAnInterruptWaitsForAPause(t *testing.T) {
	w := onCloud(t)
	w.Config(sandbox("")).Apply()
	begun, release := w.Sim.HoldSaves()
	apply := w.Config(sandbox(`desired_state = "paused"`)).StartApply()
	<-begun
	apply.Interrupt()
	release()
	apply.Wait()
	tftest.Equal(t, "state", theSandbox(w).State, simulator.Paused)
	tftest.Equal(t, "losses", theSandbox(w).Losses, nil)
}

func TestAFailedPauseIsAnErrorAndTheNextApplyWritesAgain(t *testing.T) {
	w := onSelfHosted(t)
	config := func(version string) *tftest.Workspace {
		return w.Config(sandbox("desired_state = \"paused\"\nfiles = { \"/a\" = \"" + version + "\" }\n" + network(`allow_out = ["`+version+`"]`)))
	}
	config("evil.com").Apply()
	w.Sim.Inject(simulator.Fault{Route: simulator.RoutePauseSandbox, NodeFails: true})
	config("github.com").TryApply().Fails("sandbox "+w.Attr(box, "id")+" went back", "Error pausing sandbox")
	holds(w, "/a", "evil.com")

	w.Apply("-refresh=false").Does("update " + box)
	holds(w, "/a", "github.com")
	reaches(w, "github.com")
}

func TestGoingBackToAnOlderSaveIsDriftInFiles(t *testing.T) {
	for name, save := range map[string]func(w *tftest.Workspace, id string){
		"snapshot": func(w *tftest.Workspace, id string) { snapshotBy(w, id, "snap") },
		"pause and resume": func(w *tftest.Workspace, id string) {
			meddle(w, "POST", "/sandboxes/"+id+"/pause", "")
			meddle(w, "POST", "/sandboxes/"+id+"/connect", `{"timeout": 300}`)
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := onCloud(t)
			config := func(files string) *tftest.Workspace {
				return w.Config(sandbox("on_timeout = \"kill\"\nfiles = " + files))
			}
			config(`{ "/edited" = "1", "/dropped" = "1", "/same" = "1" }`).TryApply().Succeeds()
			save(w, w.Attr(box, "id"))
			config(`{ "/edited" = "2", "/same" = "1" }`).TryApply().Succeeds()
			w.Sim.Advance(6 * time.Minute)
			holds(w, "/edited", "1")

			w.Apply().Does("update "+box).Says("went back", w.Attr(box, "id"))
			tftest.Equal(t, "writes", theSandbox(w).Writes[3:], []simulator.FileWrite{{Path: "/edited", User: "user", Content: "2"}})
			tftest.Equal(t, "command", tftest.Only(t, "command", theSandbox(w).Commands).Command, "rm -f -- /dropped")
		})
	}
}

func TestAPauseJustAfterAWriteIsNoDrift(t *testing.T) {
	w := onCloud(t)
	w.Config(sandbox("")).TryApply().Succeeds()
	w.Config(sandbox(`files = { "/a" = "1" }`)).TryApply().Succeeds()
	meddle(w, "POST", "/sandboxes/"+w.Attr(box, "id")+"/pause", "")
	w.Plan().Does().Omits("went back")
}

func TestANamedSnapshotSurvivesABusyNode(t *testing.T) {
	w := onSelfHosted(t)
	w.Sim.Inject(simulator.Fault{Route: simulator.RouteCreateSnapshot, NodeBusy: true})
	w.Write("provider.tf", providerBlock("max_retries = 2"))
	w.Config(snapshotOf(stray(w), "snap")).Apply()
	tftest.Equal(t, "id", theTemplate(w).ID, w.Attr(snap, "id"))
}

func TestASourceThatGoesBackAfterItsSnapshotIsAnError(t *testing.T) {
	w := onCloud(t)
	source := w.Sim.SeedSandboxes(1, simulator.SandboxSeed{Paused: true})[0]
	w.Sim.Inject(simulator.Fault{Route: simulator.RoutePauseSandbox, NodeFails: true})
	w.Config(snapshotOf(source, "snap")).TryApply().Fails("sandbox " + source + " went back")
	tftest.Equal(t, "id", theTemplate(w).ID, w.Attr(snap, "id"))
}

func TestADateHeaderThatIsAheadDoesNotFailAPause(t *testing.T) {
	w := tftest.New(t, simulator.Config{DateOffset: 30 * time.Second})
	w.Config(sandbox(`files = { "/a" = "1" }`)).TryApply().Succeeds()
	w.Config(sandbox("desired_state = \"paused\"\n" + `files = { "/a" = "2" }`)).Apply()
	holds(w, "/a", "2")
}

func TestADateHeaderThatIsBehindDoesNotHideAnOlderSave(t *testing.T) {
	w := tftest.New(t, simulator.Config{DateOffset: -10 * time.Minute})
	config := func(text string) *tftest.Workspace {
		return w.Config(sandbox("on_timeout = \"kill\"\ntimeout_seconds = 3600\nfiles = { \"/a\" = \"" + text + "\" }"))
	}
	config("1").TryApply().Succeeds()
	w.Sim.Advance(20 * time.Minute)
	snapshotBy(w, w.Attr(box, "id"), "snap")
	config("2").TryApply().Succeeds()
	w.Sim.Advance(time.Hour)
	holds(w, "/a", "1")
	w.Plan().Does("update " + box)
}

func TestASignalToTheProcessGroupWaitsForAPause(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGHUP} {
		t.Run(signal.String(), func(t *testing.T) {
			w := tftest.New(t, simulator.Config{SaveDuration: 2 * time.Second})
			stray(w)
			begun, release := w.Sim.HoldSaves()
			apply := w.Config(ownerPolicy).StartApply()
			<-begun
			apply.SignalGroup(signal)
			release()
			apply.Wait()
			// SIGHUP ends the CLI at once, so its exit does not say that the pause is over.
			time.Sleep(3 * time.Second)
			tftest.Equal(t, "state", theSandbox(w).State, simulator.Paused)
			tftest.Equal(t, "losses", theSandbox(w).Losses, nil)
		})
	}
}
