package provider_test

import (
	"archive/zip"
	"fmt"
	"io/fs"
	"strings"
	"testing"

	"github.com/e2b-tf/terraform-provider-e2b/internal/simulator"
	"github.com/e2b-tf/terraform-provider-e2b/internal/tftest"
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
	w := onCloud(t).Config(withSecrets)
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
	w.Plan("-out=saved.tfplan", "-replace="+app).Omits(secrets...)
	w.Apply().Omits(secrets...)

	written := map[string]string{"state": w.Read(tftest.StateFile), "log": w.Read("trace.log"), "plan": unzipped(t, w.Path("saved.tfplan"))}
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
	tftest.Equal(t, "the secret that E2B got", theSandbox(w).EnvVars["TOKEN"], "hush-env")
}

func unzipped(t *testing.T, name string) string {
	archive, err := zip.OpenReader(name)
	if err != nil {
		t.Fatal(err)
	}
	defer archive.Close()
	var all strings.Builder
	for _, file := range archive.File {
		content, err := fs.ReadFile(archive, file.Name)
		if err != nil {
			t.Fatal(err)
		}
		all.Write(content)
	}
	return all.String()
}
