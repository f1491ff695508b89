package acceptance_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/hashicorp/go-version"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-testing/compare"
	"github.com/hashicorp/terraform-plugin-testing/echoprovider"
	"github.com/hashicorp/terraform-plugin-testing/helper/acctest"
	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/knownvalue"
	"github.com/hashicorp/terraform-plugin-testing/plancheck"
	"github.com/hashicorp/terraform-plugin-testing/statecheck"
	"github.com/hashicorp/terraform-plugin-testing/terraform"
	"github.com/hashicorp/terraform-plugin-testing/tfjsonpath"
	"github.com/hashicorp/terraform-plugin-testing/tfversion"

	"github.com/e2b-tf/terraform-provider-e2b/internal/provider"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/simulator"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/tftest"
)

const (
	// prefix starts the name of all that the tests make. A sandbox has no name, so it has this metadata key.
	prefix = "tf-acc-test-"
	// snapshotSuffix keeps a snapshot from taking over a template of the same name.
	snapshotSuffix = "-snapshot"
	baseImage      = "debian:12-slim"
	// failingCommand fails in a real sandbox, and the simulator is told to fail it too.
	failingCommand = "exit 3"
)

// testName matches a uniqueName, with or without a suffix. The sweepers remove nothing else.
var testName = regexp.MustCompile("^" + prefix + "[a-z0-9]{12}(-[a-z]+)?$")

func uniqueName() string { return prefix + acctest.RandString(12) }

// The generations of the simulator that a test runs on. Under TF_ACC it runs once, on the real server.
var (
	onCloud      = []simulator.Generation{simulator.Cloud}
	onSelfHosted = []simulator.Generation{simulator.SelfHosted}
	onBoth       = tftest.Generations
)

// acceptanceTest is one run of a test on one server.
type acceptanceTest struct {
	*server
	t *testing.T
	// name is unique to the run. Its configurations have it as local.name, and sandboxes take local.labels as metadata.
	name          string
	versionChecks []tfversion.TerraformVersionCheck
}

// accept runs a test in parallel with the others.
func accept(t *testing.T, generations []simulator.Generation, test func(a *acceptanceTest)) {
	tftest.SkipIfShort(t)
	t.Parallel()
	if !libraryInstallsCLI() {
		_, err := tftest.FindCLI()
		must(t, err)
	}
	if isLive() {
		live, err := liveServer()
		must(t, err)
		test(&acceptanceTest{server: live, t: t, name: uniqueName()})
		return
	}
	for _, generation := range generations {
		t.Run(generation.String(), func(t *testing.T) {
			t.Parallel()
			test(&acceptanceTest{server: simulatedServer(t, simulator.Config{Generation: generation}), t: t, name: uniqueName()})
		})
	}
}

// needsFeature skips the test if the server or the team lacks the feature.
func (a *acceptanceTest) needsFeature(f feature) {
	a.t.Helper()
	reason, err := f.whyMissing(a.t.Context(), a.server)
	must(a.t, err)
	if reason != "" {
		a.t.Skipf("this server has no %s: %s", f.name, reason)
	}
}

// needsTerraform skips the test under OpenTofu, or a Terraform that has no actions and queries.
func (a *acceptanceTest) needsTerraform(what string) {
	const atLeast = "1.14"
	a.t.Helper()
	if libraryInstallsCLI() {
		a.versionChecks = append(a.versionChecks, tfversion.SkipBelow(version.Must(version.NewVersion(atLeast))))
		return
	}
	tftest.NeedsTerraform(a.t, atLeast, what)
}

func isOpenTofu() bool {
	cli, err := tftest.FindCLI()
	return err == nil && cli.IsTofu && !libraryInstallsCLI()
}

// run takes the steps, destroys what they made, and checks that it is gone.
func (a *acceptanceTest) run(steps ...resource.TestStep) {
	a.t.Helper()
	resource.Test(a.t, resource.TestCase{
		IsUnitTest:             !isLive(),
		TerraformVersionChecks: a.versionChecks,
		ProtoV6ProviderFactories: map[string]func() (tfprotov6.ProviderServer, error){
			"e2b":  func() (tfprotov6.ProviderServer, error) { return provider.NewServer("test"), nil }, //nolint:unparam // The library sets the signature.
			"echo": echoprovider.NewProviderServer(),
		},
		Steps:        steps,
		CheckDestroy: func(state *terraform.State) error { return a.checkDestroyed(a.t.Context(), state) },
	})
}

// hcl formats a configuration, and adds the provider block and the locals.
func (a *acceptanceTest) hcl(format string, args ...any) string {
	locals := fmt.Sprintf("locals {\nname = %q\nlabels = { %q = local.name }\n}\n", a.name, prefix)
	return a.providerBlock + locals + fmt.Sprintf(format, args...)
}

// importStep imports by ID, and compares all but the attributes that E2B does not return.
func importStep(address string, notReturned ...string) resource.TestStep {
	return resource.TestStep{ResourceName: address, ImportState: true, ImportStateVerify: true, ImportStateVerifyIgnore: notReturned}
}

func plans(address string, action plancheck.ResourceActionType) resource.ConfigPlanChecks {
	return resource.ConfigPlanChecks{PreApply: []plancheck.PlanCheck{plancheck.ExpectResourceAction(address, action)}}
}

// has checks an attribute, which may be nested, as in "network.allow_out".
func has(address, attribute string, value knownvalue.Check) statecheck.StateCheck {
	names := strings.Split(attribute, ".")
	path := tfjsonpath.New(names[0])
	for _, name := range names[1:] {
		path = path.AtMapKey(name)
	}
	return statecheck.ExpectKnownValue(address, path, value)
}

// agree checks that two objects have the same value for an attribute.
func agree(address, other, attribute string) statecheck.StateCheck {
	path := tfjsonpath.New(attribute)
	return statecheck.CompareValuePairs(address, path, other, path, compare.ValuesSame())
}

// isTrue checks an output, for a comparison that is easier to write in HCL.
func isTrue(output string) statecheck.StateCheck {
	return statecheck.ExpectKnownOutputValue(output, knownvalue.Bool(true))
}

func listOf(value string) knownvalue.Check {
	return knownvalue.ListExact([]knownvalue.Check{knownvalue.StringExact(value)})
}

func idOf(state *terraform.State, address string) string {
	return state.RootModule().Resources[address].Primary.ID
}
