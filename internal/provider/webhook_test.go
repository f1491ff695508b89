package provider_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/e2b-tf/terraform-provider-e2b/internal/simulator"
	"github.com/e2b-tf/terraform-provider-e2b/internal/tftest"
)

const auditHook = "e2b_webhook.audit"

func webhookOf(secret string, version int, more string) string {
	return declare(auditHook, `name = "audit"`, `url = "https://example.com/e2b"`, `events = ["sandbox.lifecycle.killed"]`,
		"signature_secret_wo = "+secret, fmt.Sprint("signature_secret_wo_version = ", version), more)
}

func theWebhook(w *tftest.Workspace) simulator.Webhook {
	w.T.Helper()
	return tftest.Only(w.T, "webhook", w.Sim.Webhooks())
}

func TestAWebhookChangesInPlace(t *testing.T) {
	w := onCloud(t)
	w.Config(webhookOf(`"one"`, 1, "")).Apply()
	want := theWebhook(w)
	tftest.Equal(t, "enabled", want.Enabled, true)

	meddle(w, "PATCH", "/events/webhooks/"+want.ID, `{"name": "x", "url": "https://example.org", "events": ["sandbox.lifecycle.paused"], "enabled": false}`)
	w.Config(webhookOf(`"two"`, 1, "")).Apply().Does("update " + auditHook)
	tftest.Equal(t, "mended, with the old secret", theWebhook(w), want)

	w.Config(strings.Replace(webhookOf(`"two"`, 2, "enabled = false"), `"audit"`+"\n", `"renamed"`+"\n", 1)).Apply().Does("update " + auditHook)
	want.Name, want.Secret, want.Enabled = "renamed", "two", false
	tftest.Equal(t, "changed", theWebhook(w), want)
}

func TestAnExistingWebhookIsRefusedAndImported(t *testing.T) {
	const theirs = `{"name": "audit", "url": "https://example.org", "events": ["sandbox.lifecycle.paused"], "signatureSecret": "theirs"}`
	w := onCloud(t).Config(webhookOf(`"ours"`, 1, ""))
	// Theirs arrives while our create goes unanswered.
	w.Sim.Inject(simulator.Fault{Route: simulator.RouteCreateWebhook, Drop: true, Before: func(simulator.Request) { w.Sim.Call("POST", "/events/webhooks", theirs) }})
	for range 2 {
		w.TryApply().Fails("to = e2b_webhook.NAME", fmt.Sprintf("id = %q", theWebhook(w).ID))
	}
	w.Import(auditHook, "audit")
	w.Apply().Does("update " + auditHook)
	tftest.Equal(t, "secret", theWebhook(w).Secret, "ours")

	meddle(w, "POST", "/events/webhooks", theirs)
	forget(w, auditHook)
	w.Run("import", "-no-color", auditHook, "audit").Fails("more than one", w.Sim.Webhooks()[1].ID)
}
