package faults_test

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/e2b-tf/terraform-provider-e2b/internal/simulator"
	"github.com/e2b-tf/terraform-provider-e2b/internal/tftest"
)

// These routes are the same on every generation that has them, so one is swept.
var oneGeneration = []simulator.Generation{simulator.Cloud}

// versioned writes a configuration in which %[1]d is the version.
func versioned(config string) func(*tftest.Workspace, int) {
	return func(w *tftest.Workspace, version int) { w.Config(fmt.Sprintf(config, version)) }
}

func TestSweepSecret(t *testing.T) {
	sweep(t, scenario{
		generations: oneGeneration,
		write: versioned(`
resource "e2b_secret" "token" {
  name             = "token"
  value_wo         = "value-%[1]d"
  value_wo_version = %[1]d
}`),
		live: func(sim *simulator.Server) []string {
			return ids(sim.Secrets(), func(secret simulator.Secret) string { return secret.ID })
		},
		check: func(w *tftest.Workspace, version int) {
			tftest.Equal(w.T, "value", tftest.Only(w.T, "secret", w.Sim.Secrets()).Value, fmt.Sprint("value-", version))
		},
	})
}

func TestSweepVolume(t *testing.T) {
	sweep(t, scenario{
		generations: oneGeneration,
		// All that can change in place is force_destroy, which makes no call.
		write: func(w *tftest.Workspace, _ int) { w.Config(`resource "e2b_volume" "data" { name = "data" }`) },
		live: func(sim *simulator.Server) []string {
			return ids(sim.Volumes(), func(volume simulator.Volume) string { return volume.ID })
		},
	})
}

func TestSweepWebhook(t *testing.T) {
	sweep(t, scenario{
		generations: oneGeneration,
		write: versioned(`
resource "e2b_webhook" "audit" {
  name                        = "audit"
  url                         = "https://example.com/e2b"
  events                      = ["sandbox.lifecycle.killed"]
  signature_secret_wo         = "secret-%[1]d"
  signature_secret_wo_version = %[1]d
}`),
		live: func(sim *simulator.Server) []string {
			return ids(sim.Webhooks(), func(webhook simulator.Webhook) string { return webhook.ID })
		},
		check: func(w *tftest.Workspace, version int) {
			tftest.Equal(w.T, "secret", tftest.Only(w.T, "webhook", w.Sim.Webhooks()).Secret, fmt.Sprint("secret-", version))
		},
	})
}

func TestSweepAPIKey(t *testing.T) {
	sweep(t, scenario{
		generations: []simulator.Generation{simulator.SelfHosted},
		write: func(w *tftest.Workspace, version int) {
			w.Env["E2B_ADMIN_TOKEN"], w.Env["E2B_TEAM_ID"] = simulator.AdminToken, simulator.TeamID
			w.Config(fmt.Sprintf(`resource "e2b_api_key" "ci" { name = "ci-%d" }`, version))
		},
		live: func(sim *simulator.Server) []string {
			return ids(sim.APIKeys()[1:], func(key simulator.Key) string { return key.ID })
		},
		check: func(w *tftest.Workspace, version int) {
			key := tftest.Only(w.T, "new key", w.Sim.APIKeys()[1:])
			tftest.Equal(w.T, "name and key", []string{key.Name, key.Value}, []string{fmt.Sprint("ci-", version), w.Attr("e2b_api_key.ci", "key")})
		},
	})
}

func TestSweepSnapshot(t *testing.T) {
	for kind, name := range map[string]string{"named": `"snap"`, "nameless": "null"} {
		t.Run(kind, func(t *testing.T) {
			sweep(t, scenario{
				generations: oneGeneration,
				write: func(w *tftest.Workspace, _ int) {
					if len(w.Sim.Sandboxes()) == 0 {
						w.Sim.SeedSandboxes(1, simulator.SandboxSeed{})
					}
					w.Config(fmt.Sprintf("resource \"e2b_snapshot\" \"snap\" {\n  sandbox_id = %q\n  name = %s\n}", sandboxIDs(w.Sim)[0], name))
				},
				live: templateIDs,
				check: func(w *tftest.Workspace, _ int) {
					snapshot := tftest.Only(w.T, "snapshot", w.Sim.Templates())
					tftest.Equal(w.T, "what it launches", snapshot.Launches["default"], tftest.Only(w.T, "build", snapshot.Builds).ID)
				},
			})
		})
	}
}

func TestSweepTemplateTag(t *testing.T) {
	buildOf := func(w *tftest.Workspace, version int) string {
		tag := fmt.Sprint("v", version)
		build, exists := w.Sim.Launches("app:" + tag)
		if !exists {
			build = w.Sim.SeedTemplate(simulator.TemplateSeed{Name: "app", Tags: []string{tag}})
		}
		return build.ID
	}
	sweep(t, scenario{
		generations: oneGeneration,
		write: func(w *tftest.Workspace, version int) {
			w.Config(fmt.Sprintf("resource \"e2b_template_tag\" \"prod\" {\n  template = \"app\"\n  tag = \"prod\"\n  build_id = %q\n}", buildOf(w, version)))
		},
		live: func(sim *simulator.Server) []string {
			template, _ := sim.Template("app")
			tags := slices.DeleteFunc(slices.Collect(maps.Keys(template.Tags)), func(tag string) bool { return tag == "v1" || tag == "v2" })
			return ids(tags, func(tag string) string { return template.ID + ":" + tag })
		},
		check: func(w *tftest.Workspace, version int) {
			build, _ := w.Sim.Launches("app:prod")
			tftest.Equal(w.T, "build of prod", build.ID, buildOf(w, version))
		},
	})
}
