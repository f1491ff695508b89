package simulator

import (
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/google/uuid"
)

// Webhook is a registered webhook. The API never returns its secret, and the simulator
// delivers nothing to it.
type Webhook struct {
	ID        string    `json:"id"`
	TeamID    string    `json:"teamId"`
	Name      string    `json:"name"`
	URL       string    `json:"url"`
	Events    []string  `json:"events"`
	Enabled   bool      `json:"enabled"`
	Secret    string    `json:"-"`
	CreatedAt time.Time `json:"createdAt"`
}

// Webhooks returns the team's webhooks, oldest first.
func (s *Server) Webhooks() []Webhook {
	defer s.enter()()
	return convert(s.own.webhooks, func(w *Webhook) Webhook { return *w })
}

func (w Webhook) check() error {
	if target, err := url.Parse(w.URL); err != nil || target.Host == "" || target.Scheme != "http" && target.Scheme != "https" {
		return badRequest("Invalid webhook URL")
	}
	if w.Name == "" || w.Secret == "" || len(w.Events) == 0 {
		return badRequest("A webhook needs a name, a signature secret and at least one event")
	}
	for _, kind := range w.Events {
		if !slices.Contains(eventKinds, eventKind(kind)) {
			return badRequest("Invalid event type: %s", kind)
		}
	}
	return nil
}

func (s *Server) createWebhook(c *call) (*reply, error) {
	request, err := decode[struct {
		Name    string   `json:"name" check:"required"`
		URL     string   `json:"url" check:"required"`
		Events  []string `json:"events" check:"required"`
		Secret  string   `json:"signatureSecret" check:"required"`
		Enabled *bool    `json:"enabled"`
	}](c, "WebhookCreate")
	if err != nil {
		return nil, err
	}
	w := &Webhook{
		ID: uuid.NewString(), TeamID: c.team.id, CreatedAt: stored(s.clock.now()),
		Name: request.Name, URL: request.URL, Events: request.Events, Secret: request.Secret, Enabled: valueOr(request.Enabled, true),
	}
	if err := w.check(); err != nil {
		return nil, err
	}
	c.team.webhooks = append(c.team.webhooks, w)
	return jsonReply(http.StatusCreated, w), nil
}

func (s *Server) listWebhooks(c *call) (*reply, error) {
	return jsonReply(http.StatusOK, append([]*Webhook{}, c.team.webhooks...)), nil
}

func webhookInPath(c *call) (*Webhook, error) {
	id := c.PathValue("webhookID")
	if !isUUID(id) {
		return nil, badRequest("validation error: Invalid format for parameter webhookID: invalid UUID")
	}
	if w := find(c.team.webhooks, func(w *Webhook) bool { return w.ID == id }); w != nil {
		return w, nil
	}
	return nil, fail(http.StatusNotFound, "Webhook not found")
}

func (s *Server) getWebhook(c *call) (*reply, error) {
	w, err := webhookInPath(c)
	if err != nil {
		return nil, err
	}
	return jsonReply(http.StatusOK, w), nil
}

func (s *Server) updateWebhook(c *call) (*reply, error) {
	request, err := decode[struct {
		Name    *string   `json:"name"`
		URL     *string   `json:"url"`
		Events  *[]string `json:"events"`
		Secret  *string   `json:"signatureSecret"`
		Enabled *bool     `json:"enabled"`
	}](c, "WebhookConfiguration")
	if err != nil {
		return nil, err
	}
	w, err := webhookInPath(c)
	if err != nil {
		return nil, err
	}
	changed := *w
	changed.Name, changed.URL = valueOr(request.Name, w.Name), valueOr(request.URL, w.URL)
	changed.Events, changed.Secret = valueOr(request.Events, w.Events), valueOr(request.Secret, w.Secret)
	changed.Enabled = valueOr(request.Enabled, w.Enabled)
	if err := changed.check(); err != nil {
		return nil, err
	}
	*w = changed
	return jsonReply(http.StatusOK, w), nil
}

// deleteWebhook answers 200 without a body.
func (s *Server) deleteWebhook(c *call) (*reply, error) {
	w, err := webhookInPath(c)
	if err != nil {
		return nil, err
	}
	c.team.webhooks = without(c.team.webhooks, w)
	return emptyReply(http.StatusOK), nil
}
