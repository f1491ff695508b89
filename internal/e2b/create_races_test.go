package e2b

import (
	"errors"
	"net/http"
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
			made, _, err := c.CreateWebhook(t.Context(), WebhookSettings{Name: "audit", URL: "https://example.com", Events: WebhookEvents}, "secret")
			if all := sim.Webhooks(); err != nil || len(all) != 1 || all[0].ID != made.ID {
				t.Errorf("made %v, %v; E2B has %v", made, err, all)
			}
		})
	})
	t.Run("API key", func(t *testing.T) {
		simulated(t, func(t *testing.T, sim *simulator.Server, c *Client) {
			finishLate(sim, simulator.RouteAdminCreateAPIKey)
			key, _, err := c.CreateAPIKey(t.Context(), "ci")
			if added := sim.APIKeys()[1:]; err != nil || len(added) != 1 || added[0].Value != key.Key {
				t.Errorf("made %v, %v; E2B has %v", key, err, added)
			}
		})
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
