package e2b

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/simulator"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/tftest"
)

var (
	withoutIdempotency = simulator.Config{Features: simulator.Features{NoIdempotency: true}, IgnoreListFilters: true}
	baseSandbox        = NewSandbox{Template: "base", TimeoutSeconds: 3600}
	auditWebhook       = WebhookSettings{Name: "audit", URL: "https://example.com", Events: WebhookEvents}
)

func timeOut(sim *simulator.Server, route simulator.Route, times int, actAfter time.Duration) {
	sim.Inject(simulator.Fault{Route: route, Times: times, Reply: simulator.ErrorReply(http.StatusGatewayTimeout, "timeout"), ActAfter: actAfter})
}

// copyMetadata starts a sandbox that has another's metadata, as a fork does.
func copyMetadata(t *testing.T, sim *simulator.Server, c *Client, sourceID string) {
	source, err := c.Sandbox(t.Context(), sourceID)
	if err != nil {
		t.Fatal(err)
	}
	sim.SeedSandboxes(1, simulator.SandboxSeed{Metadata: source.Metadata})
}

func TestASpareSandboxIsRemovedAndAForkIsNot(t *testing.T) {
	simulatedWith(t, withoutIdempotency, func(t *testing.T, sim *simulator.Server, c *Client) {
		timeOut(sim, simulator.RouteCreateSandboxV2, 1, 15*time.Second)
		made, err := c.CreateSandbox(t.Context(), baseSandbox)
		if err != nil || !made.Spares.MayAppear() {
			t.Fatalf("made %+v, %v", made, err)
		}
		copyMetadata(t, sim, c, made.SandboxID)
		all := func() []string {
			return listed(t, c.Sandboxes(t.Context(), SandboxFilter{}), 0, ListedSandbox.identity)
		}
		before := all()

		spares := c.AwaitSpares(t.Context(), made.Spares)
		if spares.Err != nil || len(spares.Removed) != 1 || len(spares.Attempts) > 0 {
			t.Errorf("got %+v", spares)
		}
		tftest.Equal(t, "sandboxes", all(), before)
	})
}

func TestASpareThatWasForkedIsReportedAndLeft(t *testing.T) {
	simulatedWith(t, withoutIdempotency, func(t *testing.T, sim *simulator.Server, c *Client) {
		timeOut(sim, simulator.RouteCreateSandboxV2, 1, simulator.UntilReleased)
		made, _ := c.CreateSandbox(t.Context(), baseSandbox)
		sim.ReleaseLate()
		spare := tftest.Only(t, "spare", c.FindSpares(t.Context(), made.Spares).Found)
		copyMetadata(t, sim, c, spare)
		if spares := c.RemoveSpares(t.Context(), made.Spares); spares.Err == nil || !strings.Contains(spares.Err.Error(), spare) || len(sim.Sandboxes()) != 3 {
			t.Errorf("got %+v, and %d sandboxes", spares, len(sim.Sandboxes()))
		}
	})
}

func TestAServerWithIdempotencyMakesNoSpare(t *testing.T) {
	for name, landsFirst := range map[string]bool{"before the retry": true, "after the retry": false} {
		t.Run(name, func(t *testing.T) {
			simulated(t, func(t *testing.T, sim *simulator.Server, c *Client) {
				timeOut(sim, simulator.RouteCreateSandboxV2, 1, simulator.UntilReleased)
				if landsFirst {
					sim.Inject(simulator.Fault{Route: simulator.RouteCreateSandboxV2, Before: func(simulator.Request) { sim.ReleaseLate() }})
				}
				made, err := c.CreateSandbox(t.Context(), baseSandbox)
				sim.ReleaseLate()
				if only := tftest.Only(t, "sandbox ever started", sim.AllSandboxes()); err != nil || only.ID != made.SandboxID {
					t.Errorf("made %+v, %v", made, err)
				}
			})
		})
	}
}

func TestWhenEveryAttemptTimesOutAndLandsLate(t *testing.T) {
	for _, retries := range []int{0, 2} {
		simulatedWith(t, withoutIdempotency, func(t *testing.T, sim *simulator.Server, c *Client) {
			c.config.MaxRetries = retries
			timeOut(sim, simulator.RouteCreateSandboxV2, simulator.Always, 25*time.Second)
			made, err := c.CreateSandbox(t.Context(), baseSandbox)
			c.AwaitSpares(t.Context(), made.Spares)
			time.Sleep(time.Minute)
			if only := tftest.Only(t, "sandbox", sim.Sandboxes()); err != nil || only.ID != made.SandboxID {
				t.Errorf("made %+v, %v", made, err)
			}

			timeOut(sim, simulator.RouteCreateVolume, simulator.Always, 25*time.Second)
			volume, err := c.CreateVolume(t.Context(), "data")
			if only := tftest.Only(t, "volume", sim.Volumes()); err != nil || only.ID != volume.ID {
				t.Errorf("made %+v, %v", volume, err)
			}
		})
	}
}

func TestACreateThatFailsRemovesWhatLandsLate(t *testing.T) {
	simulatedWith(t, withoutIdempotency, func(t *testing.T, sim *simulator.Server, c *Client) {
		for _, route := range []simulator.Route{simulator.RouteCreateSandboxV2, simulator.RouteCreateWebhook, simulator.RouteAdminCreateAPIKey} {
			timeOut(sim, route, 1, 15*time.Second)
			sim.Inject(simulator.Fault{Route: route, Reply: simulator.ErrorReply(http.StatusBadRequest, "no")})
		}
		_, sandboxErr := c.CreateSandbox(t.Context(), baseSandbox)
		_, _, webhookErr := c.CreateWebhook(t.Context(), auditWebhook, "secret")
		_, _, keyErr := c.CreateAPIKey(t.Context(), "ci")
		time.Sleep(time.Minute)
		if sandboxErr == nil || webhookErr == nil || keyErr == nil {
			t.Errorf("got %v, %v and %v", sandboxErr, webhookErr, keyErr)
		}
		tftest.Equal(t, "sandboxes, webhooks and added keys", []int{len(sim.Sandboxes()), len(sim.Webhooks()), len(sim.APIKeys()) - 1}, []int{0, 0, 0})
	})
}

func TestALateSandboxThatTakesTheLastSlotIsUsed(t *testing.T) {
	config := withoutIdempotency
	config.Limits.Sandboxes = 1
	simulatedWith(t, config, func(t *testing.T, sim *simulator.Server, c *Client) {
		timeOut(sim, simulator.RouteCreateSandboxV2, 1, simulator.UntilReleased)
		sim.Inject(simulator.Fault{Route: simulator.RouteCreateSandboxV2, Before: func(simulator.Request) { sim.ReleaseLate() }})
		made, err := c.CreateSandbox(t.Context(), baseSandbox)
		if only := tftest.Only(t, "sandbox ever started", sim.AllSandboxes()); err != nil || only.ID != made.SandboxID {
			t.Errorf("made %+v, %v", made, err)
		}
	})
}

func TestSomeoneElsesWebhookIsNoSpare(t *testing.T) {
	simulated(t, func(t *testing.T, sim *simulator.Server, c *Client) {
		timeOut(sim, simulator.RouteCreateWebhook, 1, 0)
		_, pending, _ := c.CreateWebhook(t.Context(), auditWebhook, "secret")
		body := string(sim.Requests(simulator.RouteCreateWebhook)[0].Body)
		sim.Call("POST", "/events/webhooks", strings.Replace(body, "example.com", "example.org", 1))
		sim.Advance(time.Hour)
		sim.Call("POST", "/events/webhooks", body)
		if spares := c.RemoveSpares(t.Context(), pending); spares.Err != nil || len(spares.Attempts) > 0 || len(sim.Webhooks()) != 3 {
			t.Errorf("got %+v, and %d webhooks", spares, len(sim.Webhooks()))
		}
	})
}
