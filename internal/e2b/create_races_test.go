package e2b

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/simulator"
)

// simulated runs a test against a simulator in the same process, so that waits take no time.
func simulated(t *testing.T, test func(t *testing.T, sim *simulator.Server, c *Client)) {
	synctest.Test(t, func(t *testing.T) {
		sim := simulator.New(simulator.Config{})
		defer sim.Close()
		c := answeredBy(sim.ServeHTTP)
		c.config.APIKey, c.config.AdminToken, c.config.TeamID = simulator.APIKey, simulator.AdminToken, simulator.TeamID
		test(t, sim, c)
	})
}

// finishLate answers a route's next request with a gateway's timeout, and carries it out just before the one after.
func finishLate(sim *simulator.Server, route simulator.Route) {
	sim.Inject(simulator.Fault{Route: route, Reply: simulator.ErrorReply(http.StatusGatewayTimeout, "timeout")})
	sim.Inject(simulator.Fault{Route: route, Before: func(simulator.Request) {
		first := sim.Requests(route)[0]
		sim.Call(first.Method, first.Path, string(first.Body), "X-Admin-Token", simulator.AdminToken)
	}})
}

func wantTaken(t *testing.T, err error, kind, id string) {
	t.Helper()
	if taken, ok := errors.AsType[*ExistsError](err); !ok || taken.Kind != kind || taken.ID != id {
		t.Errorf("got %v, want the name taken by %s %s", err, kind, id)
	}
}

func TestATryThatFinishesLateLeavesOneObject(t *testing.T) {
	t.Run("secret", func(t *testing.T) {
		simulated(t, func(t *testing.T, sim *simulator.Server, c *Client) {
			finishLate(sim, simulator.RouteCreateSecret)
			secret, err := c.CreateSecret(t.Context(), "token", "value", nil)
			if all := sim.Secrets(); err != nil || len(all) != 1 || all[0].ID != secret.ID {
				t.Errorf("made %v, %v; E2B has %v", secret, err, all)
			}
		})
	})
	t.Run("volume", func(t *testing.T) {
		simulated(t, func(t *testing.T, sim *simulator.Server, c *Client) {
			finishLate(sim, simulator.RouteCreateVolume)
			volume, err := c.CreateVolume(t.Context(), "data")
			if all := sim.Volumes(); err != nil || len(all) != 1 || all[0].ID != volume.ID {
				t.Errorf("made %v, %v; E2B has %v", volume, err, all)
			}
		})
	})
	t.Run("webhook", func(t *testing.T) {
		simulated(t, func(t *testing.T, sim *simulator.Server, c *Client) {
			finishLate(sim, simulator.RouteCreateWebhook)
			made, err := c.CreateWebhook(t.Context(), WebhookSettings{Name: "audit", URL: "https://example.com", Events: WebhookEvents}, "secret")
			if all := sim.Webhooks(); err != nil || len(all) != 1 || all[0].ID != made.ID {
				t.Errorf("made %v, %v; E2B has %v", made, err, all)
			}
		})
	})
	t.Run("API key", func(t *testing.T) {
		simulated(t, func(t *testing.T, sim *simulator.Server, c *Client) {
			finishLate(sim, simulator.RouteAdminCreateAPIKey)
			key, err := c.CreateAPIKey(t.Context(), "ci")
			if added := sim.APIKeys()[1:]; err != nil || len(added) != 1 || added[0].Value != key.Key {
				t.Errorf("made %v, %v; E2B has %v", key, err, added)
			}
		})
	})
	t.Run("named snapshot", func(t *testing.T) {
		simulated(t, func(t *testing.T, sim *simulator.Server, c *Client) {
			finishLate(sim, simulator.RouteCreateSnapshot)
			made, err := c.CreateSnapshot(t.Context(), sim.SeedSandboxes(1, simulator.SandboxSeed{})[0], "snap")
			all := sim.Templates()
			if err != nil || len(all) != 1 || len(all[0].Builds[0].Tags) > 0 || all[0].Launches[DefaultTag] != made.BuildID {
				t.Errorf("made %v, %v; E2B has %v", made, err, all)
			}
		})
	})
}

func TestATwinThatCannotBeProvedOursIsReported(t *testing.T) {
	simulated(t, func(t *testing.T, sim *simulator.Server, c *Client) {
		finishLate(sim, simulator.RouteCreateSnapshot)
		made, err := c.CreateSnapshot(t.Context(), sim.SeedSandboxes(1, simulator.SandboxSeed{})[0], "")
		if twin := sim.Templates()[0].ID; err != nil || made.CleanupErr == nil || !strings.Contains(made.CleanupErr.Error(), twin) {
			t.Errorf("made %v, %v; want word of %s", made, err, twin)
		}
	})
}

func TestOfTwoSnapshotsRacingForANameOneKeepsIt(t *testing.T) {
	simulated(t, func(t *testing.T, sim *simulator.Server, c *Client) {
		var asking, taken, done sync.WaitGroup
		asking.Add(2)
		taken.Add(2)
		sim.Inject(simulator.Fault{
			Route: simulator.RouteCreateSnapshot, Times: 2,
			Before: func(simulator.Request) { asking.Done(); asking.Wait() },
			After:  func(simulator.Request) { taken.Done(); taken.Wait() },
		})
		var made [2]Snapshot
		var errs [2]error
		for i, source := range sim.SeedSandboxes(2, simulator.SandboxSeed{}) {
			done.Go(func() { made[i], errs[i] = c.CreateSnapshot(t.Context(), source, "snap") })
		}
		done.Wait()

		winner := 0
		if errs[0] != nil {
			winner = 1
		}
		snapshot, _ := sim.Template("snap")
		wantTaken(t, errs[1-winner], "snapshot", snapshot.ID)
		if errs[winner] != nil || len(snapshot.Tags) != 1 || snapshot.Launches[DefaultTag] != made[winner].BuildID {
			t.Errorf("made %v, %v; E2B has the tags %v", made, errs, snapshot.Tags)
		}
	})
}

func TestAPausedSourceIsPausedAgainOrReported(t *testing.T) {
	simulated(t, func(t *testing.T, sim *simulator.Server, c *Client) {
		source := sim.SeedSandboxes(1, simulator.SandboxSeed{Paused: true})[0]
		sim.Inject(simulator.Fault{Route: simulator.RouteCreateSnapshot, Reply: simulator.ErrorReply(http.StatusBadRequest, "no")})
		if _, err := c.CreateSnapshot(t.Context(), source, ""); err == nil || sim.Sandboxes()[0].State != simulator.Paused {
			t.Errorf("after a refusal: %v, and the source is %s", err, sim.Sandboxes()[0].State)
		}

		ctx, interrupt := context.WithCancel(t.Context())
		sim.Inject(simulator.Fault{Route: simulator.RouteCreateSnapshot, Before: func(simulator.Request) { interrupt() }})
		if made, err := c.CreateSnapshot(ctx, source, "snap"); err != nil || made.CleanupErr == nil || !strings.Contains(made.CleanupErr.Error(), "still runs") {
			t.Errorf("after an interrupt: %v, %v", made, err)
		}
		sim.Call("POST", "/sandboxes/"+source+"/pause", "")

		sim.Inject(simulator.Fault{Route: simulator.RoutePauseSandbox, Reply: simulator.ErrorReply(http.StatusBadRequest, "no")})
		if made, err := c.CreateSnapshot(t.Context(), source, ""); err != nil || made.CleanupErr == nil || !strings.Contains(made.CleanupErr.Error(), "still runs") {
			t.Errorf("after a failed pause: %v, %v", made, err)
		}
	})
}

func TestAKilledSandboxInALaggingListMountsNothing(t *testing.T) {
	simulated(t, func(t *testing.T, sim *simulator.Server, c *Client) {
		sim.Call("POST", "/volumes", `{"name": "data"}`)
		id := sim.SeedSandboxes(1, simulator.SandboxSeed{VolumeMounts: []simulator.VolumeMount{{Name: "data", Path: "/data"}}})[0]
		stale := sim.Call("GET", "/v2/sandboxes", "")
		sim.Call("DELETE", "/sandboxes/"+id, "")
		sim.Inject(simulator.Fault{Route: simulator.RouteListSandboxes, Reply: &stale})
		if mounting, err := c.SandboxesMounting(t.Context(), "data"); err != nil || len(mounting) > 0 {
			t.Errorf("got %v, %v", mounting, err)
		}
	})
}
