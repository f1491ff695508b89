// Package recipetest holds Dockerfiles with what BuildKit 0.35.1 built from
// them, and checks a simulated build against that. It is for tests alone.
package recipetest

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/simulator/guest"
)

//go:embed buildkit-cases.json
var casesJSON []byte

// Case is a Dockerfile with its context, and what BuildKit made of it.
type Case struct {
	Name, Dockerfile, Target string
	BuildArgs                map[string]string `json:"build_args"`
	Context                  map[string]File
	Docker                   struct {
		Error         bool
		Line          int
		FromImage     string `json:"from_image"`
		Env           map[string]string
		RunEnv        map[string]string `json:"run_env"`
		User, Workdir *string
		Command       []string
		Files         map[string]File
	}
}

// File is a file, a link or an empty directory.
type File struct {
	Text, Mode, Owner, Symlink string
	Base64                     []byte
	Dir                        bool
}

// Build is what E2B was sent, and what its builder made of it.
type Build struct {
	FromImage, StartCmd string
	Machine             *guest.Machine
	Runs                []guest.Process
	// Env is the environment that the provider reports.
	Env map[string]string
}

// Cases returns every case, those that BuildKit refused included.
func Cases(t testing.TB) []Case {
	t.Helper()
	var cases []Case
	must(t, json.Unmarshal(casesJSON, &cases))
	return cases
}

// Write lays the context out in directory, and returns the Dockerfile's path.
func (c Case) Write(t testing.TB, directory string) string {
	t.Helper()
	for name, file := range c.Context {
		target := filepath.Join(directory, name)
		must(t, os.MkdirAll(filepath.Dir(target), 0o755))
		switch {
		case file.Dir:
			must(t, os.Mkdir(target, 0o755))
		case file.Symlink != "":
			must(t, os.Symlink(file.Symlink, target))
		default:
			must(t, os.WriteFile(target, append([]byte(file.Text), file.Base64...), 0o644))
		}
		if file.Mode == "0755" {
			must(t, os.Chmod(target, 0o755))
		}
	}
	return filepath.Join(directory, c.Dockerfile)
}

// Check reports each way in which a build differs from BuildKit's.
func (c Case) Check(t testing.TB, b Build) {
	t.Helper()
	want := c.Docker
	Same(t, "image", want.FromImage, b.FromImage)
	Same(t, "the builder's env", want.Env, b.Machine.Env)
	Same(t, "the reported env", want.Env, b.Env)
	Same(t, "user", orDefault(want.User, "user"), b.Machine.User)
	Same(t, "workdir", orDefault(want.Workdir, "/home/user"), b.Machine.Workdir)
	Same(t, "files", want.Files, leaves(b.Machine))
	words := Output(t, guest.Process{Command: `for word in ` + b.StartCmd + `; do printf '%s\0' "$word"; done`})
	Same(t, "command", append(want.Command, ""), strings.Split(words, "\x00"))
	for name, value := range want.RunEnv {
		if seen := strings.Split(Output(t, b.Runs[0]), "\n"); !slices.Contains(seen, name+"="+value) {
			t.Errorf("RUN saw %q, want %s=%s", seen, name, value)
		}
	}
}

// leaves gives files, links and empty directories, as the cases list them.
func leaves(machine *guest.Machine) map[string]File {
	all, found := machine.Files(), map[string]File{}
	for name, file := range all {
		switch file.Kind {
		case guest.Regular:
			found[name] = File{Text: file.Text, Mode: fmt.Sprintf("%04o", file.Mode), Owner: file.Owner}
		case guest.Symlink:
			found[name] = File{Symlink: file.Target}
		default:
			found[name] = File{Dir: true}
		}
	}
	for name := range all {
		delete(found, path.Dir(name))
	}
	return found
}

// Output runs a command in a real bash, after the reset of PATH that Debian's
// login shell makes.
func Output(t testing.TB, process guest.Process) string {
	t.Helper()
	bash := exec.CommandContext(t.Context(), "bash", "-c", "export PATH=/usr/bin:/bin; "+process.Command)
	bash.Dir = t.TempDir()
	bash.Env = []string{"TMPDIR=" + bash.Dir}
	for name, value := range process.Env {
		bash.Env = append(bash.Env, name+"="+value)
	}
	printed, err := bash.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", process.Command, err, printed)
	}
	return string(printed)
}

// Same reports a difference. Nil and empty are the same.
func Same[T any](t testing.TB, what string, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func orDefault(value *string, fallback string) string {
	if value == nil {
		return fallback
	}
	return *value
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
