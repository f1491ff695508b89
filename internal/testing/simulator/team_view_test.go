package simulator

import "testing"

func TestEachTeamSeesOnlyItsOwn(t *testing.T) {
	eachGeneration(t, func(t *testing.T, generation Generation) {
		a := start(t, Config{Generation: generation})
		other := a.Team(OtherTeamID)
		id := other.SeedSandboxes(1, SandboxSeed{})[0]
		build := other.SeedTemplate(TemplateSeed{Name: "theirs"})
		other.Call("POST", "/volumes", `{"name": "theirs"}`)
		if len(other.Sandboxes()) != 1 || len(other.Volumes()) != 1 || len(a.Sandboxes())+len(a.Volumes())+len(a.Templates()) != 0 {
			t.Error("the seeds are not in the other team alone")
		}
		a.want(404, "", "GET /sandboxes/"+id, "")
		a.want(403, "access", "GET /templates/"+build.TemplateID, "")

		key := other.NewAPIKey()
		a.want(200, "", "GET /teams/"+OtherTeamID+"/metrics", "", "X-API-Key", key)
		a.want(403, "You ("+OtherTeamID+") are not authorized", "GET /teams/"+TeamID+"/metrics", "", "X-API-Key", key)
		a.want(403, "You ("+TeamID+") are not authorized", "GET /teams/"+ProjectID(OtherTeamID)+"/metrics", "")
		a.want(map[Generation]int{Cloud: 200, SelfHosted: 403}[generation], "", "GET /teams/"+ProjectID(TeamID)+"/metrics", "")
	})
}
