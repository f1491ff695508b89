package reference

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strings"
	"testing"
)

// fakeTest stands in for a test, to see what is reported to it.
type fakeTest struct {
	testing.TB
	reports []string
}

func (w *fakeTest) Errorf(format string, args ...any) {
	w.reports = append(w.reports, fmt.Sprintf(format, args...))
}

func (w *fakeTest) Fatalf(format string, args ...any) {
	w.Errorf("fatal: "+format, args...)
	runtime.Goexit()
}

func (w *fakeTest) Skipf(format string, args ...any) {
	w.Errorf("skip: "+format, args...)
	runtime.Goexit()
}

func observe(t *testing.T, test func(testing.TB)) string {
	w, done := &fakeTest{TB: t}, make(chan struct{})
	go func() {
		defer close(done)
		test(w)
	}()
	<-done
	return strings.Join(w.reports, "\n")
}

func message(body string) Message { return Message{Body: json.RawMessage(body)} }

func TestValidate(t *testing.T) {
	Dir(t)
	const sandbox = `{"templateID":"t","sandboxID":"i1","clientID":"c","envdVersion":"1"}`
	created, missing := Response{201, message(sandbox)}, Response{404, message(`{"code":404,"message":"no"}`)}
	create := func(path, body string) Request { return Request{Method: "POST", Path: path, Message: message(body)} }
	list := Request{Method: "GET", Path: "/v2/sandboxes"}

	for _, tc := range []struct {
		name    string
		cloud   bool
		request Request
		reply   http.Handler
		want    string
	}{
		{"a valid exchange", false, create("/sandboxes", `{"templateID":"t","secure":true}`), created, ""},
		{"a misspelt field", false, create("/sandboxes", `{"templateID":"t","allowInternetAccess":false}`), created, "allowInternetAccess"},
		{"a misspelt nested field", true, create("/v2/sandboxes", `{"templateID":"t","network":{"allow_out":[]}}`), created, "allow_out"},
		{"a field that v2 dropped", true, create("/v2/sandboxes", `{"templateID":"t","secure":true}`), created, "secure"},
		{"null for a map", true, create("/v2/sandboxes", `{"templateID":"t","metadata":null}`), created, "not nullable"},
		{"a cloud field to an old server", false, create("/sandboxes", `{"templateID":"t","network":{"dnsServers":[]}}`), created, ""},
		{"a probe of a cloud route", false, create("/v2/sandboxes", `{"templateID":"t"}`), missing, ""},
		{"a cloud route served by an old server", false, create("/v2/sandboxes", `{"templateID":"t"}`), created, "status 201"},
		{"an invented route", true, Request{Method: "GET", Path: "/whoami"}, missing, "no matching operation"},
		{"an unknown query parameter", true, Request{Method: "GET", Path: list.Path, Query: "page=2"}, missing, `"page"`},
		{"a reply that lacks a field", true, list, Response{200, message(`[` + sandbox + `]`)}, "is missing"},
		{"an undocumented success", true, list, Response{202, message(`[]`)}, "status is not supported"},
		{"an error in the wrong shape", true, list, Response{500, message(`{"error":"x"}`)}, "reply to GET"},
		{"an injected reply", true, list, Response{200, Message{Headers: map[string]string{faultHeader: "true"}}}, ""},
		{"an upload", true, Request{Method: "PUT", Path: "/upload/a/b"}, Response{Status: 200}, ""},
	} {
		t.Run(tc.name, func(t *testing.T) {
			got := observe(t, func(w testing.TB) {
				Validate(w, tc.reply, tc.cloud).ServeHTTP(httptest.NewRecorder(), tc.request.HTTP())
			})
			if !strings.Contains(got, tc.want) || (got == "") != (tc.want == "") {
				t.Errorf("reported %q, want %q", got, tc.want)
			}
		})
	}
}

func TestValidateLetsAHandlerTakeTheConnection(t *testing.T) {
	Dir(t)
	server := httptest.NewServer(Validate(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		connection, _, err := http.NewResponseController(w).Hijack()
		if err != nil {
			t.Error(err)
			return
		}
		connection.Close()
	}), true))
	defer server.Close()
	if response, err := server.Client().Get(server.URL + "/v2/sandboxes"); err == nil {
		response.Body.Close()
		t.Error("got a reply on a closed connection")
	}
}

// If the real server's replies failed, the spec and its patch would be wrong, not the server.
func TestRecordedRepliesObeyTheSpec(t *testing.T) {
	s, err := loadSpecs(Dir(t))
	if err != nil {
		t.Fatal(err)
	}
	for _, recording := range Recordings(t) {
		for i, exchange := range recording.Exchanges {
			if strings.HasPrefix(recording.Name, "envd") || exchange.Response.Status == http.StatusMovedPermanently {
				continue
			}
			reply := &recorder{ResponseWriter: httptest.NewRecorder()}
			exchange.Response.ServeHTTP(reply, nil)
			if err := checkReply(s.selfHosted, exchange.Request.HTTP(), reply); err != nil {
				t.Errorf("%s, exchange %d: %v", recording.Name, i, err)
			}
		}
	}
}

func TestMissingMaterial(t *testing.T) {
	runSDK := func(url string) func(testing.TB) {
		return func(w testing.TB) { SDK{Version: SDKCloud, URL: url}.Run(w, "") }
	}
	validate := func(w testing.TB) { Validate(w, http.NotFoundHandler(), true) }
	for _, tc := range []struct {
		name, dir string
		test      func(testing.TB)
		want      string
	}{
		{"recordings need no setting", "", func(w testing.TB) { Recordings(w) }, ""},
		{"spec unset", "", validate, ""},
		{"spec absent", t.TempDir(), validate, "fatal: loading E2B's spec"},
		{"SDK unset", "", runSDK("http://127.0.0.1:1"), "skip: set " + SDKDirVariable},
		{"SDK absent", t.TempDir(), runSDK("http://127.0.0.1:1"), "fatal: " + SDKDirVariable},
		{"SDK without a URL", t.TempDir(), runSDK(""), "fatal: the SDK runs against a loopback address only"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			if strings.Contains(tc.want, SDKDirVariable) && testing.Short() {
				t.Skip("-short skips before it looks for the SDK")
			}
			t.Setenv(DirVariable, tc.dir)
			t.Setenv(SDKDirVariable, tc.dir)
			if got := observe(t, tc.test); !strings.HasPrefix(got, tc.want) || (got == "") != (tc.want == "") {
				t.Errorf("reported %q, want %q", got, tc.want)
			}
		})
	}
}
