package simulator

import (
	"testing"
)

var asAdmin = []string{"X-API-Key", "", "X-Admin-Token", AdminToken, "X-Team-ID", TeamID}

func TestAPIKeysNeedTheAdminToken(t *testing.T) {
	a := selfHosted(t)
	a.want(401, "authorization header is missing", "GET /api-keys", "")
	a.want(401, "authorization header is missing", "GET /teams", "")
	reply := a.want(201, "", "POST /admin/teams/"+TeamID+"/api-keys", `{"name":"ci"}`, asAdmin...)
	key := parse[struct{ ID, Key string }](t, reply)
	a.want(200, "", "GET /volumes", "", "X-API-Key", key.Key)
	a.want(202, "", "PATCH /api-keys/"+key.ID, `{"name":"renamed"}`, asAdmin...)
	a.want(200, `"name":"renamed"`, "GET /api-keys", "", asAdmin...)
	a.want(204, "", "DELETE /api-keys/"+key.ID, "", asAdmin...)
	a.want(404, "id not found", "DELETE /api-keys/"+key.ID, "", asAdmin...)
	a.want(401, "Cannot get the team", "GET /volumes", "", "X-API-Key", key.Key)
}

func TestListingTeamsMintsAKey(t *testing.T) {
	a := selfHosted(t)
	a.want(200, TeamID, "GET /teams", "", "Authorization", "Bearer "+AccessToken)
	equal(t, "the new key", a.APIKeys()[1].Name, "CLI login/configure")
}

func TestBlockedAndBannedTeams(t *testing.T) {
	a := selfHosted(t)
	sb := a.sandbox("")
	a.SetStatus(TeamStatus{Blocked: true, BlockedReason: "unpaid"})
	a.want(403, "team is blocked: unpaid", "POST /sandboxes", `{"templateID":"base"}`)
	a.want(200, "", "GET "+sb, "")
	a.want(204, "", "DELETE "+sb, "")
	a.SetStatus(TeamStatus{Banned: true})
	a.want(403, "team is banned", "GET /v2/sandboxes", "")
}

func TestVolumes(t *testing.T) {
	a := selfHosted(t)
	path := "/volumes/" + parse[created](t, a.want(201, VolumeToken, "POST /volumes", `{"name":"Data"}`)).VolumeID
	a.want(400, "already exists", "POST /volumes", `{"name":"Data"}`)
	a.want(201, "", "POST /volumes", `{"name":"data"}`)
	a.lacks(a.want(200, "", "GET "+path, "").Body.String(), path)
	a.sandbox(`"volumeMounts":[{"name":"Data","path":"/data"}]`)
	a.want(204, "", "DELETE "+path, "")
	equal(t, "volumes left", len(a.Volumes()), 1)
}

func TestSecrets(t *testing.T) {
	a := selfHosted(t)
	a.want(201, `"name":"token"`, "POST /secrets", `{"name":"Token","value":"first","metadata":{"a":"b"}}`)
	a.want(400, "Invalid secrets request", "POST /secrets/token", `{"metadata":{}}`)
	a.want(200, `"currentVersion":2,"metadata":{"a":"b"}`, "POST /secrets/TOKEN", `{"value":"hidden"}`)
	a.lacks("hidden", "/secrets")
	equal(t, "value", a.Secrets()[0].Value, "hidden")
}

func TestMetricsAndLogs(t *testing.T) {
	eachGeneration(t, func(t *testing.T, generation Generation) {
		a := start(t, Config{Generation: generation})
		ids := a.SeedSandboxes(2, SandboxSeed{})
		a.want(200, `"memTotal":536870912`, "GET /sandboxes/"+ids[0]+"/metrics", "")
		a.want(200, `"`+ids[1]+`":{`, "GET /sandboxes/metrics?sandbox_ids="+ids[0]+","+ids[1], "")
		a.lacks("memTotal", "/sandboxes/"+ids[0]+"/metrics?start=1&end=2")

		a.want(204, "", "DELETE /sandboxes/"+ids[0], "")
		a.want(200, "Sandbox killed", "GET /v2/sandboxes/"+ids[0]+"/logs?direction=backward&limit=1", "")
		a.lacks("killed", "/v2/sandboxes/"+ids[0]+"/logs?search=created")

		a.want(200, `"concurrentSandboxes":2`, "GET /teams/"+TeamID+"/metrics", "")
		a.want(200, `"value":2}`, "GET /teams/"+TeamID+"/metrics/max?metric=concurrent_sandboxes", "")
		a.want(403, "You ("+TeamID+") are not authorized", "GET /teams/"+OtherTeamID+"/metrics", "")
	})
}
