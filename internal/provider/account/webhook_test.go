package account_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/fixture"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/simulator"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/tftest"
)

func TestAWebhookChangesInPlace(t *testing.T) {
	w := fixture.OnCloud(t)
	w.Config(fixture.WebhookOf(`"one"`, 1, "")).Apply()
	want := fixture.TheWebhook(w)
	tftest.Equal(t, "enabled", want.Enabled, true)

	fixture.CallAsTeammate(w, "PATCH", "/events/webhooks/"+want.ID, `{"name": "x", "url": "https://example.org", "events": ["sandbox.lifecycle.paused"], "enabled": false}`)
	w.Config(fixture.WebhookOf(`"two"`, 1, "")).Apply().Does("update " + fixture.AuditHook)
	tftest.Equal(t, "mended, with the old secret", fixture.TheWebhook(w), want)

	w.Config(strings.Replace(fixture.WebhookOf(`"two"`, 2, "enabled = false"), `"audit"`+"\n", `"renamed"`+"\n", 1)).Apply().Does("update " + fixture.AuditHook)
	want.Name, want.Secret, want.Enabled = "renamed", "two", false
	tftest.Equal(t, "changed", fixture.TheWebhook(w), want)
}

func TestAnExistingWebhookIsRefusedAndImported(t *testing.T) {
	const theirs = `{"name": "audit", "url": "https://example.org", "events": ["sandbox.lifecycle.paused"], "signatureSecret": "theirs"}`
	w := fixture.OnCloud(t).Config(fixture.WebhookOf(`"ours"`, 1, ""))
	// Theirs arrives while our create goes unanswered.
	w.Sim.Inject(simulator.Fault{Route: simulator.RouteCreateWebhook, Drop: true, Before: func(simulator.Request) { w.Sim.Call("POST", "/events/webhooks", theirs) }})
	for range 2 {
		w.TryApply().Fails("to = e2b_webhook.NAME", fmt.Sprintf("id = %q", fixture.TheWebhook(w).ID))
	}
	w.Import(fixture.AuditHook, "audit")
	w.Apply().Does("update " + fixture.AuditHook)
	tftest.Equal(t, "secret", fixture.TheWebhook(w).Secret, "ours")

	fixture.CallAsTeammate(w, "POST", "/events/webhooks", theirs)
	fixture.RemoveFromState(w, fixture.AuditHook)
	w.Run("import", "-no-color", fixture.AuditHook, "audit").Fails("more than one", w.Sim.Webhooks()[1].ID)
}
