package simulator

import (
	"net/url"
	"strings"
	"testing"
	"time"
)

// The tests in the observed_ files pin behaviours of the real self-hosted
// server. Unlike the replay, they need no reference folder.

const (
	gone    = "doesn't exist or you don't have access to it"
	denyAll = `"denyOut":["0.0.0.0/0"]`
)

func TestUnknownRoutesAre404BeforeAuthentication(t *testing.T) {
	a := selfHosted(t)
	a.want(404, "validation error: method not allowed", "POST /v2/sandboxes", `{}`, "X-API-Key", "")
	a.want(404, "validation error: no matching operation was found", "POST /v2/sandboxes/i1/connect", `{}`)
	a.want(404, "validation error: no matching operation was found", "GET /events/webhooks", "")
}

func TestAPausedOrForeignSandboxLooksDead(t *testing.T) {
	a := selfHosted(t)
	sb := a.sandbox("")
	a.want(404, gone, "GET "+sb, "", "X-API-Key", OtherTeamAPIKey)
	a.want(204, "", "POST "+sb+"/pause", "")
	for _, line := range []string{"PUT " + sb + "/network", "POST " + sb + "/timeout", "POST " + sb + "/refreshes", "POST " + sb + "/snapshots"} {
		a.want(404, gone, line, `{"timeout":60}`)
	}
	a.want(200, `"state":"paused"`, "GET "+sb, "")
	a.want(400, "Invalid sandbox ID", "GET /sandboxes/NOT_valid", "")
}

func TestTheSandboxQuotaCountsRunningOnesOnly(t *testing.T) {
	a := start(t, Config{Generation: SelfHosted, Limits: Limits{Sandboxes: 1}})
	first := a.sandbox("")
	refusal := a.want(429, "concurrent E2B sandboxes (1)", "POST /sandboxes", `{"templateID":"base"}`)
	equal(t, "Retry-After", refusal.Header().Get("Retry-After"), "")
	a.want(204, "", "POST "+first+"/pause", "")
	a.sandbox("")
	a.want(429, "concurrent E2B sandboxes (1)", "POST "+first+"/connect", `{"timeout":60}`)
	a.SetLimits(Limits{Sandboxes: 2})
	a.want(201, "", "POST "+first+"/connect", `{"timeout":60}`)
}

func TestNullIsRefusedAndUnknownFieldsAreIgnored(t *testing.T) {
	a := selfHosted(t)
	for _, field := range []string{`"metadata":null`, `"envVars":null`, `"network":null`, `"network":{"allowOut":null}`} {
		a.want(400, "Value is not nullable", "POST /sandboxes", `{"templateID":"base",`+field+`}`)
	}
	equal(t, "status", a.Call("POST", "/sandboxes?what=1", `{"templateID":"base","allowInternetAccess":false}`).Status, 201)
	equal(t, "open despite the misspelt field", a.Sandboxes()[0].CanReach("example.com", 443), true)
}

func TestTimeouts(t *testing.T) {
	a := selfHosted(t)
	sb := a.sandbox("")
	life := func() time.Duration { return a.inspect(sb).EndAt.Sub(a.inspect(sb).StartedAt) }
	equal(t, "default", life(), 15*time.Second)
	a.want(400, "Timeout must be greater than 0", "POST /sandboxes", `{"templateID":"base","timeout":0}`)
	a.want(400, "greater than 1 hours", "POST /sandboxes", `{"templateID":"base","timeout":3601}`)
	a.want(400, "greater than 1 hours", "POST "+sb+"/connect", `{"timeout":3601}`)
	a.want(204, "", "POST "+sb+"/timeout", `{"timeout":7200}`)
	a.want(200, "", "POST "+sb+"/connect", `{"timeout":60}`)
	equal(t, "capped, and not shortened by a connect", life(), time.Hour)
	a.want(204, "", "POST "+sb+"/timeout", `{"timeout":60}`)
	a.Advance(time.Minute)
	a.want(404, gone, "GET "+sb, "")
}

func TestASandboxThatWasEverPausedOutlivesItsExpiry(t *testing.T) {
	a := selfHosted(t)
	sb := a.sandbox(`"timeout":600`)
	a.want(204, "", "POST "+sb+"/pause", "")
	a.want(201, "", "POST "+sb+"/resume", "")
	a.want(204, "", "PUT "+sb+"/network", `{`+denyAll+`}`)
	a.Advance(15 * time.Second)
	equal(t, "state", a.inspect(sb).State, Paused)
	equal(t, "open again, as at its last pause", a.inspect(sb).CanReach("example.com", 443), true)
	a.want(400, "paused sandboxes using it", "DELETE /templates/base", "", "X-API-Key", OtherTeamAPIKey)
}

func TestRepeatedTransitions(t *testing.T) {
	a := selfHosted(t)
	sb := a.sandbox("")
	a.want(409, "is already running", "POST "+sb+"/resume", "")
	a.want(204, "", "POST "+sb+"/pause", "")
	a.want(409, "is already paused", "POST "+sb+"/pause", "")
	a.want(201, "", "POST "+sb+"/connect", `{"timeout":60}`)
	a.want(200, "", "POST "+sb+"/connect", `{"timeout":60}`)
	a.want(204, "", "DELETE "+sb, "")
	a.want(404, gone, "DELETE "+sb, "")
}

func TestWhatAReadHidesAndShows(t *testing.T) {
	a := selfHosted(t)
	sb := a.sandbox(`"secure":true,"envVars":{"A":"hidden"},"network":{"allowPublicTraffic":false,
		"egressProxy":{"address":" Proxy.Example:01080 ","username":"u","password":"hidden"},
		"rules":{"example.com":[{"transform":{"headers":{"Authorization":"in clear ${e2b.secrets.absent}"}}}]}}`)
	before := a.inspect(sb)
	a.lacks("hidden", sb)
	a.lacks(before.TrafficAccessToken, sb)
	for _, shown := range []string{"in clear ${e2b.secrets.absent}", `"proxy.example:1080"`, before.EnvdAccessToken} {
		a.want(200, shown, "GET "+sb, "")
	}
	a.want(204, "", "POST "+sb+"/pause", "")
	a.want(201, before.TrafficAccessToken, "POST "+sb+"/connect", `{"timeout":60}`)
	a.lacks("network", "/v2/sandboxes")
}

func TestPausingChangesTheRead(t *testing.T) {
	a := selfHosted(t)
	a.want(201, "", "POST /volumes", `{"name":"data"}`)
	sb := a.sandbox(`"timeout":600,"volumeMounts":[{"name":"data","path":"/data"}]`)
	a.lacks("metadata", sb)
	a.want(204, "", "POST "+sb+"/pause", "")
	a.want(200, `"metadata":{}`, "GET "+sb, "")
	a.lacks("volumeMounts", sb)
	a.want(200, `"path":"/data"`, "GET /v2/sandboxes", "")
	paused := a.inspect(sb)
	equal(t, "endAt is the pause", paused.EndAt.After(a.Now()), false)
	equal(t, "nanoseconds", paused.StartedAt.Nanosecond()%1000, 0)
	a.want(201, "", "POST "+sb+"/resume", "")
	equal(t, "startedAt is reset", a.inspect(sb).StartedAt.After(paused.EndAt), true)
}

func TestRefusedCreates(t *testing.T) {
	a := selfHosted(t)
	rules := func(domain, rest string) string { return `"network":{"rules":{"` + domain + `":[` + rest + `]}}` }
	for fields, complaint := range map[string]string{
		`"network":{"allowPublicTraffic":false}`:                                  "'secure' flag",
		`"autoPauseMemory":false`:                                                 "only applies when autoPause is true",
		`"autoPause":true,"autoPauseMemory":false,"autoResume":{"enabled":true}`:  "cannot be combined with autoResume",
		`"allow_internet_access":false,"network":{"allowOut":["example.com"]}`:    "must include 'ALL_TRAFFIC'",
		`"network":{"denyOut":["ALL_TRAFFIC"]}`:                                   "invalid denied CIDR ALL_TRAFFIC",
		`"network":{"denyOut":["0.0.0.0/1"]}`:                                     "invalid denied CIDR 0.0.0.0/1",
		`"network":{"allowOut":["::/0"]}`:                                         "invalid allowed address ::/0",
		`"network":{"egressProxy":{"address":"localhost:1080"}}`:                  "internal / denied IP range",
		`"volumeMounts":[{"name":"absent","path":"/a"}]`:                          "volume 'absent' not found",
		rules("*.example.com", ""):                                                "not a valid domain name",
		rules("192.0.2.1", ""):                                                    "not a valid domain name",
		rules("example.com", "{},{}"):                                             "at most 1 transform rule",
		rules("example.com", `{"transform":{"headers":{"A":"${e2b.secrets.}"}}}`): "malformed E2B placeholder",
	} {
		a.want(400, complaint, "POST /sandboxes", `{"templateID":"base",`+fields+`}`)
	}
	a.sandbox(`"autoResume":{"enabled":true}`)
}

func TestANetworkUpdateReplacesAllEgress(t *testing.T) {
	a := selfHosted(t)
	sb := a.sandbox("")
	a.lacks("network", sb)
	a.want(204, "", "PUT "+sb+"/network", `{"allowOut":[]}`)
	a.want(200, `"network":{}`, "GET "+sb, "")

	sb = a.sandbox(`"network":{` + denyAll + `,"egressProxy":{"address":"192.0.2.1:1080","username":"u","password":"p"}}`)
	a.want(204, "", "PUT "+sb+"/network", `{"egressProxy":{"address":"192.0.2.1:1080","username":"u"}}`)
	equal(t, "in force", a.inspect(sb).InForce, Egress{Proxy: &Proxy{Address: "192.0.2.1:1080", Username: "u"}})
	equal(t, "status", a.Call("PUT", sb+"/network", `{"allowPublicTraffic":false}`).Status, 204)
	a.want(200, `"network":{"allowPublicTraffic":true}`, "GET "+sb, "")

	odd := `"allowOut":["https://Example.com","","b","b","192.0.2.0/33"],` + denyAll
	a.want(204, "", "PUT "+sb+"/network", `{`+odd+`}`)
	a.want(200, odd, "GET "+sb, "")
}

func TestOmittingAllowInternetAccessLiftsTheBlockUntilAResume(t *testing.T) {
	a := selfHosted(t)
	sb := a.sandbox(`"allow_internet_access":false`)
	open := func() bool { return a.inspect(sb).CanReach("example.com", 443) }
	equal(t, "open at first", open(), false)
	a.want(204, "", "PUT "+sb+"/network", `{}`)
	a.want(200, `"allowInternetAccess":false`, "GET "+sb, "")
	equal(t, "open after the update", open(), true)
	a.want(204, "", "POST "+sb+"/pause", "")
	a.want(201, "", "POST "+sb+"/resume", "")
	equal(t, "open after a resume", open(), false)
}

func TestCanReach(t *testing.T) {
	a := selfHosted(t)
	allowlist := a.inspect(a.sandbox(`"network":{"allowOut":["*.Example.com","pypi.org","192.0.2.0/24","10.0.0.0/8"],` + denyAll + `}`))
	noDeny := a.inspect(a.sandbox(`"network":{"allowOut":["192.0.2.1"],"denyOut":["192.0.2.0/24"]}`))
	for _, tc := range []struct {
		sandbox Sandbox
		host    string
		port    int
		want    bool
	}{
		{allowlist, "a.b.example.com", 443, true},
		{allowlist, "example.com", 443, false},
		{allowlist, "pypi.org", 80, true},
		{allowlist, "pypi.org", 22, false},
		{allowlist, "192.0.2.9", 22, true},
		{allowlist, "8.8.8.8", 22, true},
		{allowlist, "10.0.0.1", 443, false},
		{noDeny, "192.0.2.1", 22, true},
		{noDeny, "192.0.2.2", 22, false},
		{noDeny, "example.com", 22, true},
	} {
		if got := tc.sandbox.CanReach(tc.host, tc.port); got != tc.want {
			t.Errorf("%v reaches %s:%d: %t", tc.sandbox.InForce.AllowOut, tc.host, tc.port, got)
		}
	}
}

func TestFeatureGates(t *testing.T) {
	a := start(t, Config{Generation: SelfHosted, Features: Features{NoNetworkRules: true, NoEgressProxy: true, NoVolumes: true, NoSecrets: true}})
	sb := a.sandbox("")
	a.want(400, "transform rules are not available", "PUT "+sb+"/network", `{"rules":{}}`)
	a.want(403, "Egress proxy (egressProxy) is not enabled", "PUT "+sb+"/network", `{"egressProxy":{"address":"192.0.2.1:1"}}`)
	a.want(403, "use of volumes is not enabled", "POST /volumes", `{"name":"a"}`)
	a.want(403, "Secrets are not available", "GET /secrets", "")
}

func TestTheMetadataFilterIsEscapedThreeTimes(t *testing.T) {
	a := selfHosted(t)
	sb := a.sandbox(`"metadata":{"k":"a=b","p":"a+b"}`)
	list := func(pair string) string { return "GET /v2/sandboxes?metadata=" + url.QueryEscape(pair) }
	a.want(200, a.inspect(sb).ID, list("k=a%253Db&p=a%252Bb"), "")
	a.want(400, "Error parsing metadata", list("k=a%3Db"), "")
	a.want(400, "Error parsing metadata", list(""), "")
	a.lacks("sandboxID", strings.TrimPrefix(list("p=a%2Bb"), "GET "))
}

func TestListingSandboxes(t *testing.T) {
	a := selfHosted(t)
	running, paused := a.SeedSandboxes(101, SandboxSeed{}), a.SeedSandboxes(1, SandboxSeed{Paused: true})
	first := a.want(200, "", "GET /v2/sandboxes", "")
	page, token := parse[[]created](t, first), "nextToken="+url.QueryEscape(first.Header().Get("X-Next-Token"))
	equal(t, "newest", page[0].SandboxID, paused[0])
	equal(t, "running", first.Header().Get("X-Total-Running"), "101")

	// A token still works when the sandbox that it names has gone.
	a.want(204, "", "DELETE /sandboxes/"+page[99].SandboxID, "")
	rest := parse[[]created](t, a.want(200, "", "GET /v2/sandboxes?"+token, ""))
	equal(t, "second page", []string{rest[0].SandboxID, rest[1].SandboxID}, []string{running[1], running[0]})

	equal(t, "total of paused", a.want(200, "", "GET /v2/sandboxes?state=paused", "").Header().Get("X-Total-Running"), "")
	a.want(400, "Invalid next token", "GET /v2/sandboxes?order=asc&"+token, "")
	a.want(400, "specified multiple times", "GET /v2/sandboxes?state=running&state=paused", "")
	a.want(400, "tags are not supported", "GET /v2/sandboxes?template=base:v1", "")
	a.lacks("sandboxID", "/v2/sandboxes?template=absent")

	total := func() string {
		return a.want(200, "", "GET /v2/sandboxes?template=base", "").Header().Get("X-Total-Running")
	}
	equal(t, "filtered total", total(), "100")
	a.Advance(time.Hour)
	equal(t, "filtered total after the expiry", total(), "0")
}
