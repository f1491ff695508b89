package envd

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/tftest"
)

// localCommand is a script in the local bash, treated as the agent treats one.
type localCommand struct {
	*exec.Cmd
	output *os.File
}

func startLocally(t *testing.T, script string) localCommand {
	t.Helper()
	output, input, err := os.Pipe()
	check(t, err)
	defer input.Close()
	command := exec.Command("/bin/bash", "-c", script)
	command.Dir, command.Env = t.TempDir(), []string{"PATH=" + os.Getenv("PATH")}
	command.Stdout, command.Stderr = input, input
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	check(t, command.Start())
	// The group has the shell, the relay and the background jobs.
	t.Cleanup(func() {
		_ = syscall.Kill(-command.Process.Pid, syscall.SIGKILL)
		_ = command.Wait()
		output.Close()
	})
	check(t, output.SetReadDeadline(time.Now().Add(time.Minute)))
	return localCommand{command, output}
}

// readToEnd waits for every holder of the pipe to close it, as the agent does before it reaps the shell.
func (c localCommand) readToEnd(t *testing.T) string {
	t.Helper()
	output, err := io.ReadAll(c.output)
	check(t, err)
	return string(output)
}

func (c localCommand) path(name string) string { return filepath.Join(c.Dir, name) }

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestTheRelayChangesNeitherOutputNorStatus(t *testing.T) {
	tftest.SkipIfShort(t)
	for name, script := range map[string]string{
		"nothing":             "",
		"both streams":        "echo a; echo b >&2; echo c; printf d",
		"exit":                "echo a; exit 3; echo b",
		"exec":                "exec sh -c 'echo a; exit 4'",
		"set -e":              "set -euo pipefail; echo a; false; echo b",
		"a trap":              "trap 'echo bye; exit 5' EXIT; echo a",
		"a last comment":      "echo a # and no newline",
		"a last backslash":    `echo a \`,
		"a heredoc":           "cat <<'END'\n$a 'b'\nEND",
		"a syntax error":      "echo a\necho )",
		"an unknown command":  "echo a\nno-such-command",
		"a signal":            "echo a; kill -9 $$",
		"a signal it catches": "trap 'echo caught' TERM; kill $$; echo a",
		"wait":                "(sleep 0.2; echo a) & wait; echo b",
		"a fresh shell":       `echo "$? $# $0 $-"; jobs; trap; cat; ls /proc/$$/fd; :`,
		"much output":         "seq 300000",
		"binary output":       `printf 'a\0\377b'`,
		"a long silence":      "sleep 1.5; echo a",
		"output closed early": "echo a; exec >/dev/null 2>&1; sleep 0.3; exit 6",
		"output through tee":  "exec > >(tee log); echo a",
		"another PATH":        "export PATH=/nowhere; echo a",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			outcome := func(script string) string {
				command := startLocally(t, script)
				output := command.readToEnd(t)
				_ = command.Wait()
				// Before 5.1, bash numbers the lines of a plain script from 0.
				return regexp.MustCompile(`line \d+`).ReplaceAllString(output, "line N") + "\n" + command.ProcessState.String()
			}
			if got, want := outcome(withOutputRelay(script)), outcome(script); got != want {
				t.Errorf("got %d bytes:\n%.500s\nwant %d bytes:\n%.500s", len(got), got, len(want), want)
			}
		})
	}
}

func TestErrorsNameTheScriptsOwnLine(t *testing.T) {
	t.Parallel()
	output := startLocally(t, withOutputRelay("true\nno-such-command")).readToEnd(t)
	if !strings.Contains(output, "line 2: no-such-command") {
		t.Errorf("got %q", output)
	}
}

func TestWithoutTheRelayABackgroundJobHoldsThePipe(t *testing.T) {
	tftest.SkipIfShort(t)
	t.Parallel()
	command := startLocally(t, "sleep 300 &")
	check(t, command.output.SetReadDeadline(time.Now().Add(time.Second)))
	if _, err := io.ReadAll(command.output); !errors.Is(err, os.ErrDeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}

func TestACommandEndsWithItsShellAndItsBackgroundJobLivesOn(t *testing.T) {
	tftest.SkipIfShort(t)
	const job = "{ until [ -e go ]; do %s; done; seq 100000 && seq 100000 >&2 && touch survived; } &\n"
	for name, c := range map[string]struct{ waiting, ending, status string }{
		"a quiet job":  {"sleep 0.05", "exit 7", "exit status 7"},
		"a chatty job": {"echo tick", "", "exit status 0"},
		"exec":         {"sleep 0.05", "exec true", "exit status 0"},
		"a signal":     {"sleep 0.05", "kill -9 $$", "signal: killed"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			command := startLocally(t, withOutputRelay(strings.Replace(job, "%s", c.waiting, 1)+"seq 50000; echo last\n"+c.ending))
			if output := command.readToEnd(t); !strings.Contains(output, "last\n") {
				t.Errorf("the shell's last line is not among its %d bytes of output", len(output))
			}
			_ = command.Wait()
			if got := command.ProcessState.String(); got != c.status {
				t.Errorf("got %s, want %s", got, c.status)
			}
			command.output.Close()
			check(t, os.WriteFile(command.path("go"), nil, 0o644))
			waitForFile(t, command.path("survived"))
		})
	}
}

func TestOutputComesWhileTheShellRunsAndATimeoutKillsThatShell(t *testing.T) {
	tftest.SkipIfShort(t)
	t.Parallel()
	command := startLocally(t, withOutputRelay("sleep 300 & echo -n a; wait; echo b"))
	_, err := io.ReadFull(command.output, make([]byte, 1))
	check(t, err)
	check(t, command.Process.Kill())
	if rest := command.readToEnd(t); rest != "" {
		t.Errorf("the script went on to print %q", rest)
	}
}

func waitForFile(t *testing.T, path string) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(20 * time.Millisecond) {
		if _, err := os.Stat(path); err == nil {
			return
		} else if time.Now().After(deadline) {
			t.Fatal(err)
		}
	}
}
