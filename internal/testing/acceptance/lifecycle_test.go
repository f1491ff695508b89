package acceptance_test

import (
	"fmt"
	"regexp"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/compare"
	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/knownvalue"
	"github.com/hashicorp/terraform-plugin-testing/plancheck"
	"github.com/hashicorp/terraform-plugin-testing/statecheck"
	"github.com/hashicorp/terraform-plugin-testing/tfjsonpath"
)

const (
	template = "e2b_template.test"
	sandbox  = "e2b_sandbox.test"
)

func planned(actions map[string]plancheck.ResourceActionType) resource.ConfigPlanChecks {
	var checks resource.ConfigPlanChecks
	for address, action := range actions {
		checks.PreApply = append(checks.PreApply, plancheck.ExpectResourceAction(address, action))
	}
	return checks
}

func has(address, attribute string, value knownvalue.Check) statecheck.StateCheck {
	return statecheck.ExpectKnownValue(address, tfjsonpath.New(attribute), value)
}

func TestAccTemplate(t *testing.T) {
	lifecycle(t, func(_ *testing.T, on target) []resource.TestStep {
		config := func(version, tags string) string {
			return on.provider + fmt.Sprintf(`
resource "e2b_template" "test" {
  name       = %[1]q
  from_image = "debian:12-slim"
  cpu_count  = 1
  memory_mb  = 512
  tags       = %[3]s
  step {
    content     = %[2]q
    destination = "/opt/version"
  }
  step { env = { VERSION_FILE = "/opt/version" } }
  verify = ["grep -q %[2]s \"$VERSION_FILE\""]
}
resource "e2b_sandbox" "test" {
  template = e2b_template.test.reference
  metadata = { %[4]q = %[1]q }
  lifecycle { create_before_destroy = true }
}
data "e2b_template" "test" { id = split(":", e2b_template.test.reference)[0] }`, on.name, version, tags, marker)
		}
		firstBuild, rebuilt := statecheck.CompareValue(compare.ValuesSame()), statecheck.CompareValue(compare.ValuesDiffer())
		buildID := tfjsonpath.New("build_id")
		return []resource.TestStep{{
			Config: config("one", `["default"]`),
			ConfigStateChecks: []statecheck.StateCheck{
				firstBuild.AddStateValue(template, buildID), rebuilt.AddStateValue(template, buildID),
				has(template, "full_name", knownvalue.StringRegexp(regexp.MustCompile("/"+on.name+"$"))),
				has(sandbox, "memory_mb", knownvalue.Int64Exact(512)),
				statecheck.CompareValuePairs(template, buildID, "data."+template, buildID, compare.ValuesSame()),
			},
		}, {
			Config:            config("one", `["default", "v1"]`),
			ConfigPlanChecks:  planned(map[string]plancheck.ResourceActionType{template: plancheck.ResourceActionUpdate, sandbox: plancheck.ResourceActionNoop}),
			ConfigStateChecks: []statecheck.StateCheck{firstBuild.AddStateValue(template, buildID)},
		}, {
			Config: config("two", `["default", "v1"]`),
			ConfigPlanChecks: planned(map[string]plancheck.ResourceActionType{
				template: plancheck.ResourceActionUpdate, sandbox: plancheck.ResourceActionCreateBeforeDestroy,
			}),
			ConfigStateChecks: []statecheck.StateCheck{rebuilt.AddStateValue(template, buildID)},
		}, {
			Config:            config("one", `["default", "v1"]`),
			ConfigStateChecks: []statecheck.StateCheck{firstBuild.AddStateValue(template, buildID)},
		}, {
			ResourceName: template, ImportState: true, ImportStateId: on.name, ImportStateVerify: true,
			// E2B does not return what a template was built from.
			ImportStateVerifyIgnore: []string{"from_image", "step", "verify", "content_hash", "build_steps", "env"},
		}}
	})
}

func TestAccSandbox(t *testing.T) {
	lifecycle(t, func(_ *testing.T, on target) []resource.TestStep {
		config := func(state, host string) string {
			return on.provider + fmt.Sprintf(`
resource "e2b_sandbox" "test" {
  template      = "base"
  desired_state = %q
  metadata      = { %q = %q }
  files         = { "/home/user/host" = %[4]q }
  network {
    allow_out            = [%[4]q]
    allow_public_traffic = false
  }
}
data "e2b_sandbox" "test" { id = e2b_sandbox.test.id }
data "e2b_sandboxes" "test" { metadata = data.e2b_sandbox.test.metadata }`, state, marker, on.name, host)
		}
		sameID := statecheck.CompareValue(compare.ValuesSame())
		step := func(state, host string) resource.TestStep {
			return resource.TestStep{Config: config(state, host), ConfigStateChecks: []statecheck.StateCheck{
				sameID.AddStateValue(sandbox, tfjsonpath.New("id")),
				has("data."+sandbox, "state", knownvalue.StringExact(state)),
				has("data."+sandbox, "network", knownvalue.ObjectPartial(map[string]knownvalue.Check{
					"allow_out": knownvalue.ListExact([]knownvalue.Check{knownvalue.StringExact(host)}),
					"deny_out":  knownvalue.ListExact([]knownvalue.Check{knownvalue.StringExact("0.0.0.0/0")}),
				})),
				has("data.e2b_sandboxes.test", "ids", knownvalue.ListSizeExact(1)),
			}}
		}
		return []resource.TestStep{
			step("running", "example.com"), step("paused", "example.com"), step("paused", "example.org"), step("running", "example.org"),
			{
				ResourceName: sandbox, ImportState: true, ImportStateVerify: true,
				ImportStateVerifyIgnore: []string{"template", "desired_state", "files", "traffic_access_token"},
			},
		}
	})
}
