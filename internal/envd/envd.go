// Package envd runs commands and writes files in a sandbox, through E2B's in-sandbox agent.
package envd

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"

	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b"
)

// Agent is the agent of one running sandbox.
type Agent struct {
	api     *e2b.Client
	sandbox e2b.Connection
	secrets []string // of the request being made
}

// Of makes no call.
func Of(api *e2b.Client, sandbox e2b.Connection) Agent { return Agent{api: api, sandbox: sandbox} }

// refusal is a reply from the agent, or from the proxy before it, that is not a 2xx.
type refusal struct {
	status  int
	message string
}

func (r *refusal) Error() string {
	return fmt.Sprintf("the sandbox's agent answered %d: %s", r.status, r.message)
}

// Is matches e2b.ErrNotFound when the proxy says that the sandbox is not running.
func (r *refusal) Is(kind error) bool {
	return kind == e2b.ErrNotFound && r.status == http.StatusBadGateway && strings.Contains(r.message, "was not found")
}

// neverReachedAgent is true of the refusals that certainly started nothing.
func (r *refusal) neverReachedAgent() bool {
	return r.status == http.StatusTooManyRequests ||
		r.status == http.StatusBadGateway && strings.Contains(r.message, "port is not open")
}

// WasRefused reports whether the agent turned the request down, and so changed nothing.
func WasRefused(err error) bool {
	refused, ok := errors.AsType[*refusal](err)
	return ok && refused.status/100 == 4
}

// post returns a 2xx reply, whose body the caller closes.
func (a Agent) post(ctx context.Context, pathAndQuery string, header http.Header, body io.Reader) (*http.Response, error) {
	base := a.api.Endpoints().Envd(a.sandbox.SandboxID, a.sandbox.Domain)
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, base+pathAndQuery, body)
	if err != nil {
		return nil, err
	}
	req.Header = header
	req.Header.Set("E2b-Sandbox-Id", a.sandbox.SandboxID)
	req.Header.Set("E2b-Sandbox-Port", strconv.Itoa(e2b.EnvdPort))
	if a.sandbox.EnvdAccessToken != "" {
		req.Header.Set("X-Access-Token", a.sandbox.EnvdAccessToken)
	}

	resp, err := a.api.PlainHTTP().Do(req)
	if err != nil {
		return nil, fmt.Errorf("reaching the sandbox's agent (see sandbox_url in the provider block): %w", e2b.NewConnectionError(req.URL, err))
	}
	if resp.StatusCode/100 == 2 {
		return resp, nil
	}
	defer resp.Body.Close()
	return nil, a.redacted(&refusal{resp.StatusCode, messageOf(resp)})
}

func messageOf(resp *http.Response) string {
	var wire struct{ Message string }
	if json.NewDecoder(io.LimitReader(resp.Body, 64<<10)).Decode(&wire) != nil || wire.Message == "" {
		return http.StatusText(resp.StatusCode)
	}
	if strings.HasPrefix(wire.Message, "validation error:") {
		return "this is E2B's API, not its sandbox proxy; set sandbox_url or domain in the provider block"
	}
	return wire.Message
}

// isTransient is for calls that may be repeated.
func isTransient(err error) bool {
	if refused, ok := errors.AsType[*refusal](err); ok {
		outage := refused.status >= 500 && refused.status != http.StatusInsufficientStorage && !refused.Is(e2b.ErrNotFound)
		return outage || refused.neverReachedAgent()
	}
	return e2b.IsTransient(err)
}

// user returns whom to act as. Agents before 0.4.0 have no default of their own.
func (a Agent) user(wanted string) string {
	var major, minor int
	if _, err := fmt.Sscanf(a.sandbox.EnvdVersion, "%d.%d", &major, &minor); wanted == "" && err == nil && major == 0 && minor < 4 {
		return "user"
	}
	return wanted
}
