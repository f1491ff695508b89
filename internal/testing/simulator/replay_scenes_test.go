package simulator

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/reference"
)

// scene is what a recording needs beyond its own exchanges.
type scene struct {
	// setUp does what was done before the recording began.
	setUp func(*replayer, reference.Recording)
	// before does, ahead of an exchange, what went unrecorded.
	before map[int]func(*replayer)
	// unlike matches the paths in a reply that cannot agree, by exchange. The
	// status and the rest of the reply are still compared.
	unlike map[int]string
}

func keyOf(digit string) string { return "e2b_" + strings.Repeat(digit, 40) }

func recordedConfig() Config {
	return Config{Generation: SelfHosted, Teams: []Team{
		{Slug: "big", APIKey: keyOf("c"), Limits: Limits{Sandboxes: 1000, Builds: 1000}},
		{Slug: "tiny", APIKey: keyOf("d"), Limits: Limits{Sandboxes: 2, Builds: 2}},
		{Slug: "blocked", APIKey: keyOf("e"), Status: TeamStatus{Blocked: true, BlockedReason: "seeded as blocked"}},
		{Slug: "banned", APIKey: keyOf("f"), Status: TeamStatus{Banned: true}},
	}}
}

// scriptStandIns gives the recordings' commands the effects that they had.
func scriptStandIns(sim *Server) {
	for _, n := range []int{1, 2, 3, 5, 20} {
		sim.Script(Script{Contains: fmt.Sprint("sleep ", n), Duration: time.Duration(n) * time.Second})
		sim.Script(Script{Contains: fmt.Sprint("exit ", n), ExitCode: n})
	}
	sim.Script(Script{Contains: "seq 149", Stdout: strings.Repeat("line\n", 149)})
	sim.Script(Script{Contains: "echo $A", Stdout: "b\n", Stderr: "warn\n"})
	sim.Script(Script{Contains: "echo no", Stdout: "no\n", ExitCode: 3})
	sim.Script(Script{Contains: "kill -9", ExitCode: -1})
}

func (r *replayer) call(key, method, path, body string) created {
	reply := r.sim.Call(method, path, body, "X-API-Key", key)
	if reply.Status >= 300 {
		r.t.Fatalf("setting up: %s %s: %s", method, path, reply.Body)
	}
	var ids created
	_ = json.Unmarshal([]byte(reply.Body), &ids) // Some replies have no body.
	return ids
}

// segment returns a part of a recorded path, counted from zero.
func segment(recording reference.Recording, exchange, index int) string {
	return strings.Split(recording.Exchanges[exchange].Request.Path, "/")[index+1]
}

var scenes = map[string]scene{
	"admin-api-keys": {
		setUp: func(r *replayer, recording reference.Recording) {
			r.ids[segment(recording, 2, 2)] = OtherTeamID
			r.call(OtherTeamAPIKey, "GET", "/volumes", "")
		},
		// The seeded key was made and last used long before.
		unlike: map[int]string{10: "^/0/(createdAt|lastUsed)$"},
	},
	"envd-commands-and-files": {setUp: func(r *replayer, _ reference.Recording) {
		r.headers.Set("E2b-Sandbox-Id", r.call(APIKey, "POST", "/sandboxes", `{"templateID":"base"}`).SandboxID)
		r.headers.Set("E2b-Sandbox-Port", "49983")
	}},
	"feature-flags-off": {
		setUp: func(r *replayer, _ reference.Recording) {
			r.call(APIKey, "POST", "/volumes", `{"name":"vol_1"}`)
			r.sim.SetFeatures(Features{NoNetworkRules: true, NoEgressProxy: true, NoIAM: true, NoSecrets: true, NoVolumes: true})
		},
	},
	"sandbox-create-errors": {setUp: func(r *replayer, _ reference.Recording) {
		r.call(APIKey, "POST", "/volumes", `{"name":"data"}`)
	}},
	"sandbox-expiry-after-resume": {setUp: func(r *replayer, _ reference.Recording) {
		r.sim.SeedTemplate(TemplateSeed{Name: "app"})
	}},
	"sandbox-list-filters": {before: map[int]func(*replayer){
		// The filter is the second sandbox's own start, to the microsecond.
		20: func(r *replayer) {
			r.ids["2026-12-25T04%3A27%3A34.753653Z"] = r.sim.Sandboxes()[1].StartedAt.Format(time.RFC3339Nano)
		},
	}},
	"sandbox-list-pagination": {setUp: func(r *replayer, _ reference.Recording) {
		for n := range 105 {
			body := fmt.Sprintf(`{"templateID":"base","timeout":600,"metadata":{"n":"%d"}}`, n)
			if id := r.call(keyOf("c"), "POST", "/sandboxes", body).SandboxID; n%10 == 0 {
				r.call(keyOf("c"), "POST", "/sandboxes/"+id+"/pause", "")
			}
		}
	}},
	"snapshots": {before: map[int]func(*replayer){
		// The two sandboxes that probed the snapshots no longer block their
		// deletion, so they must have been killed off the record.
		31: func(r *replayer) {
			for _, probe := range r.sim.Sandboxes() {
				r.call(APIKey, "DELETE", "/sandboxes/"+probe.ID, "")
			}
		},
	}},
	"teams": {
		setUp: func(r *replayer, recording reference.Recording) { r.ids[segment(recording, 4, 1)] = TeamID },
		// The seeded key was made long before.
		unlike: map[int]string{3: "^/0/createdAt$"},
	},
	"template-aliases": {setUp: func(r *replayer, recording reference.Recording) {
		hidden := r.call(OtherTeamAPIKey, "POST", "/v3/templates", `{"name":"hidden"}`)
		r.call(OtherTeamAPIKey, "POST", hidden.startPath(), `{"fromImage":"debian"}`)
		r.ids[segment(recording, 15, 2)] = hidden.TemplateID
	}},
	"template-build": {before: map[int]func(*replayer){
		8: func(r *replayer) {
			path := r.sim.Requests(RouteUploadURL)[0].Path
			upload(r.t, r.sim, path, archive(r.t, file("a", "")))
		},
	}},
	"template-list-paging": {setUp: func(r *replayer, _ reference.Recording) {
		for n := range 103 + 3 { // The last three ask for t000 again.
			r.call(keyOf("c"), "POST", "/v3/templates", fmt.Sprintf(`{"name":"t%03d"}`, n*(1-n/103)))
		}
	}},
	// The template "base" was made long before.
	"template-public": {unlike: map[int]string{12: "^/0/(createdAt|updatedAt)$"}},
	"validation-error-as-401": {setUp: func(r *replayer, recording reference.Recording) {
		build := r.call(APIKey, "POST", "/v3/templates", `{"name":"app"}`)
		r.ids[segment(recording, 0, 1)], r.ids[segment(recording, 0, 3)] = build.TemplateID, build.BuildID
	}},
}
