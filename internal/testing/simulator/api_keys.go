package simulator

import (
	"net/http"
	"strings"
	"time"

	"github.com/google/uuid"
)

const (
	apiKeyPrefix     = "e2b_"
	accessTokenOwner = "0e450000-0000-4000-8000-000000000003"
)

// Key is an API key.
type Key struct {
	ID, Name, Value     string
	CreatedBy           string
	CreatedAt, LastUsed time.Time
}

// APIKeys returns the team's keys, oldest first. The first is APIKey, named "seed".
func (s *Server) APIKeys() []Key {
	defer s.enter()()
	return convert(s.own.keys, func(k *Key) Key { return *k })
}

type keyBody struct {
	ID        string    `json:"id"`
	Name      string    `json:"name"`
	Key       string    `json:"key,omitempty"`
	Mask      keyMask   `json:"mask"`
	CreatedAt time.Time `json:"createdAt"`
	CreatedBy userBody  `json:"createdBy,omitzero"`
	LastUsed  time.Time `json:"lastUsed,omitzero"`
}

type keyMask struct {
	Prefix      string `json:"prefix"`
	ValueLength int    `json:"valueLength"`
	ValuePrefix string `json:"maskedValuePrefix"`
	ValueSuffix string `json:"maskedValueSuffix"`
}

type userBody struct {
	ID    string  `json:"id"`
	Email *string `json:"email"`
}

type keyRequest struct {
	Name string `json:"name" check:"required"`
}

func (k *Key) body() keyBody {
	digits := strings.TrimPrefix(k.Value, apiKeyPrefix)
	return keyBody{
		ID: k.ID, Name: k.Name, CreatedAt: k.CreatedAt, CreatedBy: userBody{ID: k.CreatedBy}, LastUsed: k.LastUsed,
		Mask: keyMask{apiKeyPrefix, len(digits), digits[:min(2, len(digits))], digits[max(0, len(digits)-4):]},
	}
}

func (s *Server) addKey(t *team, name string) *Key {
	key := &Key{ID: uuid.NewString(), Name: name, Value: apiKeyPrefix + randomHex(40), CreatedAt: stored(s.clock.now())}
	t.keys = append(t.keys, key)
	return key
}

func (s *Server) createAPIKey(c *call) (*reply, error) {
	request, err := decode[keyRequest](c, "NewTeamAPIKey")
	if err != nil {
		return nil, err
	}
	key := s.addKey(c.team, request.Name)
	body := key.body()
	body.Key = key.Value
	return jsonReply(http.StatusCreated, body), nil
}

func (s *Server) listAPIKeys(c *call) (*reply, error) {
	return jsonReply(http.StatusOK, convert(c.team.keys, (*Key).body)), nil
}

func (s *Server) renameAPIKey(c *call) (*reply, error) {
	request, err := decode[keyRequest](c, "UpdateTeamAPIKey")
	if err != nil {
		return nil, err
	}
	return c.withKey(func(key *Key) *reply {
		key.Name = request.Name
		return emptyReply(http.StatusAccepted) // The spec says 200.
	})
}

func (s *Server) deleteAPIKey(c *call) (*reply, error) {
	return c.withKey(func(key *Key) *reply {
		c.team.keys = without(c.team.keys, key)
		return emptyReply(http.StatusNoContent)
	})
}

// withKey acts on the key in the path. Outside /admin, a missing key is a 404 in plain text.
func (c *call) withKey(act func(*Key) *reply) (*reply, error) {
	id := c.PathValue("apiKeyID")
	key := find(c.team.keys, func(k *Key) bool { return k.ID == id })
	switch {
	case !isUUID(id):
		return nil, badRequest("Invalid API key ID")
	case key != nil:
		return act(key), nil
	case c.operation.route == RouteAdminDeleteAPIKey:
		return nil, fail(http.StatusNotFound, "API key not found")
	}
	return textReply(http.StatusNotFound, "id not found"), nil
}
