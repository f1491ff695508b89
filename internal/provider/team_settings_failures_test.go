package provider_test

import (
	"net/http"
	"testing"

	"github.com/e2b-tf/terraform-provider-e2b/internal/simulator"
	"github.com/e2b-tf/terraform-provider-e2b/internal/tftest"
)

func TestTeamSettingsSendRulesAgainAfterAKilledApply(t *testing.T) {
	w := onSelfHosted(t)
	config := func(rules string) string { return teamSettings(sandboxPolicy("all", "repair", rules)) }
	id := stray(w)
	w.Config(config(network(`allow_out = ["*.usgs.gov", "example.com"]`))).Apply()

	stored, killed := make(chan struct{}), make(chan struct{})
	w.Sim.Inject(simulator.Fault{Route: simulator.RouteUpdateNetwork, NodeFails: true, After: func(simulator.Request) { close(stored); <-killed }})
	apply := w.Config(config(usgsOnly)).StartApply()
	<-stored
	apply.Kill()
	apply.Wait()
	close(killed)
	canReach(w, id, "example.com", true)

	w.Apply()
	canReach(w, id, "example.com", false)
}

func TestTeamSettingsRepairAForkAndLeaveItsSource(t *testing.T) {
	w := onCloud(t).Config(sandbox("") + teamSettings(sandboxPolicy("all", "repair", usgsOnly)))
	w.Apply()
	w.Apply() // The first sweep may have come before the sandbox started.
	source := theSandbox(w).ID
	fork := w.Sim.Fork(source)

	w.Apply().Says("share Terraform's marker", fork)
	canReach(w, fork, "example.com", false)
	canReach(w, source, "example.com", true)
}

func TestTeamSettingsPauseAndNameEverySandboxWhoseRepairIsForbidden(t *testing.T) {
	w := onCloud(t).Config(teamSettings(sandboxPolicy("all", "pause", usgsOnly)))
	w.Apply()
	ids := w.Sim.SeedSandboxes(8, simulator.SandboxSeed{})
	w.Sim.Inject(simulator.Fault{Route: simulator.RouteUpdateNetwork, Times: simulator.Always, Reply: simulator.ErrorReply(http.StatusForbidden, "not for this key")})

	w.TryApply().Fails(append(ids, "not for this key")...)
	tftest.Equal(t, "running", w.Attr(settings, "running_sandboxes"), "0")
	w.Settled()
}

func TestTeamSettingsFailWhenTheirFirstPauseLosesASandbox(t *testing.T) {
	w := onCloud(t).Config(teamSettings(sandboxPolicy("all", "pause", "max_cpu_count = 1")))
	id := stray(w)
	w.Sim.Inject(simulator.Fault{Route: simulator.RoutePauseSandbox, NodeFails: true})
	w.TryApply().Fails(id)
	w.Apply()
}

func TestTeamSettingsPauseARunningSandboxThatTheRepairDoesNotFind(t *testing.T) {
	w := onCloud(t).Config(teamSettings(sandboxPolicy("all", "pause", usgsOnly)))
	id := stray(w)
	notFound := simulator.ErrorReply(http.StatusNotFound, `Sandbox "`+id+`" doesn't exist or you don't have access to it`)
	w.Sim.Inject(simulator.Fault{Route: simulator.RouteUpdateNetwork, Times: simulator.Always, Reply: notFound})
	w.TryApply().Says("narrowing its egress", id)
	tftest.Equal(t, "state", theSandbox(w).State, simulator.Paused)
}
