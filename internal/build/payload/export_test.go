package payload

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/e2b-tf/terraform-provider-e2b/internal/build/recipe"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/registry"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/simulator/container"
)

// containerSandbox runs scripts in the simulator's namespaces.
type containerSandbox struct{ container *container.Container }

func (s containerSandbox) Run(_ context.Context, script string) (string, error) {
	var stdout, stderr strings.Builder
	process, err := s.container.Start(container.Command{
		Argv: []string{"/bin/bash", "-c", script}, Account: container.Account{Name: "root", Home: "/root"}, Dir: "/", Stdout: &stdout, Stderr: &stderr,
	})
	if err != nil {
		return "", err
	}
	if code := process.ExitCode(); code != 0 {
		return "", fmt.Errorf("exit status %d: %s", code, stderr.String())
	}
	return stdout.String(), nil
}

func (s containerSandbox) Open(_ context.Context, path string) (io.ReadCloser, error) {
	return s.container.Open(path)
}

// withEachToolSet calls test with a sandbox that has the files, once with GNU's tools and once with BusyBox's.
func withEachToolSet(t *testing.T, files []registry.File, test func(*testing.T, Packer, Sandbox)) {
	t.Helper()
	base := os.Getenv("E2B_TEST_BASE_IMAGE")
	if base == "" {
		t.Skip("needs Linux and root: run make test-builds")
	}
	debian, err := registry.LayerFromFile(base)
	must(t, err)
	program, err := exec.LookPath("busybox")
	must(t, err)
	binary, err := os.ReadFile(program)
	must(t, err)
	busybox := []registry.File{{Path: "usr/bin/busybox", Text: string(binary), Mode: 0o755}}
	for _, tool := range []string{"mkdir", "readlink", "rm", "sha256sum", "stat", "tar"} {
		busybox = append(busybox, registry.File{Path: "usr/bin/" + tool, Symlink: "busybox"})
	}
	for name, tools := range map[string][]registry.File{"GNU": nil, "BusyBox": busybox} {
		t.Run(name, func(t *testing.T) {
			pushed := registry.Start(t, registry.Config{}).Push("stage:1", registry.Image{Layers: []registry.Layer{debian}, Files: slices.Concat(files, tools)})
			sandbox := boot(t, pushed.Name)
			packer := newPacker(t)
			packer.Stages = oneSandbox{sandbox}
			test(t, packer, sandbox)
		})
	}
}

func boot(t *testing.T, image string) Sandbox {
	t.Helper()
	store, err := container.NewStore("")
	must(t, err)
	t.Cleanup(func() { must(t, store.Close()) })
	pulled, err := store.Pull(t.Context(), image, container.Login{})
	must(t, err)
	running, err := pulled.Disk.Boot()
	must(t, err)
	return containerSandbox{running}
}

func TestExecutedSelectingFromAStage(t *testing.T) {
	withEachToolSet(t, sampleFiles, func(t *testing.T, packer Packer, _ Sandbox) {
		checkSelections(t, packer, recipe.Files{Stage: builtStage})
	})
}

// The script must bring all that a selection can reach, so a stage gives what an image of the same files does.
func TestExecutedRandomSelectionsFromAStageMatchAnImage(t *testing.T) {
	names := []string{"a", "-b", "é", "c d", "$(touch x)", "'\"", "*", "[a]", "e\n", `f\n`, "@(a|g)", "!h"}
	patterns := []string{"*", "?", "**", "[^a]*", "[a-f]*", `\*`, "*\n", "@(a|g)*", `f\\*`, "[[]*", "*", "."}
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(list []string) string { return list[random.IntN(len(list))] }
	paths := []string{"r/"}
	for _, directory := range names {
		paths = append(paths, "r/"+directory+"/")
		for _, name := range names {
			name = "r/" + directory + "/" + name
			paths = append(paths, pick([]string{name, name, name, name + " -> ../" + pick(names), name + " -> /r/a/" + pick(names)}))
		}
	}
	files := entries(paths...)
	image := registry.Start(t, registry.Config{}).Push("same:1", registry.Image{Files: files})
	withEachToolSet(t, files, func(t *testing.T, packer Packer, _ Sandbox) {
		random := rand.New(rand.NewPCG(3, 4))
		for range 40 {
			source := "/r"
			for range 1 + random.IntN(3) {
				choices := slices.Concat(names, patterns)
				source += "/" + choices[random.IntN(len(choices))]
			}
			selection := recipe.Selection{Sources: []string{source}, Parents: random.IntN(2) == 0}
			want, wantErr := pack(t, packer, &recipe.Files{Image: image.Name, Selection: selection})
			got, err := pack(t, packer, &recipe.Files{Stage: builtStage, Selection: selection})
			if !slices.Equal(got, want) || (err == nil) != (wantErr == nil) {
				t.Errorf("%#v gave %q, %v; want %q, %v", selection, got, err, want, wantErr)
			}
		}
	})
}

func TestExecutedCopyOfTheRootLeavesOutTheSandboxsOwnFiles(t *testing.T) {
	files := entries("var/lib/.terraform-e2b/", "var/lib/.terraform-e2b/build.sh", "var/lib/app/", "var/lib/app/data", ".e2b", ".kept", "many/")
	for i := range 600 {
		files = append(files, registry.File{Path: fmt.Sprintf("many/%0200d", i)})
	}
	withEachToolSet(t, files, func(t *testing.T, packer Packer, sandbox Sandbox) {
		got, err := pack(t, packer, &recipe.Files{Stage: builtStage, Selection: recipe.Selection{
			Sources: []string{"/"}, Exclude: []string{"*", "!proc", "!sys", "!dev", "!.*", "!var/lib/app", "!var/lib/*terraform*"},
		}})
		wantListing(t, got, err, "tree/", "tree/.kept: .kept", "tree/var/", "tree/var/lib/", "tree/var/lib/app/", "tree/var/lib/app/data: var/lib/app/data")

		// These names take more than one call of tar.
		if got, err = pack(t, packer, &recipe.Files{Stage: builtStage, Selection: from("/many/*")}); err != nil || len(got) != 601 {
			t.Errorf("%d entries, %v", len(got), err)
		}
		if left, err := sandbox.Run(t.Context(), "ls -A "+exportDirectory); left != "" || err != nil {
			t.Errorf("the sandbox keeps %q, %v", left, err)
		}
	})
}
