package simulator

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

// createOver asks for a sandbox over a real connection. It returns 0 when no reply comes.
func createOver(t *testing.T, server *httptest.Server) int {
	request, err := http.NewRequest(http.MethodPost, server.URL+"/v2/sandboxes", strings.NewReader(baseSandbox))
	must(t, err)
	request.Header = newRequest("POST /", "").Header
	response, err := server.Client().Do(request)
	if err != nil {
		return 0
	}
	defer response.Body.Close()
	return response.StatusCode
}

func TestTheEffectsOfFaults(t *testing.T) {
	page := &Reply{Status: http.StatusBadGateway, Body: "<html>"}
	for name, tc := range map[string]struct {
		fault                     Fault
		status, logged, sandboxes int
	}{
		"a reply without acting": {Fault{Reply: page}, 502, 502, 0},
		"a reply after acting":   {Fault{Reply: page, ActFirst: true}, 502, 502, 1},
		"a dropped request":      {Fault{Drop: true}, 0, 0, 0},
		"a lost reply":           {Fault{LoseReply: true}, 0, 201, 1},
	} {
		t.Run(name, func(t *testing.T) {
			a := start(t, Config{})
			server := httptest.NewServer(a.strict)
			defer server.Close()
			a.Inject(tc.fault)
			equal(t, "status", createOver(t, server), tc.status)
			equal(t, "logged status", a.Requests()[0].Status, tc.logged)
			equal(t, "sandboxes", len(a.Sandboxes()), tc.sandboxes)
			equal(t, "next status", createOver(t, server), 201)
		})
	}
}

func TestWhichRequestsAFaultStrikes(t *testing.T) {
	a := start(t, Config{})
	busy := ErrorReply(429, "Rate limit exceeded", "Retry-After", "1")
	fault := a.Inject(Fault{Route: RouteListVolumes, Nth: 2, Times: 2, Reply: busy})
	for _, status := range []int{200, 429, 429, 200} {
		a.want(200, "", "GET /secrets", "")
		a.want(status, "", "GET /volumes", "")
	}
	equal(t, "hits", fault.Hits(), 2)

	fault = a.Inject(Fault{Match: Request.IsWrite, Times: Always, Reply: busy})
	a.want(200, "", "GET /volumes", "")
	equal(t, "Retry-After", a.want(429, "Rate limit", "POST /volumes", `{"name":"a"}`).Header().Get("Retry-After"), "1")
	a.want(429, "", "POST /volumes", `{"name":"a"}`)
	fault.Remove()
	a.want(201, "", "POST /volumes", `{"name":"a"}`)
}

func TestHooksAndTheRequestLog(t *testing.T) {
	a := start(t, Config{})
	var seen []string
	hook := func(name string) func(Request) {
		return func(r Request) { seen = append(seen, fmt.Sprint(name, " ", r.Status, " ", len(a.Volumes()))) }
	}
	a.Inject(Fault{Before: hook("before"), After: hook("after")})
	a.AfterEach(hook("each"))
	a.want(201, "", "POST /volumes", `{"name":"a"}`)
	a.Call("GET", "/volumes", "")
	equal(t, "hooks", seen, []string{"before 0 0", "after 201 1", "each 201 1"})

	logged := a.Requests()
	equal(t, "requests", len(logged), 1)
	equal(t, "entry", []string{string(logged[0].Route), string(logged[0].Body), logged[0].Header.Get("X-API-Key")},
		[]string{"POST /volumes", `{"name":"a"}`, APIKey})
	a.ResetRequests()
	equal(t, "requests after a reset", len(a.Requests()), 0)
}

func TestAFailingNode(t *testing.T) {
	eachGeneration(t, func(t *testing.T, generation Generation) {
		a := start(t, Config{Generation: generation})
		sb := a.sandbox("")
		a.Inject(Fault{NodeFails: true})
		a.want(500, "", "PUT "+sb+"/network", `{`+denyAll+`}`)
		equal(t, "stored", len(a.inspect(sb).Network.DenyOut) == 1, generation == SelfHosted)
		equal(t, "still open", a.inspect(sb).CanReach("example.com", 443), true)
	})
}

func TestLatencyDelaysRequestsSideBySide(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a := start(t, Config{Latency: time.Second})
		began := time.Now()
		var requests sync.WaitGroup
		for range 10 {
			requests.Go(func() { a.ServeHTTP(httptest.NewRecorder(), newRequest("GET /volumes", "")) })
		}
		requests.Wait()
		equal(t, "elapsed on the fake clock", time.Since(began), time.Second)
	})
}

func TestUploadsBehindTLSAndAPathPrefix(t *testing.T) {
	temporary := t.TempDir()
	t.Setenv("TMPDIR", temporary)
	t.Setenv("TMP", temporary)
	a := start(t, Config{Generation: SelfHosted})
	server := httptest.NewTLSServer(http.StripPrefix("/e2b", a.strict))
	defer server.Close()
	send := func(method, target, key string, body io.Reader) *httptest.ResponseRecorder {
		request, err := http.NewRequest(method, target, body)
		must(t, err)
		request.Header.Set("X-API-Key", key)
		response, err := server.Client().Do(request)
		must(t, err)
		defer response.Body.Close()
		got := httptest.NewRecorder()
		got.Code = response.StatusCode
		_, err = io.Copy(got.Body, response.Body)
		must(t, err)
		return got
	}
	files := server.URL + "/e2b/templates/" + a.request("app").TemplateID + "/files/" + strings.Repeat("a", 64)
	equal(t, "an escaped slash", send("GET", server.URL+"/e2b/templates/aliases/acme%2Fapp", APIKey, nil).Code, 200)
	target := parse[uploadTarget](t, send("GET", files, APIKey, nil))
	equal(t, "upload", send("PUT", target.URL, "", strings.NewReader("content")).Code, 200)

	leftovers := func() int {
		entries, err := os.ReadDir(temporary)
		must(t, err)
		return len(entries)
	}
	equal(t, "temporary folders", leftovers(), 1)
	a.Close()
	equal(t, "temporary folders after Close", leftovers(), 0)
}

// BenchmarkListSandboxes reads whole fleets. The time per sandbox should not grow with the fleet.
func BenchmarkListSandboxes(b *testing.B) {
	for _, n := range []int{2_000, 20_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			a := start(b, Config{NoRequestLog: true})
			a.SeedSandboxes(n, SandboxSeed{Metadata: map[string]string{"env": "prod"}})
			for b.Loop() {
				for token, more := "", true; more; more = token != "" {
					page := a.Call("GET", "/v2/sandboxes?metadata=env%3Dprod&nextToken="+url.QueryEscape(token), "")
					token = page.Header.Get("X-Next-Token")
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*n), "ns/sandbox")
		})
	}
}
