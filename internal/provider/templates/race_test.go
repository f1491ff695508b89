package templates_test

import (
	"bytes"
	"maps"
	"strings"
	"testing"

	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/fixture"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/simulator"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/tftest"
)

const verified = `verify = ["true"]`

func movesDefault(request simulator.Request) bool {
	return bytes.Contains(request.Body, []byte(`"default"`))
}

// createSteps are the requests of a create at which another run may overtake it.
var createSteps = map[string]simulator.Fault{
	"its first request":       {Route: simulator.RouteRequestBuild},
	"a retry of that request": {Route: simulator.RouteRequestBuild, Reply: simulator.ErrorReply(503, "down")},
	"verify":                  {Route: simulator.RouteEnvdStart},
	"moving the tags":         {Route: simulator.RouteAssignTags, Match: movesDefault},
	"removing the mark":       {Route: simulator.RouteDeleteTags},
}

func hasOnlyFinishedTags(w *tftest.Workspace) {
	w.T.Helper()
	for tag := range maps.Keys(fixture.TheTemplate(w).Tags) {
		if tag == "tf-creating" || strings.HasPrefix(tag, "tf-lock-") {
			w.T.Errorf("tag %s is left", tag)
		}
	}
}

func TestOnlyOneOfTwoCreatesOwnsATemplate(t *testing.T) {
	t.Parallel()
	race := func(step, rivalsCommand string) {
		t.Run(rivalsCommand+" content during "+step, func(t *testing.T) {
			w := fixture.OnCloud(t).Config(fixture.TemplateThatRuns("same", verified))
			rival := tftest.On(t, w.Sim, w.URL).Config(fixture.TemplateThatRuns(rivalsCommand, ""))
			overtake := createSteps[step]
			overtake.Before = func(simulator.Request) { rival.TryApply() }
			w.Sim.Inject(overtake)
			w.TryApply().Fails("already exists")
			tftest.Equal(t, "the loser's state", w.Addresses(), nil)
			tftest.Equal(t, "the winner's template", rival.Attr(fixture.App, "id"), fixture.TheTemplate(w).ID)
			hasOnlyFinishedTags(w)
			rival.Settled()
		})
	}
	for step := range createSteps {
		race(step, "same")
	}
	race("verify", "other")
}

func TestACreateThatFailsLeavesTheTemplateThatAnotherIsVerifying(t *testing.T) {
	w := fixture.OnCloud(t).Config(fixture.TemplateThatRuns("fine", verified))
	w.Sim.Script(simulator.Script{Contains: "broken", ExitCode: 1})
	rival := tftest.On(t, w.Sim, w.URL).Config(fixture.TemplateThatRuns("broken", ""))
	w.Sim.Inject(simulator.Fault{Route: simulator.RouteCreateSandboxV2, Before: func(simulator.Request) { rival.TryApply() }})
	w.Apply()
	tftest.Equal(t, "the loser's state", rival.Addresses(), nil)
}

func TestACreateKilledWhileItFinishesIsCarriedOn(t *testing.T) {
	w := fixture.OnCloud(t).Config(fixture.TemplateThatRuns("a", ""))
	started := make(chan *tftest.Process, 1)
	w.Sim.Inject(simulator.Fault{Route: simulator.RouteDeleteTags, Drop: true, Before: func(simulator.Request) { (<-started).Kill() }})
	process := w.StartApply()
	started <- process
	process.Wait().Fails()
	w.Apply()
	fixture.CheckBuildCount(w, 1)
	hasOnlyFinishedTags(w)
}

func TestAFinishedTemplateThatALateRequestMarksIsNotTakenOver(t *testing.T) {
	w := fixture.OnSelfHosted(t).Config(fixture.TemplateThatRuns("a", ""))
	w.TryApply().Succeeds()
	w.Sim.Call("POST", "/v3/templates", string(w.Sim.Requests(simulator.RouteRequestBuild)[0].Body))
	tftest.Equal(t, "is marked", fixture.TheTemplate(w).Tags["tf-creating"] != "", true)
	rival := tftest.On(t, w.Sim, w.URL).Config(fixture.TemplateThatRuns("b", ""))
	fixture.CheckApplyRefused(rival, "", "already exists", "import {", w.Attr(fixture.App, "id"))
}

func TestACreateThatCannotRemoveTheMarkIsCarriedOn(t *testing.T) {
	w := fixture.OnCloud(t).Config(fixture.TemplateThatRuns("a", ""))
	w.Sim.Inject(simulator.Fault{Route: simulator.RouteDeleteTags, Reply: simulator.ErrorReply(400, "refused")})
	w.TryApply().Fails("tf-creating")
	w.Apply()
	hasOnlyFinishedTags(w)
}
