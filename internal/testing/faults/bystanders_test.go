package faults_test

import (
	"fmt"
	"maps"
	"net/http"
	"slices"

	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/simulator"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/tftest"
)

// seedBystanders gives both teams objects of every kind that Terraform does not make, and remembers how they are.
func (r *run) seedBystanders(generation simulator.Generation) {
	for _, team := range []string{simulator.TeamID, simulator.OtherTeamID} {
		team := r.Sim.Team(team)
		post := func(path, body string) {
			if reply := team.Call(http.MethodPost, path, body); reply.Status/100 != 2 {
				r.T.Fatalf("POST %s answered %d: %s", path, reply.Status, reply.Body)
			}
		}
		team.SeedTemplate(simulator.TemplateSeed{Name: "bystander", Tags: []string{"default", "prod"}})
		team.SeedSandboxes(1, simulator.SandboxSeed{Template: "bystander", Paused: true})
		running := team.SeedSandboxes(2, simulator.SandboxSeed{Metadata: map[string]string{"app": "chat"}})
		post("/sandboxes/"+running[0]+"/snapshots", `{}`)
		post("/volumes", `{"name": "bystander"}`)
		post("/secrets", `{"name": "bystander", "value": "theirs"}`)
		if generation == simulator.Cloud {
			post("/events/webhooks", `{"name": "bystander", "url": "https://example.com/e2b", "events": ["sandbox.lifecycle.killed"], "signatureSecret": "theirs"}`)
		}
	}
	r.bystanders = r.describeObjects()
}

// checkBystanders fails the test if an object that Terraform did not make was changed or lost.
func (r *run) checkBystanders(when string) {
	now := r.describeObjects()
	maps.DeleteFunc(now, func(id, _ string) bool { return !r.isBystander(id) })
	tftest.Equal(r.T, "what Terraform did not make, "+when, now, r.bystanders)
}

// describeObjects describes every object of both teams, by ID, with each field whose change a user would notice.
func (r *run) describeObjects() map[string]string {
	objects := map[string]string{}
	for _, team := range []string{simulator.TeamID, simulator.OtherTeamID} {
		team := r.Sim.Team(team)
		for _, s := range team.Sandboxes() {
			objects[s.ID] = fmt.Sprint(s.State, s.StartedAt, s.EndAt, s.InForce.AllowOut, s.InForce.DenyOut, len(s.Writes), len(s.Commands), len(s.Losses))
		}
		for _, t := range slices.DeleteFunc(team.Templates(), isUnreachable) {
			objects[t.ID] = fmt.Sprint(t.Names, t.Public, t.Tags, len(t.Builds))
		}
		for _, volume := range team.Volumes() {
			objects[volume.ID] = fmt.Sprint(volume)
		}
		for _, secret := range team.Secrets() {
			objects[secret.ID] = fmt.Sprint(secret)
		}
		for _, webhook := range team.Webhooks() {
			objects[webhook.ID] = fmt.Sprint(webhook)
		}
	}
	for _, key := range r.Sim.APIKeys() {
		objects[key.ID] = key.Name
	}
	return objects
}

// isUnreachable reports whether a template was left by a failed snapshot without a name.
// No route returns its ID, so no client can delete it.
func isUnreachable(t simulator.Template) bool {
	return t.SnapshotOf != "" && len(t.Names) == 0 && len(t.Launches) == 0
}

func (r *run) isBystander(id string) bool {
	_, seeded := r.bystanders[id]
	return seeded
}

// The methods below return the team's objects without the bystanders.

func (r *run) sandboxes() []simulator.Sandbox {
	return slices.DeleteFunc(r.Sim.Sandboxes(), func(s simulator.Sandbox) bool { return r.isBystander(s.ID) })
}

func (r *run) templates() []simulator.Template {
	return slices.DeleteFunc(r.Sim.Templates(), func(t simulator.Template) bool { return r.isBystander(t.ID) || isUnreachable(t) })
}

func (r *run) secrets() []simulator.Secret {
	return slices.DeleteFunc(r.Sim.Secrets(), func(s simulator.Secret) bool { return r.isBystander(s.ID) })
}

func (r *run) webhooks() []simulator.Webhook {
	return slices.DeleteFunc(r.Sim.Webhooks(), func(w simulator.Webhook) bool { return r.isBystander(w.ID) })
}

func (r *run) apiKeys() []simulator.Key {
	return slices.DeleteFunc(r.Sim.APIKeys(), func(k simulator.Key) bool { return r.isBystander(k.ID) })
}

// objectIDs returns the IDs of all of them, of every kind.
func (r *run) objectIDs() []string {
	return slices.DeleteFunc(slices.Collect(maps.Keys(r.describeObjects())), r.isBystander)
}
