package provider_test

import (
	"fmt"
	"testing"

	"github.com/e2b-tf/terraform-provider-e2b/internal/simulator"
	"github.com/e2b-tf/terraform-provider-e2b/internal/tftest"
)

const ciKey = "e2b_api_key.ci"

func keyNamed(name string) string {
	return declare(ciKey, fmt.Sprintf("name = %q", name), "lifecycle { create_before_destroy = true }")
}

// theNewKey is the only key beside the simulator's own.
func theNewKey(w *tftest.Workspace) simulator.Key {
	w.T.Helper()
	return tftest.Only(w.T, "new key", w.Sim.APIKeys()[1:])
}

func TestAnAPIKeyIsRenamedRotatedAndImported(t *testing.T) {
	w := asOperator(onSelfHosted(t))
	w.Config(keyNamed("ci")).Apply()
	first := theNewKey(w)
	w.Config(keyNamed("deploy")).Apply().Does("update " + ciKey)
	tftest.Equal(t, "name and key", []string{theNewKey(w).Name, w.Attr(ciKey, "key")}, []string{"deploy", first.Value})
	tftest.Equal(t, "masked_key", w.Attr(ciKey, "masked_key"), first.Value[:6]+"..."+first.Value[40:])

	w.Apply("-replace=" + ciKey)
	tftest.Equal(t, "rotated", theNewKey(w).Value == w.Attr(ciKey, "key") && theNewKey(w).ID != first.ID, true)

	w.Env["E2B_TEAM_ID"] = simulator.OtherTeamID
	w.TryPlan().Fails("belongs to team", simulator.TeamID)
	w.TryApply("-destroy", "-refresh=false").Fails("belongs to team")

	forget(asOperator(w), ciKey)
	w.Import(ciKey, "deploy")
	w.Settled()
	w.Config(keyNamed("ci")).Apply().Does("update " + ciKey)
	tftest.Equal(t, "key", w.Attr(ciKey, "key"), "null")
}

func TestAKeyWhoseReplyIsLostIsDeletedAndNoOther(t *testing.T) {
	w := asOperator(onSelfHosted(t)).Config(keyNamed("ci") + providerBlock("max_retries = 0"))
	w.Sim.Inject(simulator.Fault{Route: simulator.RouteAdminCreateAPIKey, LoseReply: true, After: func(simulator.Request) {
		w.Sim.Call("POST", "/admin/teams/"+simulator.TeamID+"/api-keys", `{"name": "ci"}`, "X-Admin-Token", simulator.AdminToken)
	}})
	w.TryApply().Fails("was lost", "deleted")
	tftest.Equal(t, "someone else's key", theNewKey(w).Name, "ci")
	tftest.Equal(t, "state", w.Addresses(), nil)
}
