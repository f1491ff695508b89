package acceptance_test

import (
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/compare"
	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/knownvalue"
	"github.com/hashicorp/terraform-plugin-testing/plancheck"
	"github.com/hashicorp/terraform-plugin-testing/statecheck"
	"github.com/hashicorp/terraform-plugin-testing/tfjsonpath"
)

func TestAccVolumeResource(t *testing.T) {
	const volume = "e2b_volume.test"
	accept(t, onCloud, func(a *acceptanceTest) {
		a.needsFeature(volumes)
		config := func(forceDestroy bool) string {
			return a.hcl(`
resource "e2b_volume" "test" {
  name          = local.name
  force_destroy = %t
}`, forceDestroy)
		}
		a.run(
			resource.TestStep{Config: config(false), ConfigStateChecks: []statecheck.StateCheck{has(volume, "name", knownvalue.StringExact(a.name))}},
			resource.TestStep{Config: config(true), ConfigPlanChecks: plans(volume, plancheck.ResourceActionUpdate)},
			importStep(volume, "force_destroy"),
		)
	})
}

func TestAccVolumesDataSource(t *testing.T) {
	accept(t, onCloud, func(a *acceptanceTest) {
		a.needsFeature(volumes)
		a.run(resource.TestStep{
			Config: a.hcl(`
resource "e2b_volume" "test" { name = local.name }
data "e2b_volumes" "test" { depends_on = [e2b_volume.test] }
output "names" { value = [for volume in data.e2b_volumes.test.volumes : volume.name if volume.id == e2b_volume.test.id] }`),
			ConfigStateChecks: []statecheck.StateCheck{statecheck.ExpectKnownOutputValue("names", listOf(a.name))},
		})
	})
}

func TestAccSecretResource(t *testing.T) {
	const secret = "e2b_secret.test"
	accept(t, onCloud, func(a *acceptanceTest) {
		a.needsFeature(secrets)
		rotated := statecheck.CompareValue(compare.ValuesDiffer())
		write := func(version int, action plancheck.ResourceActionType) resource.TestStep {
			return resource.TestStep{
				Config: a.hcl(`
resource "e2b_secret" "test" {
  name             = local.name
  value_wo         = "value-%[1]d"
  value_wo_version = %[1]d
  metadata         = { round = "%[1]d" }
}`, version),
				ConfigPlanChecks: plans(secret, action),
				ConfigStateChecks: []statecheck.StateCheck{
					rotated.AddStateValue(secret, tfjsonpath.New("current_version")),
					has(secret, "value_wo", knownvalue.Null()),
					has(secret, "placeholder", knownvalue.StringExact("${e2b.secrets."+a.name+"}")),
				},
			}
		}
		a.run(write(1, plancheck.ResourceActionCreate), write(2, plancheck.ResourceActionUpdate), importStep(secret, "value_wo_version"))
	})
}

func TestAccWebhookResource(t *testing.T) {
	const webhook = "e2b_webhook.test"
	accept(t, onCloud, func(a *acceptanceTest) {
		a.needsFeature(webhooks)
		// It is never enabled, since it would send out the events of all the team's sandboxes.
		subscribe := func(event string, version int, action plancheck.ResourceActionType) resource.TestStep {
			return resource.TestStep{
				Config: a.hcl(`
resource "e2b_webhook" "test" {
  name    = local.name
  url     = "https://example.com/${local.name}"
  events  = [%q]
  enabled = false

  signature_secret_wo         = sha256("${local.name}-%[2]d")
  signature_secret_wo_version = %[2]d
}`, event, version),
				ConfigPlanChecks:  plans(webhook, action),
				ConfigStateChecks: []statecheck.StateCheck{has(webhook, "events", listOf(event)), has(webhook, "signature_secret_wo", knownvalue.Null())},
			}
		}
		a.run(
			subscribe("sandbox.lifecycle.created", 1, plancheck.ResourceActionCreate),
			subscribe("sandbox.lifecycle.killed", 2, plancheck.ResourceActionUpdate),
			importStep(webhook, "signature_secret_wo_version"),
		)
	})
}

func TestAccAPIKeyResource(t *testing.T) {
	const key = "e2b_api_key.test"
	accept(t, onSelfHosted, func(a *acceptanceTest) {
		a.needsFeature(adminToken)
		sameKey := statecheck.CompareValue(compare.ValuesSame())
		named := func(name string, action plancheck.ResourceActionType) resource.TestStep {
			return resource.TestStep{
				Config:           a.hcl(`resource "e2b_api_key" "test" { name = %q }`, name),
				ConfigPlanChecks: plans(key, action),
				ConfigStateChecks: []statecheck.StateCheck{
					sameKey.AddStateValue(key, tfjsonpath.New("masked_key")),
					has(key, "key", knownvalue.NotNull()),
				},
			}
		}
		a.run(named(a.name, plancheck.ResourceActionCreate), named(a.name+"-renamed", plancheck.ResourceActionUpdate), importStep(key, "key"))
	})
}
