package e2b

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/simulator"
)

// withSandbox runs a test against a simulator in the same process, with one running sandbox.
func withSandbox(t *testing.T, config simulator.Config, test func(t *testing.T, sim *simulator.Server, c *Client, id string)) {
	synctest.Test(t, func(t *testing.T) {
		sim := simulator.New(config)
		defer sim.Close()
		c := answeredBy(func(w http.ResponseWriter, r *http.Request) {
			// A real transport sends nothing for a context that has ended.
			if r.Context().Err() != nil {
				refuse(w, http.StatusBadRequest, "not sent")
				return
			}
			sim.ServeHTTP(w, r)
		})
		c.config.APIKey = simulator.APIKey
		test(t, sim, c, sim.SeedSandboxes(1, simulator.SandboxSeed{})[0])
	})
}

var savesOfEachKind = map[string]struct {
	route simulator.Route
	save  func(context.Context, *Client, string) error
}{
	"pause":             {simulator.RoutePauseSandbox, func(ctx context.Context, c *Client, id string) error { return c.Pause(ctx, id) }},
	"nameless snapshot": {simulator.RouteCreateSnapshot, snapshotNamed("")},
	"named snapshot":    {simulator.RouteCreateSnapshot, snapshotNamed("snap")},
}

func snapshotNamed(name string) func(context.Context, *Client, string) error {
	return func(ctx context.Context, c *Client, id string) error {
		_, err := c.CreateSnapshot(ctx, id, name)
		return err
	}
}

func TestASaveIsWaitedForAndNoneBeginsAfterATimeout(t *testing.T) {
	for name, kind := range savesOfEachKind {
		t.Run(name, func(t *testing.T) {
			withSandbox(t, simulator.Config{SaveDuration: 69 * time.Second}, func(t *testing.T, sim *simulator.Server, c *Client, id string) {
				ctx, cancel := context.WithTimeout(t.Context(), time.Second)
				defer cancel()
				if err := kind.save(ctx, c, id); err != nil || len(sim.AllSandboxes()[0].Losses) > 0 {
					t.Errorf("got %v, and the losses %v", err, sim.AllSandboxes()[0].Losses)
				}
				err := kind.save(ctx, c, sim.SeedSandboxes(1, simulator.SandboxSeed{})[0])
				if sent := len(sim.Requests(kind.route)); err == nil || sent != 1 {
					t.Errorf("after the timeout: %v, and %d requests in all", err, sent)
				}
			})
		})
	}
}

func TestAFailedSaveSaysWhatBecameOfTheSandbox(t *testing.T) {
	gateway := simulator.ErrorReply(http.StatusBadGateway, "upstream reset")
	earlierSaves := map[string]func(*simulator.Server, string){
		"none": func(*simulator.Server, string) {},
		"fork": func(sim *simulator.Server, id string) { sim.Fork(id); time.Sleep(2 * time.Second) },
		"pause": func(sim *simulator.Server, id string) {
			sim.Call("POST", "/sandboxes/"+id+"/pause", "")
			sim.Call("POST", "/sandboxes/"+id+"/connect", `{"timeout": 3600}`)
		},
	}
	for name, kind := range savesOfEachKind {
		for earlier, saveEarlier := range earlierSaves {
			for what, fault := range map[string]simulator.Fault{
				"fails":                  {NodeFails: true},
				"fails behind a gateway": {NodeFails: true, ActFirst: true, Reply: gateway},
				"loses its reply":        {ActFirst: true, Reply: gateway},
			} {
				t.Run(name+" "+what+", earlier save: "+earlier, func(t *testing.T) {
					withSandbox(t, simulator.Config{}, func(t *testing.T, sim *simulator.Server, c *Client, id string) {
						saveEarlier(sim, id)
						fault.Route = kind.route
						sim.Inject(fault)
						err := kind.save(t.Context(), c, id)
						lost, isLost := errors.AsType[*LostError](err)
						switch {
						case !fault.NodeFails && err != nil:
							t.Errorf("got %v for a save that worked", err)
						case fault.NodeFails && (!isLost || lost.SandboxID != id || lost.SetBack != (earlier != "none")):
							t.Errorf("got %v, want the loss of %s", err, id)
						}
						if sent := len(sim.Requests(kind.route)); sent != 1 {
							t.Errorf("sent %d times", sent)
						}
					})
				})
			}
		}
	}
}

func TestAPauseIsRetriedOnlyInTheSameRun(t *testing.T) {
	withSandbox(t, simulator.Config{}, func(t *testing.T, sim *simulator.Server, c *Client, id string) {
		sim.Inject(simulator.Fault{Route: simulator.RoutePauseSandbox, NodeBusy: true, Times: 2})
		if err := c.Pause(t.Context(), id); err != nil || sim.Sandboxes()[0].State != simulator.Paused {
			t.Errorf("after a busy node: %v", err)
		}

		resume := func(simulator.Request) {
			time.Sleep(time.Second)
			sim.Call("POST", "/sandboxes/"+id+"/connect", `{"timeout": 3600}`)
		}
		resume(simulator.Request{})
		sim.Inject(simulator.Fault{Route: simulator.RoutePauseSandbox, NodeFails: true, After: resume})
		if err := c.Pause(t.Context(), id); !errors.Is(err, ErrOutcomeUnknown) || sim.Sandboxes()[0].State != simulator.Running {
			t.Errorf("after someone else's resume: %v", err)
		}
	})
}

func TestAResumedSandboxIsPausedAfterATimeoutButNotAfterAnInterrupt(t *testing.T) {
	withSandbox(t, simulator.Config{}, func(t *testing.T, sim *simulator.Server, c *Client, id string) {
		sim.Call("POST", "/sandboxes/"+id+"/pause", "")
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		err := c.WhileRunning(ctx, id, 300, func(Connection) error { <-ctx.Done(); return nil })
		if err != nil || sim.Sandboxes()[0].State != simulator.Paused {
			t.Errorf("after a timeout: %v", err)
		}

		ctx, interrupt := context.WithCancel(t.Context())
		defer interrupt()
		err = c.WhileRunning(ctx, id, 300, func(Connection) error { interrupt(); return nil })
		if err == nil || !strings.Contains(err.Error(), id+" was resumed and still runs") || sim.Sandboxes()[0].State != simulator.Running {
			t.Errorf("after an interrupt: %v", err)
		}
	})
}

func TestAResumedSandboxThatTimesOutHasLostItsWork(t *testing.T) {
	withSandbox(t, simulator.Config{}, func(t *testing.T, sim *simulator.Server, c *Client, id string) {
		sim.Call("POST", "/sandboxes/"+id+"/pause", "")
		err := c.WhileRunning(t.Context(), id, 60, func(Connection) error { sim.Advance(2 * time.Minute); return nil })
		if lost, ok := errors.AsType[*LostError](err); !ok || !lost.SetBack {
			t.Errorf("got %v", err)
		}
	})
}

func TestAFailedSnapshotDoesNotBlockItsName(t *testing.T) {
	busy := simulator.Fault{Route: simulator.RouteCreateSnapshot, NodeBusy: true}
	for name, config := range map[string]simulator.Config{"alias cache": {}, "shared cache": {SharedNameCache: true}} {
		for when, prepare := range map[string]func(*testing.T, *simulator.Server, *Client, string){
			"this run": func(*testing.T, *simulator.Server, *Client, string) {},
			"this run, after a cached miss": func(_ *testing.T, sim *simulator.Server, _ *Client, _ string) {
				sim.Call("GET", "/templates/aliases/snap", "")
			},
			"an earlier run": func(t *testing.T, sim *simulator.Server, c *Client, id string) {
				sim.Call("GET", "/templates/aliases/snap", "")
				leaveFailedSnapshot(t, c, id, "snap:tf-snapshot-earlier")
				if config.SharedNameCache {
					sim.Advance(6 * time.Minute)
				}
			},
		} {
			t.Run(name+", "+when, func(t *testing.T) {
				withSandbox(t, config, func(t *testing.T, sim *simulator.Server, c *Client, id string) {
					sim.Inject(busy)
					prepare(t, sim, c, id)
					if err := c.CheckSnapshotName(t.Context(), "snap"); err != nil {
						t.Error(err)
					}
					made, err := c.CreateSnapshot(t.Context(), id, "snap")
					all := sim.Templates()
					if config.SharedNameCache && when != "an earlier run" && len(all) == 2 {
						// No route shows the first failure's template, so the retry leaves one without a name.
						all = slices.DeleteFunc(all, func(other simulator.Template) bool { return len(other.Names) == 0 })
					}
					if err != nil || len(all) != 1 || all[0].Launches[DefaultTag] != made.BuildID {
						t.Errorf("made %v, %v; E2B has %v", made, err, all)
					}
				})
			})
		}
	}
}

func leaveFailedSnapshot(t *testing.T, c *Client, id, name string) {
	t.Helper()
	if _, err := c.postSnapshot(WithoutRetries(t.Context()), id, name); err == nil {
		t.Fatal("the snapshot worked")
	}
}

func TestSomeoneElsesFailedSnapshotIsLeftAlone(t *testing.T) {
	withSandbox(t, simulator.Config{}, func(t *testing.T, sim *simulator.Server, c *Client, id string) {
		sim.Inject(simulator.Fault{Route: simulator.RouteCreateSnapshot, NodeBusy: true})
		leaveFailedSnapshot(t, c, id, "snap")
		theirs := sim.Templates()[0].ID
		_, err := c.CreateSnapshot(t.Context(), id, "snap")
		wantTaken(t, err, "template", theirs)
	})
}

func TestASnapshotThatKeepsFailingShowsItsFirstError(t *testing.T) {
	withSandbox(t, simulator.Config{}, func(t *testing.T, sim *simulator.Server, c *Client, id string) {
		sim.Inject(simulator.Fault{Route: simulator.RouteCreateSnapshot, NodeBusy: true})
		sim.Inject(simulator.Fault{Route: simulator.RouteCreateSnapshot, Reply: simulator.ErrorReply(http.StatusBadRequest, "refused")})
		_, err := c.CreateSnapshot(t.Context(), id, "snap")
		if err == nil || !strings.Contains(err.Error(), "node is busy") || !strings.Contains(err.Error(), "refused") || len(sim.Templates()) > 0 {
			t.Errorf("got %v; E2B has %v", err, sim.Templates())
		}
	})
}

func TestADeadlineThatPassesJustAfterTheWorkDoesNotStopThePause(t *testing.T) {
	withSandbox(t, simulator.Config{}, func(t *testing.T, sim *simulator.Server, c *Client, id string) {
		sim.Call("POST", "/sandboxes/"+id+"/pause", "")
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		err := c.WhileRunning(ctx, id, 300, func(Connection) error {
			sim.Inject(simulator.Fault{Route: simulator.RouteGetSandbox, Latency: 2 * time.Second})
			return nil
		})
		if err != nil || sim.Sandboxes()[0].State != simulator.Paused {
			t.Errorf("got %v, and the sandbox is %v", err, sim.Sandboxes()[0].State)
		}
	})
}

func TestOnlyE2BsOwn500MakesAPausedSandboxALoss(t *testing.T) {
	for reply, wantLost := range map[*simulator.Reply]bool{
		simulator.ErrorReply(500, "pause failed"): true,
		simulator.ErrorReply(504, "timeout"):      false,
		{Status: 500, Body: "<html>"}:             false,
	} {
		withSandbox(t, simulator.Config{DateOffset: 30 * time.Second}, func(t *testing.T, sim *simulator.Server, c *Client, id string) {
			sim.Inject(simulator.Fault{Route: simulator.RoutePauseSandbox, ActFirst: true, Reply: reply})
			err := c.Pause(t.Context(), id)
			if _, lost := errors.AsType[*LostError](err); lost != wantLost || !lost && err != nil {
				t.Errorf("%v gave %v", reply, err)
			}
		})
	}
}

func TestABusyNodeThatLeavesNoTemplateIsNotWaitedOut(t *testing.T) {
	withSandbox(t, simulator.Config{}, func(t *testing.T, sim *simulator.Server, c *Client, id string) {
		sim.Inject(simulator.Fault{Route: simulator.RouteCreateSnapshot, Reply: simulator.ErrorReply(503, "node is busy")})
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		if _, err := c.CreateSnapshot(ctx, id, "snap"); err != nil {
			t.Error(err)
		}
	})
}
