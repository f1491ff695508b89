package simulator

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestABuildRecordsWhatItsStepsDid(t *testing.T) {
	a := start(t, Config{Images: map[string]Image{"debian": {Env: map[string]string{"LANG": "C"}}}})
	build := a.result(a.build("app",
		step("RUN", "first"),
		step("env", "TOKEN", "logged"), step("USER", "app"), step("WORKDIR", "/srv/app"),
		a.copyStep("a.txt", "./", file("a.txt", "a")), a.copyStep("b.txt", "/tmp/", file("b.txt", "b")),
		step("RUN", "second", "root"),
	))
	equal(t, "error", build.Error, "")
	equal(t, "runs", build.Runs, []Run{
		{Command: "first", User: "user", Workdir: "/home/user", Env: map[string]string{"LANG": "C"}},
		{Command: "second", User: "root", Workdir: "/srv/app", Env: map[string]string{"LANG": "C", "TOKEN": "logged"}},
	})
	equal(t, "user", build.User, "app")
	equal(t, "copied", build.Files()["/srv/app/a.txt"].Text, "a")
	equal(t, "wiped", build.Files()["/tmp/b.txt"], File{})
	equal(t, "ENV values are logged", slices.Contains(build.Log, "[builder 2/7] ENV TOKEN logged"), true)
}

func TestFromTemplate(t *testing.T) {
	a := start(t, Config{})
	steps := []string{step("ENV", "A", "1"), step("USER", "root"), step("WORKDIR", "/app"), a.copyStep("a", ".", file("a", "a"))}
	parent := a.result(a.buildWith("parent", `{"fromImage":"debian","startCmd":"serve","steps":[`+strings.Join(steps, ",")+`]}`))
	equal(t, "default ready command", parent.Ready.Command, "sleep 20")

	child := a.result(a.buildWith("child", `{"fromTemplate":"parent","steps":[`+step("ENV", "A", "2")+`]}`))
	equal(t, "context", []string{child.User, child.Workdir, child.Env["A"]}, []string{"user", "/app", "2"})
	equal(t, "files", child.Files(), parent.Files())
	equal(t, "start", child.Start, Run{Command: "serve", User: "root", Workdir: "/app", Env: map[string]string{"A": "1"}})

	replaced := a.result(a.buildWith("child", `{"fromTemplate":"parent","readyCmd":"true"}`))
	equal(t, "commands", []string{replaced.Start.Command, replaced.Ready.Command}, []string{"", "true"})
}

func TestFailingBuilds(t *testing.T) {
	a := start(t, Config{Images: map[string]Image{
		"absent":  {Missing: true},
		"private": {Credentials: &RegistryAuth{Type: "gcp", ServiceAccountJSON: "key"}},
	}})
	a.Script(Script{Contains: "false", ExitCode: 1})
	steps := func(list string) string { return `{"fromImage":"debian","steps":[` + list + `]}` }
	for _, tc := range []struct{ body, step, message string }{
		{`{"fromImage":"absent"}`, "base", "image 'absent' not found"},
		{`{"fromImage":"private"}`, "base", "access denied to 'private'"},
		{`{"fromImage":"private","fromImageRegistry":{"type":"gcp","serviceAccountJson":"key"}}`, "", ""},
		{steps(step("RUN", "true") + "," + step("RUN", "false")), "2", "failed to run command: exit status 1"},
		{steps(step("RUN", "true", "")), "1", "invalid username"},
		{steps(step("LABEL", "a")), "1", "command type LABEL is not implemented"},
		{steps(step("COPY", "a", "b")), "1", "requires files hash"},
		{steps(`{"type":"COPY","args":["a","b"],"filesHash":"` + strings.Repeat("a", 64) + `"}`), "1", "does not exist"},
		{`{"fromImage":"debian","startCmd":"false"}`, "finalize", "start command failed"},
		{`{"fromImage":"debian","readyCmd":"false"}`, "finalize", "ready command failed"},
	} {
		build := a.result(a.buildWith("app", tc.body))
		if build.FailedStep != tc.step || !strings.Contains(build.Error, tc.message) {
			t.Errorf("%s failed at %q with %q, want %q and %q", tc.body, build.FailedStep, build.Error, tc.step, tc.message)
		}
	}
}

func TestABuildFollowsTheClock(t *testing.T) {
	a := start(t, Config{BuildDuration: 10 * time.Minute})
	build := a.build("app")
	a.Advance(9 * time.Minute)
	equal(t, "early", a.result(build).Status, Building)
	a.Advance(time.Minute)
	equal(t, "on time", a.result(build).Status, Ready)
}

func TestAHungCommand(t *testing.T) {
	a := start(t, Config{})
	hung := a.Script(Script{Contains: "wait", Stdout: "so far\n", Hang: true})
	abandoned := a.build("app", step("RUN", "wait"), step("RUN", "next"))
	a.want(200, "so far", "GET "+abandoned.statusPath(), "")
	equal(t, "runs so far", len(a.result(abandoned).Runs), 1)
	a.Advance(30 * time.Minute)
	released := a.build("app:later", step("RUN", "wait"), step("RUN", "next"))
	a.Advance(31 * time.Minute)
	hung.Release()
	equal(t, "after an hour", a.result(abandoned).Error, "build status polling timed out. Maximum build time is 1h0m0s.")
	equal(t, "released in time", a.result(released).Status, Ready)
	equal(t, "commands covered", hung.Runs(), 2)
}

func TestAScriptCanBeLimited(t *testing.T) {
	a := start(t, Config{})
	a.Script(Script{Place: InSandbox, ExitCode: 1})
	a.Script(Script{Times: 1, ExitCode: 1})
	equal(t, "first", a.result(a.build("app", step("RUN", "flaky"))).Status, Failed)
	equal(t, "second", a.result(a.build("app", step("RUN", "flaky"))).Status, Ready)
}

func TestSkipUnpacking(t *testing.T) {
	a := start(t, Config{SkipUnpacking: true})
	build := a.result(a.build("app", a.copyStep("a", "/a", file("a", "a"))))
	equal(t, "files", build.Files(), map[string]File{})
	equal(t, "uploads", len(a.Uploads()), 1)
}

func TestTheUploadStore(t *testing.T) {
	a := start(t, Config{})
	hash := strings.Repeat("a", 64)
	line := "GET /templates/" + a.request("app").TemplateID + "/files/" + hash
	target := parse[uploadTarget](t, a.want(201, UploadSignature, line, ""))
	put := func(change func(*http.Request)) int {
		r, got := target.request([]byte("content")), httptest.NewRecorder()
		change(r)
		a.ServeHTTP(got, r)
		return got.Code
	}
	equal(t, "chunked", put(func(r *http.Request) { r.ContentLength = -1 }), 501)
	equal(t, "with the API key", put(func(r *http.Request) { r.Header.Set("X-API-Key", APIKey) }), 400)
	equal(t, "with a Content-Type", put(func(r *http.Request) { r.Header.Set("Content-Type", "application/gzip") }), 403)
	equal(t, "without its headers", put(func(r *http.Request) { clear(r.Header) }), 400)
	equal(t, "without the signature", put(func(r *http.Request) { r.URL.RawQuery = "" }), 403)
	a.want(201, `"present":false`, line, "")

	equal(t, "as asked", put(func(*http.Request) {}), 200)
	equal(t, "stored", a.Uploads(), map[string]int64{hash: 7})
	a.want(201, `"present":true,"url":"http`, "GET /templates/"+a.request("sibling").TemplateID+"/files/"+hash, "")
	a.Advance(31 * time.Minute)
	equal(t, "too late", put(func(*http.Request) {}), 403)
}
