package templates_test

import (
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/fixture"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/simulator"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/tftest"
)

func newestBuild(w *tftest.Workspace) simulator.Build {
	all := fixture.TheTemplate(w).Builds
	return all[len(all)-1]
}

func TestAFailedBuildChangesNothing(t *testing.T) {
	tftest.OnBoth(t, func(t *testing.T, w *tftest.Workspace) {
		w.Sim.Script(simulator.Script{Contains: "broken", Stdout: "first line\n" + strings.Repeat("noise\n", 250), Stderr: "no such package\n", ExitCode: 2})
		w.Write("e2b.Dockerfile", "FROM debian:12\n\nRUN broken\n")
		w.Config(fixture.Template(`dockerfile = "e2b.Dockerfile"`)).TryApply().Fails("e2b.Dockerfile:3 (RUN)", "no such package").Omits("first line")
		tftest.Equal(t, "left by a failed create", len(w.Sim.Templates())+len(w.Addresses()), 0)

		w.Config(fixture.TemplateThatRuns("fine", "") + fixture.BoxOfApp).Apply()
		good, sandboxID := w.Attr(fixture.App, "build_id"), fixture.TheSandbox(w).ID
		failure := w.Config(fixture.TemplateThatRuns("fine", `step { run = "broken" }`) + fixture.BoxOfApp).TryApply()
		failure.Fails("step 2 (run)", "no such package", newestBuild(w).ID)
		tftest.Equal(t, "builds in use", []string{w.Attr(fixture.App, "build_id"), fixture.TheTemplate(w).Tags["default"]}, []string{good, good})
		tftest.Equal(t, "sandbox", fixture.TheSandbox(w).ID, sandboxID)
		w.Plan().Does("update "+fixture.App, "replace "+fixture.Box)
	})
}

func TestAHungBuildEndsAtTimeoutsAndIsWaitedForNextTime(t *testing.T) {
	w := fixture.OnCloud(t)
	hung := w.Sim.Script(simulator.Script{Contains: "slow", Stdout: "still compiling\n", Hang: true})
	failure := w.Config(fixture.TemplateThatRuns("slow", `timeouts { create = "10s" }`)).TryApply()
	failure.Fails("step 1 (run)", "still compiling", newestBuild(w).ID, "timeouts", "carries on")
	tftest.Equal(t, "state", w.Addresses(), nil)

	w.Sim.Inject(simulator.Fault{Route: simulator.RouteBuildStatus, After: func(simulator.Request) { hung.Release() }})
	w.Config(fixture.TemplateThatRuns("slow", "")).Apply()
	fixture.CheckBuildCount(w, 1)
}

func TestUploadsAndPollsSurviveBadReplies(t *testing.T) {
	w := fixture.OnCloud(t)
	w.Sim.Inject(simulator.Fault{Route: simulator.RouteUpload, Reply: &simulator.Reply{Status: 503}})
	w.Sim.Inject(simulator.Fault{Route: simulator.RouteBuildStatus, Reply: &simulator.Reply{Status: 200, Body: "<html>"}})
	w.Sim.Inject(simulator.Fault{Route: simulator.RouteBuildStatus, Reply: simulator.ErrorReply(503, "down")})
	w.Config(fixture.ProviderBlock("max_retries = 1") + fixture.EveryKindOfCall).Apply()

	uploads := w.Sim.Requests(simulator.RouteUpload)
	if len(uploads) != 2 || uploads[0].ContentLength <= 0 || uploads[0].ContentLength != uploads[1].ContentLength {
		t.Errorf("the archive was not sent whole twice: %+v", uploads)
	}
	file, _ := fixture.LaunchedBuild(w, "app").Stat("/opt/hello")
	tftest.Equal(t, "file", file.Text, "hello")
}

func TestSixTemplatesQueueForTwoBuilders(t *testing.T) {
	w := tftest.New(t, simulator.Config{Limits: simulator.Limits{Builds: 2}, BuildDuration: 300 * time.Millisecond})
	w.Config(fixture.ProviderBlock("max_retries = 0") + `
resource "e2b_template" "many" {
  count      = 6
  name       = "t${count.index}"
  from_image = "debian:12"
}`).Apply()
	fixture.CheckBuildCount(w, 6)
}

func TestTwoPipelinesAtOnce(t *testing.T) {
	t.Parallel()
	// race starts the second pipeline while the first one's build runs, and ends that build once both wait for theirs.
	race := func(first, second *tftest.Workspace) (tftest.Result, tftest.Result) {
		release := first.Sim.HoldBuilds()
		polled, asked := make(chan struct{}), atomic.Bool{}
		first.Sim.Inject(simulator.Fault{Route: simulator.RouteBuildStatus, After: func(simulator.Request) { close(polled) }})
		firstRun := first.StartApply()
		<-polled
		second.Write("provider.tf", fixture.ProviderBlock(`headers = { X-Pipeline = "second" }`))
		first.Sim.AfterEach(func(request simulator.Request) {
			if request.Route == simulator.RouteBuildStatus && request.Header.Get("X-Pipeline") != "" && !asked.Swap(true) {
				release()
			}
		})
		return second.TryApply(), firstRun.Wait()
	}

	for command, buildCount := range map[string]int{"same": 1, "different": 2} {
		t.Run("with "+command+" content", func(t *testing.T) {
			winner := fixture.OnCloud(t).Config(fixture.TemplateThatRuns("same", ""))
			loser := tftest.On(t, winner.Sim, winner.URL).Config(fixture.TemplateThatRuns(command, ""))
			lost, won := race(winner, loser)
			if won.ExitCode != 0 {
				winner, loser, won, lost = loser, winner, lost, won
			}
			won.Succeeds()
			lost.Fails("already exists")
			tftest.Equal(t, "the loser's state", loser.Addresses(), nil)
			fixture.CheckBuildCount(winner, buildCount)
			winner.Settled()
		})
	}
}

func TestATemplateInUseRebuildsButIsNotDestroyed(t *testing.T) {
	w := fixture.OnSelfHosted(t)
	w.Config(fixture.TemplateThatRuns("a", "")).Apply()
	id := w.Attr(fixture.App, "id")
	paused := w.Sim.SeedSandboxes(1, simulator.SandboxSeed{Template: "app", Paused: true})[0]
	active := w.Sim.SeedSandboxes(1, simulator.SandboxSeed{Template: "app"})[0]
	w.Config(fixture.TemplateThatRuns("b", "memory_mb = 2048")).Apply().Does("update " + fixture.App)

	w.TryApply("-destroy").Fails("in use", paused+" (paused)", active+" (running)")
	tftest.Equal(t, "id in state", w.Attr(fixture.App, "id"), id)
	tftest.Equal(t, "sandboxes", len(w.Sim.Sandboxes()), 2)
}

func TestDestroyWorksWithTheContextGone(t *testing.T) {
	w := fixture.OnCloud(t)
	w.Write("src/Dockerfile", "FROM debian:12\nCOPY a /a")
	w.Write("src/a", "a")
	w.Config(fixture.Template(`dockerfile = "src/Dockerfile"`) + fixture.BoxOfApp).Apply()
	w.Remove("src/a")
	w.TryPlan().Fails("Source not found", "Dockerfile:2")
	w.Remove("src")
	w.Plan().Does().Says("left as it was last built")
	w.Config(fixture.Template("dockerfile = \"src/Dockerfile\"\ncpu_count = 4") + fixture.BoxOfApp).TryPlan().Fails("src")
	w.Config(fixture.Template(`dockerfile = "src/Dockerfile"`) + fixture.BoxOfApp).Destroy()
	tftest.Equal(t, "templates", len(w.Sim.Templates()), 0)
}

func TestFilesThatChangeAfterThePlanAreNeverBuilt(t *testing.T) {
	w := fixture.OnCloud(t).Config(fixture.Template(`dockerfile = "src/Dockerfile"`))
	w.Write("src/Dockerfile", "FROM debian:12\nCOPY a /a")
	w.Write("src/a", "planned")
	w.Plan("-out=saved.tfplan")
	w.Write("src/a", "edited")
	if result := w.Run("apply", "-no-color", "saved.tfplan").Says("inconsistent final plan"); result.ExitCode == 0 {
		t.Error("the apply succeeded")
	}

	w.Sim.Inject(simulator.Fault{Route: simulator.RouteUploadURL, After: func(simulator.Request) { w.Write("src/a", "sneaky") }})
	w.TryApply().Fails("Files changed during the apply", "Dockerfile:2")
	fixture.CheckBuildCount(w, 0)
	tftest.Equal(t, "things left", len(w.Sim.Uploads())+len(w.Sim.Templates()), 0)
}

func TestVerifyRunsBeforeAnyTagMoves(t *testing.T) {
	tftest.OnBoth(t, func(t *testing.T, w *tftest.Workspace) {
		config := func(command, check string) *tftest.Workspace {
			return w.Config(fixture.TemplateThatRuns(command, fmt.Sprintf("step { env = { MODE = \"on\" } }\nverify = [\"true\", %q]", check)))
		}
		failing := w.Sim.Script(simulator.Script{Contains: "import geo", Stderr: "ModuleNotFoundError\n", ExitCode: 1})
		config("a", "import geo").TryApply().Fails("verify command 2", "ModuleNotFoundError")
		tftest.Equal(t, "left by a failed create", len(w.Sim.Templates())+len(w.Addresses()), 0)

		config("a", "fine").Apply()
		good := w.Attr(fixture.App, "build_id")
		for range 2 {
			config("b", "import geo").TryApply().Fails("ModuleNotFoundError", "no tag was moved")
			tftest.Equal(t, "default", fixture.LaunchedBuild(w, "app").ID, good)
		}
		failing.Remove()
		w.Apply()
		fixture.CheckBuildCount(w, 3)

		all := w.Sim.AllSandboxes()
		last := all[len(all)-1]
		tftest.Equal(t, "verified build", last.BuildID, fixture.LaunchedBuild(w, "app").ID)
		tftest.Equal(t, "env of verify", last.Commands[1].Env["MODE"], "on")
		tftest.Equal(t, "on timeout", last.OnTimeout, "kill")
		tftest.Equal(t, "sandboxes left", len(w.Sim.Sandboxes()), 0)
	})
}

func TestAFailedUploadHoldsNoRoomUnderTheQuota(t *testing.T) {
	w := fixture.OnCloud(t)
	w.Config(fixture.Template(fixture.Debian)).Apply()
	w.Sim.Inject(simulator.Fault{Route: simulator.RouteUpload, Times: 3, Reply: &simulator.Reply{Status: 403, Body: "<Error><Code>AccessDenied</Code></Error>"}})
	w.Config(fixture.EveryKindOfCall).TryApply().Fails("uploading the files of step 1 (content)", "403: AccessDenied", "can reach the store").Omits("API key")
	tftest.Equal(t, "builds requested", len(fixture.TheTemplate(w).Builds), 1)
}

func TestACreateLeavesARivalsTemplateAlone(t *testing.T) {
	w := fixture.OnCloud(t)
	rival := tftest.On(t, w.Sim, w.URL).Config(fixture.TemplateThatRuns("theirs", ""))
	meanwhile := func(act func()) {
		w.Sim.Inject(simulator.Fault{Route: simulator.RouteBuildStatus, After: func(simulator.Request) { act() }})
	}
	w.Sim.Script(simulator.Script{Contains: "broken", ExitCode: 1})
	meanwhile(func() { w.Sim.Call("POST", "/v3/templates", `{"name": "app", "tags": ["tf-creating"]}`) })
	w.Config(fixture.TemplateThatRuns("broken", "")).TryApply().Fails("step 1 (run)")
	fixture.TheTemplate(w)

	meanwhile(func() { rival.TryApply() })
	w.Config(fixture.TemplateThatRuns("ours", "")).TryApply().Fails("already exists", "import {")
	rival.Settled()
}

func TestAVerifySandboxThatVanishesLeavesACreateToCarryOn(t *testing.T) {
	w := fixture.OnCloud(t).Config(fixture.Template(fixture.Debian + `verify = ["true"]`))
	w.Sim.Inject(simulator.Fault{Route: simulator.RouteEnvdStart, Reply: simulator.ErrorReply(502, "The sandbox was not found")})
	w.TryApply().Fails("ended before command 1", "marked as unfinished")
	w.Apply()
	fixture.CheckBuildCount(w, 1)
}

func TestAStalledUploadIsSentAgain(t *testing.T) {
	w := fixture.OnCloud(t).Config(fixture.EveryKindOfCall)
	w.Sim.Inject(simulator.Fault{Route: simulator.RouteUpload, Reply: &simulator.Reply{Status: 400, Body: "<Error><Code>RequestTimeout</Code></Error>"}})
	w.Apply()
	tftest.Equal(t, "uploads", len(w.Sim.Requests(simulator.RouteUpload)), 2)
}

func TestARivalThatBuildsTheSameDuringOurUploadIsJoined(t *testing.T) {
	w := fixture.OnCloud(t)
	w.Config(fixture.Template(fixture.Debian)).Apply()
	edited := fixture.Template(fixture.Debian + "step {\ncontent = \"a\"\ndestination = \"/a\"\n}")
	rival := tftest.On(t, w.Sim, w.URL).Config(edited)
	rival.Write(tftest.StateFile, w.Read(tftest.StateFile))
	w.Sim.Inject(simulator.Fault{Route: simulator.RouteUpload, Before: func(simulator.Request) { rival.TryApply() }})
	w.Config(edited).Apply()
	tftest.Equal(t, "build", w.Attr(fixture.App, "build_id"), rival.Attr(fixture.App, "build_id"))
	fixture.CheckBuildCount(w, 2)
}
