// Package registry serves container images to a test, on a loopback port.
//
//	r := registry.Start(t, registry.Config{})
//	uv := r.Push("uv:0.9", registry.Image{Files: []registry.File{{Path: "/uv", Mode: 0o755}}})
//	dockerfile := "COPY --from=" + uv.Name + " /uv /bin/"
package registry

import (
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"

	ggcr "github.com/google/go-containerregistry/pkg/registry"
)

// Config says what a registry demands of its clients. The zero value is an open registry on plain HTTP.
type Config struct {
	Login Login
	// Username and Password are the one account. With TokenLogin and no account, anyone gets a token, as on Docker Hub.
	Username, Password string
	// TLS serves HTTPS, with a certificate that only CertificatePEM vouches for.
	TLS bool
}

// Registry is a running registry.
type Registry struct {
	// Host is the address and port with which its images' names start.
	Host string
	// URL is Host with its scheme.
	URL string
	// CertificatePEM is set if Config.TLS is.
	CertificatePEM string

	t      testing.TB
	config Config
	blobs  *blobStore
	api    http.Handler

	mu       sync.Mutex
	requests []Request
	faults   []*activeFault
}

// Request is an entry of the request log.
type Request struct {
	Method, Path string
	// Authorization is the header of that name.
	Authorization string
}

// Start serves an empty registry until the test ends.
func Start(t testing.TB, config Config) *Registry {
	t.Helper()
	r := &Registry{t: t, config: config, blobs: &blobStore{}}
	r.api = ggcr.New(ggcr.WithBlobHandler(r.blobs), ggcr.Logger(log.New(io.Discard, "", 0)))

	server := httptest.NewUnstartedServer(http.HandlerFunc(r.serve))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	r.Host = server.Listener.Addr().String()
	if config.TLS {
		r.URL = "https://" + r.Host
		server.StartTLS()
		r.CertificatePEM = encodeCertificate(server.Certificate())
	} else {
		r.URL = "http://" + r.Host
		server.Start()
	}
	t.Cleanup(server.Close)
	return r
}

// Requests returns every request so far, oldest first. A Push makes none.
func (r *Registry) Requests() []Request {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.requests)
}

func (r *Registry) serve(w http.ResponseWriter, request *http.Request) {
	r.mu.Lock()
	r.requests = append(r.requests, Request{request.Method, request.URL.Path, request.Header.Get("Authorization")})
	r.mu.Unlock()

	switch {
	case request.URL.Path == tokenPath:
		r.issueToken(w, request)
	case !r.isLoggedIn(request):
		r.refuse(w, http.StatusUnauthorized)
	default:
		r.answer(w, request)
	}
}
