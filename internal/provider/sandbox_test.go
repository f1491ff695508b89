package provider_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/e2b-tf/terraform-provider-e2b/internal/simulator"
	"github.com/e2b-tf/terraform-provider-e2b/internal/tftest"
)

func minutesLeft(w *tftest.Workspace) int {
	return int(theSandbox(w).EndAt.Sub(w.Sim.Now()).Round(5 * time.Minute).Minutes())
}

func TestSandboxLifetime(t *testing.T) {
	tftest.OnBoth(t, func(t *testing.T, w *tftest.Workspace) {
		w.Config(sandbox("timeout_seconds = 2400\nmetadata = { agent = \"a\" }")).Apply()
		id := w.Attr(box, "id")
		tftest.Equal(t, "minutes left", minutesLeft(w), 40)
		tftest.Equal(t, "template as written", w.Attr(box, "template"), "base")
		tftest.Equal(t, "metadata", w.Attr(box, "metadata"), `{"agent":"a"}`)
		tftest.Equal(t, "agent token", w.Attr(box, "envd_access_token"), theSandbox(w).EnvdAccessToken)

		w.Sim.Advance(41 * time.Minute)
		w.Apply().Does()
		tftest.Equal(t, "state after the timeout", w.Attr(box, "state"), "paused")

		config := func(arguments string) *tftest.Workspace {
			return w.Config(sandbox("metadata = { agent = \"a\" }\n" + arguments))
		}
		config("timeout_seconds = 2400\ndesired_state = \"running\"").Apply().Does("update " + box)
		tftest.Equal(t, "minutes left after the resume", minutesLeft(w), 40)
		meddle(w, "POST", "/sandboxes/"+id+"/pause", "")
		w.Apply().Does("update " + box)
		tftest.Equal(t, "state", theSandbox(w).State, simulator.Running)

		config("timeout_seconds = 600").Apply().Omits("capped")
		tftest.Equal(t, "minutes left after shortening", minutesLeft(w), 10)
		config(`desired_state = "paused"`).Apply()
		tftest.Equal(t, "state", theSandbox(w).State, simulator.Paused)
		tftest.Equal(t, "id", theSandbox(w).ID, id)
		w.Destroy()
		tftest.Equal(t, "sandboxes", len(w.Sim.Sandboxes()), 0)
	})
}

func TestAKilledSandboxIsStartedAgain(t *testing.T) {
	w := onCloud(t).Config(sandbox(`on_timeout = "kill"`))
	w.Apply()
	w.Sim.Advance(6 * time.Minute)
	w.Apply().Does("create " + box)
}

func TestATimeoutAboveThePlan(t *testing.T) {
	tftest.OnBoth(t, func(_ *testing.T, w *tftest.Workspace) {
		w.Config(sandbox("timeout_seconds = 5400")).TryApply().Fails("at: timeout_seconds = 5400", "greater than 1 hours")
		w.Config(sandbox("")).Apply()
		w.Config(sandbox("timeout_seconds = 5400")).Apply().Says("capped the timeout", "3600 seconds")
	})
}

func TestWhatReplacesASandbox(t *testing.T) {
	w := onCloud(t)
	meddle(w, "POST", "/volumes", `{"name": "data"}`)
	w.Config(sandbox("")).Apply()
	var all string
	for _, argument := range []string{
		`on_timeout = "kill"`, "auto_resume = true", `metadata = { a = "b" }`, `env = { A = "plain", B = "plain" }`,
		"env_wo = { B = \"hidden\" }\nenv_wo_version = 1", `volume_mounts = { "/data" = "data" }`, `setup_commands = ["a"]`,
	} {
		w.Config(sandbox(argument)).Plan().Does("replace " + box)
		all += argument + "\n"
	}
	for _, argument := range []string{"allow_public_traffic = false", `mask_request_host = "localhost"`, "https_ports = [8443]"} {
		w.Config(sandbox(network(argument))).Plan().Does("replace " + box)
	}
	w.Config(sandbox(network("allow_public_traffic = true"))).Plan().Does("update " + box)

	w.Config(sandbox(all)).Apply()
	got := theSandbox(w)
	tftest.Equal(t, "env", got.EnvVars, map[string]string{"A": "plain", "B": "hidden"})
	tftest.Equal(t, "mounts", got.VolumeMounts, []simulator.VolumeMount{{Name: "data", Path: "/data"}})
	tftest.Equal(t, "lifecycle", fmt.Sprint(got.OnTimeout, " ", got.AutoResume), "kill true")
	meddle(w, "POST", "/sandboxes/"+got.ID+"/pause", "")
	w.Settled()
}

func TestNullEmptyAndOmittedSandboxArguments(t *testing.T) {
	tftest.OnBoth(t, func(t *testing.T, w *tftest.Workspace) {
		w.Sim.SetFeatures(simulator.Features{NoNetworkRules: true, NoEgressProxy: true, NoVolumes: true})
		nulls := func(names string) string { return strings.Join(strings.Fields(names), " = null\n") + " = null\n" }
		null := sandbox(nulls("timeout_seconds on_timeout auto_resume desired_state metadata env env_wo env_wo_version volume_mounts files setup_commands") +
			network(nulls("allow_out deny_out allow_unlisted allow_internet_access dns_servers request_headers allow_public_traffic mask_request_host https_ports")))
		empty := sandbox("metadata = {}\nenv = { UNSET = null }\nvolume_mounts = {}\nfiles = {}\nsetup_commands = []\ntimeouts {}\n" +
			network("deny_out = []\nrequest_headers = {}\nmask_request_host = \"\"\nhttps_ports = []"))

		w.Config(empty).Apply()
		for _, config := range []string{null, sandbox(""), empty} {
			w.Config(config).Apply().Does("update " + box)
		}
		tftest.Equal(t, "open", theSandbox(w).CanReach("example.com", 443), true)
		w.Destroy()
		w.Config(null).Apply()
	})
}

func TestFilesAndSetupCommands(t *testing.T) {
	w := onSelfHosted(t)
	config := func(files string) *tftest.Workspace {
		return w.Config(sandbox("setup_commands = [\"first\", \"second\"]\nfiles = " + files))
	}
	failing := w.Sim.Script(simulator.Script{Contains: "second", Stdout: "disk on fire", ExitCode: 3})
	config(`{ "/etc/a b" = "1" }`).TryApply().Fails("setup command 2", "exit status 3", "disk on fire")
	tftest.Equal(t, "left by a failed set-up", len(w.Sim.Sandboxes())+len(w.Addresses()), 0)
	failing.Remove()

	config(`{ "/etc/a b" = "1", "/etc/same" = "", "/etc/edited" = "1" }`).Apply()
	w.Sim.Advance(6 * time.Minute)
	config(`{ "/etc/same" = "", "/etc/edited" = "2" }`).Apply().Does("update " + box)
	got := theSandbox(w)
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
	w.Config(sandbox(`timeouts { create = "1s" }`)).TryApply().Fails("maximum number of concurrent", "timeouts")

	w.Sim.Inject(simulator.Fault{Route: simulator.RouteCreateSandboxV2, Nth: 2, After: func(simulator.Request) { w.Sim.Advance(11 * time.Minute) }})
	w.Config(sandbox("")).Apply()
	tftest.Equal(t, "id", w.Attr(box, "id"), theSandbox(w).ID)
}

func TestALostReplyFindsItsSandboxWhenKeysAreIgnored(t *testing.T) {
	w := tftest.New(t, simulator.Config{Features: simulator.Features{NoIdempotency: true}})
	w.Sim.Inject(simulator.Fault{Route: simulator.RouteCreateSandboxV2, LoseReply: true})
	// The list lags, and the data source leaves a warm connection for net/http to resend on.
	w.Sim.Inject(simulator.Fault{Route: simulator.RouteListSandboxes, Times: 2, Reply: &simulator.Reply{Status: 200, Body: "[]"}})
	w.Config(template(debian) + strings.Replace(boxOfApp, "lifecycle", network("allow_public_traffic = false")+"lifecycle", 1)).Apply()
	tftest.Equal(t, "creates sent", len(w.Sim.Requests(simulator.RouteCreateSandboxV2)), 1)
	tftest.Equal(t, "traffic token", w.Attr(box, "traffic_access_token"), theSandbox(w).TrafficAccessToken)
}

func TestImportingASandboxReplacesNothing(t *testing.T) {
	tftest.OnBoth(t, func(t *testing.T, w *tftest.Workspace) {
		meddle(w, "POST", "/volumes", `{"name": "data"}`)
		config := func(reference, env string) *tftest.Workspace {
			return w.Config(template(debian) + strings.Replace(sandbox(`
  timeout_seconds = 900
  metadata        = { a = "b" }
  env             = { A = "`+env+`" }
  setup_commands  = ["warm"]
  volume_mounts   = { "/data" = "data" }
  desired_state   = "paused"
`+network("allow_out = [\"example.com\"]\nallow_public_traffic = false")), `"base"`, reference, 1))
		}
		config("e2b_template.app.reference", "1").Apply()
		id, recorded := w.Attr(box, "id"), w.Attr(box, "network")
		w.Run("state", "rm", box).Succeeds()
		w.Import(box, id)
		tftest.Equal(t, "imported network", w.Attr(box, "network"), recorded)

		w.Sim.SeedTemplate(simulator.TemplateSeed{Name: "other"})
		for _, another := range []string{`"other"`, `"base"`, `"other/base"`, `"absent"`} {
			config(another, "1").Plan().Does("replace " + box)
		}
		config(`"app:default"`, "1").Apply().Does("update "+box).Says("Recorded without a check", "env, setup_commands, template")
		tftest.Equal(t, "commands run", len(theSandbox(w).Commands), 1)
		config(`"app:default"`, "2").Plan().Does("replace " + box)
	})
}

func TestSandboxErrorsPointAtTheirArgument(t *testing.T) {
	w := tftest.New(t, simulator.Config{Features: simulator.Features{NoNetworkRules: true, NoVolumes: true}})
	w.Config(strings.Replace(sandbox(""), "base", "absent", 1)).TryApply().Fails(`at: template = "absent"`, "not found")
	w.Config(sandbox(`volume_mounts = { "/d" = "d" }`)).TryApply().Fails("at: volume_mounts", "switched off")
	w.Config(sandbox(network(`request_headers = { "a.com" = { A = "b" } }`))).TryApply().Fails("at: request_headers", "switched off")
	tftest.Equal(t, "creates sent", len(w.Sim.Requests(simulator.RouteCreateSandboxV2)), 3)
}

func TestBadSandboxes(t *testing.T) {
	refuses(t, map[string]badInput{
		"empty template":     bad(strings.Replace(sandbox(""), "base", "", 1), "Invalid template reference"),
		"zero timeout":       bad(sandbox("timeout_seconds = 0"), "timeout_seconds"),
		"empty on_timeout":   bad(sandbox(`on_timeout = ""`), "pause"),
		"empty state":        bad(sandbox(`desired_state = ""`), "running"),
		"reserved metadata":  bad(sandbox(`metadata = { terraform_create_id = "x" }`), "keeps this key"),
		"relative file":      bad(sandbox(`files = { "etc/a" = "" }`), `"/etc/a"`),
		"unclean mount":      bad(sandbox(`volume_mounts = { "/data/" = "d" }`), "final slash"),
		"secrets, no number": bad(sandbox(`env_wo = { A = "b" }`), "env_wo_version"),
	})
}

func TestFilesWrittenBeforeAFailureAreInState(t *testing.T) {
	w := onCloud(t)
	original := sandbox(`files = { "/a" = "1", "/b" = "1" }`)
	w.Config(original).Apply()
	w.Sim.Inject(simulator.Fault{Route: simulator.RouteEnvdWriteFile, Nth: 2, Reply: simulator.ErrorReply(507, "disk full")})
	w.Config(sandbox(`files = { "/a" = "2", "/b" = "2" }`)).TryApply().Fails("writing /b", "disk full")
	w.Config(original).Apply().Does("update " + box)
	file, _ := theSandbox(w).Machine.Stat("/a")
	tftest.Equal(t, "/a", file.Text, "1")
}

func TestEnvValuesDoNotHideWhatE2BSaid(t *testing.T) {
	w := onSelfHosted(t)
	config := sandbox(`env = { STAGE = "validation", AGENT = "analyst" }`)
	w.Config(strings.Replace(config, `"base"`, `"analyst"`, 1)).TryApply().Fails("template 'analyst' not found")
	w.Config(config).Apply()
}

func TestASandboxCreatedPausedKeepsItsClustersDomain(t *testing.T) {
	w := onCloud(t).Config(sandbox(`desired_state = "paused"`))
	id := w.Sim.SeedSandboxes(1, simulator.SandboxSeed{})[0]
	w.Sim.Inject(simulator.Fault{Match: simulator.Request.IsWrite, Reply: &simulator.Reply{
		Status: 201, Body: fmt.Sprintf(`{"sandboxID": %q, "domain": "cluster.test"}`, id),
	}})
	w.Apply()
	tftest.Equal(t, "domain", w.Attr(box, "domain"), "cluster.test")
}

func TestAFileWhoseWriteFailedCanStillBeRemoved(t *testing.T) {
	w := onCloud(t)
	w.Config(sandbox(`files = { "/a" = "1" }`)).Apply()
	w.Sim.Inject(simulator.Fault{Route: simulator.RouteEnvdWriteFile, Reply: simulator.ErrorReply(507, "disk full")})
	w.Config(sandbox(`files = { "/a" = "2" }`)).TryApply().Fails("disk full")
	w.Config(sandbox("")).Apply().Does("update " + box)
	tftest.Equal(t, "command", tftest.Only(t, "command", theSandbox(w).Commands).Command, "rm -f -- /a")
}

func TestAProxysFalseNotFoundPausesNothing(t *testing.T) {
	w := onCloud(t)
	w.Config(sandbox("")).Apply()
	w.Sim.Inject(simulator.Fault{Route: simulator.RouteEnvdWriteFile, Reply: simulator.ErrorReply(502, "The sandbox was not found")})
	w.Config(sandbox(`files = { "/a" = "1" }`)).Apply()
	tftest.Equal(t, "state", theSandbox(w).State, simulator.Running)
}

func TestSetupCommandsKeepTheSandboxsPath(t *testing.T) {
	w := onCloud(t)
	w.Config(sandbox(`env = { PATH = "/venv:/bin" }` + "\n" + `setup_commands = ["tool"]`)).Apply()
	tftest.Equal(t, "command", tftest.Only(t, "command", theSandbox(w).Commands).Command, "export PATH=/venv:/bin; tool")
}

func TestAPathThatWasRefusedIsNeverDeleted(t *testing.T) {
	w := onCloud(t)
	w.Config(sandbox("")).Apply()
	w.Config(sandbox(`files = { "/home/user" = "1" }`)).TryApply().Fails("is a directory")
	w.Config(sandbox(`files = { "/home/user/a" = "1" }`)).Apply()
	tftest.Equal(t, "commands", theSandbox(w).Commands, nil)
}
