package e2b

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/google/uuid"
)

// APIKey is one of the team's keys. Every call about them needs the admin token.
type APIKey struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// Key is in the reply to the create, and never again.
	Key  string `json:"key"`
	Mask struct {
		Prefix string `json:"prefix"`
		First  string `json:"maskedValuePrefix"`
		Last   string `json:"maskedValueSuffix"`
	} `json:"mask"`
	CreatedAt time.Time `json:"createdAt"`
}

func (k APIKey) identity() string { return k.ID }

// Masked returns as much of the key as E2B shows, such as e2b_0c...13e3.
func (k APIKey) Masked() string { return k.Mask.Prefix + k.Mask.First + "..." + k.Mask.Last }

type apiKeyName struct {
	Name string `json:"name"`
}

func (c *Client) apiKeys(ctx context.Context) ([]APIKey, error) {
	return fetch[[]APIKey](ctx, c, call{method: http.MethodGet, path: "/api-keys", asAdmin: true})
}

// FindAPIKey looks a key up by ID, or by a name that only it has.
func (c *Client) FindAPIKey(ctx context.Context, idOrName string) (APIKey, error) {
	keys, err := c.apiKeys(ctx)
	if err != nil {
		return APIKey{}, err
	}
	return onlyMatch("API key", idOrName, keys, func(k APIKey) string { return k.Name })
}

// CreateAPIKey makes exactly one key. Names may repeat, so it makes the key under a
// unique one, by which it can delete a key whose reply was lost, and then renames it.
// With an error, a Key that is not empty exists all the same, perhaps under that name.
func (c *Client) CreateAPIKey(ctx context.Context, name string) (APIKey, error) {
	mark := CreateIDKey + "=" + uuid.NewString()
	key, err := c.createMarkedKey(ctx, mark)
	if key.Key == "" {
		return APIKey{}, err
	}
	ctx, cancel := WithGrace(ctx)
	defer cancel()
	return key, errors.Join(err, c.RenameAPIKey(ctx, key.ID, name))
}

func (c *Client) createMarkedKey(ctx context.Context, mark string) (APIKey, error) {
	create := call{
		method: http.MethodPost, path: route("/admin/teams/%s/api-keys", c.config.TeamID),
		body: apiKeyName{mark}, asAdmin: true, unrepeatable: true,
	}
	unclear := false
	for attempt := 0; ; attempt++ {
		key, err := createOnce(ctx, c,
			func(ctx context.Context) (APIKey, error) { return fetch[APIKey](ctx, c, create) },
			func(ctx context.Context) (APIKey, bool, error) {
				unclear = true
				_, err := c.FindAPIKey(ctx, mark)
				return APIKey{}, err == nil, IgnoreNotFound(err)
			})
		if unclear {
			err = errors.Join(err, c.deleteOrphanKeys(ctx, mark, key.ID))
		}
		if err != nil || key.Key != "" {
			return key, err
		}
		if attempt >= c.config.MaxRetries {
			return APIKey{}, errors.New("the reply with the new key was lost, so that key was deleted. Apply again")
		}
	}
}

func (c *Client) deleteOrphanKeys(ctx context.Context, mark, keepID string) error {
	ctx, cancel := WithGrace(ctx)
	defer cancel()
	keys, err := c.apiKeys(ctx)
	for _, key := range keys {
		if key.Name == mark && key.ID != keepID {
			err = errors.Join(err, c.DeleteAPIKey(ctx, key.ID))
		}
	}
	if err != nil {
		return fmt.Errorf("a key whose reply was lost may remain under the name %q; delete it: %w", mark, err)
	}
	return nil
}

// RenameAPIKey changes a key's name.
func (c *Client) RenameAPIKey(ctx context.Context, id, name string) error {
	return c.send(ctx, call{method: http.MethodPatch, path: route("/api-keys/%s", id), body: apiKeyName{name}, asAdmin: true})
}

// DeleteAPIKey revokes a key. One that is already gone is no error.
func (c *Client) DeleteAPIKey(ctx context.Context, id string) error {
	// Outside /admin the 404 is plain text, which could as well be a proxy's.
	return IgnoreNotFound(c.send(ctx, call{
		method: http.MethodDelete, path: route("/admin/teams/%s/api-keys/%s", c.config.TeamID, id), subject: "API key", asAdmin: true,
	}))
}
