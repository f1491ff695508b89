// Package faults_test injects each kind of fault at each request of a create, an
// update and a destroy, and checks that one more apply leaves nothing lost, doubled or leaked.
package faults_test

import (
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/e2b-tf/terraform-provider-e2b/internal/simulator"
	"github.com/e2b-tf/terraform-provider-e2b/internal/tftest"
)

// scenario is what a resource writes to join the sweep.
type scenario struct {
	// write puts version 1 or 2 of the configuration into the workspace.
	write func(w *tftest.Workspace, version int)
	// live returns the IDs of all that E2B has. They must be exactly those in state.
	live func(sim *simulator.Server) []string
	// check asserts that E2B has that version. It may be nil.
	check func(w *tftest.Workspace, version int)
	// generations defaults to both.
	generations []simulator.Generation
}

// fault disturbs one request. With retries off, it stands for a failure that outlasts them all.
type fault struct {
	name       string
	retriesOff bool
	effect     func(interrupt func()) simulator.Fault
}

var faults = []fault{
	{"429", false, func(func()) simulator.Fault {
		return simulator.Fault{Reply: simulator.ErrorReply(http.StatusTooManyRequests, "Rate limit exceeded", "Retry-After", "0")}
	}},
	{"503", true, func(func()) simulator.Fault {
		return simulator.Fault{Reply: simulator.ErrorReply(http.StatusServiceUnavailable, "upstream is down")}
	}},
	{"lost reply", false, func(func()) simulator.Fault { return simulator.Fault{LoseReply: true} }},
	{"interrupt", false, func(interrupt func()) simulator.Fault {
		return simulator.Fault{After: func(simulator.Request) { interrupt() }}
	}},
}

// operation is version 1 or 2 of a scenario, or 0 for its destroy.
type operation struct {
	name    string
	version int
	args    []string
}

var operations = []operation{{"create", 1, nil}, {"update", 2, nil}, {"destroy", 0, []string{"-destroy"}}}

// point is the nth request for a route within an operation.
type point struct {
	route simulator.Route
	nth   int
}

var injected atomic.Int64

func TestMain(m *testing.M) {
	code := tftest.Main(m)
	fmt.Printf("faults injected: %d\n", injected.Load())
	os.Exit(code)
}

func sweep(t *testing.T, s scenario) {
	t.Parallel()
	if s.generations == nil {
		s.generations = tftest.Generations
	}
	for _, generation := range s.generations {
		t.Run(generation.String(), func(t *testing.T) {
			config := simulator.Config{Generation: generation}
			points := s.rehearse(tftest.New(t, config))
			// One workspace takes the ith request of each operation in turn, so that none needs setting up.
			for i := range max(len(points[0]), len(points[1]), len(points[2])) {
				for _, f := range faults {
					t.Run(fmt.Sprintf("request %d/%s", i+1, f.name), func(t *testing.T) {
						w := tftest.New(t, config)
						watchTags(w)
						for o, op := range operations {
							if slices.ContainsFunc(points[o:], func(later []point) bool { return i < len(later) }) {
								s.survive(w, op, points[o][min(i, len(points[o])):], f)
							}
						}
					})
				}
			}
		})
	}
}

// rehearse lists the requests of each operation when nothing goes wrong.
func (s scenario) rehearse(w *tftest.Workspace) (points [][]point) {
	for _, op := range operations {
		s.prepare(w, op)
		w.Sim.ResetRequests()
		w.TryApply(op.args...).Succeeds()

		var found []point
		seen := map[simulator.Route]int{}
		for _, request := range w.Sim.Requests() {
			// How often a build is polled depends on timing, but it is never less than twice.
			if seen[request.Route]++; request.Route != simulator.RouteBuildStatus || seen[request.Route] <= 2 {
				found = append(found, point{request.Route, seen[request.Route]})
			}
		}
		points = append(points, found)
	}
	return points
}

func (s scenario) prepare(w *tftest.Workspace, op operation) {
	w.Write("provider.tf", "")
	if op.version > 0 {
		s.write(w, op.version)
	}
}

// survive strikes the first of the points, if there is one, and then applies cleanly.
func (s scenario) survive(w *tftest.Workspace, op operation, points []point, f fault) {
	s.prepare(w, op)
	if len(points) > 0 {
		strike(w, op, points[0], f)
	}
	// An apply that found nothing to do has shown an empty plan already.
	if mended := w.TryApply(op.args...).Succeeds(); len(mended.Changes) > 0 && op.version > 0 {
		w.Settled()
	}

	var known []string
	for _, address := range w.Addresses() {
		if !strings.HasPrefix(address, "data.") {
			known = append(known, w.Attr(address, "id"))
		}
	}
	tftest.Equal(w.T, "what E2B has after "+op.name+", against state", slices.Sorted(slices.Values(s.live(w.Sim))), slices.Sorted(slices.Values(known)))
	if op.version > 0 && s.check != nil {
		s.check(w, op.version)
	}
}

func strike(w *tftest.Workspace, op operation, at point, f fault) {
	w.T.Logf("%s: %s at %q number %d", op.name, f.name, at.route, at.nth)
	if f.retriesOff {
		w.Write("provider.tf", `provider "e2b" { max_retries = 0 }`)
		defer w.Write("provider.tf", "")
	}
	started := make(chan *tftest.Process, 1)
	effect := f.effect(func() { (<-started).Interrupt() })
	effect.Match = func(request simulator.Request) bool { return request.Route == at.route }
	effect.Nth = at.nth
	injection := w.Sim.Inject(effect)
	defer injection.Remove()

	process := w.StartApply(op.args...)
	started <- process
	result := process.Wait()
	if result.ExitCode != 0 {
		result.Fails()
	}
	if injection.Hits() != 1 {
		w.T.Errorf("the fault struck %d times", injection.Hits())
	}
	injected.Add(1)
}

// watchTags fails the test if, after any request, a user's tag points at a build that is not ready.
func watchTags(w *tftest.Workspace) {
	w.Sim.AfterEach(func(request simulator.Request) {
		for _, template := range w.Sim.Templates() {
			for tag, buildID := range template.Tags {
				if !strings.HasPrefix(tag, "tf-") && template.Launches[tag] != buildID {
					w.T.Errorf("after %s %s, tag %q points at a build that is not ready", request.Method, request.Path, tag)
				}
			}
		}
	})
}

func ids[T any](items []T, id func(T) string) []string {
	all := make([]string, len(items))
	for i, item := range items {
		all[i] = id(item)
	}
	return all
}

func templateIDs(sim *simulator.Server) []string {
	return ids(sim.Templates(), func(template simulator.Template) string { return template.ID })
}

func sandboxIDs(sim *simulator.Server) []string {
	return ids(sim.Sandboxes(), func(sandbox simulator.Sandbox) string { return sandbox.ID })
}
