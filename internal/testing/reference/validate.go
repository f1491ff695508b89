package reference

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
)

// faultHeader marks a reply that the simulator was told to inject.
const faultHeader = "Simulator-Fault"

var sandboxHost = regexp.MustCompile(`^[0-9]+-i[a-z0-9]+\.`)

// Validate wraps a server so that the test fails when a request or a reply
// breaks E2B's spec. Unknown fields and query parameters count as errors.
//
// A client cannot know the server's generation, so a self-hosted server may be
// sent a route or a field that only the cloud has. Uploads, calls to the
// in-sandbox agent, injected replies and cut connections are not checked. With a
// path prefix, put http.StripPrefix outside.
//
// If DirVariable is unset, it returns the handler as it is.
func Validate(t testing.TB, handler http.Handler, cloud bool) http.Handler {
	t.Helper()
	if os.Getenv(DirVariable) == "" {
		return handler
	}
	s, err := loadSpecs(Dir(t))
	if err != nil {
		t.Fatalf("loading E2B's spec from %s: %v", DirVariable, err)
	}
	v := &validator{t: t, next: handler, server: s.selfHosted, cloud: s.cloud}
	if cloud {
		v.server = s.cloud
	}
	t.Cleanup(func() {
		v.mu.Lock()
		defer v.mu.Unlock()
		v.t = nil
	})
	return v
}

type validator struct {
	next          http.Handler
	server, cloud routers.Router

	mu sync.Mutex
	// t is nil once the test has ended, when an error would panic.
	t testing.TB
}

func (v *validator) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if strings.HasPrefix(r.URL.Path, "/upload/") || r.Header.Get("E2b-Sandbox-Id") != "" || sandboxHost.MatchString(r.Host) {
		v.next.ServeHTTP(w, r)
		return
	}
	body, cutShort := io.ReadAll(r.Body)
	if err := checkRequest(v.server, r, body); err != nil && cutShort == nil && checkRequest(v.cloud, r, body) != nil {
		v.report("request", r, err)
	}
	reply := &recorder{ResponseWriter: w}
	v.next.ServeHTTP(reply, withBody(r, body))
	if !reply.hijacked && w.Header().Get(faultHeader) == "" && r.Context().Err() == nil {
		if err := checkReply(v.server, r, reply); err != nil {
			v.report("reply to", r, err)
		}
	}
}

func (v *validator) report(what string, r *http.Request, err error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.t != nil {
		v.t.Errorf("the %s %s %s breaks E2B's spec: %v", what, r.Method, r.URL.RequestURI(), err)
	}
}

func withBody(r *http.Request, body []byte) *http.Request {
	r = r.Clone(r.Context())
	r.Body = io.NopCloser(bytes.NewReader(body))
	return r
}

func findRoute(spec routers.Router, r *http.Request) (*openapi3filter.RequestValidationInput, error) {
	route, pathValues, err := spec.FindRoute(r)
	options := &openapi3filter.Options{
		AuthenticationFunc:    openapi3filter.NoopAuthenticationFunc,
		SkipSettingDefaults:   true,
		IncludeResponseStatus: true,
	}
	options.WithCustomSchemaErrorFunc(func(e *openapi3.SchemaError) string {
		return fmt.Sprintf("at /%s: %s", strings.Join(e.JSONPointer(), "/"), e.Reason)
	})
	return &openapi3filter.RequestValidationInput{Request: r, PathParams: pathValues, Route: route, Options: options}, err
}

func checkRequest(spec routers.Router, r *http.Request, body []byte) error {
	input, err := findRoute(spec, withBody(r, body))
	if err != nil {
		return err
	}
	operation := input.Route.Operation
	for name := range r.URL.Query() {
		if operation.Parameters.GetByInAndName(openapi3.ParameterInQuery, name) == nil {
			return fmt.Errorf("unknown query parameter %q", name)
		}
	}
	if operation.RequestBody == nil && len(body) > 0 {
		return errors.New("the operation takes no body")
	}
	return openapi3filter.ValidateRequest(r.Context(), input)
}

func checkReply(spec routers.Router, r *http.Request, reply *recorder) error {
	status := cmp.Or(reply.status, http.StatusOK)
	input, err := findRoute(spec, r)
	switch {
	case err != nil && status == http.StatusNotFound:
		return nil
	case err != nil:
		return fmt.Errorf("status %d, though %w", status, err)
	case status >= http.StatusBadRequest:
		return checkError(input.Route.Spec, reply)
	}
	output := &openapi3filter.ResponseValidationInput{RequestValidationInput: input, Status: status, Header: reply.Header(), Options: input.Options}
	return openapi3filter.ValidateResponse(r.Context(), output.SetBodyBytes(reply.body.Bytes()))
}

// checkError allows any error status, since the real server sends many that
// its spec leaves out, and a few in plain text.
func checkError(spec *openapi3.T, reply *recorder) error {
	if strings.HasPrefix(reply.Header().Get("Content-Type"), "text/plain") {
		return nil
	}
	schema := spec.Components.Schemas["Error"]
	value, err := openapi3filter.JSONBodyDecoder(&reply.body, reply.Header(), schema, nil)
	if err != nil {
		return err
	}
	return schema.Value.VisitJSON(value)
}

// recorder passes a reply on and keeps a copy.
type recorder struct {
	http.ResponseWriter
	status   int
	body     bytes.Buffer
	hijacked bool
}

func (r *recorder) WriteHeader(status int) {
	r.status = status
	r.ResponseWriter.WriteHeader(status)
}

func (r *recorder) Write(p []byte) (int, error) {
	r.body.Write(p)
	return r.ResponseWriter.Write(p)
}

func (r *recorder) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	r.hijacked = true
	return http.NewResponseController(r.ResponseWriter).Hijack()
}

func (r *recorder) Unwrap() http.ResponseWriter { return r.ResponseWriter }
