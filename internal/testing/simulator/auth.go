package simulator

import (
	"encoding/hex"
	"net/http"
	"strings"
)

// authenticator decides whether a call may go on, and on whose behalf.
type authenticator func(*Server, *call) error

const invalidKeyAdvice = "Invalid API key, please visit https://e2b.dev/docs/api-key for more information.\n"

var (
	errNoCredentials        = fail(http.StatusUnauthorized, "authorization header is missing")
	errMalformedCredentials = fail(http.StatusUnauthorized, "authorization header is malformed")
)

func anyone(*Server, *call) error { return nil }

// member admits an API key, or the operator acting as a team, if the team is in good standing.
func member(s *Server, c *call) error {
	identify := keyHolder
	if c.Header.Get("X-API-Key") == "" {
		identify = adminOfHeaderTeam
	}
	if err := identify(s, c); err != nil {
		return err
	}
	status := c.team.status
	switch {
	case status.Banned:
		return fail(http.StatusForbidden, "team is banned")
	case !status.Blocked, c.Method == http.MethodGet, c.Method == http.MethodDelete:
		return nil
	case status.BlockedReason == "":
		return fail(http.StatusForbidden, "team is blocked")
	}
	return fail(http.StatusForbidden, "team is blocked: %s", status.BlockedReason)
}

func keyHolder(s *Server, c *call) error {
	value := c.Header.Get("X-API-Key")
	digits, ok := strings.CutPrefix(value, apiKeyPrefix)
	if !ok {
		return errMalformedCredentials
	}
	if _, err := hex.DecodeString(digits); err != nil {
		return fail(http.StatusUnauthorized, invalidKeyAdvice+"Invalid API key format")
	}
	for _, t := range s.teams {
		if key := find(t.keys, func(k *Key) bool { return k.Value == value }); key != nil {
			key.LastUsed = stored(s.clock.now())
			c.team = t
			return nil
		}
	}
	return fail(http.StatusUnauthorized, invalidKeyAdvice+"Cannot get the team for the given API key")
}

// person admits the retired access token where it still works. Browser logins
// are not simulated.
func person(s *Server, c *call) error {
	if c.operation.has(takesAccessToken) && !c.cloud && c.Header.Get("Authorization") == "Bearer "+AccessToken {
		c.team = s.own
		return nil
	}
	return refuseBearer(c)
}

// refuseBearer is the answer to a call that has none of the credentials that its
// route takes. It claims a missing header even when an API key was sent.
func refuseBearer(c *call) error {
	switch {
	case !strings.HasPrefix(c.Header.Get("Authorization"), "Bearer "):
		return errNoCredentials
	case c.operation.has(takesAccessToken) && !c.cloud:
		return errMalformedCredentials
	}
	return fail(http.StatusUnauthorized, "Invalid auth provider token.\nBackend authentication failed")
}

func checkAdminToken(c *call) error {
	switch c.Header.Get("X-Admin-Token") {
	case AdminToken:
		return nil
	case "":
		return refuseBearer(c)
	}
	return fail(http.StatusUnauthorized, "Invalid Access token.\nInvalid Access token.")
}

func adminOfHeaderTeam(s *Server, c *call) error {
	if err := checkAdminToken(c); err != nil {
		return err
	}
	id := c.Header.Get("X-Team-ID")
	if id == "" {
		return errNoCredentials
	}
	if c.team = s.teamByID(id); c.team == nil {
		return fail(http.StatusUnauthorized, "Invalid team ID")
	}
	return nil
}

func adminOfPathTeam(s *Server, c *call) error {
	if err := checkAdminToken(c); err != nil {
		return err
	}
	id := c.PathValue("teamID")
	if !isUUID(id) && !strings.HasPrefix(id, "prj_") {
		return badRequest("Invalid team ID")
	}
	if c.team = find(s.teams, func(t *team) bool { return t.isNamedInPath(id, c.cloud) }); c.team == nil {
		return fail(http.StatusNotFound, "Team not found")
	}
	return nil
}

func secretsUser(s *Server, c *call) error {
	if err := member(s, c); err != nil || !s.config.Features.NoSecrets {
		return err
	}
	return fail(http.StatusForbidden, "Secrets are not available for this team")
}

func webhooksUser(s *Server, c *call) error {
	if err := member(s, c); err != nil || !s.config.Features.NoWebhooks {
		return err
	}
	return fail(http.StatusServiceUnavailable, "Webhooks are not available")
}
