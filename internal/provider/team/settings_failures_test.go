package team_test

import (
	"net/http"
	"testing"

	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/fixture"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/simulator"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/tftest"
)

func TestTeamSettingsSendRulesAgainAfterAKilledApply(t *testing.T) {
	w := fixture.OnSelfHosted(t)
	config := func(rules string) string { return fixture.TeamSettings(fixture.SandboxPolicy("all", "repair", rules)) }
	id := fixture.StraySandbox(w)
	w.Config(config(fixture.NetworkBlock(`allow_out = ["*.usgs.gov", "example.com"]`))).Apply()

	stored, killed := make(chan struct{}), make(chan struct{})
	w.Sim.Inject(simulator.Fault{Route: simulator.RouteUpdateNetwork, NodeFails: true, After: func(simulator.Request) { close(stored); <-killed }})
	apply := w.Config(config(fixture.USGSOnly)).StartApply()
	<-stored
	apply.Kill()
	apply.Wait()
	close(killed)
	fixture.CheckCanReach(w, id, "example.com", true)

	w.Apply()
	fixture.CheckCanReach(w, id, "example.com", false)
}

func TestTeamSettingsRepairAForkAndLeaveItsSource(t *testing.T) {
	w := fixture.OnCloud(t).Config(fixture.Sandbox("") + fixture.TeamSettings(fixture.SandboxPolicy("all", "repair", fixture.USGSOnly)))
	w.Apply()
	w.Apply() // The first sweep may have come before the sandbox started.
	source := fixture.TheSandbox(w).ID
	fork := w.Sim.Fork(source)

	w.Apply().Says("share Terraform's marker", fork)
	fixture.CheckCanReach(w, fork, "example.com", false)
	fixture.CheckCanReach(w, source, "example.com", true)
}

func TestTeamSettingsPauseAndNameEverySandboxWhoseRepairIsForbidden(t *testing.T) {
	w := fixture.OnCloud(t).Config(fixture.TeamSettings(fixture.SandboxPolicy("all", "pause", fixture.USGSOnly)))
	w.Apply()
	ids := w.Sim.SeedSandboxes(8, simulator.SandboxSeed{})
	w.Sim.Inject(simulator.Fault{Route: simulator.RouteUpdateNetwork, Times: simulator.Always, Reply: simulator.ErrorReply(http.StatusForbidden, "not for this key")})

	w.TryApply().Fails(append(ids, "not for this key")...)
	tftest.Equal(t, "running", w.Attr(settings, "running_sandboxes"), "0")
	w.Settled()
}

func TestTeamSettingsFailWhenTheirFirstPauseLosesASandbox(t *testing.T) {
	w := fixture.OnCloud(t).Config(fixture.TeamSettings(fixture.SandboxPolicy("all", "pause", "max_cpu_count = 1")))
	id := fixture.StraySandbox(w)
	w.Sim.Inject(simulator.Fault{Route: simulator.RoutePauseSandbox, NodeFails: true})
	w.TryApply().Fails(id)
	w.Apply()
}

func TestTeamSettingsPauseARunningSandboxThatTheRepairDoesNotFind(t *testing.T) {
	w := fixture.OnCloud(t).Config(fixture.TeamSettings(fixture.SandboxPolicy("all", "pause", fixture.USGSOnly)))
	id := fixture.StraySandbox(w)
	notFound := simulator.ErrorReply(http.StatusNotFound, `Sandbox "`+id+`" doesn't exist or you don't have access to it`)
	w.Sim.Inject(simulator.Fault{Route: simulator.RouteUpdateNetwork, Times: simulator.Always, Reply: notFound})
	w.TryApply().Says("narrowing its egress", id)
	tftest.Equal(t, "state", fixture.TheSandbox(w).State, simulator.Paused)
}
