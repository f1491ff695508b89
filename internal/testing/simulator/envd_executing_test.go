package simulator

import (
	"compress/gzip"
	"encoding/base64"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func (e *executing) sandboxOf(template string) string {
	e.t.Helper()
	return "/sandboxes/" + parse[created](e.t, e.want(201, "", "POST /sandboxes", `{"templateID":"`+template+`"}`)).SandboxID
}

func stdoutFrame(text string) string {
	return `"stdout":"` + base64.StdEncoding.EncodeToString([]byte(text)) + `"`
}

func TestExecutedSandboxRunsCommands(t *testing.T) {
	e := startExecuting(t, Execution{})
	e.succeeds("", step("ENV", "BUILD", "1"), step("WORKDIR", "/app"), step("RUN", "echo built >file"))
	sb := e.sandboxOf("app")

	frames := e.exec(sb, "echo $(cat file) $USER $PWD $CALL $BUILD; exit 3")
	contains(t, frames, stdoutFrame("built user /app 1\n"))
	contains(t, frames, `"exitCode":3`)
	contains(t, e.exec(sb, "read answer", "Connect-Timeout-Ms", "100"), "deadline_exceeded")

	e.want(200, "/home/user/new/a", "POST /files?path=new/a", "written", e.envdHeaders(sb, "Content-Type", "application/octet-stream")...)
	contains(t, e.exec(sb, "cd; echo $(stat -c %U new new/a) $(cat new/a)"), stdoutFrame("user user written\n"))
	e.want(200, "written", "GET /files?path=~/new/a", "", e.envdHeaders(sb)...)
	e.want(400, "is a directory", "GET /files?path=/app", "", e.envdHeaders(sb)...)
	e.want(401, "unknown user", "GET /files?path=/app/file&username=file", "", e.envdHeaders(sb)...)
	e.want(404, "does not exist", "GET /files?path=new/a", "", e.envdHeaders(e.sandboxOf("app"))...)
}

func TestExecutedSandboxSurvivesAPause(t *testing.T) {
	e := startExecuting(t, Execution{})
	e.succeeds("")
	sb, job := e.sandboxOf("app"), "job-"+randomID(10)
	e.exec(sb, "touch /tmp/t kept; (exec -a "+job+" sleep 1000) >/dev/null 2>&1 & until grep -q ^job /proc/$!/cmdline; do sleep 0.01; done")
	const look = "echo $(ls /tmp) $(ls)"

	e.want(204, "", "POST "+sb+"/pause", "")
	e.want(201, "", "POST "+sb+"/connect", `{"timeout":300}`)
	contains(t, e.exec(sb, look), stdoutFrame("t kept\n"))
	equal(t, "the job survives a pause", isRunning(t, job), true)

	e.want(201, "", "POST "+sb+"/snapshots", `{"name":"saved"}`)
	contains(t, e.exec(e.sandboxOf("saved"), look), stdoutFrame("t kept\n"))

	e.want(204, "", "POST "+sb+"/pause", `{"memory":false}`)
	equal(t, "the job survives a pause without memory", isRunning(t, job), false)
	e.want(201, "", "POST "+sb+"/connect", `{"timeout":300}`)
	contains(t, e.exec(sb, look), stdoutFrame("kept\n"))
}

func TestFileReply(t *testing.T) {
	const content = "0123456789"
	get := func(headers ...string) *httptest.ResponseRecorder {
		got := httptest.NewRecorder()
		fileReply(newRequest("GET /files", "", headers...), strings.NewReader(content), int64(len(content))).write(got)
		return got
	}
	whole := get("Accept-Encoding", "identity")
	equal(t, "length and content", whole.Header().Get("Content-Length")+" "+whole.Body.String(), "10 "+content)

	part := get("Range", "bytes=7-", "Accept-Encoding", "gzip")
	equal(t, "range and content", part.Header().Get("Content-Range")+" "+part.Body.String(), "bytes 7-9/10 789")
	equal(t, "past the end", get("Range", "bytes=10-").Code, http.StatusRequestedRangeNotSatisfiable)

	compressed := get("Accept-Encoding", "gzip")
	equal(t, "length with gzip", compressed.Header().Get("Content-Length"), "")
	reader, err := gzip.NewReader(compressed.Body)
	must(t, err)
	plain, err := io.ReadAll(reader)
	must(t, err)
	equal(t, "content with gzip", string(plain), content)
}
