// Package tftest drives the real terraform or tofu, with the built provider, against the simulator.
package tftest

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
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

// FindCLI takes TF_ACC_TERRAFORM_PATH, else terraform or tofu from PATH.
var FindCLI = sync.OnceValues(func() (CLI, error) {
	for _, name := range []string{os.Getenv("TF_ACC_TERRAFORM_PATH"), "terraform", "tofu"} {
		if path, err := exec.LookPath(name); err == nil {
			return describeCLI(path)
		} else if filepath.IsAbs(name) {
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
	if err := errors.Join(err, json.Unmarshal(output, &report)); err != nil {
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

// StallLimitVariable, set in Workspace.Env to a duration such as "2s", is how soon the
// provider gives up a connection that has stalled. Only the provider that tests build reads it.
const StallLimitVariable = "E2B_TEST_STALL_LIMIT"

// scratch holds the built provider, for as long as Main runs.
var scratch string

// Main runs a package's tests. Call it from TestMain.
func Main(m interface{ Run() int }) int {
	var err error
	if scratch, err = os.MkdirTemp("", "e2b-provider-"); err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	defer os.RemoveAll(scratch)
	return m.Run()
}

// ProviderPath returns the built provider.
func ProviderPath(t testing.TB) string {
	t.Helper()
	SkipIfShort(t)
	if _, err := buildProvider(); err != nil {
		t.Fatal(err)
	}
	return filepath.Join(scratch, "terraform-provider-e2b")
}

// buildProvider builds once, and returns a CLI configuration that needs no `init` for the provider.
var buildProvider = sync.OnceValues(func() (string, error) {
	if scratch == "" {
		return "", errors.New("TestMain must call tftest.Main")
	}
	const stallLimitFlag = "-X github.com/e2b-tf/terraform-provider-e2b/internal/e2b.stallLimitVariable=" + StallLimitVariable
	args := []string{"build", "-ldflags=-s -w " + stallLimitFlag, "-o", scratch + string(filepath.Separator)}
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		args = append(args, "-race")
	}
	if output, err := exec.Command("go", append(args, "github.com/e2b-tf/terraform-provider-e2b")...).CombinedOutput(); err != nil {
		return "", fmt.Errorf("building the provider: %w\n%s", err, output)
	}
	// With no other method listed, nothing can be downloaded.
	config := filepath.Join(scratch, "cli.tfrc")
	return config, os.WriteFile(config, fmt.Appendf(nil, "provider_installation {\n  dev_overrides {\n    \"e2b-tf/e2b\" = %q\n  }\n}\n", scratch), 0o644)
})
