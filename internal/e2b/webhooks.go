package e2b

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"time"
)

// WebhookEvents are the types of event that a webhook can receive.
var WebhookEvents = []string{
	"sandbox.lifecycle.created", "sandbox.lifecycle.updated", "sandbox.lifecycle.paused",
	"sandbox.lifecycle.resumed", "sandbox.lifecycle.checkpointed", "sandbox.lifecycle.killed",
}

// WebhookSettings is the part of a webhook that can be both written and read.
type WebhookSettings struct {
	Name    string   `json:"name"`
	URL     string   `json:"url"`
	Events  []string `json:"events"`
	Enabled bool     `json:"enabled"`
}

func (s WebhookSettings) describe(w Webhook) bool {
	sorted := func(events []string) []string { return slices.Sorted(slices.Values(events)) }
	return w.Name == s.Name && w.URL == s.URL && w.Enabled == s.Enabled && slices.Equal(sorted(w.Events), sorted(s.Events))
}

// Webhook is what E2B says of a webhook, which never includes its signing secret.
type Webhook struct {
	WebhookSettings
	ID        string    `json:"id"`
	CreatedAt time.Time `json:"createdAt"`
}

func (w Webhook) identity() string { return w.ID }

type signedWebhook struct {
	WebhookSettings
	Secret string `json:"signatureSecret,omitempty"`
}

// Webhook reads a webhook by ID.
func (c *Client) Webhook(ctx context.Context, id string) (Webhook, error) {
	return fetch[Webhook](ctx, c, call{method: http.MethodGet, path: route("/events/webhooks/%s", id), subject: "webhook"})
}

func (c *Client) webhooks(ctx context.Context) ([]Webhook, error) {
	return fetch[[]Webhook](ctx, c, call{method: http.MethodGet, path: "/events/webhooks"})
}

// FindWebhook looks a webhook up by ID, or by a name that only it has.
func (c *Client) FindWebhook(ctx context.Context, idOrName string) (Webhook, error) {
	webhooks, err := c.webhooks(ctx)
	if err != nil {
		return Webhook{}, err
	}
	return onlyMatch("webhook", idOrName, webhooks, func(w Webhook) string { return w.Name })
}

// CheckWebhookName gives an ExistsError if the name is taken. A second webhook would deliver every event again.
func (c *Client) CheckWebhookName(ctx context.Context, name string) error {
	webhooks, err := c.webhooks(ctx)
	if at := slices.IndexFunc(webhooks, func(w Webhook) bool { return w.Name == name }); at >= 0 {
		return nameTaken("webhook", name, webhooks[at], nil)
	}
	return err
}

// CreateWebhook makes exactly one webhook, or gives an ExistsError.
// With an error, an ID that is not empty names a webhook that exists all the same.
func (c *Client) CreateWebhook(ctx context.Context, settings WebhookSettings, secret string) (Webhook, error) {
	defer c.TakeTurn("webhook " + settings.Name)()
	if err := c.CheckWebhookName(ctx, settings.Name); err != nil {
		return Webhook{}, err
	}
	unclear := false
	made, err := createNamed(ctx, c, named[Webhook]{
		kind: "webhook", name: settings.Name, isOurs: settings.describe,
		create: call{method: http.MethodPost, path: "/events/webhooks", body: signedWebhook{settings, secret}, secrets: []string{secret, settings.URL}},
		lookUp: func(ctx context.Context, name string) (Webhook, error) {
			unclear = true
			return c.FindWebhook(ctx, name)
		},
	})
	if err != nil || !unclear {
		return made, err
	}
	return made, c.deleteTwinWebhooks(ctx, settings, made.ID)
}

// deleteTwinWebhooks undoes a try that outlasted our search for it. They would all get the same deliveries.
func (c *Client) deleteTwinWebhooks(ctx context.Context, settings WebhookSettings, keepID string) error {
	ctx, cancel := WithGrace(ctx)
	defer cancel()
	webhooks, err := c.webhooks(ctx)
	for _, twin := range webhooks {
		if twin.ID != keepID && settings.describe(twin) {
			err = errors.Join(err, c.DeleteWebhook(ctx, twin.ID))
		}
	}
	return err
}

// UpdateWebhook writes the settings, and the signing secret unless it is empty.
func (c *Client) UpdateWebhook(ctx context.Context, id string, settings WebhookSettings, secret string) error {
	_, err := fetch[Webhook](ctx, c, call{
		method: http.MethodPatch, path: route("/events/webhooks/%s", id), subject: "webhook",
		body: signedWebhook{settings, secret}, secrets: []string{secret, settings.URL},
	})
	return err
}

// DeleteWebhook deletes a webhook. One that is already gone is no error.
func (c *Client) DeleteWebhook(ctx context.Context, id string) error {
	return IgnoreNotFound(c.send(ctx, call{method: http.MethodDelete, path: route("/events/webhooks/%s", id), subject: "webhook", deletesWithOK: true}))
}
