// Package acceptance_test has an acceptance test for each of the provider's types.
//
// With TF_ACC set, the tests run on the team of E2B_API_KEY, on E2B's cloud unless E2B_API_URL or
// E2B_DOMAIN names another server. Without it, each test runs on a simulator of its own.
// So a test may assert only what a real server gives too, and may touch only what it made.
package acceptance_test

import (
	"context"
	"flag"
	"log"
	"os"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"

	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/tftest"
)

// liveParallelism keeps the tests, which run up to two sandboxes each, within the Hobby plan's 20.
// Go's default is the number of CPUs, which may be too many for that, or too few for its ten minutes.
const liveParallelism = "8"

func isLive() bool { return os.Getenv(resource.EnvTfAcc) != "" }

func TestMain(m *testing.M) {
	if isLive() {
		// The command line is parsed later, so -parallel still wins.
		if err := flag.Set("test.parallel", liveParallelism); err != nil {
			log.Fatal(err)
		}
	} else {
		forgetAccount()
	}
	os.Setenv("TF_ACC_PROVIDER_NAMESPACE", "hashicorp") // OpenTofu refuses the default.
	os.Setenv("CHECKPOINT_DISABLE", "1")
	resource.TestMain(suite{m})
}

// forgetAccount drops each setting that could lead the provider, which runs in this process, to a real account.
func forgetAccount() {
	for _, entry := range os.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		isTerraforms := strings.HasPrefix(name, "TF_") && name != "TF_ACC_TERRAFORM_PATH"
		isE2Bs := strings.HasPrefix(name, "E2B_") && !strings.HasPrefix(name, "E2B_TEST_")
		if isTerraforms || isE2Bs {
			os.Unsetenv(name)
		}
	}
}

// suite adds what must happen before the first test and after the last.
type suite struct{ m *testing.M }

func (s suite) Run() int {
	if !testing.Short() && !libraryInstallsCLI() {
		// The library would not find tofu by itself. A missing CLI is reported by each test that needs one.
		if cli, err := tftest.FindCLI(); err == nil {
			os.Setenv("TF_ACC_TERRAFORM_PATH", cli.Path)
		}
	}
	code := s.m.Run()
	if live, err := liveServer(); err == nil {
		if err := live.deleteSharedTemplate(context.Background()); err != nil {
			log.Printf("The shared template is left; run `make sweep`: %v", err)
			return 1
		}
	}
	return code
}

// libraryInstallsCLI reports whether terraform-plugin-testing is left to download Terraform.
// It never is for the simulator, whose tests use no network.
func libraryInstallsCLI() bool {
	if !isLive() || os.Getenv("TF_ACC_TERRAFORM_PATH") != "" {
		return false
	}
	_, err := tftest.FindCLI()
	return err != nil || os.Getenv("TF_ACC_TERRAFORM_VERSION") != ""
}
