package fleet_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/simulator"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/tftest"
)

func (tm *team) timeLeft(id string) time.Duration { return tm.sandbox(id).EndAt.Sub(tm.Now()) }

func (tm *team) withoutMetrics() {
	tm.Inject(simulator.Fault{Route: simulator.RouteSandboxMetrics, Reply: outage, Times: simulator.Always})
}

// Age also puts this machine's clock behind E2B's, since only the simulator's moves.
func TestNoWrongClockLengthensALifeHidesAViolationOrKeepsRepairing(t *testing.T) {
	for _, config := range []simulator.Config{
		{}, {NoDate: true}, {DateOffset: -10 * time.Minute}, {DateOffset: -48 * time.Hour}, {DateOffset: 10 * time.Minute}, {DateOffset: 48 * time.Hour},
	} {
		for _, age := range []time.Duration{0, 20 * time.Minute} {
			for _, left := range []time.Duration{97 * time.Second, 15 * time.Minute, 35 * time.Minute} {
				for _, hasMetrics := range []bool{true, false} {
					t.Run(fmt.Sprint(config.NoDate, config.DateOffset, age, left, hasMetrics), func(t *testing.T) {
						tm := newTeam(t, config, 0)
						if !hasMetrics {
							tm.withoutMetrics()
						}
						id := tm.start(simulator.SandboxSeed{Timeout: age + left})
						end := tm.sandbox(id).EndAt
						tm.Advance(age)

						tftest.Equal(t, "failures", len(tm.enforce(short).Failures), 0)
						if moved := tm.sandbox(id).EndAt.Sub(end); moved > 0 {
							t.Errorf("the end moved %v later", moved)
						}
						if got := tm.timeLeft(id); got < min(left, 10*time.Minute)-time.Minute {
							t.Errorf("only %v is left", got)
						}
						after := tm.audit(short)
						if tm.timeLeft(id) > 10*time.Minute && len(after.Violations) == 0 {
							t.Errorf("%v is left, and no violation is reported", tm.timeLeft(id))
						}
						if hasMetrics && config.DateOffset <= 0 || hasMetrics && age == 0 {
							tm.finds(after, 0, 0)
						}
						tm.enforce(short)
						tftest.Equal(t, "timeouts set by a second apply", len(tm.Requests(simulator.RouteSetTimeout)), 0)
					})
				}
			}
		}
	}
}

func TestNoDelayOrJumpLengthensALife(t *testing.T) {
	const transit = 80 * time.Second
	for name, faultOn := range map[string]func(*team) simulator.Fault{
		"slow read": func(*team) simulator.Fault {
			return simulator.Fault{Route: simulator.RouteGetSandbox, Transit: transit}
		},
		"slow writes": func(tm *team) simulator.Fault {
			return simulator.Fault{Route: simulator.RouteSetTimeout, Times: simulator.Always, Before: func(simulator.Request) { tm.Advance(transit) }}
		},
		"slow write whose reply is lost": func(tm *team) simulator.Fault {
			return simulator.Fault{Route: simulator.RouteSetTimeout, LoseReply: true, Before: func(simulator.Request) { tm.Advance(transit) }}
		},
		"the date jumps back": func(tm *team) simulator.Fault {
			return simulator.Fault{Route: simulator.RouteGetSandbox, Before: func(simulator.Request) {
				tm.Advance(transit)
				tm.SetDateOffset(-time.Hour)
			}}
		},
	} {
		t.Run(name, func(t *testing.T) {
			tm := newTeam(t, simulator.Config{}, 0)
			id := tm.start(simulator.SandboxSeed{Timeout: 648 * time.Second})
			end := tm.sandbox(id).EndAt
			tm.Inject(faultOn(tm))

			tm.finds(tm.enforce(short), 0, 0)
			if moved := tm.sandbox(id).EndAt.Sub(end); moved > 0 || moved < -2*time.Minute {
				t.Errorf("the end moved by %v", moved)
			}
			tm.finds(tm.audit(short), 0, 0)
		})
	}
}

func TestALaterEndThatCannotBeSetBackIsAFailure(t *testing.T) {
	tm := newTeam(t, simulator.Config{}, 0)
	tm.start(simulator.SandboxSeed{Timeout: 648 * time.Second})
	tm.Inject(simulator.Fault{Route: simulator.RouteSetTimeout, Before: func(simulator.Request) { tm.Advance(80 * time.Second) }})
	tm.Inject(simulator.Fault{Route: simulator.RouteSetTimeout, Reply: outage, Times: simulator.Always})

	failure := tftest.Only(t, "failure", tm.enforce(short).Failures)
	tftest.Equal(t, failure.Error(), strings.Contains(failure.Error(), "may end later"), true)
}

func TestAnOwnersExtensionIsNotTakenForTheTime(t *testing.T) {
	tm := newTeam(t, simulator.Config{}, 0)
	id := tm.start(simulator.SandboxSeed{})
	extend := func(simulator.Request) { tm.Call(http.MethodPost, "/sandboxes/"+id+"/timeout", `{"timeout": 3000}`) }
	tm.Inject(simulator.Fault{Route: simulator.RouteSetTimeout, After: extend})
	tm.enforce(short)

	extend(simulator.Request{})
	tm.finds(tm.audit(short), 1, 0, id+" max_timeout_seconds")
}

func TestAnOwnersLongExtensionIsNoFailure(t *testing.T) {
	tm := newTeam(t, simulator.Config{}, 0)
	id := tm.start(simulator.SandboxSeed{Timeout: 15 * time.Minute})
	tm.Inject(simulator.Fault{Route: simulator.RouteSetTimeout, After: func(simulator.Request) {
		tm.Call(http.MethodPost, "/sandboxes/"+id+"/timeout", `{"timeout": 3000}`)
	}})
	tm.finds(tm.enforce(short), 1, 0, id+" max_timeout_seconds")
}

func TestAMetricGivesTheTimeWhenBothClocksAreBehind(t *testing.T) {
	tm := newTeam(t, simulator.Config{NoDate: true}, 0)
	tm.Advance(time.Hour)
	tm.start(simulator.SandboxSeed{Timeout: 25 * time.Minute})
	tm.Advance(20 * time.Minute)
	tm.finds(tm.audit(short), 0, 0)
}

func TestAFailedCorrectionIsTriedAgain(t *testing.T) {
	tm := newTeam(t, simulator.Config{}, 0)
	id := tm.start(simulator.SandboxSeed{Timeout: 648 * time.Second})
	end := tm.sandbox(id).EndAt
	tm.Inject(simulator.Fault{Route: simulator.RouteSetTimeout, Before: func(simulator.Request) { tm.Advance(80 * time.Second) }})
	tm.Inject(simulator.Fault{Route: simulator.RouteSetTimeout, Reply: outage})

	tm.finds(tm.enforce(short), 0, 0)
	if moved := tm.sandbox(id).EndAt.Sub(end); moved > 0 || moved < -20*time.Second {
		t.Errorf("the end moved by %v", moved)
	}
}
