package acceptance_test

import (
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/knownvalue"
	"github.com/hashicorp/terraform-plugin-testing/statecheck"
)

func TestAccSandboxDataSource(t *testing.T) {
	const data = "data.e2b_sandbox.test"
	accept(t, onCloud, func(a *acceptanceTest) {
		a.run(resource.TestStep{
			Config: a.hcl(sandboxConfig + `data "e2b_sandbox" "test" { id = e2b_sandbox.test.id }`),
			ConfigStateChecks: []statecheck.StateCheck{
				agree(data, testSandbox, "template_id"),
				agree(data, testSandbox, "memory_mb"),
				has(data, "metadata."+prefix, knownvalue.StringExact(a.name)),
				has(data, "state", knownvalue.StringExact("running")),
			},
		})
	})
}

func TestAccSandboxesDataSource(t *testing.T) {
	accept(t, onBoth, func(a *acceptanceTest) {
		a.run(resource.TestStep{
			Config: a.hcl(sandboxConfig + `
data "e2b_sandboxes" "test" {
  metadata   = local.labels
  depends_on = [e2b_sandbox.test]
}
output "found" { value = data.e2b_sandboxes.test.ids == tolist([e2b_sandbox.test.id]) }`),
			ConfigStateChecks: []statecheck.StateCheck{isTrue("found"), has("data.e2b_sandboxes.test", "running_count", knownvalue.Int64Exact(1))},
		})
	})
}

// E2B stores events, logs and metrics late, if at all. So the tests below check what there is, and accept an empty list.

func TestAccSandboxEventsDataSource(t *testing.T) {
	accept(t, onCloud, func(a *acceptanceTest) {
		a.needsFeature(events)
		a.run(resource.TestStep{
			Config: a.hcl(sandboxConfig + `
data "e2b_sandbox_events" "test" { sandbox_id = e2b_sandbox.test.id }
output "filtered" { value = alltrue([for event in data.e2b_sandbox_events.test.events : event.sandbox_id == e2b_sandbox.test.id]) }`),
			ConfigStateChecks: []statecheck.StateCheck{isTrue("filtered")},
		})
	})
}

func TestAccSandboxLogsDataSource(t *testing.T) {
	accept(t, onCloud, func(a *acceptanceTest) {
		a.run(resource.TestStep{
			Config: a.hcl(sandboxConfig + `
data "e2b_sandbox_logs" "test" {
  sandbox_id = e2b_sandbox.test.id
  level      = "info"
  limit      = 5
}
output "limited" { value = length(data.e2b_sandbox_logs.test.entries) <= 5 }
output "filtered" { value = !contains(data.e2b_sandbox_logs.test.entries[*].level, "debug") }`),
			ConfigStateChecks: []statecheck.StateCheck{isTrue("limited"), isTrue("filtered")},
		})
	})
}

func TestAccSandboxMetricsDataSource(t *testing.T) {
	accept(t, onCloud, func(a *acceptanceTest) {
		a.run(resource.TestStep{
			Config: a.hcl(sandboxConfig + `
data "e2b_sandbox_metrics" "test" { sandbox_id = e2b_sandbox.test.id }
locals { metrics = data.e2b_sandbox_metrics.test }
output "sized" { value = alltrue([for sample in local.metrics.samples : sample.cpu_count == e2b_sandbox.test.cpu_count]) }
output "has_latest" { value = (local.metrics.latest != null) == (length(local.metrics.samples) > 0) }`),
			ConfigStateChecks: []statecheck.StateCheck{isTrue("sized"), isTrue("has_latest")},
		})
	})
}
