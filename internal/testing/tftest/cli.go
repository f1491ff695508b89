// Package tftest drives the real terraform or tofu, with the built provider, against the simulator.
//
// A package's TestMain calls [Main]. Each test then gets a [Workspace] of its own:
//
//	w := tftest.New(t, simulator.Config{})
//	w.Config(`resource "e2b_volume" "data" { name = "data" }`)
//	w.Apply().Does("create e2b_volume.data")
//	w.Destroy()
//
// Under go test -short, a test that asks for a workspace is skipped.
package tftest

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/hashicorp/go-version"
)

// CLI is the terraform or tofu that tests run.
type CLI struct {
	Path    string
	Version *version.Version
	IsTofu  bool
}

// FindCLI returns the CLI that TF_ACC_TERRAFORM_PATH names, or else terraform or tofu from PATH.
var FindCLI = sync.OnceValues(func() (CLI, error) {
	for _, name := range []string{os.Getenv("TF_ACC_TERRAFORM_PATH"), "terraform", "tofu"} {
		path, err := exec.LookPath(name)
		if err == nil {
			return describeCLI(path)
		}
		if filepath.IsAbs(name) {
			return CLI{}, err
		}
	}
	return CLI{}, errors.New("neither terraform nor tofu is on PATH; `make test` installs one")
})

func describeCLI(path string) (CLI, error) {
	command := exec.Command(path, "version", "-json")
	command.Env = []string{"CHECKPOINT_DISABLE=1", "PATH=" + os.Getenv("PATH"), "HOME=" + os.Getenv("HOME")}
	output, err := command.Output()
	var report struct {
		Version *version.Version `json:"terraform_version"`
	}
	if err == nil {
		err = json.Unmarshal(output, &report)
	}
	if err != nil {
		return CLI{}, fmt.Errorf("asking %s for its version: %w", path, err)
	}
	return CLI{path, report.Version, strings.Contains(filepath.Base(path), "tofu")}, nil
}

// SkipIfShort skips, under go test -short, a test that runs the CLI or the built provider.
// Every function of this package that needs either one calls it.
func SkipIfShort(t testing.TB) {
	t.Helper()
	if testing.Short() {
		t.Skip("-short leaves out tests that run the CLI or the built provider")
	}
}

func mustFindCLI(t testing.TB) CLI {
	t.Helper()
	SkipIfShort(t)
	cli, err := FindCLI()
	if err != nil {
		t.Fatal(err)
	}
	return cli
}

// HasTerraform reports whether the CLI is Terraform, not OpenTofu, of at least that version.
func HasTerraform(t testing.TB, atLeast string) bool {
	t.Helper()
	cli := mustFindCLI(t)
	return !cli.IsTofu && cli.Version.GreaterThanOrEqual(version.Must(version.NewVersion(atLeast)))
}

// NeedsTerraform skips a test of a feature that this CLI lacks.
func NeedsTerraform(t testing.TB, atLeast, feature string) {
	t.Helper()
	if !HasTerraform(t, atLeast) {
		t.Skipf("%s needs Terraform %s or later; this is %s %s", feature, atLeast, mustFindCLI(t).Path, mustFindCLI(t).Version)
	}
}
