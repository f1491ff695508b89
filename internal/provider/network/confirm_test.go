package network_test

import (
	"testing"

	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/fixture"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/simulator"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/tftest"
)

func TestRulesStoredByAKilledRunAreSentAgain(t *testing.T) {
	w := fixture.OnSelfHosted(t)
	w.Config(fixture.Sandbox(fixture.NetworkBlock(`allow_out = ["github.com", "evil.com"]`))).TryApply().Succeeds()
	stored, killed := make(chan struct{}), make(chan struct{})
	w.Sim.Inject(simulator.Fault{Route: simulator.RouteUpdateNetwork, NodeFails: true, After: func(simulator.Request) { close(stored); <-killed }})
	apply := w.Config(fixture.Sandbox(fixture.NetworkBlock(`allow_out = ["github.com"]`))).StartApply()
	<-stored
	apply.Kill()
	apply.Wait()
	close(killed)
	fixture.CheckReaches(w, "github.com evil.com")

	w.TryApply("-refresh-only").Succeeds()
	w.Plan("-out=saved.tfplan").Does("update " + fixture.Box).Says("sends the network again")
	w.Apply("saved.tfplan")
	fixture.CheckReaches(w, "github.com")
}

func TestALiftedInternetBlockIsDrift(t *testing.T) {
	w := fixture.OnCloud(t)
	config := fixture.Sandbox(fixture.NetworkBlock("allow_internet_access = false"))
	w.Config(config).Apply()
	id := w.Attr(fixture.Box, "id")
	fixture.CallAsTeammate(w, "PUT", "/sandboxes/"+id+"/network", `{}`)
	w.Config(config + "data \"e2b_sandbox\" \"box\" { id = \"" + id + "\" }\n" +
		"output \"open\" { value = \"open: ${data.e2b_sandbox.box.network.allow_internet_access}\" }")
	w.Run("plan", "-no-color").Succeeds().Says("open: true")

	w.Config(config).Apply().Does("update " + fixture.Box)
	fixture.CheckReaches(w, "")
	fixture.CallAsTeammate(w, "PUT", "/sandboxes/"+id+"/network", `{}`)
	w.Plan().Does("update " + fixture.Box)
}

func TestAnInternetBlockWithoutTheDenyAllIsClosedOnce(t *testing.T) {
	w := fixture.OnCloud(t)
	w.Config(fixture.Sandbox(fixture.NetworkBlock("allow_internet_access = false\nallow_unlisted = true\nallow_public_traffic = false\n" + `allow_out = ["192.0.2.1"]`))).Apply()
	// This is how version 0.1.0 left such a sandbox.
	fixture.CallAsTeammate(w, "PUT", "/sandboxes/"+w.Attr(fixture.Box, "id")+"/network", `{"allowOut": ["192.0.2.1"], "allow_internet_access": false}`)
	w.Apply().Does("update " + fixture.Box).Says("may have internet access")
	tftest.Equal(t, "deny list", fixture.TheSandbox(w).Network.DenyOut, []string{"0.0.0.0/0"})
}
