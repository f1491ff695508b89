package sandboxes_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/fixture"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/simulator"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/tftest"
)

func minutesLeft(w *tftest.Workspace) int {
	return int(fixture.TheSandbox(w).EndAt.Sub(w.Sim.Now()).Round(5 * time.Minute).Minutes())
}

func TestSandboxLifetime(t *testing.T) {
	tftest.OnBoth(t, func(t *testing.T, w *tftest.Workspace) {
		w.Config(fixture.Sandbox("timeout_seconds = 2400\nmetadata = { agent = \"a\" }")).Apply()
		id := w.Attr(fixture.Box, "id")
		tftest.Equal(t, "minutes left", minutesLeft(w), 40)
		tftest.Equal(t, "template as written", w.Attr(fixture.Box, "template"), "base")
		tftest.Equal(t, "metadata", w.Attr(fixture.Box, "metadata"), `{"agent":"a"}`)
		tftest.Equal(t, "agent token", w.Attr(fixture.Box, "envd_access_token"), fixture.TheSandbox(w).EnvdAccessToken)

		w.Sim.Advance(41 * time.Minute)
		w.Apply().Does()
		tftest.Equal(t, "state after the timeout", w.Attr(fixture.Box, "state"), "paused")

		config := func(arguments string) *tftest.Workspace {
			return w.Config(fixture.Sandbox("metadata = { agent = \"a\" }\n" + arguments))
		}
		config("timeout_seconds = 2400\ndesired_state = \"running\"").Apply().Does("update " + fixture.Box)
		tftest.Equal(t, "minutes left after the resume", minutesLeft(w), 40)
		fixture.CallAsTeammate(w, "POST", "/sandboxes/"+id+"/pause", "")
		w.Apply().Does("update " + fixture.Box)
		tftest.Equal(t, "state", fixture.TheSandbox(w).State, simulator.Running)

		config("timeout_seconds = 600").Apply().Omits("capped")
		tftest.Equal(t, "minutes left after shortening", minutesLeft(w), 10)
		config(`desired_state = "paused"`).Apply()
		tftest.Equal(t, "state", fixture.TheSandbox(w).State, simulator.Paused)
		tftest.Equal(t, "id", fixture.TheSandbox(w).ID, id)
		w.Destroy()
		tftest.Equal(t, "sandboxes", len(w.Sim.Sandboxes()), 0)
	})
}

func TestAKilledSandboxIsStartedAgain(t *testing.T) {
	w := fixture.OnCloud(t).Config(fixture.Sandbox(`on_timeout = "kill"`))
	w.Apply()
	w.Sim.Advance(6 * time.Minute)
	w.Apply().Does("create " + fixture.Box)
}

func TestATimeoutAboveThePlan(t *testing.T) {
	tftest.OnBoth(t, func(_ *testing.T, w *tftest.Workspace) {
		w.Config(fixture.Sandbox("timeout_seconds = 5400")).TryApply().Fails("at: timeout_seconds = 5400", "greater than 1 hours")
		w.Config(fixture.Sandbox("")).Apply()
		w.Config(fixture.Sandbox("timeout_seconds = 5400")).Apply().Says("capped the timeout", "3600 seconds")
	})
}

func TestWhatReplacesASandbox(t *testing.T) {
	w := fixture.OnCloud(t)
	fixture.CallAsTeammate(w, "POST", "/volumes", `{"name": "data"}`)
	w.Config(fixture.Sandbox("")).Apply()
	var all string
	for _, argument := range []string{
		`on_timeout = "kill"`, "auto_resume = true", `metadata = { a = "b" }`, `env = { A = "plain", B = "plain" }`,
		"env_wo = { B = \"hidden\" }\nenv_wo_version = 1", `volume_mounts = { "/data" = "data" }`, `setup_commands = ["a"]`,
	} {
		w.Config(fixture.Sandbox(argument)).Plan().Does("replace " + fixture.Box)
		all += argument + "\n"
	}
	for _, argument := range []string{"allow_public_traffic = false", `mask_request_host = "localhost"`, "https_ports = [8443]"} {
		w.Config(fixture.Sandbox(fixture.NetworkBlock(argument))).Plan().Does("replace " + fixture.Box)
	}
	w.Config(fixture.Sandbox(fixture.NetworkBlock("allow_public_traffic = true"))).Plan().Does("update " + fixture.Box)

	w.Config(fixture.Sandbox(all)).Apply()
	got := fixture.TheSandbox(w)
	tftest.Equal(t, "env", got.EnvVars, map[string]string{"A": "plain", "B": "hidden"})
	tftest.Equal(t, "mounts", got.VolumeMounts, []simulator.VolumeMount{{Name: "data", Path: "/data"}})
	tftest.Equal(t, "lifecycle", fmt.Sprint(got.OnTimeout, " ", got.AutoResume), "kill true")
	fixture.CallAsTeammate(w, "POST", "/sandboxes/"+got.ID+"/pause", "")
	w.Settled()
}

func TestNullEmptyAndOmittedSandboxArguments(t *testing.T) {
	tftest.OnBoth(t, func(t *testing.T, w *tftest.Workspace) {
		w.Sim.SetFeatures(simulator.Features{NoNetworkRules: true, NoEgressProxy: true, NoVolumes: true})
		nulls := func(names string) string { return strings.Join(strings.Fields(names), " = null\n") + " = null\n" }
		null := fixture.Sandbox(nulls("timeout_seconds on_timeout auto_resume desired_state metadata env env_wo env_wo_version volume_mounts files setup_commands") +
			fixture.NetworkBlock(nulls("allow_out deny_out allow_unlisted allow_internet_access dns_servers request_headers allow_public_traffic mask_request_host https_ports")))
		empty := fixture.Sandbox("metadata = {}\nenv = { UNSET = null }\nvolume_mounts = {}\nfiles = {}\nsetup_commands = []\ntimeouts {}\n" +
			fixture.NetworkBlock("deny_out = []\nrequest_headers = {}\nmask_request_host = \"\"\nhttps_ports = []"))

		w.Config(empty).Apply()
		for _, config := range []string{null, fixture.Sandbox(""), empty} {
			w.Config(config).Apply().Does("update " + fixture.Box)
		}
		tftest.Equal(t, "open", fixture.TheSandbox(w).CanReach("example.com", 443), true)
		w.Destroy()
		w.Config(null).Apply()
	})
}

func TestFilesAndSetupCommands(t *testing.T) {
	w := fixture.OnSelfHosted(t)
	config := func(files string) *tftest.Workspace {
		return w.Config(fixture.Sandbox("setup_commands = [\"first\", \"second\"]\nfiles = " + files))
	}
	failing := w.Sim.Script(simulator.Script{Contains: "second", Stdout: "disk on fire", ExitCode: 3})
	config(`{ "/etc/a b" = "1" }`).TryApply().Fails("setup command 2", "exit status 3", "disk on fire")
	tftest.Equal(t, "left by a failed set-up", len(w.Sim.Sandboxes())+len(w.Addresses()), 0)
	failing.Remove()

	config(`{ "/etc/a b" = "1", "/etc/same" = "", "/etc/edited" = "1" }`).Apply()
	w.Sim.Advance(6 * time.Minute)
	config(`{ "/etc/same" = "", "/etc/edited" = "2" }`).Apply().Does("update " + fixture.Box)
	got := fixture.TheSandbox(w)
	tftest.Equal(t, "state", got.State, simulator.Paused)
	tftest.Equal(t, "later writes", got.Writes[3:], []simulator.FileWrite{{Path: "/etc/edited", User: "user", Content: "2"}})
	var commands []string
	for _, command := range got.Commands {
		commands = append(commands, command.Command)
	}
	tftest.Equal(t, "commands", commands, []string{"first", "second", "rm -f -- '/etc/a b'"})
}

func TestASandboxWaitsForRoom(t *testing.T) {
	w := tftest.New(t, simulator.Config{Limits: simulator.Limits{Sandboxes: 1}})
	w.Sim.SeedSandboxes(1, simulator.SandboxSeed{Timeout: 10 * time.Minute})
	w.Config(fixture.Sandbox(`timeouts { create = "1s" }`)).TryApply().Fails("maximum number of concurrent", "timeouts")

	w.Sim.Inject(simulator.Fault{Route: simulator.RouteCreateSandboxV2, Nth: 2, After: func(simulator.Request) { w.Sim.Advance(11 * time.Minute) }})
	w.Config(fixture.Sandbox("")).Apply()
	tftest.Equal(t, "id", w.Attr(fixture.Box, "id"), fixture.TheSandbox(w).ID)
}

func TestALostReplyFindsItsSandboxWhenKeysAreIgnored(t *testing.T) {
	w := tftest.New(t, simulator.Config{Features: simulator.Features{NoIdempotency: true}})
	w.Sim.Inject(simulator.Fault{Route: simulator.RouteCreateSandboxV2, LoseReply: true})
	// The list lags, and the data source leaves a warm connection for net/http to resend on.
	w.Sim.Inject(simulator.Fault{Route: simulator.RouteListSandboxes, Times: 2, Reply: &simulator.Reply{Status: 200, Body: "[]"}})
	w.Config(fixture.Template(fixture.Debian) + strings.Replace(fixture.BoxOfApp, "lifecycle", fixture.NetworkBlock("allow_public_traffic = false")+"lifecycle", 1)).Apply()
	tftest.Equal(t, "creates sent", len(w.Sim.Requests(simulator.RouteCreateSandboxV2)), 1)
	tftest.Equal(t, "traffic token", w.Attr(fixture.Box, "traffic_access_token"), fixture.TheSandbox(w).TrafficAccessToken)
}

func TestImportingASandboxReplacesNothing(t *testing.T) {
	tftest.OnBoth(t, func(t *testing.T, w *tftest.Workspace) {
		fixture.CallAsTeammate(w, "POST", "/volumes", `{"name": "data"}`)
		config := func(reference, env string) *tftest.Workspace {
			return w.Config(fixture.Template(fixture.Debian) + strings.Replace(fixture.Sandbox(`
  timeout_seconds = 900
  metadata        = { a = "b" }
  env             = { A = "`+env+`" }
  setup_commands  = ["warm"]
  volume_mounts   = { "/data" = "data" }
  desired_state   = "paused"
`+fixture.NetworkBlock("allow_out = [\"example.com\"]\nallow_public_traffic = false")), `"base"`, reference, 1))
		}
		config("e2b_template.app.reference", "1").Apply()
		id, recorded := w.Attr(fixture.Box, "id"), w.Attr(fixture.Box, "network")
		w.Run("state", "rm", fixture.Box).Succeeds()
		w.Import(fixture.Box, id)
		tftest.Equal(t, "imported network", w.Attr(fixture.Box, "network"), recorded)

		w.Sim.SeedTemplate(simulator.TemplateSeed{Name: "other"})
		for _, another := range []string{`"other"`, `"base"`, `"other/base"`, `"absent"`} {
			config(another, "1").Plan().Does("replace " + fixture.Box)
		}
		config(`"app:default"`, "1").Apply().Does("update "+fixture.Box).Says("Recorded without a check", "env, setup_commands, template")
		tftest.Equal(t, "commands run", len(fixture.TheSandbox(w).Commands), 1)
		config(`"app:default"`, "2").Plan().Does("replace " + fixture.Box)
	})
}

func TestSandboxErrorsPointAtTheirArgument(t *testing.T) {
	w := tftest.New(t, simulator.Config{Features: simulator.Features{NoNetworkRules: true, NoVolumes: true}})
	w.Config(strings.Replace(fixture.Sandbox(""), "base", "absent", 1)).TryApply().Fails(`at: template = "absent"`, "not found")
	w.Config(fixture.Sandbox(`volume_mounts = { "/d" = "d" }`)).TryApply().Fails("at: volume_mounts", "switched off")
	w.Config(fixture.Sandbox(fixture.NetworkBlock(`request_headers = { "a.com" = { A = "b" } }`))).TryApply().Fails("at: request_headers", "switched off")
	tftest.Equal(t, "creates sent", len(w.Sim.Requests(simulator.RouteCreateSandboxV2)), 3)
}

func TestBadSandboxes(t *testing.T) {
	fixture.CheckRefusals(t, map[string]fixture.BadInput{
		"empty template":     fixture.Bad(strings.Replace(fixture.Sandbox(""), "base", "", 1), "Invalid template reference"),
		"zero timeout":       fixture.Bad(fixture.Sandbox("timeout_seconds = 0"), "timeout_seconds"),
		"empty on_timeout":   fixture.Bad(fixture.Sandbox(`on_timeout = ""`), "pause"),
		"empty state":        fixture.Bad(fixture.Sandbox(`desired_state = ""`), "running"),
		"reserved metadata":  fixture.Bad(fixture.Sandbox(`metadata = { terraform_create_id = "x" }`), "keeps this key"),
		"relative file":      fixture.Bad(fixture.Sandbox(`files = { "etc/a" = "" }`), `"/etc/a"`),
		"unclean mount":      fixture.Bad(fixture.Sandbox(`volume_mounts = { "/data/" = "d" }`), "final slash"),
		"secrets, no number": fixture.Bad(fixture.Sandbox(`env_wo = { A = "b" }`), "env_wo_version"),
	})
}

func TestFilesWrittenBeforeAFailureAreInState(t *testing.T) {
	w := fixture.OnCloud(t)
	original := fixture.Sandbox(`files = { "/a" = "1", "/b" = "1" }`)
	w.Config(original).Apply()
	w.Sim.Inject(simulator.Fault{Route: simulator.RouteEnvdWriteFile, Nth: 2, Reply: simulator.ErrorReply(507, "disk full")})
	w.Config(fixture.Sandbox(`files = { "/a" = "2", "/b" = "2" }`)).TryApply().Fails("writing /b", "disk full")
	w.Config(original).Apply().Does("update " + fixture.Box)
	file, _ := fixture.TheSandbox(w).Machine.Stat("/a")
	tftest.Equal(t, "/a", file.Text, "1")
}

func TestEnvValuesDoNotHideWhatE2BSaid(t *testing.T) {
	w := fixture.OnSelfHosted(t)
	config := fixture.Sandbox(`env = { STAGE = "validation", AGENT = "analyst" }`)
	w.Config(strings.Replace(config, `"base"`, `"analyst"`, 1)).TryApply().Fails("template 'analyst' not found")
	w.Config(config).Apply()
}

func TestASandboxCreatedPausedKeepsItsClustersDomain(t *testing.T) {
	w := fixture.OnCloud(t).Config(fixture.Sandbox(`desired_state = "paused"`))
	id := w.Sim.SeedSandboxes(1, simulator.SandboxSeed{})[0]
	w.Sim.Inject(simulator.Fault{Match: simulator.Request.IsWrite, Reply: &simulator.Reply{
		Status: 201, Body: fmt.Sprintf(`{"sandboxID": %q, "domain": "cluster.test"}`, id),
	}})
	w.Apply()
	tftest.Equal(t, "domain", w.Attr(fixture.Box, "domain"), "cluster.test")
}

func TestAFileWhoseWriteFailedCanStillBeRemoved(t *testing.T) {
	w := fixture.OnCloud(t)
	w.Config(fixture.Sandbox(`files = { "/a" = "1" }`)).Apply()
	w.Sim.Inject(simulator.Fault{Route: simulator.RouteEnvdWriteFile, Reply: simulator.ErrorReply(507, "disk full")})
	w.Config(fixture.Sandbox(`files = { "/a" = "2" }`)).TryApply().Fails("disk full")
	w.Config(fixture.Sandbox("")).Apply().Does("update " + fixture.Box)
	tftest.Equal(t, "command", tftest.Only(t, "command", fixture.TheSandbox(w).Commands).Command, "rm -f -- /a")
}

func TestAProxysFalseNotFoundPausesNothing(t *testing.T) {
	w := fixture.OnCloud(t)
	w.Config(fixture.Sandbox("")).Apply()
	w.Sim.Inject(simulator.Fault{Route: simulator.RouteEnvdWriteFile, Reply: simulator.ErrorReply(502, "The sandbox was not found")})
	w.Config(fixture.Sandbox(`files = { "/a" = "1" }`)).Apply()
	tftest.Equal(t, "state", fixture.TheSandbox(w).State, simulator.Running)
}

func TestSetupCommandsKeepTheSandboxsPath(t *testing.T) {
	w := fixture.OnCloud(t)
	w.Config(fixture.Sandbox(`env = { PATH = "/venv:/bin" }` + "\n" + `setup_commands = ["tool"]`)).Apply()
	tftest.Equal(t, "command", tftest.Only(t, "command", fixture.TheSandbox(w).Commands).Command, "export PATH=/venv:/bin; tool")
}

func TestAPathThatWasRefusedIsNeverDeleted(t *testing.T) {
	w := fixture.OnCloud(t)
	w.Config(fixture.Sandbox("")).Apply()
	w.Config(fixture.Sandbox(`files = { "/home/user" = "1" }`)).TryApply().Fails("is a directory")
	w.Config(fixture.Sandbox(`files = { "/home/user/a" = "1" }`)).Apply()
	tftest.Equal(t, "commands", fixture.TheSandbox(w).Commands, nil)
}
