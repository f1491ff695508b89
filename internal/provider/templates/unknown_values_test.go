package templates_test

import (
	"fmt"
	"testing"

	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/fixture"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/simulator"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/tftest"
)

const dev = "e2b_template.dev"

// devOnApp declares a template that is built on e2b_template.app, and a sandbox of it that is to outlive rebuilds.
func devOnApp(arguments string) string {
	return fmt.Sprintf(`
resource "e2b_template" "dev" {
  name          = "dev"
  from_template = e2b_template.app.reference
  %s
}
resource "e2b_sandbox" "box" {
  template = e2b_template.dev.reference
  env      = e2b_template.dev.env
  lifecycle { ignore_changes = [template, env] }
}
`, arguments)
}

const copiesServer = `
  context = "src"
  step {
    copy        = "dist/server"
    destination = "/server"
  }
`

func TestAnEditOfTheBaseKeepsAProtectedSandbox(t *testing.T) {
	for name, arguments := range map[string]string{
		"env is known":     `step { env = { A = "b" } }`,
		"one value is not": `step { env = { A = "b", BASE = e2b_template.app.build_id } }`,
		"a command is not": "base_env = e2b_template.app.env\nstart_cmd = \"echo ${e2b_template.app.build_id}\"",
	} {
		t.Run(name, func(t *testing.T) {
			w := fixture.OnCloud(t)
			w.Config(fixture.TemplateThatRuns("a", "") + devOnApp(arguments)).TryApply().Succeeds()
			w.Config(fixture.TemplateThatRuns("b", "")+devOnApp(arguments)).Apply().Does("update "+fixture.App, "update "+dev)
			tftest.Equal(t, "sandboxes ever started", len(w.Sim.AllSandboxes()), 1)
		})
	}
}

func TestAMissingFileFailsThePlanWhileTheBaseIsUnknown(t *testing.T) {
	w := fixture.OnCloud(t)
	w.Write("src/dist/server", "1")
	w.Config(fixture.TemplateThatRuns("a", "") + devOnApp(copiesServer)).TryApply().Succeeds()
	w.Remove("src/dist")
	w.Config(fixture.TemplateThatRuns("b", "")+devOnApp(copiesServer)).TryApply().Fails("Source not found", "step 1", "in rebuild_triggers")
	fixture.CheckBuildCount(w, 2)
	fixture.TheSandbox(w)
	w.Destroy()
}

func TestAnUnknownThatNoStepSeesKeepsTheBuild(t *testing.T) {
	w := fixture.OnCloud(t)
	config := func(value string) *tftest.Workspace {
		return w.Config(fixture.UnknownUntilApply(value) + fixture.TemplateThatRuns("a", "base_env = { URL = terraform_data.late.output }") +
			`resource "e2b_sandbox" "box" { template = e2b_template.app.reference }`)
	}
	config(`"one"`).TryApply().Succeeds()
	config(`"two"`).Apply().Does("update terraform_data.late", "update "+fixture.App)
	// The plan has listed URL in env before it turns out to be null.
	config("tostring(null)").Apply().Does("update terraform_data.late", "update "+fixture.App)
	fixture.CheckBuildCount(w, 1)
}

func TestASandboxImportedWithItsTemplateIsKept(t *testing.T) {
	for _, when := range []string{"in the same run", "earlier"} {
		t.Run(when, func(t *testing.T) {
			w := fixture.OnCloud(t)
			old := w.Sim.SeedTemplate(simulator.TemplateSeed{Name: "app"})
			id := w.Sim.SeedSandboxes(1, simulator.SandboxSeed{Template: "app", AutoPause: true})[0]
			config := fixture.TemplateThatRuns("a", "") + fixture.BoxOfApp
			if when == "earlier" {
				w.Config(config).Import(fixture.App, "app")
				w.Import(fixture.Box, id)
			} else {
				w.Config(config + fixture.ImportBlock(fixture.App, "app") + fixture.ImportBlock(fixture.Box, id))
			}
			w.Plan().Says("keeps the build that it was started from", "-replace")
			w.Apply()
			tftest.Equal(t, "sandbox and its build", []string{w.Attr(fixture.Box, "id"), fixture.TheSandbox(w).BuildID}, []string{id, old.ID})
			w.Config(fixture.TemplateThatRuns("b", "")+fixture.BoxOfApp).Plan().Does("update "+fixture.App, "replace "+fixture.Box)
		})
	}
}

func TestAnImportedSandboxOutlivesAnUnknownThatNamesAnotherTemplate(t *testing.T) {
	w := fixture.OnCloud(t)
	id := w.Sim.SeedSandboxes(1, simulator.SandboxSeed{AutoPause: true})[0]
	w.Config(fixture.TemplateThatRuns("a", "") + fixture.BoxOfApp + fixture.ImportBlock(fixture.Box, id)).TryApply().Fails("inconsistent final plan")
	tftest.Equal(t, "sandbox", fixture.TheSandbox(w).ID, id)
	w.Apply()
	tftest.Equal(t, "build after the next apply", fixture.TheSandbox(w).BuildID, w.Attr(fixture.App, "build_id"))
}

func TestANewUnknownVariableKeepsAProtectedSandbox(t *testing.T) {
	for name, value := range map[string]string{
		"set":  "e2b_template.app.build_id",
		"null": `e2b_template.app.build_id == "" ? "x" : null`,
	} {
		t.Run(name, func(t *testing.T) {
			w := fixture.OnCloud(t)
			w.Config(fixture.TemplateThatRuns("a", "") + devOnApp(`step { env = { A = "b" } }`)).TryApply().Succeeds()
			w.Config(fixture.TemplateThatRuns("b", "")+devOnApp(`step { env = { A = "b", BASE = `+value+` } }`)).Apply().Does("update "+fixture.App, "update "+dev)
			tftest.Equal(t, "sandboxes ever started", len(w.Sim.AllSandboxes()), 1)
		})
	}
}

func TestTheApplyMayWriteTheFilesWhileATriggerIsUnknown(t *testing.T) {
	const dockerfile = `dockerfile = "src/Dockerfile"`
	for name, test := range map[string]struct{ arguments, written, before, after string }{
		"copied file":       {fixture.Debian + copiesServer, "src/dist/server", "1", "2"},
		"Dockerfile":        {dockerfile, "src/Dockerfile", "FROM debian:12\nENV V=1", "FROM debian:12\nENV V=2"},
		"Dockerfile's copy": {dockerfile, "src/dist/server", "1", "2"},
	} {
		t.Run(name, func(t *testing.T) {
			w := fixture.OnCloud(t)
			if name == "Dockerfile's copy" {
				w.Write("src/Dockerfile", "FROM debian:12\nENV V=1\nCOPY dist/server /server")
			}
			config := func(run int, content string) *tftest.Workspace {
				w.Write("next", content)
				return w.Config(fixture.Template(test.arguments+"\nrebuild_triggers = { build = terraform_data.build.id }") + fmt.Sprintf(`
resource "terraform_data" "build" {
  triggers_replace = %d
  provisioner "local-exec" { command = "mkdir -p src/dist && cp next %s" }
}
resource "e2b_sandbox" "box" {
  template = e2b_template.app.reference
  env      = e2b_template.app.env
  lifecycle { ignore_changes = [template, env] }
}`, run, test.written))
			}
			config(1, test.before).TryApply().Succeeds().Says("may still write the files")
			config(2, test.after).TryApply().Succeeds()
			w.Remove(test.written)
			config(3, test.before).Apply()
			fixture.CheckBuildCount(w, 3)
			tftest.Equal(t, "sandboxes ever started", len(w.Sim.AllSandboxes()), 1)
		})
	}
}
