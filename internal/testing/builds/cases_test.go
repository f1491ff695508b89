package builds_test

import (
	"testing"

	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/fixture"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/tftest"
)

// To run one case in one mode: -run 'TestRecordedCases/^sudo$/docker/plain'.
func TestRecordedCases(t *testing.T) { runCases(t, readCases(t, "executed-cases.json")) }

func TestModelLabelledCases(t *testing.T) { runCases(t, readCases(t, "model-labelled-cases.json")) }

func runCases(t *testing.T, cases []buildCase) {
	t.Parallel()
	for _, c := range cases {
		for i, mode := range c.Modes {
			t.Run(c.Name+"/"+mode+"/plain", func(t *testing.T) {
				r := newRig(t, debian, noReboots)
				r.check(c, mode)
				if i == 0 && !c.Docker.Error {
					r.checkPlanIsEmptyAndOffline()
				}
			})
			t.Run(c.Name+"/"+mode+"/reboot", func(t *testing.T) { newRig(t, debian, rebootBeforeEachStep).check(c, mode) })
		}
	}
}

// check applies a case, and compares the template with what Docker built.
func (r *rig) check(c buildCase, mode string) {
	r.t.Log(c.About)
	c.pushImages(r)
	c.writeContext(r)
	result := r.Config(c.config(r, mode)).TryApply()
	tftest.Equal(r.t, "sandboxes left by the apply", len(r.Sim.Sandboxes()), 0)
	if c.Docker.Error {
		// Naming the line shows that the build got as far as the Dockerfile.
		result.Fails(c.failingLine())
		return
	}
	result.Succeeds()

	box := r.launch(r.Attr(fixture.App, "reference"), nil)
	files := r.checkFiles(c, mode, box)
	r.checkEnv(c.Docker, mode, box)
	r.checkUserAndWorkdir(c, mode, box, files)
	r.checkCommand(c.Docker)
}

func (r *rig) checkPlanIsEmptyAndOffline() {
	r.t.Helper()
	before := len(r.registry.Requests())
	r.Settled()
	tftest.Equal(r.t, "requests to the registry in an unchanged plan", r.registry.Requests()[before:], nil)
}
