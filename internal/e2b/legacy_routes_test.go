package e2b

import (
	"errors"
	"testing"

	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/simulator"
)

func TestTheOlderRouteIsUsedHoweverTheRouterRefusesTheNewer(t *testing.T) {
	for name, refusal := range map[string]*simulator.Reply{
		"an empty 405":       {Status: 405},
		"a plain 404":        {Status: 404, Body: "404 page not found"},
		"an empty 501":       {Status: 501},
		"a gateway's 403":    {Status: 403, Body: `{"message": "Missing Authentication Token"}`},
		"a JSON 400":         simulator.ErrorReply(400, "no matching operation was found"),
		"a JSON 405":         simulator.ErrorReply(405, "Method Not Allowed"),
		"a JSON 501":         simulator.ErrorReply(501, "Not Implemented"),
		"a 404 of a pattern": simulator.ErrorReply(404, "no route /v2/sandboxes/:id/connect"),
	} {
		t.Run(name, func(t *testing.T) {
			simulated(t, func(t *testing.T, sim *simulator.Server, c *Client) {
				create := sim.Inject(simulator.Fault{Route: simulator.RouteCreateSandboxV2, Times: simulator.Always, Reply: refusal})
				for range 2 {
					if _, err := c.CreateSandbox(t.Context(), NewSandbox{Template: "base", TimeoutSeconds: 60}); err != nil {
						t.Fatal(err)
					}
				}
				if create.Hits() != 1 || len(sim.Sandboxes()) != 2 {
					t.Errorf("%d calls of the newer route, and %d sandboxes", create.Hits(), len(sim.Sandboxes()))
				}

				c.lacksV2Sandboxes.Store(false)
				id := sim.Sandboxes()[0].ID
				sim.Inject(simulator.Fault{Route: simulator.RouteConnectSandboxV2, Times: simulator.Always, Reply: refusal})
				if _, err := c.Connect(t.Context(), id, 60); err != nil {
					t.Error(err)
				}
			})
		})
	}
}

func TestARoutersRefusalOfBothRoutesIsNotAMissingSandbox(t *testing.T) {
	for _, status := range []int{404, 405, 501} {
		simulated(t, func(t *testing.T, sim *simulator.Server, c *Client) {
			sim.Inject(simulator.Fault{Times: simulator.Always, Reply: &simulator.Reply{Status: status, Body: "sandbox not found"}})
			if _, err := c.Connect(t.Context(), "i1", 60); err == nil || errors.Is(err, ErrNotFound) || c.lacksV2Sandboxes.Load() {
				t.Errorf("%d gave %v", status, err)
			}
		})
	}
}
