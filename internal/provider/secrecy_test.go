package provider_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/fixture"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/simulator"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/tftest"
)

const withSecrets = `
variable "secret" {
  type      = map(string)
  ephemeral = true
}
provider "e2b" {
  api_key     = var.secret.key
  admin_token = var.secret.admin
  headers     = { X-Gateway = var.secret.gateway }
  max_retries = 1
}
resource "e2b_template" "app" {
  name       = "app"
  from_image = "debian:12"
  step {
    content     = "hello"
    destination = "/opt/hello"
  }
  step { run = "compile" }
  registry_auth {
    username    = "me"
    password_wo = var.secret.registry
  }
}
resource "e2b_sandbox" "box" {
  template       = e2b_template.app.reference
  env_wo         = { TOKEN = var.secret.env }
  env_wo_version = 1
  setup_commands = ["printenv"]
  network {
    egress_proxy {
      address             = "203.0.113.7:1080"
      username            = "me"
      password_wo         = var.secret.proxy
      password_wo_version = 1
    }
  }
}`

func TestNoCredentialReachesStatePlansLogsOrErrors(t *testing.T) {
	w := fixture.OnCloud(t).Config(withSecrets)
	secrets := []string{simulator.APIKey, simulator.AdminToken, "hush-gateway", "hush-registry", "hush-env", "hush-proxy", simulator.UploadSignature}
	delete(w.Env, "E2B_API_KEY")
	w.Env["TF_VAR_secret"] = fmt.Sprintf("{ key = %q, admin = %q, gateway = %q, registry = %q, env = %q, proxy = %q }",
		secrets[0], secrets[1], secrets[2], secrets[3], secrets[4], secrets[5])
	w.Env["TF_LOG"], w.Env["TF_LOG_PATH"] = "TRACE", w.Path("trace.log")
	w.Sim.Script(simulator.Script{Contains: "printenv", Stdout: "TOKEN=hush-env\n"})
	w.Sim.Script(simulator.Script{Place: simulator.InBuild, Contains: "compile", Stdout: "output as it comes\n"})

	// Each of these servers repeats what it was sent.
	for _, fault := range []simulator.Fault{
		{Route: simulator.RouteUpload, Drop: true, Times: 2},
		{Route: simulator.RouteStartBuild, Reply: simulator.ErrorReply(400, "bad: "+strings.Join(secrets[:4], " "))},
		{Route: simulator.RouteCreateSandboxV2, Reply: simulator.ErrorReply(400, "bad: hush-env hush-proxy")},
	} {
		w.Sim.Inject(fault)
		w.TryApply().Fails().Omits(secrets...)
	}
	w.Plan("-out=saved.tfplan", "-replace="+fixture.App).Omits(secrets...)
	w.Apply().Omits(secrets...)

	written := map[string]string{"state": w.Read(tftest.StateFile), "log": w.Read("trace.log"), "plan": fixture.Unzipped(t, w.Path("saved.tfplan"))}
	for what, text := range written {
		for _, secret := range secrets {
			if at := strings.Index(text, secret); at >= 0 {
				t.Errorf("the %s holds %s: %s", what, secret, text[max(at-200, 0):at])
			}
		}
	}
	for _, expected := range []string{"E2B API call", "output as it comes", "TOKEN=[redacted]"} {
		if !strings.Contains(written["log"], expected) {
			t.Errorf("the log lacks %q", expected)
		}
	}
	tftest.Equal(t, "the secret that E2B got", fixture.TheSandbox(w).EnvVars["TOKEN"], "hush-env")
}

// Every secret below has this in it, in a part that no encoder changes.
const hush = "hush"

// withSecretVariable sets var.secret, which is sensitive, and sends the provider's log to a file.
func withSecretVariable(w *tftest.Workspace, secret, config string) *tftest.Workspace {
	w.Env["TF_VAR_secret"] = secret
	w.Env["TF_LOG_PROVIDER"], w.Env["TF_LOG_PATH"] = "TRACE", w.Path("trace.log")
	return w.Config(`variable "secret" { sensitive = true }` + "\n" + config)
}

func logOmitsSecrets(w *tftest.Workspace) {
	w.T.Helper()
	log := w.Read("trace.log")
	if at := strings.Index(log, hush); at >= 0 {
		w.T.Errorf("the log holds a secret after: %s", log[max(at-200, 0):at])
	}
}

func TestAnErrorThatQuotesOurRequestShowsNoSecret(t *testing.T) {
	const secret = `hush&"hush`
	quoted, _ := json.Marshal(secret)
	body := fmt.Sprintf(`{"value":%s}`, quoted)
	const hook = `resource "e2b_webhook" "hook" {
  name                        = "hook"
  url                         = "https://hooks.test/${var.secret}"
  events                      = ["sandbox.lifecycle.created"]
  signature_secret_wo         = "0123456789"
  signature_secret_wo_version = 1
}`
	for name, c := range map[string]struct {
		secret, config string
		route          simulator.Route
		reply          *simulator.Reply
	}{
		"JSON": {secret, fixture.SecretOf("var.secret", 1, ""), simulator.RouteCreateSecret, simulator.ErrorReply(400, "refused: "+body)},
		"JSON quoted twice, across the excerpt's end": {
			secret, fixture.SecretOf("var.secret", 1, ""), simulator.RouteCreateSecret,
			&simulator.Reply{Status: 400, Body: fmt.Sprintf("refused: %s %q", strings.Repeat("x", 170), body)},
		},
		"short": {"hush&", fixture.SecretOf("var.secret", 1, ""), simulator.RouteCreateSecret, simulator.ErrorReply(400, `refused: {"value":"hush\u0026"}`)},
		"token without its scheme": {
			"hush-4711", `provider "e2b" { headers = { Authorization = "Bearer ${var.secret}" } }` + "\n" + fixture.SecretOf(`"value"`, 1, ""),
			simulator.RouteCreateSecret, &simulator.Reply{Status: 401, Body: "refused: hush-4711 has expired"},
		},
		"webhook URL": {"hush-4711", hook, simulator.RouteCreateWebhook, simulator.ErrorReply(400, "refused: cannot reach https://hooks.test/hush-4711")},
	} {
		t.Run(name, func(t *testing.T) {
			w := withSecretVariable(fixture.OnCloud(t), c.secret, c.config)
			w.Sim.Inject(simulator.Fault{Route: c.route, Reply: c.reply})
			w.TryApply().Fails("refused: ").Omits(hush)
			logOmitsSecrets(w)
		})
	}
}

func TestValidatorsDoNotQuoteCredentials(t *testing.T) {
	w := withSecretVariable(fixture.OnCloud(t), "hush-4711", `resource "e2b_webhook" "hook" {
  name                        = "hook"
  url                         = "hooks.test/${var.secret}"
  events                      = ["sandbox.lifecycle.created"]
  signature_secret_wo         = "0123456789"
  signature_secret_wo_version = 1
}
`+fixture.Sandbox(`env = { "TOKEN=${var.secret}" = "" }`+"\n"+fixture.NetworkBlock(`
allow_out = ["https://${var.secret}@a.test", "https://b.test/${var.secret}", "c.test?key=${var.secret}"]
egress_proxy { address = "socks5://${var.secret}" }`)))
	w.TryPlan().Fails("Invalid webhook URL", "Invalid proxy address", "Invalid variable name", `Write "a.test"`, `Write "b.test"`, "c.test").Omits(hush)
}

func TestAFailedBuildShowsNoBuildArgument(t *testing.T) {
	const secret = `hush'$hush"&hush`
	config := func(command, more string) string {
		return fixture.Template(fmt.Sprintf("dockerfile_content = %q\nbuild_args = { TOKEN = var.secret, PLAIN = \"x${var.secret}\" }\n%s",
			"FROM debian:12\nARG TOKEN\nARG PLAIN\nWORKDIR /opt/$PLAIN\nRUN "+command, more))
	}
	// This generation quotes the command in its reason as well as in its log.
	w := withSecretVariable(fixture.OnSelfHosted(t), secret, config("compile", ""))
	w.Sim.Script(simulator.Script{Contains: "compile", Stderr: "denied for " + secret + "\n", ExitCode: 2})
	w.Plan().Says("A build argument looks like a credential")
	w.Run("plan", "-no-color").Succeeds().Says("build_steps").Omits(hush)
	w.TryApply().Fails("failed to run command", "TOKEN=[redacted]", "denied for [redacted]", "exit status 2").Omits(hush)
	withSecretVariable(w, secret, config("true", `verify = ["compile"]`)).TryApply().Fails("verify command 1", "denied for [redacted]").Omits(hush)
	logOmitsSecrets(w)
}
