package provider_test

import (
	"fmt"
	"testing"

	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/fixture"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/simulator"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/tftest"
)

var smallResourceAddresses = []string{fixture.CIKey, fixture.TokenSecret, fixture.Snap, fixture.ProdTag, fixture.DataVolume, fixture.AuditHook}

// everyStoredKind seeds what a snapshot and a tag need, and declares one resource of each kind.
func everyStoredKind(w *tftest.Workspace) string {
	source := fixture.AsOperator(w).Sim.SeedSandboxes(1, simulator.SandboxSeed{})[0]
	build := w.Sim.SeedTemplate(simulator.TemplateSeed{Name: "app"})
	return fixture.KeyNamed("ci") + fixture.SecretOf(`"one"`, 1, "") + fixture.SnapshotOf(source, "snap") + fixture.TagOf("app", "prod", build.ID) +
		fixture.VolumeNamed("data") + fixture.WebhookOf(`"one"`, 1, "")
}

func TestSmallResourcesImportByIdentity(t *testing.T) {
	tftest.NeedsTerraform(t, "1.12", "resource identity")
	w := fixture.OnCloud(t)
	config := everyStoredKind(w)
	w.Config(config).Apply()
	ids := map[string]string{}
	for _, address := range smallResourceAddresses {
		ids[address] = w.Attr(address, "id")
		config += fixture.ImportByIdentityBlock(address, ids[address])
	}
	fixture.RemoveFromState(w, smallResourceAddresses...)
	w.Config(config).Apply().Does("import "+fixture.CIKey, "update "+fixture.TokenSecret, "update "+fixture.Snap, "update "+fixture.ProdTag, "import "+fixture.DataVolume, "update "+fixture.AuditHook)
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

	sim.Call("DELETE", "/api-keys/"+w.Attr(fixture.CIKey, "id"), "", "X-Admin-Token", simulator.AdminToken, "X-Team-ID", simulator.TeamID)
	fixture.CallAsTeammate(w, "DELETE", "/secrets/token", "")
	fixture.CallAsTeammate(w, "DELETE", "/templates/snap", "")
	fixture.CallAsTeammate(w, "DELETE", "/templates/tags", `{"name": "app", "tags": ["prod"]}`)
	fixture.CallAsTeammate(w, "DELETE", "/volumes/"+w.Attr(fixture.DataVolume, "id"), "")
	fixture.CallAsTeammate(w, "DELETE", "/events/webhooks/"+w.Attr(fixture.AuditHook, "id"), "")
	w.Plan().Does("create "+fixture.CIKey, "create "+fixture.TokenSecret, "create "+fixture.Snap, "create "+fixture.ProdTag, "create "+fixture.DataVolume, "create "+fixture.AuditHook)
	w.TryApply("-destroy", "-refresh=false").Succeeds()
}

func TestSmallResourcesPlanWithUnknownValues(t *testing.T) {
	w := fixture.AsOperator(fixture.OnCloud(t))
	source, build := w.Sim.SeedSandboxes(1, simulator.SandboxSeed{})[0], w.Sim.SeedTemplate(simulator.TemplateSeed{Name: "app"})
	late := func(name string) string { return name + " = terraform_data.late.output." + name }
	config := fixture.UnknownUntilApply(fmt.Sprintf(`{ api_url = %q, name = "late", metadata = { a = "b" }, value_wo = "v", sandbox_id = %q,
		template = "app", tag = "prod", build_id = %q, url = "https://example.com", events = ["sandbox.lifecycle.killed"] }`, w.URL, source, build.ID)) +
		fixture.Declare(fixture.CIKey, late("name")) + fixture.Declare(fixture.DataVolume, late("name")) + fixture.Declare(fixture.Snap, late("name"), late("sandbox_id")) +
		fixture.Declare(fixture.TokenSecret, late("name"), late("metadata"), late("value_wo"), "value_wo_version = 1") +
		fixture.Declare(fixture.ProdTag, late("template"), late("tag"), late("build_id")) +
		fixture.Declare(fixture.AuditHook, late("name"), late("url"), late("events"), `signature_secret_wo = "s"`, "signature_secret_wo_version = 1")
	w.Config(config).Plan()
	tftest.Equal(t, "requests during the plan", len(w.Sim.Requests()), 0)
	w.Config(config + fixture.ProviderBlock(late("api_url"))).Apply()
	tftest.Equal(t, "placeholder", w.Attr(fixture.TokenSecret, "placeholder"), "${e2b.secrets.late}")
}

func TestBadSnapshotAndTagArguments(t *testing.T) {
	const build = "aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa"
	fixture.CheckRefusals(t, map[string]fixture.BadInput{
		"a snapshot's arguments": fixture.Bad(fixture.SnapshotOf("i-1", "snap:v2"), "without a team or a tag", "Invalid sandbox ID"),
		"a tag's arguments":      fixture.Bad(fixture.TagOf("app:v1", "tf-creating", "v1"), "without a tag", "keeps this tag", "must be a UUID"),
		"a tag like an ID":       fixture.Bad(fixture.TagOf("app", build, build), "take it for a build ID"),
	})
}
