package account_test

import (
	"fmt"
	"testing"

	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/fixture"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/simulator"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/tftest"
)

func secretIs(w *tftest.Workspace, value string, version int) {
	w.T.Helper()
	secret := fixture.TheSecret(w)
	tftest.Equal(w.T, "value, version and current_version",
		fmt.Sprint(secret.Value, " ", secret.Version, " ", w.Attr(fixture.TokenSecret, "current_version")), fmt.Sprint(value, " ", version, " ", version))
}

func TestASecretReachesRequestsAndRotatesWithoutTheSandbox(t *testing.T) {
	w := fixture.OnCloud(t)
	user := fixture.Sandbox(fixture.NetworkBlock(`request_headers = { "api.example.com" = { Authorization = "Bearer ${e2b_secret.token.placeholder}" } }`)) +
		`output "placeholder" { value = e2b_secret.token.placeholder }`
	w.Config(fixture.SecretOf(`"one"`, 1, "")+user).Run("plan", "-no-color").Succeeds().Says(`placeholder = "${e2b.secrets.token}"`)
	w.Apply()
	tftest.Equal(t, "headers in force", fixture.TheSandbox(w).InForce.Headers("api.example.com"), map[string]string{"Authorization": "Bearer ${e2b.secrets.token}"})
	secretIs(w, "one", 1)

	w.Config(fixture.SecretOf(`"two"`, 1, "") + user).Settled()
	w.Sim.Inject(simulator.Fault{Route: simulator.RouteUpdateSecret, LoseReply: true})
	w.Config(fixture.SecretOf(`"two"`, 2, "") + user).Apply().Does("update " + fixture.TokenSecret)
	secretIs(w, "two", 3)

	fixture.CallAsTeammate(w, "POST", "/secrets/token", `{"value": "theirs"}`)
	w.TryApply("-refresh-only").Succeeds().Says("at version 4")
	w.Apply().Does("update " + fixture.TokenSecret)
	secretIs(w, "two", 5)

	fixture.CallAsTeammate(w, "POST", "/secrets/token", `{"value": "theirs"}`)
	w.Config(fixture.SecretOf(`"two"`, 2, "lifecycle { ignore_changes = [value_wo_version] }") + user).Settled()
	w.Destroy()
	tftest.Equal(t, "secrets", w.Sim.Secrets(), nil)
}

func TestASecretsMetadata(t *testing.T) {
	w := fixture.OnSelfHosted(t)
	for _, same := range []string{"metadata = {}", "", "metadata = { a = null }"} {
		w.Config(fixture.SecretOf(`"one"`, 1, same)).Apply()
	}
	secretIs(w, "one", 1)
	w.Config(fixture.SecretOf(`"one"`, 1, `metadata = { a = "b" }`)).Apply().Does("update " + fixture.TokenSecret)
	tftest.Equal(t, "metadata", fixture.TheSecret(w).Metadata, map[string]string{"a": "b"})
	w.Config(fixture.SecretOf(`"one"`, 1, "")).Apply()
	tftest.Equal(t, "metadata", fixture.TheSecret(w).Metadata, nil)

	w.Config(fixture.SecretOf(`"one"`, 1, `metadata = { for i in range(32) : i => "" }`)).Apply("-replace=" + fixture.TokenSecret).Omits("already exists")
	tftest.Equal(t, "entries", len(fixture.TheSecret(w).Metadata), 32)
}

func TestAnExistingSecretIsRefusedAndImported(t *testing.T) {
	config := fixture.SecretOf(`"ours"`, 1, `metadata = { a = "b" }`)
	w := fixture.OnCloud(t).Config(config)
	fixture.CallAsTeammate(w, "POST", "/secrets", `{"name": "token", "value": "theirs", "metadata": {"a": "b"}}`)
	w.Plan().Says("already exists")
	w.Sim.Inject(simulator.Fault{Route: simulator.RouteCreateSecret, LoseReply: true})
	for range 2 {
		w.TryApply().Fails("to = e2b_secret.NAME", fmt.Sprintf("id = %q", fixture.TheSecret(w).ID))
	}
	tftest.Equal(t, "value", fixture.TheSecret(w).Value, "theirs")

	w.Config(config + fixture.ImportBlock(fixture.TokenSecret, "token")).Apply().Does("update " + fixture.TokenSecret)
	secretIs(w, "ours", 2)
}

func TestASecretThatIsRotatedElsewhereIsNeverOverwritten(t *testing.T) {
	w := fixture.OnCloud(t)
	w.Config(fixture.SecretOf(`"bootstrap"`, 1, "lifecycle { ignore_changes = [value_wo_version] }")).Apply()
	fixture.CallAsTeammate(w, "POST", "/secrets/"+fixture.TheSecret(w).ID, `{"value": "rotated", "metadata": {"rotated_by": "job"}}`)
	w.TryApply().Fails("undo a rotation")
	w.Plan("-destroy")
	w.Config(fixture.SecretOf(`"bootstrap"`, 1, "lifecycle { ignore_changes = [value_wo_version, metadata] }")).Apply()
	secretIs(w, "rotated", 2)
}

func TestASavedPlanDoesNotUndoARotation(t *testing.T) {
	w := fixture.OnCloud(t)
	w.Config(fixture.SecretOf(`"bootstrap"`, 1, "")).Apply()
	w.Config(fixture.SecretOf(`"bootstrap"`, 1, `metadata = { owner = "forestry" }`)).Plan("-out=saved")
	fixture.CallAsTeammate(w, "POST", "/secrets/"+fixture.TheSecret(w).ID, `{"value": "rotated"}`)
	w.TryApply("saved").Fails("undo a rotation")
	tftest.Equal(t, "value", fixture.TheSecret(w).Value, "rotated")
}
