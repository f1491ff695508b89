package e2b

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/e2b-tf/terraform-provider-e2b/internal/redact"
)

// Error is a reply with a status other than 2xx.
type Error struct {
	Method  string
	Path    string
	Status  int
	Code    string // E2B's error_code, which only some replies have
	Message string // without secrets

	// raw is the message before redaction. It is what gets classified, since redaction may hide a telling word.
	raw         string
	fromE2B     bool
	subject     string
	shouldRetry string
	retryAfter  time.Duration
}

func (e *Error) Error() string {
	return fmt.Sprintf("%s %s answered %d: %s", e.Method, e.Path, e.Status, e.Message)
}

func (e *Error) mentions(words string) bool {
	return strings.Contains(strings.ToLower(cmp.Or(e.raw, e.Message)), strings.ToLower(words))
}

// ConnectionError is a call that got no complete reply.
type ConnectionError struct {
	// Host is the only part of the URL that is shown, since upload URLs are signed.
	Host string
	Err  error
}

func (e *ConnectionError) Error() string { return fmt.Sprintf("no reply from %s: %v", e.Host, e.Err) }
func (e *ConnectionError) Unwrap() error { return e.Err }

// NewConnectionError wraps an error of net/http, without the URL that it quotes.
func NewConnectionError(target *url.URL, err error) error {
	if quoted, ok := errors.AsType[*url.Error](err); ok {
		err = quoted.Err
	}
	return &ConnectionError{Host: target.Scheme + "://" + target.Host, Err: err}
}

func (c *Client) replyError(call call, resp *http.Response, body []byte) *Error {
	var wire struct {
		Code      int    `json:"code"`
		ErrorCode string `json:"error_code"`
		Message   string `json:"message"`
	}
	fromE2B := json.Unmarshal(body, &wire) == nil && wire.Code != 0 && wire.Message != ""
	message := c.redact(wire.Message, call.secrets)
	if !fromE2B {
		message = describeForeign(resp, c.redact(string(body), call.secrets))
	}
	return &Error{
		Method: call.method, Path: call.path, Status: resp.StatusCode, Code: wire.ErrorCode, Message: message,
		raw: wire.Message, fromE2B: fromE2B, subject: call.subject, shouldRetry: strings.ToLower(resp.Header.Get("Should-Retry")),
		retryAfter: ParseRetryAfter(resp),
	}
}

// redact hides the client's credentials and the given secrets in text from a server.
func (c *Client) redact(text string, secrets []string) string {
	// A reply may have megabytes. The redactor finds a secret that this cut splits.
	const longest = 64 << 10
	credentials := slices.AppendSeq([]string{c.config.APIKey, c.config.AdminToken}, maps.Values(c.config.Headers))
	return strings.ToValidUTF8(redact.New(append(credentials, secrets...)...).Text(text[:min(len(text), longest)]), "")
}

// describeForeign says in a few words what came in place of E2B's JSON.
func describeForeign(resp *http.Response, body string) string {
	const longest = 200
	text := strings.Join(strings.Fields(body), " ")
	if location, err := resp.Location(); err == nil {
		return fmt.Sprintf("a redirect to %s://%s, which is not followed", location.Scheme, location.Host)
	}
	switch {
	case text == "":
		return "an empty reply"
	case strings.HasPrefix(text, "<"):
		return "an HTML page"
	case len(text) > longest:
		return strings.ToValidUTF8(text[:longest], "") + "..."
	}
	return text
}

// IgnoreNotFound returns nil for ErrNotFound, and any other error unchanged.
func IgnoreNotFound(err error) error {
	if errors.Is(err, ErrNotFound) {
		return nil
	}
	return err
}
