package acceptance_test

import (
	"context"
	"errors"
	"os"
	"regexp"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"

	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/simulator"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/tftest"
)

var testName = regexp.MustCompile("^" + marker + "[a-z0-9]{12}$")

func init() {
	resource.AddTestSweepers("e2b", &resource.Sweeper{Name: "e2b", F: func(string) error {
		if !isLive() {
			return errors.New("the sweeper acts on a real server; run it with `make sweep`")
		}
		api, err := clientFor(os.Getenv("E2B_API_URL"), os.Getenv("E2B_API_KEY"))
		if err != nil {
			return err
		}
		return sweep(context.Background(), api)
	}})
}

// sweep removes what interrupted test runs left, and nothing else.
func sweep(ctx context.Context, api *e2b.Client) error {
	sandboxes, sandboxErr := e2b.Collect(api.Sandboxes(ctx, e2b.SandboxFilter{}), 0)
	templates, err := e2b.Collect(api.Templates(ctx), 0)
	err = errors.Join(sandboxErr, err)
	for _, sandbox := range sandboxes {
		if testName.MatchString(sandbox.Metadata[marker]) {
			err = errors.Join(err, api.Kill(ctx, sandbox.ID))
		}
	}
	for _, template := range templates {
		if testName.MatchString(e2b.ParseTemplateRef(template.FullName("")).Name) {
			err = errors.Join(err, api.DeleteTemplate(ctx, template.ID))
		}
	}
	return err
}

func TestTheSweeperTouchesOnlyWhatTestsMade(t *testing.T) {
	sim, url := tftest.Serve(t, simulator.Config{})
	const leftover = marker + "abcdefghijkl"
	sim.SeedTemplate(simulator.TemplateSeed{Name: leftover})
	sim.SeedSandboxes(1, simulator.SandboxSeed{Template: leftover, Paused: true, Metadata: map[string]string{marker: leftover}})
	sim.SeedTemplate(simulator.TemplateSeed{Name: marker + "mine"})
	theirs := sim.SeedSandboxes(1, simulator.SandboxSeed{})[0]

	api, err := clientFor(url, simulator.APIKey)
	if err := errors.Join(err, sweep(t.Context(), api)); err != nil {
		t.Fatal(err)
	}
	tftest.Equal(t, "template left", tftest.Only(t, "template", sim.Templates()).Name, marker+"mine")
	tftest.Equal(t, "sandbox left", tftest.Only(t, "sandbox", sim.Sandboxes()).ID, theirs)
}
