package provider_test

import (
	"testing"

	"github.com/e2b-tf/terraform-provider-e2b/internal/simulator"
	"github.com/e2b-tf/terraform-provider-e2b/internal/tftest"
)

func TestRulesStoredByAKilledRunAreSentAgain(t *testing.T) {
	w := onSelfHosted(t)
	w.Config(sandbox(network(`allow_out = ["github.com", "evil.com"]`))).TryApply().Succeeds()
	stored, killed := make(chan struct{}), make(chan struct{})
	w.Sim.Inject(simulator.Fault{Route: simulator.RouteUpdateNetwork, NodeFails: true, After: func(simulator.Request) { close(stored); <-killed }})
	apply := w.Config(sandbox(network(`allow_out = ["github.com"]`))).StartApply()
	<-stored
	apply.Kill()
	apply.Wait()
	close(killed)
	reaches(w, "github.com evil.com")

	w.TryApply("-refresh-only").Succeeds()
	w.Plan("-out=saved.tfplan").Does("update " + box).Says("sends the network again")
	w.Apply("saved.tfplan")
	reaches(w, "github.com")
}

func TestALiftedInternetBlockIsDrift(t *testing.T) {
	w := onCloud(t)
	config := sandbox(network("allow_internet_access = false"))
	w.Config(config).Apply()
	id := w.Attr(box, "id")
	meddle(w, "PUT", "/sandboxes/"+id+"/network", `{}`)
	w.Config(config + "data \"e2b_sandbox\" \"box\" { id = \"" + id + "\" }\n" +
		"output \"open\" { value = \"open: ${data.e2b_sandbox.box.network.allow_internet_access}\" }")
	w.Run("plan", "-no-color").Succeeds().Says("open: true")

	w.Config(config).Apply().Does("update " + box)
	reaches(w, "")
	meddle(w, "PUT", "/sandboxes/"+id+"/network", `{}`)
	w.Plan().Does("update " + box)
}

func TestAnInternetBlockWithoutTheDenyAllIsClosedOnce(t *testing.T) {
	w := onCloud(t)
	w.Config(sandbox(network("allow_internet_access = false\nallow_unlisted = true\nallow_public_traffic = false\n" + `allow_out = ["192.0.2.1"]`))).Apply()
	// This is how version 0.1.0 left such a sandbox.
	meddle(w, "PUT", "/sandboxes/"+w.Attr(box, "id")+"/network", `{"allowOut": ["192.0.2.1"], "allow_internet_access": false}`)
	w.Apply().Does("update " + box).Says("may have internet access")
	tftest.Equal(t, "deny list", theSandbox(w).Network.DenyOut, []string{"0.0.0.0/0"})
}
