// Package acceptance_test holds the lifecycle tests that also run against a real
// server. They need nothing but the API, make uniquely named things, and touch no others.
package acceptance_test

import (
	"fmt"
	"log"
	"os"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-testing/helper/acctest"
	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/terraform"

	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b"
	"github.com/e2b-tf/terraform-provider-e2b/internal/provider"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/simulator"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/tftest"
)

// What the tests make is named with this prefix, or has it as a metadata key.
const marker = "tf-acc-test-"

func isLive() bool { return os.Getenv(resource.EnvTfAcc) != "" }

func TestMain(m *testing.M) {
	cli, err := tftest.FindCLI()
	if err != nil {
		log.Fatal(err)
	}
	if !isLive() {
		for _, entry := range os.Environ() {
			name, _, _ := strings.Cut(entry, "=")
			if strings.HasPrefix(name, "TF_") || strings.HasPrefix(name, "E2B_") && !strings.HasPrefix(name, "E2B_TEST_") {
				os.Unsetenv(name)
			}
		}
	} else if os.Getenv("E2B_API_URL") == "" || os.Getenv("E2B_API_KEY") == "" {
		log.Fatal("TF_ACC makes real, billed sandboxes. Name the server and the team with E2B_API_URL and E2B_API_KEY.")
	}
	os.Setenv("TF_ACC_TERRAFORM_PATH", cli.Path)
	os.Setenv("TF_ACC_PROVIDER_NAMESPACE", "hashicorp") // OpenTofu refuses the default
	os.Setenv("CHECKPOINT_DISABLE", "1")
	resource.TestMain(m)
}

// target is the server under test.
type target struct {
	api *e2b.Client
	// provider is the block that aims at it.
	provider string
	// name is unique to the test.
	name string
}

func clientFor(url, key string) (*e2b.Client, error) {
	url, err := e2b.CleanURL(url)
	if err != nil {
		return nil, err
	}
	return e2b.New(e2b.Config{Endpoints: e2b.Endpoints{APIURL: url}, APIKey: strings.TrimSpace(key), MaxRetries: e2b.DefaultMaxRetries})
}

// lifecycle runs the steps against the real server under TF_ACC, else against each generation of the simulator.
func lifecycle(t *testing.T, steps func(*testing.T, target) []resource.TestStep) {
	t.Parallel()
	run := func(t *testing.T, url, key, block string) {
		api, err := clientFor(url, key)
		if err != nil {
			t.Fatal(err)
		}
		on := target{api, block, marker + acctest.RandString(12)}
		resource.Test(t, resource.TestCase{
			IsUnitTest: !isLive(),
			ProtoV6ProviderFactories: map[string]func() (tfprotov6.ProviderServer, error){
				"e2b": providerserver.NewProtocol6WithError(provider.New("test")()),
			},
			Steps:        steps(t, on),
			CheckDestroy: func(*terraform.State) error { return on.nothingLeft(t) },
		})
	}
	if isLive() {
		run(t, os.Getenv("E2B_API_URL"), os.Getenv("E2B_API_KEY"), "")
		return
	}
	for _, generation := range tftest.Generations {
		t.Run(generation.String(), func(t *testing.T) {
			t.Parallel()
			_, url := tftest.Serve(t, simulator.Config{Generation: generation})
			run(t, url, simulator.APIKey, fmt.Sprintf("provider \"e2b\" {\n  api_url = %q\n  api_key = %q\n}\n", url, simulator.APIKey))
		})
	}
}

func (on target) nothingLeft(t *testing.T) error {
	if id, err := on.api.OwnTemplateID(t.Context(), on.name); err != nil || id != "" {
		return fmt.Errorf("template %s is left: %w", id, err)
	}
	// Lists may lag, so each hit is read.
	listed, err := e2b.Collect(on.api.Sandboxes(t.Context(), e2b.SandboxFilter{Metadata: map[string]string{marker: on.name}}), 0)
	for _, sandbox := range listed {
		if _, err := on.api.Sandbox(t.Context(), sandbox.ID); err == nil {
			return fmt.Errorf("sandbox %s is left", sandbox.ID)
		}
	}
	return err
}
