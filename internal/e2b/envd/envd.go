// Package envd runs commands, and reads and writes files, in a sandbox, through E2B's in-sandbox agent.
package envd

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"regexp"
	"strconv"
	"strings"

	"github.com/hashicorp/go-retryablehttp"

	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b"
)

// Agent is the agent of one running sandbox.
type Agent struct {
	api     *e2b.Client
	sandbox e2b.Connection
	secrets []string // of the request being made
}

// Of returns the agent of a sandbox. It makes no network call.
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

// portNotOpen reports whether the proxy could not talk to the agent. The agent
// may not be listening yet, or it may have acted on the request already.
func portNotOpen(err error) bool {
	refused, ok := errors.AsType[*refusal](err)
	return ok && refused.status == http.StatusBadGateway && strings.Contains(refused.message, "port is not open")
}

// WasRefused reports whether the agent turned the request down, and so changed nothing.
func WasRefused(err error) bool {
	refused, ok := errors.AsType[*refusal](err)
	return ok && refused.status/100 == 4
}

// call is one request to the agent.
type call struct {
	method, pathAndQuery string
	header               http.Header
	body                 []byte
	retryable            func(error) bool
	// downloads marks a GET that may take as long as its bytes keep moving.
	downloads bool
}

// send makes the call, with retries, and passes a 2xx reply to read.
func (a Agent) send(ctx context.Context, call call, read func(*http.Response) error) error {
	base := a.api.Endpoints().Envd(a.sandbox.SandboxID, a.sandbox.Domain)
	req, err := retryablehttp.NewRequestWithContext(ctx, call.method, base+call.pathAndQuery, nil)
	if err == nil && call.body != nil {
		err = req.SetBody(call.body)
	}
	if err != nil {
		return err
	}
	maps.Copy(req.Header, call.header)
	req.Header.Set("E2b-Sandbox-Id", a.sandbox.SandboxID)
	req.Header.Set("E2b-Sandbox-Port", strconv.Itoa(e2b.EnvdPort))
	if a.sandbox.EnvdAccessToken != "" {
		req.Header.Set("X-Access-Token", a.sandbox.EnvdAccessToken)
	}

	streams := call.downloads || call.method != http.MethodGet
	err = a.api.Send(e2b.Request{Request: req, Retryable: call.retryable, Streams: streams}, func(resp *http.Response) error {
		if resp.StatusCode/100 == 2 {
			return read(resp)
		}
		return a.redacted(&refusal{resp.StatusCode, a.messageOf(req.URL.Hostname(), resp)})
	})
	if _, unreachable := errors.AsType[*e2b.ConnectionError](err); unreachable {
		return fmt.Errorf("reaching the sandbox's agent (see sandbox_url in the provider block): %w", err)
	}
	return err
}

// waitUntilListening repeats the health check for as long as the proxy cannot reach the agent.
// Any other outcome is left for the next request to meet, since a gateway may lack this route.
func (a Agent) waitUntilListening(ctx context.Context) error {
	check := call{method: http.MethodGet, pathAndQuery: "/health", retryable: portNotOpen}
	if err := a.send(ctx, check, func(*http.Response) error { return nil }); portNotOpen(err) {
		return err
	}
	return ctx.Err()
}

func (a Agent) messageOf(host string, resp *http.Response) string {
	body, _ := io.ReadAll(io.LimitReader(resp.Body, 64<<10)) // The status says enough without it.
	var wire struct{ Message string }
	hasMessage := json.Unmarshal(body, &wire) == nil && wire.Message != ""
	switch {
	case resp.StatusCode == http.StatusBadRequest && (invalidHost.Match(body) || !hasMessage && !a.proxyRoutes(host)):
		return fmt.Sprintf("E2B's sandbox proxy does not accept the host %q. The host of sandbox_url (E2B_SANDBOX_URL) must be "+
			`an IP address, localhost, or a name that starts with "sandbox.". Some versions of the proxy accept only a loopback IP address`, host)
	case !hasMessage:
		return http.StatusText(resp.StatusCode)
	case strings.HasPrefix(wire.Message, "validation error:"):
		return "this is E2B's API, not its sandbox proxy; set sandbox_url or domain in the provider block"
	}
	return wire.Message
}

// invalidHost is what the proxy says when it finds no port and sandbox ID in a host name.
var invalidHost = regexp.MustCompile(`(?i)^(\{.*")?invalid (host|sandbox port)\b`)

// proxyRoutes reports whether E2B's proxy can tell which sandbox a request to the host is for.
// A gateway may accept other hosts too, so this only explains a refusal.
func (a Agent) proxyRoutes(host string) bool {
	return net.ParseIP(host) != nil || host == "localhost" || strings.HasPrefix(host, "sandbox.") ||
		strings.Contains(host, "-"+a.sandbox.SandboxID+".")
}

// isTransient reports whether a failure is temporary. It does not tell whether a retry is safe.
func isTransient(err error) bool {
	if refused, ok := errors.AsType[*refusal](err); ok {
		outage := refused.status >= 500 && refused.status != http.StatusInsufficientStorage && !refused.Is(e2b.ErrNotFound)
		return outage || refused.status == http.StatusTooManyRequests
	}
	return e2b.IsTransient(err)
}

// user returns the user to act as. Agents before 0.4.0 have no default user.
func (a Agent) user(wanted string) string {
	var major, minor int
	if _, err := fmt.Sscanf(a.sandbox.EnvdVersion, "%d.%d", &major, &minor); wanted == "" && err == nil && major == 0 && minor < 4 {
		return "user"
	}
	return wanted
}
