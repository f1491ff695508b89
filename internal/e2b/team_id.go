package e2b

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"regexp"

	"github.com/google/uuid"
)

// ErrTeamUnknown means that neither the configuration nor E2B tells the team's ID.
var ErrTeamUnknown = errors.New("E2B does not tell which team the API key belongs to")

var ownIDInRefusal = regexp.MustCompile(`^You \(([^)]+)\) are not authorized`)

// FindTeamID returns the configured team, else the key's. E2B has no route that
// names it: GET /teams refuses an API key, and mints one for anything else.
func (c *Client) FindTeamID(ctx context.Context) (string, error) {
	if c.config.TeamID != "" {
		return c.config.TeamID, nil
	}
	type owned struct {
		WebhookTeam string `json:"teamId"`
		EventTeam   string `json:"sandboxTeamId"`
	}
	for _, list := range []call{
		{method: http.MethodGet, path: "/events/sandboxes", query: url.Values{"limit": {"1"}}},
		{method: http.MethodGet, path: "/events/webhooks"},
	} {
		found, err := fetch[[]owned](ctx, c, list)
		if IsTransient(err) {
			return "", err
		}
		if len(found) > 0 && found[0] != (owned{}) {
			return found[0].WebhookTeam + found[0].EventTeam, nil
		}
	}

	// The last resort, since it rests on the wording of a refusal.
	_, err := c.TeamMetrics(ctx, uuid.Nil.String(), Period{})
	if refusal, ok := errors.AsType[*Error](err); ok {
		if match := ownIDInRefusal.FindStringSubmatch(refusal.Message); match != nil {
			return match[1], nil
		}
	}
	return "", errors.Join(ErrTeamUnknown, err)
}
