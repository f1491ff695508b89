package team_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/fixture"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/reference"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/simulator"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/tftest"
)

const settings = "e2b_team_settings.this"

func TestTeamSettingsAuditOnlyWarns(t *testing.T) {
	w := fixture.OnCloud(t).Config(fixture.TeamSettings(`
max_running_sandboxes = 20
max_hourly_cost_usd   = 0.1
sandbox_policy {
  name              = "all"
  required_metadata = ["owner"]
  `+fixture.USGSOnly+`
}`) + `
check "policy" {
  assert {
    condition     = e2b_team_settings.this.violation_count == 0
    error_message = "Some sandboxes are astray."
  }
}`)
	tftest.Equal(t, "warnings for an empty team", slices.DeleteFunc(w.Apply().Warnings, func(summary string) bool {
		return summary == "Check block assertion known after apply"
	}), nil)

	ids := slices.Sorted(slices.Values(w.Sim.SeedSandboxes(120, simulator.SandboxSeed{})))
	w.TryApply().Succeeds().Does().Says(
		`Sandboxes break the policy "all"`, "network: 120 sandboxes (audited only) "+ids[0]+" can reach the whole internet also "+ids[1], "and 115 more",
		"The team runs 120 sandboxes", "an estimated $13.068 an hour", "Some sandboxes are astray.",
	).Omits(ids[5])
	tftest.Equal(t, "count", w.Attr(settings, "violation_count"), "240")
	tftest.Equal(t, "the 100th", w.Attr(settings, "violations", "99"),
		`{"detail":"lacks the metadata owner","policy":"all","rule":"required_metadata","sandbox_id":"`+ids[49]+`"}`)
	tftest.Equal(t, "limits", w.Attr(settings, "limits")+w.Attr(settings, "blocked"), "nullnull")
	w.Destroy()
	fixture.CheckNoWrites(w)
}

func TestTeamSettingsRepairInTheApplyThatSetsThem(t *testing.T) {
	tftest.OnBoth(t, func(t *testing.T, w *tftest.Workspace) {
		id := fixture.StraySandbox(w)
		w.Config(fixture.TeamSettings(fixture.SandboxPolicy("all", "repair", fixture.USGSOnly+"\nmax_timeout_seconds = 600\nmax_cpu_count = 1")))
		w.Plan().Says(`break the planned policy "all"`, "an apply of this policy repairs it", id)
		fixture.CheckNoWrites(w)

		w.Apply().Says("max_cpu_count: 1 sandbox (cannot be changed once a sandbox has started)")
		fixture.CheckCanReach(w, id, "example.com", false)
		fixture.CheckCanReach(w, id, "www.usgs.gov", true)
		tftest.Equal(t, "time left", fixture.TheSandbox(w).EndAt.Sub(w.Sim.Now()) <= 10*time.Minute, true)
		tftest.Equal(t, "count", w.Attr(settings, "violation_count"), "1")

		w.Config(fixture.TeamSettings(fixture.SandboxPolicy("all", "pause", `network { allow_out = ["api.usgs.gov"] }`+"\nmax_cpu_count = 1"))).Apply()
		fixture.CheckCanReach(w, id, "www.usgs.gov", false)
		tftest.Equal(t, "state", fixture.TheSandbox(w).State, simulator.Paused)
		tftest.Equal(t, "running", w.Attr(settings, "running_sandboxes"), "0")
	})
}

func TestTeamSettingsLeaveManagedSandboxesAlone(t *testing.T) {
	w := fixture.OnCloud(t).Config(fixture.Sandbox("") + fixture.TeamSettings("depends_on = [e2b_sandbox.box]\n"+fixture.SandboxPolicy("all", "pause", fixture.USGSOnly)))
	w.Apply().Says("started by Terraform")
	fixture.CheckCanReach(w, fixture.TheSandbox(w).ID, "example.com", true)
}

func TestTeamSettingsSurviveAFleetThatChangesAfterThePlan(t *testing.T) {
	w := fixture.OnCloud(t).Config(fixture.TeamSettings(fixture.SandboxPolicy("all", "repair", fixture.USGSOnly)) + `output "found" { value = e2b_team_settings.this.violations }`)
	w.Apply()

	ending, pausing := fixture.StraySandbox(w), fixture.StraySandbox(w)
	w.Plan("-out=saved").Does("update " + settings)
	fixture.CallAsTeammate(w, http.MethodDelete, "/sandboxes/"+ending, "")
	fixture.CallAsTeammate(w, http.MethodPost, "/sandboxes/"+pausing+"/pause", "")
	late := fixture.StraySandbox(w)
	w.Apply("saved")
	fixture.CheckCanReach(w, late, "example.com", false)
	tftest.Equal(t, "reported", w.Attr(settings, "violations", "0", "sandbox_id"), pausing)

	ending = fixture.StraySandbox(w)
	w.Plan("-out=saved").Does("update " + settings)
	fixture.CallAsTeammate(w, http.MethodDelete, "/sandboxes/"+ending, "")
	w.Apply("saved")
}

func TestTeamSettingsRememberAFailedRepair(t *testing.T) {
	w := fixture.OnSelfHosted(t).Config(`provider "e2b" { max_retries = 0 }` + "\n" + fixture.TeamSettings(fixture.SandboxPolicy("all", "repair", fixture.USGSOnly)))
	id := fixture.StraySandbox(w)
	w.Sim.Inject(simulator.Fault{Route: simulator.RouteUpdateNetwork, NodeFails: true, Times: 2})

	w.TryApply().Succeeds().Says("Cannot repair every sandbox", "the next apply tries again")
	w.TryApply().Does("update "+settings).Fails("sandbox "+id+": narrowing its egress", "may not be in force")
	fixture.CheckCanReach(w, id, "example.com", true)
	w.Apply().Does("update " + settings)
	fixture.CheckCanReach(w, id, "example.com", false)

	w.Sim.Inject(simulator.Fault{Route: simulator.RouteGetSandbox, Reply: simulator.ErrorReply(http.StatusInternalServerError, "no luck")})
	w.Plan().Does().Says("unreadable: 1 sandbox", "no luck")
}

func TestTeamSettingsImportAndLimits(t *testing.T) {
	tftest.OnBoth(t, func(t *testing.T, w *tftest.Workspace) {
		w.Env["E2B_ADMIN_TOKEN"], w.Env["E2B_TEAM_ID"] = simulator.AdminToken, simulator.TeamID
		w.Sim.SetStatus(simulator.TeamStatus{Blocked: true, BlockedReason: "unpaid"})
		w.Config(fixture.TeamSettings(""))
		w.Run("import", "-no-color", settings, "acme").Fails(`Import "team"`)
		w.Import(settings, "team")
		tftest.Equal(t, "warnings", w.Plan().Does().Warnings, nil)
		tftest.Equal(t, "calls that mint keys", len(w.Sim.Requests(simulator.RouteListTeams)), 0)

		if strings.HasSuffix(t.Name(), simulator.SelfHosted.String()) {
			tftest.Equal(t, "limits", w.Attr(settings, "limits")+w.Attr(settings, "blocked"), "nullnull")
			return
		}
		tftest.Equal(t, "limit", w.Attr(settings, "limits", "concurrent_sandboxes"), "20")
		tftest.Equal(t, "blocked", w.Attr(settings, "blocked")+" "+w.Attr(settings, "blocked_reason"), "true unpaid")
	})
}

func TestTeamSettingsOptionsAreKnownAtPlan(t *testing.T) {
	w := fixture.OnCloud(t).Config(fixture.Template(fixture.Debian) + fixture.UnknownUntilApply(`"late.example.com"`) + fixture.TeamSettings(
		fixture.SandboxPolicy("app", "repair", fixture.USGSOnly+"\nmatch { templates = [e2b_template.app.id, \"misspelt\"] }")+
			fixture.SandboxPolicy("late", "repair", "network { allow_out = [terraform_data.late.output] }\nmatch { metadata = { late = true } }"),
	) + `
resource "terraform_data" "needs_known_keys" {
  for_each = toset(jsondecode(e2b_team_settings.this.sdk_options["app"]).network.allowOut)
}`)
	w.Apply().Says("they match no sandbox: misspelt")
	tftest.Equal(t, "options", w.Attr(settings, "sdk_options_python", "late"),
		`{"metadata":{"late":"true"},"network":{"allow_out":["late.example.com"],"deny_out":["0.0.0.0/0"]}}`)
}

func TestTeamSettingsPlanWithAllElseUnknown(t *testing.T) {
	w := fixture.OnCloud(t)
	id := fixture.StraySandbox(w)
	w.Config(fixture.UnknownUntilApply(fmt.Sprintf(`{ url = %q, names = ["a", "b"] }`, w.URL)) + `provider "e2b" { api_url = terraform_data.late.output.url }` + "\n" + fixture.TeamSettings(`
dynamic "sandbox_policy" {
  for_each = terraform_data.late.output.names
  content {
    name        = sandbox_policy.value
    enforcement = "repair"
    network { allow_internet_access = false }
  }
}`)).Apply()
	fixture.CheckCanReach(w, id, "example.com", false)
}

func TestTeamSettingsOptionsSatisfyTheRealSDK(t *testing.T) {
	reference.RequireSDK(t)
	t.Parallel()
	for version, generation := range map[string]simulator.Generation{reference.SDKSelfHosted: simulator.SelfHosted, reference.SDKLatest: simulator.Cloud} {
		t.Run(version, func(t *testing.T) {
			w := tftest.New(t, simulator.Config{Generation: generation}).Config(fixture.TeamSettings(
				fixture.SandboxPolicy("all", "pause", "max_timeout_seconds = 7200\n"+fixture.NetworkBlock(`allow_out = ["*.gov", "192.0.2.0/24"]`+"\nallow_public_traffic = false")) +
					fixture.SandboxPolicy("usgs", "pause", "max_timeout_seconds = 120\nmatch { metadata = { role = \"usgs\" } }\n"+fixture.USGSOnly) +
					fixture.SandboxPolicy("offline", "pause", "match { metadata = { role = \"offline\" } }\nnetwork { allow_internet_access = false }")))
			w.TryApply().Succeeds()

			sdk := reference.SDK{Version: version, URL: w.URL, APIKey: simulator.APIKey, Env: []string{"OPTIONS=" + w.Attr(settings, "sdk_options")}}
			sdk.Run(t, `for (const options of Object.values(JSON.parse(process.env.OPTIONS))) await Sandbox.create(JSON.parse(options));`)
			w.TryApply().Succeeds().Does()
			tftest.Equal(t, "running", w.Attr(settings, "running_sandboxes"), "3")
			tftest.Equal(t, "violations", w.Attr(settings, "violations"), "[]")
			for _, sandbox := range w.Sim.Sandboxes() {
				fixture.CheckCanReach(w, sandbox.ID, "www.usgs.gov", sandbox.Metadata["role"] != "offline")
			}
		})
	}
}

func TestTeamSettingsRefuseBadInput(t *testing.T) {
	withRules := func(arguments string) string {
		return fixture.TeamSettings(fixture.SandboxPolicy("a", "audit", arguments))
	}
	fixture.CheckRefusals(t, map[string]fixture.BadInput{
		"names":    fixture.Bad(fixture.TeamSettings(fixture.SandboxPolicy("a", "audit", "")+fixture.SandboxPolicy("a", "kill", "")), "Repeated policy name", `"kill"`),
		"match":    fixture.Bad(withRules("match {}"), "Empty match block"),
		"no match": fixture.Bad(withRules("match { templates = [] }\nmax_timeout_seconds = 0"), "templates", "max_timeout_seconds"),
		"entries":  fixture.Bad(withRules(fixture.NetworkBlock(`allow_out = ["https://a.com"]`+"\n"+`deny_out = ["b.com"]`)), `Write "a.com"`, "never a domain"),
		"misspelt": fixture.Bad(withRules(fixture.NetworkBlock(`allow_outs = ["a.com"]`)), "Unsupported argument"),
	})
}

func TestTeamSettingsWarnOfPoliciesThatDoNotDoWhatTheySeem(t *testing.T) {
	w := fixture.OnCloud(t)
	usgs := fixture.SandboxPolicy("usgs", "repair", "match { templates = [\"misspelt\"] }\n"+fixture.NetworkBlock(`allow_out = ["*.usgs.gov", "192.0.2.0/24"]`))
	w.Config(fixture.TeamSettings(usgs+fixture.SandboxPolicy("all", "audit", fixture.NetworkBlock(`deny_out = ["198.51.100.7"]`)))).Plan().
		Says("narrows this one's sdk_options", "all of: *.usgs.gov.", "match no sandbox: misspelt").Omits("restricts nothing")
}

func TestTeamSettingsPreviewAComputedMaximumAndSettle(t *testing.T) {
	w := fixture.OnCloud(t).Config(fixture.TeamSettings("max_hourly_cost_usd = provider::e2b::hourly_cost(2, 1024)"))
	w.Sim.SeedSandboxes(2, simulator.SandboxSeed{})
	w.Plan().Says("cost too much")
	w.Apply()
}

func TestTeamSettingsSettleOverASandboxThatCannotBeRead(t *testing.T) {
	w := fixture.OnCloud(t).Config(fixture.ProviderBlock("max_retries = 0") + fixture.TeamSettings(fixture.SandboxPolicy("all", "pause", `required_metadata = ["owner"]`)))
	fixture.StraySandbox(w)
	fault := w.Sim.Inject(simulator.Fault{Route: simulator.RouteGetSandbox, Times: simulator.Always, Reply: simulator.ErrorReply(http.StatusInternalServerError, "no luck")})
	w.Apply().Says("unreadable: 1 sandbox")
	fault.Remove()
	w.Apply().Does("update " + settings)
	tftest.Equal(t, "state", fixture.TheSandbox(w).State, simulator.Paused)
}
