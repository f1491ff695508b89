// Package faults_test injects each kind of fault at each request of a create, an update and a destroy.
//
// No run may change an object that Terraform did not make, or lose a sandbox without an error that
// names it. After one more apply, the server must have exactly what state has, and the plan must be empty.
package faults_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/simulator"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/tftest"
)

func TestMain(m *testing.M) {
	code := tftest.Main(m)
	fmt.Printf("faults injected: %d\n", injected.Load())
	os.Exit(code)
}

// scenario describes a resource to the sweep.
type scenario struct {
	servers []server
	// onlyFaults and onlyRoutes, if set, limit a slow scenario to the faults of those names, and to the first request for each of those routes.
	onlyFaults []string
	onlyRoutes []simulator.Route
	// write puts version 1 or 2 of the configuration into the workspace.
	write func(r *run, version int)
	// live returns the IDs that state must hold. By default, they are those of all objects but the bystanders.
	live func(r *run) []string
	// check asserts that E2B has that version. It may be nil.
	check func(r *run, version int)
	// afterFault sees the result of each run that a fault struck. It may be nil.
	afterFault func(r *run, f fault, result tftest.Result)
}

// operation is version 1 or 2 of a scenario, or 0 for its destroy.
type operation struct {
	name    string
	version int
	args    []string
}

var operations = []operation{{"create", 1, nil}, {"update", 2, nil}, {"destroy", 0, []string{"-destroy"}}}

func sweep(t *testing.T, s scenario) {
	t.Parallel()
	for nth, server := range s.servers {
		t.Run(server.name, func(t *testing.T) {
			requests := s.recordRequests(newRun(t, server))
			for _, f := range faultsFor(nth) {
				if s.onlyFaults == nil || slices.Contains(s.onlyFaults, f.name) {
					s.sweepWith(t, server, f, requests)
				}
			}
		})
	}
}

// recordRequests runs each operation with no fault, and returns the requests that it made.
func (s scenario) recordRequests(r *run) (requests [][]point) {
	for _, op := range operations {
		s.prepare(r, op)
		r.Sim.ResetRequests()
		r.apply(op)
		requests = append(requests, slices.DeleteFunc(pointsOf(r.Sim.Requests()), func(p point) bool {
			return s.onlyRoutes != nil && (p.nth > 1 || !slices.Contains(s.onlyRoutes, p.route))
		}))
	}
	return requests
}

func pointsOf(requests []simulator.Request) (points []point) {
	seen := map[simulator.Route]int{}
	for _, request := range requests {
		// How often a build is polled depends on timing, but it is never less than twice.
		if seen[request.Route]++; request.Route != simulator.RouteBuildStatus || seen[request.Route] <= 2 {
			points = append(points, point{request.Route, seen[request.Route]})
		}
	}
	return points
}

// sweepWith strikes every request with one fault. Workspace i takes the fault at request i of
// the create, then of the update, then of the destroy, so each operation sets up the next.
func (s scenario) sweepWith(t *testing.T, on server, f fault, requests [][]point) {
	var points [][]point
	var most int
	for _, ofOperation := range requests {
		struck := slices.DeleteFunc(slices.Clone(ofOperation), func(p point) bool { return !f.canStrike(p.route) })
		points, most = append(points, struck), max(most, len(struck))
	}
	for i := range most {
		t.Run(fmt.Sprintf("%s/request %d", f.name, i+1), func(t *testing.T) {
			r := newRun(t, on)
			for o, op := range operations {
				if !slices.ContainsFunc(points[o:], func(later []point) bool { return i < len(later) }) {
					break
				}
				if i < len(points[o]) {
					s.prepare(r, op)
					if result := r.strike(op, points[o][i], f); s.afterFault != nil {
						s.afterFault(r, f, result)
					}
				}
				s.recover(r, op)
			}
		})
	}
}

func (s scenario) prepare(r *run, op operation) {
	if op.version > 0 {
		s.write(r, op.version)
	}
}

// recover applies with no fault, and checks that E2B and state agree.
func (s scenario) recover(r *run, op operation) {
	s.prepare(r, op)
	// An apply that found nothing to do has shown an empty plan already.
	if applied := r.apply(op); len(applied.Changes) > 0 && op.version > 0 {
		r.Settled()
	}

	var known []string
	for _, address := range r.Addresses() {
		if !strings.HasPrefix(address, "data.") {
			known = append(known, r.Attr(address, "id"))
		}
	}
	live := r.objectIDs()
	if s.live != nil {
		live = s.live(r)
	}
	tftest.Equal(r.T, "what E2B has after "+op.name+", against state", slices.Sorted(slices.Values(live)), slices.Sorted(slices.Values(known)))
	if op.version > 0 && s.check != nil {
		s.check(r, op.version)
	}
}

func ids[T any](items []T, id func(T) string) []string {
	all := make([]string, len(items))
	for i, item := range items {
		all[i] = id(item)
	}
	return all
}
