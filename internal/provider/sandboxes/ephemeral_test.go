package sandboxes_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/fixture"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/simulator"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/tftest"
)

// scratchSandbox declares ephemeral.e2b_sandbox.scratch, and a sandbox that is told its ID and runs "use".
func scratchSandbox(arguments string) string {
	return fmt.Sprintf("ephemeral \"e2b_sandbox\" \"scratch\" {\n  template = \"base\"\n%s\n}\n", arguments) + fixture.Sandbox(`
  metadata       = { role = "user" }
  env_wo         = { PEER = ephemeral.e2b_sandbox.scratch.id, TOKEN = ephemeral.e2b_sandbox.scratch.traffic_access_token }
  env_wo_version = 1
  setup_commands = ["use"]`)
}

func scratches(sandboxes []simulator.Sandbox) (found []simulator.Sandbox) {
	for _, sandbox := range sandboxes {
		if sandbox.Metadata["role"] != "user" {
			found = append(found, sandbox)
		}
	}
	return found
}

// applyUntilInUse returns once the apply's ephemeral sandbox is open, and holds the apply there.
func applyUntilInUse(w *tftest.Workspace) (apply *tftest.Process, use *simulator.Scripted) {
	use = w.Sim.Script(simulator.Script{Contains: "use", Hang: true})
	apply = w.StartApply()
	waitUntil(w, func() bool { return use.Runs() > 0 })
	return apply, use
}

func waitUntil(w *tftest.Workspace, done func() bool) {
	w.T.Helper()
	for start := time.Now(); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Since(start) > 2*time.Minute {
			w.T.Fatal("gave up waiting")
		}
	}
}

func TestAnEphemeralSandboxLivesForOnePhase(t *testing.T) {
	tftest.OnBoth(t, func(t *testing.T, w *tftest.Workspace) {
		fixture.CallAsTeammate(w, "POST", "/volumes", `{"name": "data"}`)
		w.Config(scratchSandbox(`
  env           = { KEY = "env-secret" }
  files         = { "/etc/job" = "file-secret" }
  volume_mounts = { "/data" = "data" }
  network {
    allow_out            = ["github.com"]
    allow_public_traffic = false
    egress_proxy {
      address     = "203.0.113.7:1080"
      username    = "agent"
      password_wo = "proxy-secret"
    }
  }`))
		apply, use := applyUntilInUse(w)
		open := tftest.Only(t, "open sandbox", scratches(w.Sim.Sandboxes()))
		use.Release()
		apply.Wait().Succeeds()

		tftest.Equal(t, "what the other was told", fixture.TheSandbox(w).EnvVars, map[string]string{"PEER": open.ID, "TOKEN": open.TrafficAccessToken})
		tftest.Equal(t, "reaches", []bool{open.CanReach("github.com", 443), open.CanReach("evil.com", 443)}, []bool{true, false})
		tftest.Equal(t, "settings",
			[]string{open.OnTimeout, open.EnvVars["KEY"], open.Writes[0].Content, open.VolumeMounts[0].Name, open.InForce.Proxy.Password},
			[]string{"kill", "env-secret", "file-secret", "data", "proxy-secret"})
		tftest.Equal(t, "commands", open.Commands, nil)
		for _, secret := range []string{"-secret", open.ID, open.TrafficAccessToken} {
			tftest.Equal(t, secret+" in state", strings.Contains(w.Read(tftest.StateFile), secret), false)
		}
		w.Destroy()
		tftest.Equal(t, "sandboxes", len(w.Sim.Sandboxes()), 0)
	})
}

func TestAnEphemeralSandboxIsRenewedThroughAFailure(t *testing.T) {
	w := fixture.OnCloud(t).Config(scratchSandbox("timeout_seconds = 21"))
	apply, use := applyUntilInUse(w)
	opened := tftest.Only(t, "open sandbox", scratches(w.Sim.Sandboxes()))
	w.Sim.Inject(simulator.Fault{Route: simulator.RouteSetTimeout, Reply: simulator.ErrorReply(http.StatusBadRequest, "not now")})
	waitUntil(w, func() bool { return w.Sim.Now().After(opened.EndAt.Add(time.Second)) })
	tftest.Equal(t, "open after its first timeout", len(scratches(w.Sim.Sandboxes())), 1)
	use.Release()
	apply.Wait().Succeeds()
	tftest.Equal(t, "left open", len(scratches(w.Sim.Sandboxes())), 0)
}

func TestAnEphemeralSandboxExpiresAfterARunIsKilled(t *testing.T) {
	w := fixture.OnCloud(t).Config(scratchSandbox(""))
	apply, _ := applyUntilInUse(w)
	apply.Kill()
	apply.Wait()
	tftest.Equal(t, "left by the kill", len(scratches(w.Sim.Sandboxes())), 1)
	w.Sim.Advance(301 * time.Second)
	tftest.Equal(t, "left five minutes later", len(scratches(w.Sim.Sandboxes())), 0)
}

func TestAnEphemeralSandboxIsKilledAfterAnInterrupt(t *testing.T) {
	w := fixture.OnCloud(t).Config(scratchSandbox(""))
	apply, _ := applyUntilInUse(w)
	apply.Interrupt()
	apply.Wait().Fails()
	tftest.Equal(t, "left by the interrupt", len(w.Sim.Sandboxes()), 0)
}

func TestAFailedOpenLeavesNoSandbox(t *testing.T) {
	w := fixture.OnSelfHosted(t)
	w.Config(scratchSandbox(fixture.NetworkBlock("allow_out = [\"github.com\"]\ndns_servers = []"))).TryPlan().Fails("not in force: dns_servers")

	w.Config(scratchSandbox(`files = { "/etc/job" = "" }`))
	for _, route := range []simulator.Route{simulator.RouteGetSandbox, simulator.RouteEnvdWriteFile, simulator.RouteSetTimeout} {
		w.Sim.Inject(simulator.Fault{Route: route, Reply: simulator.ErrorReply(http.StatusBadRequest, "refused")})
		w.TryPlan().Fails("Cannot start a sandbox", "refused")
	}
	w.Sim.Inject(simulator.Fault{Route: simulator.RouteCreateSandboxV1, LoseReply: true})
	w.Plan()

	started := make(chan *tftest.Process, 1)
	w.Sim.Inject(simulator.Fault{Route: simulator.RouteCreateSandboxV1, After: func(simulator.Request) { (<-started).Interrupt() }})
	apply := w.StartApply()
	started <- apply
	apply.Wait().Fails()
	tftest.Equal(t, "sandboxes started, and left", []int{len(w.Sim.AllSandboxes()), len(w.Sim.Sandboxes())}, []int{6, 0})

	w.Sim.Inject(simulator.Fault{Route: simulator.RouteKillSandbox, Reply: simulator.ErrorReply(http.StatusBadRequest, "refused")})
	w.Plan().Says("Could not kill ephemeral sandbox", "within 300 seconds")
}

func opensOnlyAtApply(w *tftest.Workspace) {
	w.T.Helper()
	w.Plan()
	tftest.Equal(w.T, "requests of the plan", len(w.Sim.Requests()), 0)
	w.TryApply().Succeeds()
	opened := tftest.Only(w.T, "ephemeral sandbox", scratches(w.Sim.AllSandboxes()))
	tftest.Equal(w.T, "what the other was told", fixture.TheSandbox(w).EnvVars["PEER"], opened.ID)
}

func TestAnEphemeralSandboxWaitsForAnUnknownAllowlist(t *testing.T) {
	opensOnlyAtApply(fixture.OnCloud(t).Config(fixture.UnknownUntilApply(`"github.com"`) + scratchSandbox(fixture.NetworkBlock("allow_out = [terraform_data.late.output]"))))
}

func TestAnEphemeralSandboxWaitsForAnUnknownProviderBlock(t *testing.T) {
	w := fixture.OnCloud(t)
	late := fixture.UnknownUntilApply(`"`+w.URL+`"`) + "provider \"e2b\" { api_url = terraform_data.late.output }\n"
	w.Config(late + scratchSandbox(""))
	if isOpenTofu := !tftest.HasTerraform(t, "1.0"); isOpenTofu {
		w.TryPlan().Fails("not known yet", "add depends_on")
		w.Config(late + scratchSandbox("depends_on = [terraform_data.late]"))
	}
	opensOnlyAtApply(w)
}

func TestBadEphemeralSandboxes(t *testing.T) {
	fixture.CheckRefusals(t, map[string]fixture.BadInput{
		"URL in the allowlist": fixture.Bad(scratchSandbox(fixture.NetworkBlock(`allow_out = ["https://github.com"]`)), "Invalid allow_out entry"),
		"open with domains":    fixture.Bad(scratchSandbox(fixture.NetworkBlock("allow_out = [\"github.com\"]\nallow_unlisted = true")), "closed allowlist"),
		"misspelt allowlist":   fixture.Bad(scratchSandbox(fixture.NetworkBlock(`allowout = []`)), "Unsupported argument"),
		"a job":                fixture.Bad(scratchSandbox(`setup_commands = ["a"]`), "Unsupported argument"),
	})
}

func TestAnEphemeralSandboxThatBlocksItsTemplateIsNamedAsSuch(t *testing.T) {
	w := fixture.OnCloud(t).Config(fixture.Template(fixture.Debian) + `
ephemeral "e2b_sandbox" "gateway" { template = e2b_template.app.reference }
provider "e2b" {}
provider "e2b" {
  alias   = "behind"
  headers = { X-Gateway = ephemeral.e2b_sandbox.gateway.id }
}
resource "e2b_volume" "data" {
  provider = e2b.behind
  name     = "data"
}`)
	w.TryApply().Succeeds()

	// The two deletes run side by side; this has the template's meet the sandbox open.
	inUse, refused := make(chan struct{}), make(chan struct{})
	await := func(event chan struct{}) {
		select {
		case <-event:
		case <-t.Context().Done():
		}
	}
	w.Sim.Inject(simulator.Fault{Route: simulator.RouteDeleteVolume, Before: func(simulator.Request) { close(inUse); await(refused) }, Latency: 2 * time.Second})
	w.Sim.Inject(simulator.Fault{Route: simulator.RouteDeleteTemplate, Before: func(simulator.Request) { await(inUse) }})
	w.Sim.Inject(simulator.Fault{Route: simulator.RouteListSandboxes, After: func(simulator.Request) { close(refused) }})
	w.TryApply("-destroy").Fails("This run's ephemeral sandbox")
	w.Destroy()
}

func TestAnEphemeralSandboxMountsAVolumeOfTheSameApply(t *testing.T) {
	w := fixture.OnCloud(t)
	const volume = `resource "e2b_volume" "data" { name = "data" }`
	w.Config(scratchSandbox(`volume_mounts = { "/data" = "data" }`) + volume).TryPlan().Fails("e2b_volume.data.id ==")
	w.Config(scratchSandbox(`volume_mounts = { "/data" = e2b_volume.data.id == "" ? "" : e2b_volume.data.name }`) + volume).TryApply().Succeeds()
}
