package envd_test

import (
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b/envd"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/reference"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/tftest"
)

func recorded(t *testing.T, note string) reference.Exchange {
	t.Helper()
	exchanges := reference.Load(t, "envd-commands-and-files").Exchanges
	return tftest.Only(t, note, slices.DeleteFunc(exchanges, func(exchange reference.Exchange) bool { return exchange.Note != note }))
}

func TestRecordedCommands(t *testing.T) {
	for note, c := range map[string]struct {
		command envd.Command
		lines   []string
		err     string
	}{
		"success":            {command: envd.Command{Script: "echo $A; echo warn >&2"}, lines: []string{"warn", "b"}},
		"exit 3":             {envd.Command{Script: "echo no; exit 3"}, []string{"no"}, "exit status 3\n\nLast lines of its output:\n  no"},
		"killed by a signal": {command: envd.Command{Script: "kill -9 $$"}, err: "signal: killed"},
		"deadline":           {command: envd.Command{Script: "sleep 5"}, err: "its time ran out"},
		"unknown user":       {command: envd.Command{Script: "true", User: "nobody-here"}, err: "invalid username: 'nobody-here'"},
		"missing directory":  {command: envd.Command{Script: "true", Workdir: "/absent"}, err: "cwd '/absent' does not exist"},
	} {
		t.Run(note, func(t *testing.T) {
			exchange := recorded(t, note)
			var lines []string
			c.command.Env, c.command.OnLine = map[string]string{"A": "b"}, func(line string) { lines = append(lines, line) }
			err := agentBehind(t, func(w http.ResponseWriter, r *http.Request) {
				sentAsRecorded(t, r, exchange.Request)
				exchange.Response.ServeHTTP(w, r)
			}).Run(t.Context(), c.command)
			endsWith(t, err, c.err)
			tftest.Equal(t, "lines", lines, c.lines)
		})
	}
}

// sentAsRecorded allows for two differences: the recording's bash was no login shell, and had no relay on its first line.
func sentAsRecorded(t *testing.T, got *http.Request, want reference.Request) {
	tftest.Equal(t, "path", got.URL.Path, want.Path)
	for _, name := range []string{"Content-Type", "Connect-Protocol-Version", "Authorization"} {
		tftest.Equal(t, name, got.Header.Get(name), want.Header().Get(name))
	}
	body, _ := io.ReadAll(got.Body)
	var sent, wanted any
	endsWith(t, json.Unmarshal(regexp.MustCompile(`"-l","-c",".*?\\n`).ReplaceAll(body[5:], []byte(`"-c","`)), &sent), "")
	endsWith(t, json.Unmarshal(want.Frames[0].JSON, &wanted), "")
	tftest.Equal(t, "request", sent, wanted)
}

func TestRecordedWrites(t *testing.T) {
	for note, want := range map[string]string{"write, multipart": "", "write onto a directory": "400: path is a directory: /run/demo"} {
		exchange := recorded(t, note)
		_, rawQuery, _ := strings.Cut(exchange.Request.Path, "?")
		query, _ := url.ParseQuery(rawQuery)
		err := agentBehind(t, func(w http.ResponseWriter, r *http.Request) {
			tftest.Equal(t, "path", r.URL.Query().Get("path"), query.Get("path"))
			file, _, err := r.FormFile("file")
			if endsWith(t, err, ""); err == nil {
				content, _ := io.ReadAll(file)
				tftest.Equal(t, "content", string(content), "hello\n")
			}
			exchange.Response.ServeHTTP(w, r)
		}).WriteFile(t.Context(), query.Get("path"), "hello\n")
		endsWith(t, err, want)
	}
}

func TestARecordedStreamCutAtEachByteIsNeverASuccess(t *testing.T) {
	response := recorded(t, "success").Response
	stream := response.Bytes()
	const lastFrame = len("\x02\x00\x00\x00\x02{}")
	cuts := make(chan int, 1)
	agent := agentBehind(t, func(w http.ResponseWriter, _ *http.Request) {
		select {
		case cut := <-cuts:
			_, _ = w.Write(stream[:cut])
		default:
			t.Error("the command was sent again")
		}
	})
	for cut := range len(stream) - lastFrame {
		cuts <- cut
		endsWith(t, agent.Run(t.Context(), envd.Command{}), "may or may not have finished")
	}
}
