// Package e2b is a client for the routes of E2B's API that the provider uses.
// It speaks to both the cloud and the older self-hosted generation, and finds
// out which one it has by itself.
package e2b

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/go-cleanhttp"
)

// DefaultMaxRetries rides out an outage of about a minute.
const DefaultMaxRetries = 12

// ErrBadCACert means that Config.CACertPEM holds no certificate.
var ErrBadCACert = errors.New("no PEM certificate found")

// Config says where E2B is and who is calling.
type Config struct {
	Endpoints

	APIKey     string
	AdminToken string
	TeamID     string

	// Headers go to the API alone, like the credentials.
	Headers    map[string]string
	CACertPEM  string
	MaxRetries int
	UserAgent  string
	// StallLimit is for tests, which cannot wait for the default.
	StallLimit time.Duration
	// Transport replaces the network, for tests that run the simulator in the same process.
	Transport http.RoundTripper
}

// Client is safe for concurrent use.
type Client struct {
	config    Config
	transport http.RoundTripper

	// lacksV2Sandboxes is learnt from the first v2 call that the server does not know.
	lacksV2Sandboxes atomic.Bool
	// hungReads has the URL of each read that lately used up its time.
	hungReads sync.Map
	// locks has a mutex for each object given to Lock.
	locks sync.Map
	teams teamAnswers
	clock atomic.Pointer[clockReading]
}

// New makes no call.
func New(config Config) (*Client, error) {
	if config.Transport != nil {
		return &Client{config: config, transport: config.Transport}, nil
	}
	transport := cleanhttp.DefaultPooledTransport()
	transport.MaxIdleConnsPerHost = 64
	// Requests share an HTTP/2 connection, so a retry would use a dead one again unless a ping closed it.
	transport.HTTP2 = &http.HTTP2Config{SendPingTimeout: 10 * time.Second, PingTimeout: 75 * time.Second}
	transport.WriteBufferSize = 64 << 10

	if config.CACertPEM != "" {
		// The system roots stay, since uploads may go to a public bucket.
		roots, err := x509.SystemCertPool()
		if err != nil {
			roots = x509.NewCertPool()
		}
		if !roots.AppendCertsFromPEM([]byte(config.CACertPEM)) {
			return nil, ErrBadCACert
		}
		transport.TLSClientConfig = &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12}
	}
	return &Client{config: config, transport: transport}, nil
}

// Endpoints returns where the client sends its calls.
func (c *Client) Endpoints() Endpoints { return c.config.Endpoints }

// MaxRetries returns how often a failed call may be repeated.
func (c *Client) MaxRetries() int { return c.config.MaxRetries }

// TeamID returns the configured team, if any. An API key alone does not reveal it.
func (c *Client) TeamID() string { return c.config.TeamID }

// HasAdminToken reports whether the operator's routes can be called.
func (c *Client) HasAdminToken() bool { return c.config.AdminToken != "" && c.config.TeamID != "" }

// Lock waits until nothing else of this run works on the object.
// E2B has no conditional write, so a read and the write that rests on it must not be parted.
func (c *Client) Lock(object string) (done func()) {
	stored, _ := c.locks.LoadOrStore(object, new(sync.Mutex))
	turn, _ := stored.(*sync.Mutex)
	turn.Lock()
	return turn.Unlock
}

// Go would forward X-API-Key to whichever host a redirect names.
func refuseRedirect(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }

func (c *Client) authorize(header http.Header, asAdmin bool) {
	for name, value := range c.config.Headers {
		header.Set(name, value)
	}
	if asAdmin || c.config.APIKey == "" {
		header.Set("X-Admin-Token", c.config.AdminToken)
		header.Set("X-Team-ID", c.config.TeamID)
		return
	}
	header.Set("X-API-Key", c.config.APIKey)
}
