//go:build unix

package recipe_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/e2b-tf/terraform-provider-e2b/internal/recipe"
	"github.com/e2b-tf/terraform-provider-e2b/internal/simulator/guest"
)

// buildKitCase is a Dockerfile with its context, and what BuildKit 0.35.1 built from it.
type buildKitCase struct {
	Name, Dockerfile, Target string
	BuildArgs                vars `json:"build_args"`
	Context                  map[string]caseFile
	Docker                   struct {
		Error         bool
		Line          int
		FromImage     string `json:"from_image"`
		Env           vars
		RunEnv        vars `json:"run_env"`
		User, Workdir *string
		Command       []string
		Files         map[string]caseFile
	}
}

type caseFile struct {
	Text, Mode, Owner, Symlink string
	Base64                     []byte
	Dir                        bool
}

func buildKitCases(t testing.TB) []buildKitCase {
	t.Helper()
	content, err := os.ReadFile("testdata/buildkit-cases.json")
	must(t, err)
	var cases []buildKitCase
	must(t, json.Unmarshal(content, &cases))
	return cases
}

func (c buildKitCase) spec(t testing.TB) recipe.Spec {
	t.Helper()
	directory := t.TempDir()
	for name, file := range c.Context {
		target := filepath.Join(directory, name)
		must(t, os.MkdirAll(filepath.Dir(target), 0o755))
		switch {
		case file.Dir:
			must(t, os.Mkdir(target, 0o755))
		case file.Symlink != "":
			must(t, os.Symlink(file.Symlink, target))
		default:
			write(t, directory, name, file.Text+string(file.Base64))
		}
		if file.Mode == "0755" {
			must(t, os.Chmod(target, 0o755))
		}
	}
	return recipe.Spec{DockerfilePath: filepath.Join(directory, c.Dockerfile), BuildArgs: c.BuildArgs, Target: c.Target}
}

// leaves gives files, links and empty directories, as the cases list them.
func leaves(b built) map[string]caseFile {
	all, found := b.Files(), map[string]caseFile{}
	for name, file := range all {
		switch file.Kind {
		case guest.Regular:
			found[name] = caseFile{Text: file.Text, Mode: fmt.Sprintf("%04o", file.Mode), Owner: file.Owner}
		case guest.Symlink:
			found[name] = caseFile{Symlink: file.Target}
		default:
			found[name] = caseFile{Dir: true}
		}
	}
	for name := range all {
		delete(found, filepath.Dir(name))
	}
	return found
}

func orDefault(value *string, fallback string) string {
	if value == nil {
		return fallback
	}
	return *value
}

func TestBuildsWhatBuildKitBuilt(t *testing.T) {
	for _, c := range buildKitCases(t) {
		t.Run(c.Name, func(t *testing.T) {
			want := c.Docker
			if want.Error {
				if got := problemOf(t, c.spec(t)).Detail; !strings.HasPrefix(got, fmt.Sprintf("%s:%d", c.Dockerfile, want.Line)) {
					t.Errorf("got %q, want line %d", got, want.Line)
				}
				return
			}
			b := build(t, c.spec(t))
			same(t, "image", want.FromImage, b.recipe.FromImage)
			same(t, "the builder's env", want.Env, b.Env)
			same(t, "the recipe's env", want.Env, b.recipe.Env)
			same(t, "user", orDefault(want.User, "user"), b.User)
			same(t, "workdir", orDefault(want.Workdir, "/home/user"), b.Workdir)
			same(t, "files", want.Files, leaves(b))
			words := output(t, guest.Process{Command: `for word in ` + b.recipe.StartCmd + `; do printf '%s\0' "$word"; done`})
			same(t, "command", append(want.Command, ""), strings.Split(words, "\x00"))
			for name, value := range want.RunEnv {
				if seen := strings.Split(output(t, b.runs[0]), "\n"); !slices.Contains(seen, name+"="+value) {
					t.Errorf("RUN saw %q, want %s=%s", seen, name, value)
				}
			}
		})
	}
}
