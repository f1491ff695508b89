package account_test

import (
	"strings"
	"testing"

	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/fixture"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/simulator"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/tftest"
)

func TestAMissingFeatureIsSaidAtOnce(t *testing.T) {
	tftest.OnBoth(t, func(t *testing.T, w *tftest.Workspace) {
		w.Sim.SetFeatures(simulator.Features{NoSecrets: true, NoWebhooks: true, NoVolumes: true})
		w.Config(fixture.SecretOf(`"one"`, 1, "")).TryPlan().Fails("Secrets are not available", "switched off")
		w.Config(fixture.WebhookOf(`"one"`, 1, "")).TryPlan().Fails("/events/webhooks", "the feature")
		tftest.Equal(t, "requests", len(w.Sim.Requests()), 2)
		w.Config(fixture.VolumeNamed("data")).TryApply().Fails("volumes is not enabled", "switched off")
		tftest.Equal(t, "tries", len(w.Sim.Requests(simulator.RouteCreateVolume)), 1)
	})
}

func TestBadArguments(t *testing.T) {
	secretNamed := func(name string) string {
		return strings.Replace(fixture.SecretOf(`"v"`, 1, ""), `name = "token"`, "name = "+name, 1)
	}
	hookWith := func(old, changed string) string {
		return strings.Replace(fixture.WebhookOf(`"s"`, 1, ""), old, changed, 1)
	}
	fixture.CheckRefusals(t, map[string]fixture.BadInput{
		"names": fixture.Bad(secretNamed(`"My Token"`)+fixture.VolumeNamed("a b")+fixture.KeyNamed(" "),
			`"my-token"`, "Invalid volume name", "must not be empty"),
		"empty secrets": fixture.Bad(fixture.SecretOf(`""`, 1, "")+fixture.WebhookOf("null", 1, ""), "must not be empty", "signature_secret_wo"),
		"a secret too large": fixture.Bad(fixture.SecretOf(`format("%070000d", 1)`, 1, `metadata = { for i in range(33) : i => "" }`),
			"at most 65536", "32 entries"),
		"a bare host":      fixture.Bad(hookWith("https://", ""), "Invalid webhook URL"),
		"a misspelt event": fixture.Bad(hookWith("sandbox.lifecycle.killed", "killed"), "sandbox.lifecycle.killed"),
		"no events":        fixture.Bad(hookWith(`"sandbox.lifecycle.killed"`, ""), "at least 1"),
		"no admin token":   fixture.Bad(fixture.KeyNamed("ci"), "admin_token and team_id"),
	})
}
