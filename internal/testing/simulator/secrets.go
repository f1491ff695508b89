package simulator

import (
	"net/http"
	"regexp"
	"strings"
	"time"
)

const secretIDPrefix = "sec_"

var (
	validSecretID = regexp.MustCompile(`^sec_[a-z0-9]{26}$`)
	// The route replaces the message of every 400.
	errInvalidSecret = badRequest("invalid")
)

// Secret is a stored secret. The API never returns its value.
type Secret struct {
	ID        string            `json:"secretID"`
	Name      string            `json:"name"`
	Value     string            `json:"-"`
	Version   int               `json:"currentVersion"`
	Metadata  map[string]string `json:"metadata"`
	CreatedAt time.Time         `json:"createdAt"`
	UpdatedAt time.Time         `json:"updatedAt"`
}

// Secrets returns the team's secrets, oldest first.
func (s *Server) Secrets() []Secret {
	defer s.enter()()
	return convert(s.own.secrets, func(secret *Secret) Secret { return *secret })
}

func (secret *Secret) position() position { return position{secret.CreatedAt, secret.ID} }

type secretVersion struct {
	Value    string            `json:"value" check:"required"`
	Metadata map[string]string `json:"metadata" check:"maxlen=32"`
}

func (v secretVersion) isValid(cloud bool) bool {
	total := 0
	for key, value := range v.Metadata {
		if len(key) > 128 || len(value) > 1024 {
			return false
		}
		total += len(key) + len(value)
	}
	return total <= 8192 && (!cloud || len(v.Value) <= 64<<10)
}

// add stores a new version of the secret. If that has no metadata, the old metadata stays.
func (secret *Secret) add(v secretVersion, at time.Time) {
	secret.Value, secret.UpdatedAt = v.Value, at
	secret.Version++
	if v.Metadata != nil {
		secret.Metadata = v.Metadata
	}
}

func (t *team) secretBy(idOrName string) *Secret {
	return find(t.secrets, func(secret *Secret) bool { return secret.ID == idOrName || secret.Name == idOrName })
}

func (s *Server) createSecret(c *call) (*reply, error) {
	request, err := decode[struct {
		Name string `json:"name" check:"required,maxlen=128,pattern=^[a-zA-Z0-9_-]+$"`
		secretVersion
	}](c, "NewSecret")
	name := strings.ToLower(request.Name)
	switch {
	case err != nil, strings.HasPrefix(name, secretIDPrefix), !request.isValid(c.cloud):
		return nil, errInvalidSecret
	case c.team.secretBy(name) != nil:
		return nil, fail(http.StatusConflict, "Secret cannot be modified in its current state")
	case c.cloud && len(c.team.secrets) >= c.team.limits.Secrets:
		return nil, failWithCode(http.StatusConflict, "secret_limit_reached", "The team has reached its limit of secrets")
	}
	secret := &Secret{ID: secretIDPrefix + randomID(26), Name: name, Metadata: map[string]string{}, CreatedAt: s.clock.now()}
	secret.add(request.secretVersion, secret.CreatedAt)
	c.team.secrets = append(c.team.secrets, secret)
	return jsonReply(http.StatusCreated, secret), nil
}

func (s *Server) listSecrets(c *call) (*reply, error) {
	p := c.params()
	request := p.page(false)
	if p.err != nil {
		return nil, p.err
	}
	page, next := paginate(c.team.secrets, request, func(*Secret) bool { return true })
	return jsonReply(http.StatusOK, append([]*Secret{}, page...)).with("X-Next-Token", next), nil
}

func secretInPath(c *call) (*Secret, error) {
	selector := strings.ToLower(c.PathValue("secretID"))
	if !validName.MatchString(selector) || strings.HasPrefix(selector, secretIDPrefix) && !validSecretID.MatchString(selector) {
		return nil, errInvalidSecret
	}
	if secret := c.team.secretBy(selector); secret != nil {
		return secret, nil
	}
	return nil, fail(http.StatusNotFound, "Secret not found")
}

func (s *Server) getSecret(c *call) (*reply, error) {
	secret, err := secretInPath(c)
	if err != nil {
		return nil, err
	}
	return jsonReply(http.StatusOK, secret), nil
}

func (s *Server) updateSecret(c *call) (*reply, error) {
	version, err := decode[secretVersion](c, "SecretUpdate")
	if err != nil || !version.isValid(c.cloud) {
		return nil, errInvalidSecret
	}
	secret, err := secretInPath(c)
	if err != nil {
		return nil, err
	}
	secret.add(version, s.clock.now())
	return jsonReply(http.StatusOK, secret), nil
}

func (s *Server) deleteSecret(c *call) (*reply, error) {
	secret, err := secretInPath(c)
	if err != nil {
		return nil, err
	}
	c.team.secrets = without(c.team.secrets, secret)
	return emptyReply(http.StatusNoContent), nil
}
