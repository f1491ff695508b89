package builds_test

import (
	"strings"
	"testing"

	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b/envd"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/tftest"
)

func TestTheMultiStageExample(t *testing.T) {
	r := newRig(t, debian, noReboots)
	r.CopyIn("../../../examples/multi-stage")
	r.Env["TF_VAR_base_image"] = r.pushed[baseName].Name

	tftest.Equal(t, "warnings", r.Apply().Warnings, nil)
	tftest.Equal(t, "builds of the stage and the template", r.Sim.BuildsStarted(), 2)
	got := r.launch(r.Output("reference"), nil).output(envd.Command{Script: "id -un; basal-area 12 18; ls /opt"})
	tftest.Equal(t, "a command in a sandbox", got, "agent\n2.55 square feet\ncruise\n")

	original := r.Read("app/Dockerfile")
	r.Write("app/Dockerfile", strings.Replace(original, "CRUISE_DECIMALS=2", "CRUISE_DECIMALS=1", 1))
	r.TryApply().Succeeds().Does("update e2b_template.cruise")
	tftest.Equal(t, "builds after an edit to the last stage", r.Sim.BuildsStarted(), 3)

	r.Write("app/Dockerfile", original)
	r.TryApply().Succeeds()
	tftest.Equal(t, "builds after going back", r.Sim.BuildsStarted(), 3)

	for _, box := range r.Sim.Sandboxes() {
		must(t, r.api.Kill(t.Context(), box.ID))
	}
	r.Destroy()
	tftest.Equal(t, "templates after destroy", len(r.Sim.Templates()), 0)
}
