package simulator

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/reference"
)

// created holds the IDs in a reply.
type created struct{ TemplateID, BuildID, SandboxID, VolumeID, SecretID, ID string }

func (c created) startPath() string { return "/v2/templates/" + c.TemplateID + "/builds/" + c.BuildID }

func (c created) statusPath() string {
	return "/templates/" + c.TemplateID + "/builds/" + c.BuildID + "/status"
}

// api calls a simulator for a test.
type api struct {
	*Server
	t testing.TB
	// strict also holds each exchange to E2B's spec, where that is at hand.
	strict http.Handler
}

func start(t testing.TB, config Config) api {
	sim := New(config)
	t.Cleanup(sim.Close)
	return api{sim, t, reference.Validate(t, sim, config.Generation == Cloud)}
}

func selfHosted(t *testing.T) api { return start(t, Config{Generation: SelfHosted}) }

func eachGeneration(t *testing.T, test func(*testing.T, Generation)) {
	for _, generation := range []Generation{Cloud, SelfHosted} {
		t.Run(generation.String(), func(t *testing.T) { test(t, generation) })
	}
}

func newRequest(line, body string, headers ...string) *http.Request {
	method, target, _ := strings.Cut(line, " ")
	r := httptest.NewRequest(method, "http://localhost"+target, strings.NewReader(body))
	r.Header.Set("X-API-Key", APIKey)
	r.Header.Set("Content-Type", "application/json")
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	return r
}

// want sends "METHOD /path" and checks the status, and that the reply holds the
// text. A request that should succeed must obey the spec too.
func (a api) want(status int, text, line, body string, headers ...string) *httptest.ResponseRecorder {
	a.t.Helper()
	handler, got := a.strict, httptest.NewRecorder()
	if status >= http.StatusMultipleChoices {
		handler = a.Server
	}
	handler.ServeHTTP(got, newRequest(line, body, headers...))
	if got.Code != status || !strings.Contains(got.Body.String(), text) {
		a.t.Fatalf("%s %s: got %d %s, want %d with %s", line, body, got.Code, got.Body, status, text)
	}
	return got
}

// lacks checks that a successful GET does not hold the text.
func (a api) lacks(text, path string) {
	a.t.Helper()
	if body := a.want(200, "", "GET "+path, "").Body.String(); strings.Contains(body, text) {
		a.t.Fatalf("GET %s: %s holds %s", path, body, text)
	}
}

func parse[T any](t testing.TB, reply *httptest.ResponseRecorder) (value T) {
	t.Helper()
	if err := json.Unmarshal(reply.Body.Bytes(), &value); err != nil {
		t.Fatalf("decoding %s: %v", reply.Body, err)
	}
	return value
}

func equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// sandbox starts one of "base" with further fields, and returns its path.
func (a api) sandbox(fields string) string {
	a.t.Helper()
	body := strings.TrimSuffix(`{"templateID":"base",`+fields, ",") + "}"
	return "/sandboxes/" + parse[created](a.t, a.want(201, "", "POST /sandboxes", body)).SandboxID
}

func (a api) inspect(sandboxPath string) Sandbox {
	sandbox, _ := a.Sandbox(strings.TrimPrefix(sandboxPath, "/sandboxes/"))
	return sandbox
}

func (a api) request(name string) created {
	a.t.Helper()
	return parse[created](a.t, a.want(202, "", "POST /v3/templates", `{"name":"`+name+`"}`))
}

// build starts a build from an image, with steps given as JSON.
func (a api) build(name string, steps ...string) created {
	a.t.Helper()
	return a.buildWith(name, `{"fromImage":"debian","steps":[`+strings.Join(steps, ",")+`]}`)
}

func (a api) buildWith(name, body string) created {
	a.t.Helper()
	build := a.request(name)
	a.want(202, "", "POST "+build.startPath(), body)
	return build
}

func (a api) result(c created) Build {
	build, _ := a.Build(c.BuildID)
	return build
}

func step(kind string, args ...string) string {
	encoded, _ := json.Marshal(args) // Strings always encode.
	return fmt.Sprintf(`{"type":%q,"args":%s}`, kind, encoded)
}

// copyStep uploads the entries and returns the step that copies them.
func (a api) copyStep(source, destination string, entries ...entry) string {
	a.t.Helper()
	content := archive(a.t, entries...)
	hash := fmt.Sprintf("%x", sha256.Sum256(content))
	upload(a.t, a.Server, "/templates/"+a.SeedTemplate(TemplateSeed{Name: "uploader"}).TemplateID+"/files/"+hash, content)
	return strings.TrimSuffix(step("COPY", source, destination), "}") + `,"filesHash":"` + hash + `"}`
}

type entry struct{ name, text string }

func file(name, text string) entry { return entry{name, text} }

func archive(t testing.TB, entries ...entry) []byte {
	t.Helper()
	var packed bytes.Buffer
	compressor := gzip.NewWriter(&packed)
	w := tar.NewWriter(compressor)
	for _, e := range entries {
		must(t, w.WriteHeader(&tar.Header{Name: e.name, Mode: 0o644, Size: int64(len(e.text))}))
		_, err := w.Write([]byte(e.text))
		must(t, err)
	}
	must(t, w.Close())
	must(t, compressor.Close())
	return packed.Bytes()
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type uploadTarget struct {
	Present bool
	URL     string
	Headers map[string]string
}

func (target uploadTarget) request(content []byte) *http.Request {
	r := httptest.NewRequest(http.MethodPut, target.URL, bytes.NewReader(content))
	for name, value := range target.Headers {
		r.Header.Set(name, value)
	}
	return r
}

func upload(t testing.TB, sim *Server, filesPath string, content []byte) {
	t.Helper()
	var target uploadTarget
	must(t, json.Unmarshal([]byte(sim.Call("GET", filesPath, "").Body), &target))
	got := httptest.NewRecorder()
	sim.ServeHTTP(got, target.request(content))
	equal(t, "status of the upload", got.Code, http.StatusOK)
}
