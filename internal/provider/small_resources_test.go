package provider_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/e2b-tf/terraform-provider-e2b/internal/simulator"
	"github.com/e2b-tf/terraform-provider-e2b/internal/tftest"
)

// declare gives the resource at an address, such as "e2b_volume.data", these arguments.
func declare(address string, arguments ...string) string {
	kind, name, _ := strings.Cut(address, ".")
	return fmt.Sprintf("resource %q %q {\n%s\n}\n", kind, name, strings.Join(arguments, "\n"))
}

func forget(w *tftest.Workspace, addresses ...string) {
	w.T.Helper()
	w.Run(append([]string{"state", "rm"}, addresses...)...).Succeeds()
}

func asOperator(w *tftest.Workspace) *tftest.Workspace {
	w.Env["E2B_ADMIN_TOKEN"], w.Env["E2B_TEAM_ID"] = simulator.AdminToken, simulator.TeamID
	return w
}

var smallResourceAddresses = []string{ciKey, tokenSecret, snap, prodTag, dataVolume, auditHook}

// everyStoredKind seeds what a snapshot and a tag need, and declares one resource of each kind.
func everyStoredKind(w *tftest.Workspace) string {
	source := asOperator(w).Sim.SeedSandboxes(1, simulator.SandboxSeed{})[0]
	build := w.Sim.SeedTemplate(simulator.TemplateSeed{Name: "app"})
	return keyNamed("ci") + secretOf(`"one"`, 1, "") + snapshotOf(source, "snap") + tagOf("app", "prod", build.ID) +
		volumeNamed("data") + webhookOf(`"one"`, 1, "")
}

func TestSmallResourcesImportByIdentity(t *testing.T) {
	tftest.NeedsTerraform(t, "1.12", "resource identity")
	w := onCloud(t)
	config := everyStoredKind(w)
	w.Config(config).Apply()
	ids := map[string]string{}
	for _, address := range smallResourceAddresses {
		ids[address] = w.Attr(address, "id")
		config += identityBlock(address, ids[address])
	}
	forget(w, smallResourceAddresses...)
	w.Config(config).Apply().Does("import "+ciKey, "update "+tokenSecret, "update "+snap, "update "+prodTag, "import "+dataVolume, "update "+auditHook)
	for address, id := range ids {
		tftest.Equal(t, "id of "+address, w.Attr(address, "id"), id)
	}
}

func TestSmallResourcesLeaveStateOnlyWhenTrulyGone(t *testing.T) {
	t.Parallel()
	sim := simulator.New(simulator.Config{})
	w := tftest.On(t, sim, tftest.Listen(t, sim))
	w.Config(everyStoredKind(w)).Apply()
	for words, reply := range map[string]*simulator.Reply{
		"an HTML page":    {Status: 404, Body: "<html>Not Found</html>"},
		"not from E2B":    {Status: 200, Body: "<html>Sign in</html>"},
		"lacks the route": simulator.ErrorReply(404, "validation error: no matching operation was found"),
		"switched off":    simulator.ErrorReply(403, "Secrets are not available for this team"),
	} {
		fault := sim.Inject(simulator.Fault{Reply: reply, Times: simulator.Always})
		w.TryApply().Fails(words)
		w.TryApply("-destroy", "-refresh=false").Fails(words)
		tftest.Equal(t, "state after "+words, w.Addresses(), smallResourceAddresses)
		fault.Remove()
	}

	sim.Call("DELETE", "/api-keys/"+w.Attr(ciKey, "id"), "", "X-Admin-Token", simulator.AdminToken, "X-Team-ID", simulator.TeamID)
	meddle(w, "DELETE", "/secrets/token", "")
	meddle(w, "DELETE", "/templates/snap", "")
	meddle(w, "DELETE", "/templates/tags", `{"name": "app", "tags": ["prod"]}`)
	meddle(w, "DELETE", "/volumes/"+w.Attr(dataVolume, "id"), "")
	meddle(w, "DELETE", "/events/webhooks/"+w.Attr(auditHook, "id"), "")
	w.Plan().Does("create "+ciKey, "create "+tokenSecret, "create "+snap, "create "+prodTag, "create "+dataVolume, "create "+auditHook)
	w.TryApply("-destroy", "-refresh=false").Succeeds()
}

func TestSmallResourcesPlanWithUnknownValues(t *testing.T) {
	w := asOperator(onCloud(t))
	source, build := w.Sim.SeedSandboxes(1, simulator.SandboxSeed{})[0], w.Sim.SeedTemplate(simulator.TemplateSeed{Name: "app"})
	late := func(name string) string { return name + " = terraform_data.late.output." + name }
	config := afterApply(fmt.Sprintf(`{ api_url = %q, name = "late", metadata = { a = "b" }, value_wo = "v", sandbox_id = %q,
		template = "app", tag = "prod", build_id = %q, url = "https://example.com", events = ["sandbox.lifecycle.killed"] }`, w.URL, source, build.ID)) +
		declare(ciKey, late("name")) + declare(dataVolume, late("name")) + declare(snap, late("name"), late("sandbox_id")) +
		declare(tokenSecret, late("name"), late("metadata"), late("value_wo"), "value_wo_version = 1") +
		declare(prodTag, late("template"), late("tag"), late("build_id")) +
		declare(auditHook, late("name"), late("url"), late("events"), `signature_secret_wo = "s"`, "signature_secret_wo_version = 1")
	w.Config(config).Plan()
	tftest.Equal(t, "requests during the plan", len(w.Sim.Requests()), 0)
	w.Config(config + providerBlock(late("api_url"))).Apply()
	tftest.Equal(t, "placeholder", w.Attr(tokenSecret, "placeholder"), "${e2b.secrets.late}")
}

func TestSmallResourcesSecretsReachNoStatePlanLogOrError(t *testing.T) {
	w := asOperator(onCloud(t))
	hidden := []string{"hush-value", "hush-signature", simulator.VolumeToken, simulator.AdminToken}
	w.Env["TF_VAR_value"], w.Env["TF_VAR_signature"] = hidden[0], hidden[1]
	w.Env["TF_LOG"], w.Env["TF_LOG_PATH"] = "TRACE", w.Path("trace.log")
	var plans string
	for version, routes := range [][]simulator.Route{
		{simulator.RouteCreateSecret, simulator.RouteCreateWebhook}, {simulator.RouteUpdateSecret, simulator.RouteUpdateWebhook},
	} {
		w.Config(`variable "value" { ephemeral = true }` + "\n" + `variable "signature" { ephemeral = true }` + "\n" +
			secretOf("var.value", version, "") + webhookOf("var.signature", version, "") + volumeNamed("data") + keyNamed("ci"))
		// These servers repeat what they were sent.
		for i, route := range routes {
			w.Sim.Inject(simulator.Fault{Route: route, Reply: simulator.ErrorReply(400, "bad: "+hidden[i])})
		}
		w.TryApply().Fails("bad: [redacted]").Omits(hidden...)
		w.Plan("-out=saved.tfplan").Omits(hidden...)
		plans += unzipped(t, w.Path("saved.tfplan"))
		w.TryApply("saved.tfplan").Succeeds().Omits(hidden...)
	}
	log := w.Read("trace.log")
	for what, text := range map[string]string{"state": w.Read(tftest.StateFile), "log": log, "plan": plans} {
		for _, secret := range hidden {
			tftest.Equal(t, "the "+what+" holds "+secret, strings.Contains(text, secret), false)
		}
	}
	tftest.Equal(t, "the log holds the new API key", strings.Contains(log, w.Attr(ciKey, "key")), false)
	tftest.Equal(t, "the log holds the calls", strings.Contains(log, "/events/webhooks"), true)
	tftest.Equal(t, "what E2B got", []string{theSecret(w).Value, theWebhook(w).Secret}, hidden[:2])
}

func TestAMissingFeatureIsSaidAtOnce(t *testing.T) {
	tftest.OnBoth(t, func(t *testing.T, w *tftest.Workspace) {
		w.Sim.SetFeatures(simulator.Features{NoSecrets: true, NoWebhooks: true, NoVolumes: true})
		w.Config(secretOf(`"one"`, 1, "")).TryPlan().Fails("Secrets are not available", "switched off")
		w.Config(webhookOf(`"one"`, 1, "")).TryPlan().Fails("/events/webhooks", "the feature")
		tftest.Equal(t, "requests", len(w.Sim.Requests()), 2)
		w.Config(volumeNamed("data")).TryApply().Fails("volumes is not enabled", "switched off")
		tftest.Equal(t, "tries", len(w.Sim.Requests(simulator.RouteCreateVolume)), 1)
	})
}

func TestBadStoredArguments(t *testing.T) {
	const build = "aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa"
	secretNamed := func(name string) string {
		return strings.Replace(secretOf(`"v"`, 1, ""), `name = "token"`, "name = "+name, 1)
	}
	hookWith := func(old, changed string) string { return strings.Replace(webhookOf(`"s"`, 1, ""), old, changed, 1) }
	refuses(t, map[string]badInput{
		"names": bad(secretNamed(`"My Token"`)+volumeNamed("a b")+snapshotOf("i-1", "snap:v2")+keyNamed(" "),
			`"my-token"`, "Invalid volume name", "without a team or a tag", "Invalid sandbox ID", "must not be empty"),
		"a secret named like an ID": bad(secretNamed(`"sec_x"`), "keeps the prefix"),
		"empty secrets":             bad(secretOf(`""`, 1, "")+webhookOf("null", 1, ""), "must not be empty", "signature_secret_wo"),
		"a secret too large": bad(secretOf(`format("%070000d", 1)`, 1, `metadata = { for i in range(33) : i => "" }`),
			"at most 65536", "32 entries"),
		"a bare host":       bad(hookWith("https://", ""), "Invalid webhook URL"),
		"a misspelt event":  bad(hookWith("sandbox.lifecycle.killed", "killed"), "sandbox.lifecycle.killed"),
		"no events":         bad(hookWith(`"sandbox.lifecycle.killed"`, ""), "at least 1"),
		"a tag's arguments": bad(tagOf("app:v1", "tf-creating", "v1"), "without a tag", "keeps this tag", "must be a UUID"),
		"a tag like an ID":  bad(tagOf("app", build, build), "take it for a build ID"),
		"no admin token":    bad(keyNamed("ci"), "admin_token and team_id"),
	})
}
