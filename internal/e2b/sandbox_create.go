package e2b

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/google/uuid"
)

// CreateIDKey is the metadata entry by which a sandbox is found when the reply to its create is lost.
const CreateIDKey = "terraform_create_id"

// NewSandbox describes a sandbox to start.
type NewSandbox struct {
	Template            string            `json:"templateID"`
	TimeoutSeconds      int64             `json:"timeout"`
	AutoPause           bool              `json:"autoPause"`
	AutoResume          AutoResume        `json:"autoResume,omitzero"`
	AllowInternetAccess *bool             `json:"allow_internet_access,omitempty"`
	Network             *Network          `json:"network,omitempty"`
	Metadata            map[string]string `json:"metadata,omitempty"`
	Env                 map[string]string `json:"envVars,omitempty"`
	VolumeMounts        []VolumeMount     `json:"volumeMounts,omitempty"`
}

// AutoResume lets traffic wake a paused sandbox.
type AutoResume struct {
	Enabled bool `json:"enabled"`
}

func (n NewSandbox) secrets() []string {
	// A value such as the agent's name must not hide the template in "template ... not found".
	secrets := slices.DeleteFunc(slices.Collect(maps.Values(n.Env)), func(value string) bool { return strings.Contains(n.Template, value) })
	if n.Network != nil {
		secrets = append(secrets, n.Network.secrets()...)
	}
	return secrets
}

// Connection is what starting or resuming a sandbox returns.
type Connection struct {
	SandboxID          string `json:"sandboxID"`
	TemplateID         string `json:"templateID"`
	Domain             string `json:"domain"`
	EnvdVersion        string `json:"envdVersion"`
	EnvdAccessToken    string `json:"envdAccessToken"`
	TrafficAccessToken string `json:"trafficAccessToken"`
}

func (c Connection) identity() string { return c.SandboxID }

// Connection returns what is needed to reach the sandbox's agent. Reads have no traffic token.
func (s Sandbox) Connection() Connection {
	return Connection{
		SandboxID: s.ID, TemplateID: s.TemplateID, Domain: s.Domain,
		EnvdVersion: s.EnvdVersion, EnvdAccessToken: s.EnvdAccessToken,
	}
}

// CreateSandbox starts exactly one secured sandbox, waiting for room under the team's quota.
// With an error, a SandboxID that is not empty names a sandbox that exists all the same.
func (c *Client) CreateSandbox(ctx context.Context, spec NewSandbox) (Connection, error) {
	createID := uuid.NewString()
	marker := SandboxFilter{Metadata: map[string]string{CreateIDKey: createID}}
	metadata := maps.Clone(marker.Metadata)
	maps.Copy(metadata, spec.Metadata)
	spec.Metadata = metadata

	var unclear, recovered bool
	made, err := WaitForRoom(ctx, func() (Connection, error) {
		return createOnce(ctx, c,
			func(ctx context.Context) (Connection, error) { return c.postSandbox(ctx, spec, createID) },
			func(ctx context.Context) (Connection, bool, error) {
				found, err := Collect(c.Sandboxes(ctx, marker), 1)
				if unclear, recovered = true, len(found) > 0; !recovered {
					return Connection{}, false, err
				}
				return Connection{SandboxID: found[0].ID}, true, nil
			})
	})
	switch {
	case !unclear:
		return made, err
	case err != nil:
		return made, fmt.Errorf("%w (if a sandbox did start, its metadata has %s=%s)", err, CreateIDKey, createID)
	}

	ctx, cancel := WithGrace(ctx)
	defer cancel()
	if recovered {
		// Only connect returns the traffic token.
		connection, err := c.Connect(ctx, made.SandboxID, spec.TimeoutSeconds)
		if err != nil {
			return made, err
		}
		made = connection
	}
	return made, c.killTwins(ctx, marker, made.SandboxID)
}

func (c *Client) postSandbox(ctx context.Context, spec NewSandbox, createID string) (Connection, error) {
	type legacySandbox struct {
		NewSandbox
		Secure bool `json:"secure"`
	}
	legacy := call{
		method: http.MethodPost, path: "/sandboxes", body: legacySandbox{spec, true},
		subject: "template", secrets: spec.secrets(), unrepeatable: true,
	}
	current := legacy
	current.path, current.body = "/v2/sandboxes", spec
	current.header = http.Header{"Idempotency-Key": {createID}}
	return c.eitherGeneration(ctx, current, legacy)
}

// killTwins ends a sandbox from a try that outlasted our search for it.
func (c *Client) killTwins(ctx context.Context, marker SandboxFilter, keep string) error {
	found, err := Collect(c.Sandboxes(ctx, marker), 0)
	for _, twin := range found {
		if twin.ID != keep {
			err = errors.Join(err, c.Kill(ctx, twin.ID))
		}
	}
	return err
}
