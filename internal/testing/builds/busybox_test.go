package builds_test

import (
	"archive/tar"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/fixture"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/registry"
)

// busyBoxCases need no tool that BusyBox lacks, and give a result that does not depend on whose sh runs them.
var busyBoxCases = []string{
	"run-reads-input", "run-background", "user-numeric-pair", "user-openshift", "chown-misspelt-file",
	"path-replaced", "arg-run", "bashrc-cd", "profile-umask", "shell-pipefail-fails", "heredoc-files", "workdir-removed",
	"workdir-symlink", "copy-through-bin", "copy-overlay-root-bin", "copy-onto-link", "copy-private-file",
	"add-archive", "cache-mount", "tmp-install", "cmd-no-user", "copy-chmod-symbolic", "from-stage-a", "from-globs-a",
	"from-metadata-a", "stages-a", "scratch-carrier-a", "bind-mount-a", "add-url-a", "mounts-a",
	"from-folders-that-finalize-changes", "from-with-options", "bind-mount-writable", "account-without-useradd",
	"hostile-file-names", "hostile-values-in-docker-mode",
}

func TestCasesOnBusyBox(t *testing.T) {
	t.Parallel()
	cases := append(readCases(t, "executed-cases.json"), readCases(t, "model-labelled-cases.json")...)
	for _, name := range busyBoxCases {
		t.Run(name, func(t *testing.T) {
			i := slices.IndexFunc(cases, func(c buildCase) bool { return c.Name == name })
			if i < 0 {
				t.Fatal("there is no such case")
			}
			newRig(t, busyBox, rebootBeforeEachStep).check(cases[i], dockerMode)
		})
	}
}

func TestABaseWithoutUnshareStopsTheBuildBeforeItsFirstInstruction(t *testing.T) {
	r := newRig(t, busyBoxWithoutUnshare, noReboots)
	r.Config(fixture.Template(fmt.Sprintf("compatibility = \"docker\"\ndockerfile_content = %q",
		"FROM "+r.pushed[baseName].Name+"\nRUN echo reached-$((1+1))\n")))
	r.TryApply().Fails("unshare", "util-linux").Omits("reached-2", "command not found")
}

// busyBox is like Alpine on E2B: it has bash, sudo and the real unshare, and every other tool is BusyBox's.
var busyBox = sync.OnceValues(func() (registry.Image, error) { return makeBusyBoxImage("bash", "sudo", "unshare") })

var busyBoxWithoutUnshare = sync.OnceValues(func() (registry.Image, error) { return makeBusyBoxImage("bash", "sudo") })

// makeBusyBoxImage takes the programs out of the Debian base, but for those named, and puts BusyBox in.
func makeBusyBoxImage(programs ...string) (registry.Image, error) {
	trimmed := filepath.Join(scratch, strings.Join(programs, "-")+".tar")
	if err := trimDebian(trimmed, programs); err != nil {
		return registry.Image{}, err
	}
	libraries, err := registry.LayerFromFile(trimmed)
	if err != nil {
		return registry.Image{}, err
	}
	tools, err := busyBoxFiles()
	return registry.Image{Layers: []registry.Layer{libraries, registry.NewLayer(tools...)}}, err
}

func busyBoxFiles() ([]registry.File, error) {
	program, err := exec.LookPath("busybox")
	if err != nil {
		return nil, fmt.Errorf("these tests need the package busybox-static: %w", err)
	}
	binary, err := os.ReadFile(program)
	if err != nil {
		return nil, err
	}
	applets, err := exec.Command(program, "--list").Output()
	if err != nil {
		return nil, err
	}
	files := []registry.File{{Path: "/usr/bin/busybox", Text: string(binary), Mode: 0o755}}
	for applet := range strings.FieldsSeq(string(applets)) {
		// Alpine has no dpkg, and the end of a build would run it.
		if !slices.Contains([]string{"busybox", "unshare", "dpkg"}, applet) {
			files = append(files, registry.File{Path: "/usr/bin/" + applet, Symlink: "busybox"})
		}
	}
	return files, nil
}

func trimDebian(destination string, programs []string) error {
	source, err := os.Open(os.Getenv(baseImageVariable))
	if err != nil {
		return err
	}
	defer source.Close()
	output, err := os.Create(destination)
	if err != nil {
		return err
	}
	defer output.Close()

	reader, writer := tar.NewReader(source), tar.NewWriter(output)
	for {
		header, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return writer.Close()
		}
		if err != nil {
			return err
		}
		if !staysBesideBusyBox(path.Join("/", header.Name), programs) {
			continue
		}
		if err := writer.WriteHeader(header); err != nil {
			return err
		}
		if _, err := io.Copy(writer, reader); err != nil {
			return err
		}
	}
}

func staysBesideBusyBox(name string, programs []string) bool {
	if isUnder(path.Dir(name), "/usr/bin", "/usr/sbin") {
		return slices.Contains(programs, path.Base(name))
	}
	// Leaving these out only makes the image smaller.
	return !isUnder(path.Dir(name), "/usr/share", "/var/lib", "/var/cache") && !strings.Contains(name, "python") && !strings.Contains(name, "perl") && !strings.Contains(name, "/gconv")
}
