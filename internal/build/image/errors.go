package image

import (
	"crypto/tls"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"

	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b"
)

// ErrUnavailable means that a server is down, out of reach or limiting its rate, so that a later try may work.
var ErrUnavailable = errors.New("the server is unavailable")

var errCorruptLayer = errors.New("a layer is corrupt: it does not match its digest; try again, and push the image again if it stays so")

// platformError lists the platforms of an image that lacks ours.
type platformError string

func (e platformError) Error() string {
	return fmt.Sprintf("it is not made for %s, on which sandboxes run, but for [%s]; use another tag, or build it with --platform %[1]s", platform, string(e))
}

// interruptedError holds the error of a context that has ended.
type interruptedError struct{ error }

func (e interruptedError) Unwrap() error { return e.error }

// statusError is a refusal. It leaves out the reply's body, which may quote a credential or a signature.
type statusError struct {
	host       string
	status     int
	retryAfter time.Duration
}

func newStatusError(req *http.Request, resp *http.Response) *statusError {
	return &statusError{host: req.URL.Host, status: resp.StatusCode, retryAfter: e2b.ParseRetryAfter(resp)}
}

func (e *statusError) Error() string {
	return fmt.Sprintf("%s answered %d %s", e.host, e.status, http.StatusText(e.status))
}

func (e *statusError) isTemporary() bool {
	return e.status == http.StatusTooManyRequests || e.status == http.StatusRequestTimeout ||
		e.status >= 500 && e.status != http.StatusNotImplemented
}

// refusalIn returns the refusal that caused err, or a zero one.
func refusalIn(err error) *statusError {
	if refusal, ok := errors.AsType[*statusError](err); ok {
		return refusal
	}
	if refusal, ok := errors.AsType[*transport.Error](err); ok {
		return &statusError{host: "the registry", status: refusal.StatusCode}
	}
	return &statusError{}
}

func isConnectionError(err error) bool {
	_, ok := errors.AsType[*e2b.ConnectionError](err)
	return ok
}

func isDiskError(err error) bool {
	_, ok := errors.AsType[*fs.PathError](err)
	return ok
}

// registryError says which image could not be read, why, and what to do.
func (c *Client) registryError(ref name.Reference, err error) error {
	registry := ref.Context().RegistryStr()
	logIn := fmt.Sprintf("run `docker login %s`, or set registry_auth if the base image is in that registry", registry)
	if c.loginFor(ref) != (login{}) {
		logIn = "check the credentials in registry_auth, and that they may pull this image"
	}
	_, otherPlatform := errors.AsType[platformError](err)
	switch refusal := refusalIn(err); {
	case otherPlatform, errors.Is(err, errCorruptLayer):
	case refusal.status == http.StatusNotFound:
		err = fmt.Errorf("it was not found (%w); check its name and tag, and if it is private, %s", refusal, logIn)
	case refusal.status == http.StatusUnauthorized, refusal.status == http.StatusForbidden:
		err = fmt.Errorf("access was denied (%w), so the login was refused or the image does not exist; %s", refusal, logIn)
	case refusal.status == http.StatusTooManyRequests:
		err = fmt.Errorf("%w: its rate limit was reached (%w); try again later, use a mirror, or log in for a higher limit", ErrUnavailable, refusal)
	default:
		err = explain(err, "check that the name is that of a container image")
	}
	return fmt.Errorf("reading the image %s: %w", ref, err)
}

// explain adds advice to the failures that any server can have. The advice given is for all others.
func explain(err error, advice string) error {
	if _, interrupted := errors.AsType[interruptedError](err); interrupted {
		return err
	}
	if untrusted, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return fmt.Errorf("%w; add the server's certificate authority to the provider's ca_cert_pem", untrusted)
	}
	switch refusal := refusalIn(err); {
	case isDiskError(err):
		return fmt.Errorf("%s; make room in the temporary folder, or set TMPDIR to another", safeText(err))
	case refusal.isTemporary():
		return fmt.Errorf("%w (%w); try again later", ErrUnavailable, refusal)
	case refusal.status == 0 && isConnectionError(err):
		return fmt.Errorf("%w (%s); check its address, the network and the proxy variables, and try again", ErrUnavailable, safeText(err))
	}
	return fmt.Errorf("%s; %s", safeText(err), advice)
}

// urlSecrets matches the query and the login of a URL.
var urlSecrets = regexp.MustCompile(`\?[^\s"]+|[^\s/"]+:[^\s/"]*@`)

// safeText describes a failure without the URLs and replies that libraries quote.
func safeText(err error) string {
	if refusal := refusalIn(err); refusal.status != 0 {
		return refusal.Error()
	}
	if failure, ok := errors.AsType[*e2b.ConnectionError](err); ok {
		err = failure
	} else if quoted, ok := errors.AsType[*url.Error](err); ok {
		err = quoted.Err
	}
	firstLine, _, _ := strings.Cut(err.Error(), "\n")
	return urlSecrets.ReplaceAllString(firstLine, "")
}
