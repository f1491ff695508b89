package provider_test

import (
	"fmt"
	"testing"

	"github.com/e2b-tf/terraform-provider-e2b/internal/simulator"
	"github.com/e2b-tf/terraform-provider-e2b/internal/tftest"
)

const tokenSecret = "e2b_secret.token"

func secretOf(value string, version int, more string) string {
	return declare(tokenSecret, `name = "token"`, "value_wo = "+value, fmt.Sprint("value_wo_version = ", version), more)
}

func theSecret(w *tftest.Workspace) simulator.Secret {
	w.T.Helper()
	return tftest.Only(w.T, "secret", w.Sim.Secrets())
}

func secretIs(w *tftest.Workspace, value string, version int) {
	w.T.Helper()
	secret := theSecret(w)
	tftest.Equal(w.T, "value, version and current_version",
		fmt.Sprint(secret.Value, " ", secret.Version, " ", w.Attr(tokenSecret, "current_version")), fmt.Sprint(value, " ", version, " ", version))
}

func TestASecretReachesRequestsAndRotatesWithoutTheSandbox(t *testing.T) {
	w := onCloud(t)
	user := sandbox(network(`request_headers = { "api.example.com" = { Authorization = "Bearer ${e2b_secret.token.placeholder}" } }`)) +
		`output "placeholder" { value = e2b_secret.token.placeholder }`
	w.Config(secretOf(`"one"`, 1, "")+user).Run("plan", "-no-color").Succeeds().Says(`placeholder = "${e2b.secrets.token}"`)
	w.Apply()
	tftest.Equal(t, "headers in force", theSandbox(w).InForce.Headers("api.example.com"), map[string]string{"Authorization": "Bearer ${e2b.secrets.token}"})
	secretIs(w, "one", 1)

	w.Config(secretOf(`"two"`, 1, "") + user).Settled()
	w.Sim.Inject(simulator.Fault{Route: simulator.RouteUpdateSecret, LoseReply: true})
	w.Config(secretOf(`"two"`, 2, "") + user).Apply().Does("update " + tokenSecret)
	secretIs(w, "two", 3)

	meddle(w, "POST", "/secrets/token", `{"value": "theirs"}`)
	w.TryApply("-refresh-only").Succeeds().Says("at version 4")
	w.Apply().Does("update " + tokenSecret)
	secretIs(w, "two", 5)

	meddle(w, "POST", "/secrets/token", `{"value": "theirs"}`)
	w.Config(secretOf(`"two"`, 2, "lifecycle { ignore_changes = [value_wo_version] }") + user).Settled()
	w.Destroy()
	tftest.Equal(t, "secrets", w.Sim.Secrets(), nil)
}

func TestASecretsMetadata(t *testing.T) {
	w := onSelfHosted(t)
	for _, same := range []string{"metadata = {}", "", "metadata = { a = null }"} {
		w.Config(secretOf(`"one"`, 1, same)).Apply()
	}
	secretIs(w, "one", 1)
	w.Config(secretOf(`"one"`, 1, `metadata = { a = "b" }`)).Apply().Does("update " + tokenSecret)
	tftest.Equal(t, "metadata", theSecret(w).Metadata, map[string]string{"a": "b"})
	w.Config(secretOf(`"one"`, 1, "")).Apply()
	tftest.Equal(t, "metadata", theSecret(w).Metadata, nil)

	w.Config(secretOf(`"one"`, 1, `metadata = { for i in range(32) : i => "" }`)).Apply("-replace=" + tokenSecret).Omits("already exists")
	tftest.Equal(t, "entries", len(theSecret(w).Metadata), 32)
}

func TestAnExistingSecretIsRefusedAndImported(t *testing.T) {
	config := secretOf(`"ours"`, 1, `metadata = { a = "b" }`)
	w := onCloud(t).Config(config)
	meddle(w, "POST", "/secrets", `{"name": "token", "value": "theirs", "metadata": {"a": "b"}}`)
	w.Plan().Says("already exists")
	w.Sim.Inject(simulator.Fault{Route: simulator.RouteCreateSecret, LoseReply: true})
	for range 2 {
		w.TryApply().Fails("to = e2b_secret.NAME", fmt.Sprintf("id = %q", theSecret(w).ID))
	}
	tftest.Equal(t, "value", theSecret(w).Value, "theirs")

	w.Config(config + importBlock(tokenSecret, "token")).Apply().Does("update " + tokenSecret)
	secretIs(w, "ours", 2)
}

func TestASecretThatIsRotatedElsewhereIsNeverOverwritten(t *testing.T) {
	w := onCloud(t)
	w.Config(secretOf(`"bootstrap"`, 1, "lifecycle { ignore_changes = [value_wo_version] }")).Apply()
	meddle(w, "POST", "/secrets/"+theSecret(w).ID, `{"value": "rotated", "metadata": {"rotated_by": "job"}}`)
	w.TryApply().Fails("undo a rotation")
	w.Plan("-destroy")
	w.Config(secretOf(`"bootstrap"`, 1, "lifecycle { ignore_changes = [value_wo_version, metadata] }")).Apply()
	secretIs(w, "rotated", 2)
}

func TestASavedPlanDoesNotUndoARotation(t *testing.T) {
	w := onCloud(t)
	w.Config(secretOf(`"bootstrap"`, 1, "")).Apply()
	w.Config(secretOf(`"bootstrap"`, 1, `metadata = { owner = "forestry" }`)).Plan("-out=saved")
	meddle(w, "POST", "/secrets/"+theSecret(w).ID, `{"value": "rotated"}`)
	w.TryApply("saved").Fails("undo a rotation")
	tftest.Equal(t, "value", theSecret(w).Value, "rotated")
}
