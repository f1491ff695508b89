package simulator

import (
	"strings"
	"testing"
	"time"
)

const baseSandbox = `{"templateID":"base"}`

func TestV2CreateAndConnect(t *testing.T) {
	a := start(t, Config{})
	sb := "/sandboxes/" + parse[created](t, a.want(201, "envdAccessToken", "POST /v2/sandboxes", baseSandbox)).SandboxID
	equal(t, "default timeout", a.inspect(sb).EndAt.Sub(a.inspect(sb).StartedAt), 5*time.Minute)
	a.want(200, "", "POST /v2"+sb+"/connect", "")
	a.want(400, "number must be at least 1", "POST /v2"+sb+"/connect", `{"timeout":0}`)
	a.want(204, "", "POST "+sb+"/pause", `{"memory":false}`)
	a.want(200, `"pauseMode":"filesystem"`, "GET "+sb, "")
	a.want(200, `"volumeMounts":[]`, "GET "+sb, "")
	a.want(201, "", "POST /v2"+sb+"/connect", `{"memory":false}`)
	a.want(201, "envdAccessToken", "POST /sandboxes", `{"templateID":"base","secure":false}`)
}

func TestIdempotencyKey(t *testing.T) {
	a := start(t, Config{})
	first := a.want(201, "", "POST /v2/sandboxes", baseSandbox, "Idempotency-Key", "k-1")
	a.want(201, first.Body.String(), "POST /v2/sandboxes", baseSandbox, "Idempotency-Key", "k-1")
	a.want(409, "idempotency_request_mismatch", "POST /v2/sandboxes", `{"templateID":"base","timeout":9}`, "Idempotency-Key", "k-1")
	a.want(400, "regular expression", "POST /v2/sandboxes", baseSandbox, "Idempotency-Key", "K")
	equal(t, "sandboxes", len(a.Sandboxes()), 1)

	a.SetFeatures(Features{NoIdempotency: true})
	a.want(201, "", "POST /v2/sandboxes", baseSandbox, "Idempotency-Key", "k-1")
	equal(t, "sandboxes with the key ignored", len(a.Sandboxes()), 2)
}

func TestShouldRetry(t *testing.T) {
	a := start(t, Config{Limits: Limits{Sandboxes: 1}})
	a.sandbox("")
	advice := func(status int, path, body string) string {
		return a.want(status, "", "POST "+path, body).Header().Get("Should-Retry")
	}
	equal(t, "on a missing template", advice(404, "/v2/sandboxes", `{"templateID":"absent"}`), "false")
	equal(t, "on the quota", advice(429, "/v2/sandboxes", baseSandbox), "true")
	equal(t, "on the older route", advice(429, "/sandboxes", baseSandbox), "")
}

func TestNetworkFieldsThatOnlyTheCloudKeeps(t *testing.T) {
	const fields = `"network":{"allowOut":["example.com"],` + denyAll + `,"dnsServers":["192.0.2.53"],"httpsPorts":[8443],
		"egressProxy":{"address":"proxy.example:1080","tls":{"enabled":true,"serverName":"p",
		"caCert":"-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n"}}}`
	eachGeneration(t, func(t *testing.T, generation Generation) {
		a := start(t, Config{Generation: generation})
		sb := a.sandbox(fields)
		read := a.want(200, "", "GET "+sb, "").Body.String()
		for _, field := range []string{`"dnsServers":["192.0.2.53"]`, `"httpsPorts":[8443]`, `"tls":{"enabled":true,"serverName":"p"}`} {
			equal(t, "shows "+field, strings.Contains(read, field), generation == Cloud)
		}
		equal(t, "reaches its own resolver", a.inspect(sb).CanReach("192.0.2.53", 53), generation == Cloud)
		equal(t, "reaches the default resolver", a.inspect(sb).CanReach("8.8.8.8", 53), generation == SelfHosted)
	})
}

func TestCloudNetworkRules(t *testing.T) {
	a := start(t, Config{})
	sb := a.sandbox(`"network":{"dnsServers":[],"rules":{"*.Example.com":[]}}`)
	a.want(200, `"dnsServers":[],"rules":{"*.example.com":[]}`, "GET "+sb, "")
	for network, complaint := range map[string]string{
		`"rules":{"*":[]}`:                "not a valid domain name",
		`"rules":{"a.com":[],"A.com":[]}`: "ignoring case",
		`"dnsServers":["2001:db8::1"]`:    "must be an IPv4 address",
		`"httpsPorts":[49983]`:            "envd port",
		`"httpsPorts":[0]`:                "number must be at least 1",
		`"egressProxy":{"address":"a.com:1","tls":{"enabled":false,"serverName":"a"}}`: "TLS is disabled",
	} {
		a.want(400, complaint, "POST /v2/sandboxes", `{"templateID":"base","network":{`+network+`}}`)
	}
}

func TestCloudTemplates(t *testing.T) {
	a := start(t, Config{})
	a.want(400, "Minimum free disk can't be higher than 10240 MiB", "POST /v3/templates", `{"name":"app","minFreeDiskMb":10241}`)
	build := parse[created](t, a.want(202, "", "POST /v3/templates", `{"name":"app","minFreeDiskMb":4096}`))
	a.want(400, "cannot specify both", "POST "+build.startPath(), `{"fromImage":"debian","fromTemplate":"base"}`)
	a.want(400, "Invalid files hash", "POST "+build.startPath(), `{"fromImage":"debian","steps":[{"type":"COPY","filesHash":"A"}]}`)
	a.want(202, "", "POST "+build.startPath(), `{"fromImage":"debian"}`)
	a.want(200, `"logs":[]`, "GET "+build.statusPath(), "")
	a.want(200, `"buildStatus":"ready","buildCount":1,"cpuCount":2,"memoryMB":1024,"diskSizeMB":5120`, "GET /templates/"+build.TemplateID, "")

	old := selfHosted(t)
	ignored := parse[created](t, old.want(202, "", "POST /v3/templates", `{"name":"app","minFreeDiskMb":10241}`))
	equal(t, "free disk when self-hosted", old.result(ignored).MinFreeDiskMB, nil)
}

func TestLimitsAndStatusAreClosedToAPIKeys(t *testing.T) {
	a := start(t, Config{Limits: Limits{Sandboxes: 100, Hours: 24}})
	path := "GET /unstable/teams/" + TeamID
	a.want(401, "authorization header is missing", path+"/limits", "")
	a.want(200, `"maxLengthHours":24,"concurrentSandboxes":100`, path+"/limits", "", asAdmin...)
	a.want(200, `{"isBanned":false,"isBlocked":false,"blockedReason":null}`, path+"/status", "", asAdmin...)
	a.SetStatus(TeamStatus{Blocked: true, BlockedReason: "unpaid"})
	a.want(200, `"isBlocked":true,"blockedReason":"unpaid"`, path+"/status", "", asAdmin...)
}

func TestTheLimitOfSecrets(t *testing.T) {
	a := start(t, Config{Limits: Limits{Secrets: 1}})
	a.want(201, "", "POST /secrets", `{"name":"a","value":"v"}`)
	a.want(409, "secret_limit_reached", "POST /secrets", `{"name":"b","value":"v"}`)
}

func TestWebhooks(t *testing.T) {
	a := start(t, Config{})
	reply := a.want(201, `"enabled":true`, "POST /events/webhooks",
		`{"name":"audit","url":"https://example.com","events":["sandbox.lifecycle.killed"],"signatureSecret":"hidden"}`)
	path := "/events/webhooks/" + parse[created](t, reply).ID
	a.want(400, "Invalid event type", "PATCH "+path, `{"name":"unsaved","events":["killed"]}`)
	a.want(200, `"name":"audit"`, "PATCH "+path, `{"enabled":false}`)
	a.want(200, `"enabled":false`, "GET "+path, "")
	a.lacks("hidden", "/events/webhooks")
	equal(t, "secret", a.Webhooks()[0].Secret, "hidden")
	a.want(200, "", "DELETE "+path, "")
	a.want(404, "Webhook not found", "GET "+path, "")
	a.SetFeatures(Features{NoWebhooks: true})
	a.want(503, "Webhooks are not available", "GET /events/webhooks", "")
}

func TestEvents(t *testing.T) {
	a := start(t, Config{})
	sb := a.sandbox(`"autoPause":true`)
	a.Advance(time.Minute)
	a.sandbox("")
	type event struct{ Type string }
	events := func(path string) []event { return parse[[]event](t, a.want(200, "", "GET /events"+path, "")) }
	began, paused := event{"sandbox.lifecycle.created"}, event{"sandbox.lifecycle.paused"}
	equal(t, "one sandbox's", events(sb+"?orderAsc=true"), []event{began, paused})
	equal(t, "a page", events("/sandboxes?offset=1&limit=1"), []event{paused})
	equal(t, "by type", events("/sandboxes?types="+began.Type), []event{began, began})
}
