package simulator

import (
	"encoding/binary"
	"io"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"
)

func (a api) envdHeaders(sandboxPath string, more ...string) []string {
	sb := a.inspect(sandboxPath)
	return slices.Concat([]string{"E2b-Sandbox-Id", sb.ID, "E2b-Sandbox-Port", "49983", "X-Access-Token", sb.EnvdAccessToken}, more)
}

// exec runs a script and returns the frames of the reply.
func (a api) exec(sandboxPath, script string, headers ...string) string {
	message := `{"process":{"cmd":"/bin/bash","args":["-l","-c","` + script + `"],"envs":{"CALL":"1"}}}`
	body := string(binary.BigEndian.AppendUint32([]byte{0}, uint32(len(message)))) + message
	headers = a.envdHeaders(sandboxPath, append(headers, "Content-Type", "application/connect+json")...)
	got := httptest.NewRecorder()
	a.ServeHTTP(got, newRequest("POST /process.Process/Start", body, headers...))
	return got.Body.String()
}

func contains(t *testing.T, text, want string) {
	t.Helper()
	if !strings.Contains(text, want) {
		t.Errorf("%q lacks %q", text, want)
	}
}

func TestTheProxyAndTheAccessToken(t *testing.T) {
	a := start(t, Config{})
	sb, wakes := a.sandbox(""), a.sandbox(`"autoResume":{"enabled":true}`)
	a.want(204, "", "GET /health", "", a.envdHeaders(sb, "X-Access-Token", "")...)
	a.want(401, "", "GET /files?path=a", "", a.envdHeaders(sb, "X-Access-Token", "wrong")...)
	a.want(502, "port is not open", "GET /health", "", a.envdHeaders(sb, "E2b-Sandbox-Port", "8000")...)

	a.want(204, "", "POST "+sb+"/pause", "")
	a.want(204, "", "POST "+wakes+"/pause", "")
	a.want(502, "was not found", "GET /health", "", a.envdHeaders(sb)...)
	a.want(204, "", "GET /health", "", a.envdHeaders(wakes)...)
	equal(t, "life after waking", a.inspect(wakes).EndAt.Sub(a.inspect(wakes).StartedAt), 5*time.Minute)
}

func TestCommandsDoNotSeeTheTemplatesEnv(t *testing.T) {
	a := start(t, Config{})
	a.build("base", step("ENV", "BUILD", "1"), step("WORKDIR", "/app"))
	a.Script(Script{Contains: "check", Stdout: "no\n", ExitCode: 3})
	sb := a.sandbox(`"envVars":{"SANDBOX":"1"}`)
	frames := a.exec(sb, "check it")
	contains(t, frames, `{"stdout":"bm8K"}`)
	contains(t, frames, `{"end":{"exitCode":3,`)
	equal(t, "commands", a.inspect(sb).Commands, []Command{{
		Command: "check it", Argv: []string{"/bin/bash", "-l", "-c", "check it"},
		User: "user", Workdir: "/app", Env: map[string]string{"SANDBOX": "1", "CALL": "1"},
	}})
}

func TestAHungCommandEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a := start(t, Config{})
		sb, doomed := a.sandbox(""), a.sandbox("")
		hung := a.Script(Script{Hang: true})
		frames := a.exec(sb, "wait", "Connect-Timeout-Ms", "1500", "Keepalive-Ping-Interval", "1")
		contains(t, frames, "keepalive")
		contains(t, frames, "deadline_exceeded")

		time.AfterFunc(time.Second, func() { a.Call("DELETE", doomed, "") })
		contains(t, a.exec(doomed, "wait"), "unavailable")
		time.AfterFunc(time.Second, hung.Release)
		contains(t, a.exec(sb, "wait"), "exit status 0")
	})
}

func TestABackgroundJobHoldsACommandOpenThroughItsOutput(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a := start(t, Config{})
		sb := a.sandbox("")
		a.Script(Script{Contains: "daemon", Background: true})
		for script, want := range map[string]string{
			"server &":                           "deadline_exceeded",
			"daemon start":                       "deadline_exceeded",
			"server >log 2>&1 &":                 "exit status 0",
			`exec > >(relay) 2>&1\ndaemon start`: "exit status 0",
		} {
			contains(t, a.exec(sb, script, "Connect-Timeout-Ms", "1000"), want)
		}
	})
}

func TestTheLogShowsACommandAndItsEnvironment(t *testing.T) {
	a := start(t, Config{})
	sb := a.sandbox("")
	a.exec(sb, "login hunter2")
	a.want(200, "login hunter2", "GET /v2"+sb+"/logs", "")
	a.want(200, "CALL", "GET /v2"+sb+"/logs", "")
}

func TestWrittenFilesReachSnapshotsButNotTheTemplate(t *testing.T) {
	a := start(t, Config{})
	sb := a.sandbox("")
	a.want(200, `"path":"/home/user/a.txt"`, "POST /files?path=a.txt", "text", a.envdHeaders(sb, "Content-Type", "application/octet-stream")...)
	equal(t, "writes", a.inspect(sb).Writes, []FileWrite{{Path: "/home/user/a.txt", User: "user", Content: "text"}})
	a.want(404, "does not exist", "GET /files?path=a.txt", "", a.envdHeaders(a.sandbox(""))...)

	a.want(201, "", "POST "+sb+"/snapshots", `{"name":"warm"}`)
	a.want(200, `[{"snapshotID":"acme/warm:default"`, "GET /snapshots?name=warm", "")
	a.want(200, "text", "GET /files?path=a.txt", "", a.envdHeaders(a.SeedSandboxes(1, SandboxSeed{Template: "warm"})[0])...)
}

func TestAFileIsWrittenWholeOrNotAtAll(t *testing.T) {
	a := start(t, Config{})
	sb := a.sandbox("")
	headers := a.envdHeaders(sb, "Content-Type", "application/octet-stream")
	cut, got := newRequest("POST /files?path=cut", "", headers...), httptest.NewRecorder()
	cut.Body = io.NopCloser(iotest.ErrReader(io.ErrUnexpectedEOF))
	a.ServeHTTP(got, cut)
	equal(t, "status of a write that was cut short", got.Code, 400)

	a.want(200, "", "POST /files?path=big", strings.Repeat("a", maxBodySize+1), headers...)
	files := a.inspect(sb).Machine.Files()
	equal(t, "files", len(files), 1)
	equal(t, "size", files["/home/user/big"].Size, maxBodySize+1)
}
