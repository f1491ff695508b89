package faults_test

import (
	"fmt"
	"testing"

	"github.com/e2b-tf/terraform-provider-e2b/internal/simulator"
	"github.com/e2b-tf/terraform-provider-e2b/internal/tftest"
)

// Whatever strikes an action, a command runs at most once, and a paused sandbox is paused again.
func TestSweepActions(t *testing.T) {
	tftest.NeedsTerraform(t, "1.14", "actions")
	t.Parallel()
	for _, generation := range tftest.Generations {
		for _, a := range []sweptAction{
			{"exec", `command = "job"`, simulator.Paused, simulator.Paused, 1},
			{"pause", "", simulator.Running, simulator.Paused, 0},
			{"resume", "", simulator.Paused, simulator.Running, 0},
		} {
			t.Run(fmt.Sprint(generation, "/", a.kind), func(t *testing.T) { a.sweep(tftest.New(t, simulator.Config{Generation: generation})) })
		}
	}
}

type sweptAction struct {
	kind, arguments string
	from, to        simulator.SandboxState
	commands        int
}

// onNewSandbox points the action at a sandbox of its own, and returns that one's ID.
func (a sweptAction) onNewSandbox(w *tftest.Workspace) string {
	w.Sim.SetLimits(simulator.Limits{Sandboxes: 100})
	id := w.Sim.SeedSandboxes(1, simulator.SandboxSeed{Paused: a.from == simulator.Paused})[0]
	w.Config(fmt.Sprintf("action \"e2b_sandbox_%s\" \"it\" {\n  config {\n    sandbox_id = %q\n%s\n  }\n}\n", a.kind, id, a.arguments))
	return id
}

func (a sweptAction) sweep(w *tftest.Workspace) {
	invoke := operation{name: a.kind, args: []string{"-invoke=action.e2b_sandbox_" + a.kind + ".it"}}
	a.onNewSandbox(w)
	w.TryApply(invoke.args...).Succeeds()

	for _, request := range w.Sim.Requests() {
		for _, f := range faults {
			id := a.onNewSandbox(w)
			strike(w, invoke, point{request.Route, 1}, f)
			sandbox, _ := w.Sim.Sandbox(id)
			what := fmt.Sprintf("after a %s at %q", f.name, request.Route)
			if len(sandbox.Commands) > a.commands {
				w.T.Errorf("%s, the command ran %d times", what, len(sandbox.Commands))
			}
			// With retries on, only an interrupt may stop the work short.
			if !f.retriesOff && f.name != "interrupt" {
				tftest.Equal(w.T, "state and commands "+what, fmt.Sprint(sandbox.State, len(sandbox.Commands)), fmt.Sprint(a.to, a.commands))
			}
			if a.from == a.to && (!f.retriesOff || request.Route != simulator.RoutePauseSandbox) {
				tftest.Equal(w.T, "state "+what, sandbox.State, a.from)
			}
		}
	}
}
