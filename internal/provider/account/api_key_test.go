package account_test

import (
	"testing"

	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/fixture"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/simulator"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/tftest"
)

func TestAnAPIKeyIsRenamedRotatedAndImported(t *testing.T) {
	w := fixture.AsOperator(fixture.OnSelfHosted(t))
	w.Config(fixture.KeyNamed("ci")).Apply()
	first := fixture.TheNewKey(w)
	w.Config(fixture.KeyNamed("deploy")).Apply().Does("update " + fixture.CIKey)
	tftest.Equal(t, "name and key", []string{fixture.TheNewKey(w).Name, w.Attr(fixture.CIKey, "key")}, []string{"deploy", first.Value})
	tftest.Equal(t, "masked_key", w.Attr(fixture.CIKey, "masked_key"), first.Value[:6]+"..."+first.Value[40:])

	w.Apply("-replace=" + fixture.CIKey)
	tftest.Equal(t, "rotated", fixture.TheNewKey(w).Value == w.Attr(fixture.CIKey, "key") && fixture.TheNewKey(w).ID != first.ID, true)

	w.Env["E2B_TEAM_ID"] = simulator.OtherTeamID
	w.TryPlan().Fails("belongs to team", simulator.TeamID)
	w.TryApply("-destroy", "-refresh=false").Fails("belongs to team")

	fixture.RemoveFromState(fixture.AsOperator(w), fixture.CIKey)
	w.Import(fixture.CIKey, "deploy")
	w.Settled()
	w.Config(fixture.KeyNamed("ci")).Apply().Does("update " + fixture.CIKey)
	tftest.Equal(t, "key", w.Attr(fixture.CIKey, "key"), "null")
}

func TestAKeyWhoseReplyIsLostIsDeletedAndNoOther(t *testing.T) {
	w := fixture.AsOperator(fixture.OnSelfHosted(t)).Config(fixture.KeyNamed("ci") + fixture.ProviderBlock("max_retries = 0"))
	w.Sim.Inject(simulator.Fault{Route: simulator.RouteAdminCreateAPIKey, LoseReply: true, After: func(simulator.Request) {
		w.Sim.Call("POST", "/admin/teams/"+simulator.TeamID+"/api-keys", `{"name": "ci"}`, "X-Admin-Token", simulator.AdminToken)
	}})
	w.TryApply().Fails("was lost", "deleted")
	tftest.Equal(t, "someone else's key", fixture.TheNewKey(w).Name, "ci")
	tftest.Equal(t, "state", w.Addresses(), nil)
}
