package builds_test

import (
	"fmt"
	"testing"

	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/fixture"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/tftest"
)

const hostileValue = "-n it's \"a\" $(touch /tmp/ran) `touch /tmp/ran` * \\n\n$HOME"

// applyWithEnv builds a template that sets four variables, and returns its reference.
func (r *rig) applyWithEnv(arguments string) string {
	dockerfile := "FROM " + r.pushed[baseName].Name + "\nARG VALUE\nENV A=template B=template HOSTILE=$VALUE PATH=/opt/bin:$PATH\n"
	r.Config(fixture.Template(fmt.Sprintf("dockerfile_content = %q\nbuild_args = { VALUE = %q }\n%s", dockerfile, hostileValue, arguments)))
	r.TryApply().Succeeds()
	return r.Attr(fixture.App, "reference")
}

func TestExportedVariablesReachCommandsUnlessTheSandboxOrTheCommandSetsThem(t *testing.T) {
	t.Parallel()
	for mode, arguments := range map[string]string{dockerMode: `compatibility = "docker"`, e2bMode: "export_env = true"} {
		t.Run(mode, func(t *testing.T) {
			r := newRig(t, debian, noReboots)
			reference := r.applyWithEnv(arguments)

			env := r.launch(reference, nil).environment(nil)
			tftest.Equal(t, "with none of their own", []string{env["A"], env["B"], env["HOSTILE"], env["PATH"]},
				[]string{"template", "template", hostileValue, "/opt/bin:" + standardPath})

			env = r.launch(reference, map[string]string{"A": "sandbox", "HOSTILE": ""}).environment(map[string]string{"B": "command"})
			tftest.Equal(t, "with their own", []string{env["A"], env["B"], env["HOSTILE"]}, []string{"sandbox", "command", ""})
		})
	}
}

func TestVariablesThatAreNotExportedReachNoCommand(t *testing.T) {
	t.Parallel()
	for mode, arguments := range map[string]string{dockerMode: "compatibility = \"docker\"\nexport_env = false", e2bMode: ""} {
		t.Run(mode, func(t *testing.T) {
			r := newRig(t, debian, noReboots)
			tftest.Equal(t, "A", r.launch(r.applyWithEnv(arguments), nil).environment(nil)["A"], "")
		})
	}
}
