package provider_test

import (
	"fmt"
	"os"
	"testing"

	"github.com/e2b-tf/terraform-provider-e2b/internal/simulator"
	"github.com/e2b-tf/terraform-provider-e2b/internal/tftest"
)

func TestMain(m *testing.M) { os.Exit(tftest.Main(m)) }

const (
	app = "e2b_template.app"
	box = "e2b_sandbox.box"

	debian = `from_image = "debian:12"` + "\n"

	boxOfApp = `
resource "e2b_sandbox" "box" {
  template = e2b_template.app.reference
  env      = e2b_template.app.env
  lifecycle { create_before_destroy = true }
}
`
)

func onCloud(t *testing.T) *tftest.Workspace { return tftest.New(t, simulator.Config{}) }

func onSelfHosted(t *testing.T) *tftest.Workspace {
	return tftest.New(t, simulator.Config{Generation: simulator.SelfHosted})
}

// template declares e2b_template.app with the given arguments.
func template(arguments string) string {
	return fmt.Sprintf("resource \"e2b_template\" \"app\" {\n  name = \"app\"\n%s\n}\n", arguments)
}

// running declares a template whose one step runs the command.
func running(command, arguments string) string {
	return template(fmt.Sprintf("%sstep { run = %q }\n%s", debian, command, arguments))
}

// sandbox declares e2b_sandbox.box, of the public template "base".
func sandbox(arguments string) string {
	return fmt.Sprintf("resource \"e2b_sandbox\" \"box\" {\n  template = \"base\"\n%s\n}\n", arguments)
}

func network(arguments string) string { return "network {\n" + arguments + "\n}\n" }

// afterApply declares terraform_data.late, whose output a first plan does not know.
func afterApply(value string) string {
	return fmt.Sprintf("resource \"terraform_data\" \"late\" {\n  input = %s\n}\n", value)
}

func launched(w *tftest.Workspace, reference string) simulator.Build {
	w.T.Helper()
	build, ok := w.Sim.Launches(reference)
	if !ok {
		w.T.Fatalf("%s launches nothing", reference)
	}
	return build
}

func theTemplate(w *tftest.Workspace) simulator.Template {
	w.T.Helper()
	return tftest.Only(w.T, "template", w.Sim.Templates())
}

func theSandbox(w *tftest.Workspace) simulator.Sandbox {
	w.T.Helper()
	return tftest.Only(w.T, "sandbox", w.Sim.Sandboxes())
}

func builds(w *tftest.Workspace, want int) {
	w.T.Helper()
	tftest.Equal(w.T, "builds so far", w.Sim.BuildsStarted(), want)
}

// meddle makes a call as someone else in the team would.
func meddle(w *tftest.Workspace, method, path, body string) {
	w.T.Helper()
	if reply := w.Sim.Call(method, path, body); reply.Status/100 != 2 {
		w.T.Fatalf("%s %s answered %d: %s", method, path, reply.Status, reply.Body)
	}
}

// badInput is a configuration that a plan must refuse with these words.
type badInput struct {
	config string
	words  []string
}

func refuses(t *testing.T, cases map[string]badInput) {
	t.Parallel()
	for name, bad := range cases {
		t.Run(name, func(t *testing.T) {
			w := onCloud(t).Config(bad.config)
			w.TryPlan().Fails(bad.words...)
		})
	}
}

func bad(config string, words ...string) badInput { return badInput{config, words} }
