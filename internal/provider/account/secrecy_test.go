package account_test

import (
	"strings"
	"testing"

	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/fixture"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/simulator"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/tftest"
)

func TestSecretsReachNoStatePlanLogOrError(t *testing.T) {
	w := fixture.AsOperator(fixture.OnCloud(t))
	hidden := []string{"hush-value", "hush-signature", simulator.VolumeToken, simulator.AdminToken}
	w.Env["TF_VAR_value"], w.Env["TF_VAR_signature"] = hidden[0], hidden[1]
	w.Env["TF_LOG"], w.Env["TF_LOG_PATH"] = "TRACE", w.Path("trace.log")
	var plans string
	for version, routes := range [][]simulator.Route{
		{simulator.RouteCreateSecret, simulator.RouteCreateWebhook}, {simulator.RouteUpdateSecret, simulator.RouteUpdateWebhook},
	} {
		w.Config(`variable "value" { ephemeral = true }` + "\n" + `variable "signature" { ephemeral = true }` + "\n" +
			fixture.SecretOf("var.value", version, "") + fixture.WebhookOf("var.signature", version, "") + fixture.VolumeNamed("data") + fixture.KeyNamed("ci"))
		// These servers repeat what they were sent.
		for i, route := range routes {
			w.Sim.Inject(simulator.Fault{Route: route, Reply: simulator.ErrorReply(400, "bad: "+hidden[i])})
		}
		w.TryApply().Fails("bad: [redacted]").Omits(hidden...)
		w.Plan("-out=saved.tfplan").Omits(hidden...)
		plans += fixture.Unzipped(t, w.Path("saved.tfplan"))
		w.TryApply("saved.tfplan").Succeeds().Omits(hidden...)
	}
	log := w.Read("trace.log")
	for what, text := range map[string]string{"state": w.Read(tftest.StateFile), "log": log, "plan": plans} {
		for _, secret := range hidden {
			tftest.Equal(t, "the "+what+" holds "+secret, strings.Contains(text, secret), false)
		}
	}
	tftest.Equal(t, "the log holds the new API key", strings.Contains(log, w.Attr(fixture.CIKey, "key")), false)
	tftest.Equal(t, "the log holds the calls", strings.Contains(log, "/events/webhooks"), true)
	tftest.Equal(t, "what E2B got", []string{fixture.TheSecret(w).Value, fixture.TheWebhook(w).Secret}, hidden[:2])
}
