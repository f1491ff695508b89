package ready_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/e2b-tf/terraform-provider-e2b/internal/build/ready"
)

func needs(t *testing.T, program string) string {
	t.Helper()
	path, err := exec.LookPath(program)
	if err != nil {
		t.Skipf("%s is not installed", program)
	}
	return path
}

// expect runs the command in bash, which must say nothing.
func expect(t *testing.T, dir, command string, isReady bool) {
	t.Helper()
	bash := exec.CommandContext(t.Context(), needs(t, "bash"), "-c", command)
	bash.Dir, bash.Env = dir, []string{"PATH=" + os.Getenv("PATH")}
	output, err := bash.CombinedOutput()
	if exit, ok := errors.AsType[*exec.ExitError](err); len(output) > 0 || (err == nil) != isReady || ok && exit.ExitCode() != 1 {
		t.Errorf("%s: want ready = %t, got %v: %s", command, isReady, err, output)
	}
}

func TestPort(t *testing.T) {
	needs(t, "ss")
	server := httptest.NewServer(http.NotFoundHandler())
	command := ready.Port(int64(netip.MustParseAddrPort(server.Listener.Addr().String()).Port()))
	expect(t, "", command, true)
	server.Close()
	expect(t, "", command, false)
}

func TestURL(t *testing.T) {
	needs(t, "curl")
	const query = `a=[1-3]&b={x,y}&c='$(false)"` + "`false`"
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.RawQuery == query {
			w.WriteHeader(http.StatusAccepted)
		}
	}))
	address := server.URL + "/?" + query
	expect(t, "", must(ready.URL(address, 202)), true)
	expect(t, "", must(ready.URL(address, 200)), false)
	server.Close()
	expect(t, "", must(ready.URL(address, 202)), false)
}

func TestFile(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"plain", "a b", "it's", `$(echo x)"`, "*", "-n", "]", "=", "!", "two\nlines", "é"} {
		command := must(ready.File(name))
		expect(t, dir, command, false)
		if err := os.WriteFile(filepath.Join(dir, name), nil, 0o644); err != nil {
			t.Fatal(err)
		}
		expect(t, dir, command, true)
	}
}

func TestProcess(t *testing.T) {
	needs(t, "pgrep")
	for _, pattern := range []string{"-v%d", "a'$(%d+[", ".*|%d", "p%d-with-a-very-long-name"} {
		name := fmt.Sprintf(pattern, os.Getpid())
		link := filepath.Join(t.TempDir(), name)
		if err := os.Symlink(needs(t, "bash"), link); err != nil {
			t.Fatal(err)
		}
		command := must(ready.Process(name))
		expect(t, "", command, false)

		// The process waits until its input is closed.
		process := exec.CommandContext(t.Context(), link, "-c", "read -r _; true")
		input, err := process.StdinPipe()
		if err := errors.Join(err, process.Start()); err != nil {
			t.Fatal(err)
		}
		expect(t, "", command, true)
		if err := errors.Join(input.Close(), process.Wait()); err != nil {
			t.Fatal(err)
		}
	}
}
