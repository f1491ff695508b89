package simulator

import (
	"strings"
	"testing"
	"time"
)

func TestABadStatusParameterIs401(t *testing.T) {
	a := selfHosted(t)
	a.want(401, "number must be at most 100", "GET "+a.request("app").statusPath()+"?limit=101", "")
}

func TestTheBuildQuotaCountsUnstartedBuilds(t *testing.T) {
	a := start(t, Config{Generation: SelfHosted, Limits: Limits{Builds: 1}})
	a.request("one")
	a.want(429, "concurrent template builds (1)", "POST /v3/templates", `{"name":"one:v2"}`)
	waiting := a.request("one")
	a.Advance(41 * time.Minute)
	a.want(200, "build is in waiting state for too long", "GET "+waiting.statusPath(), "")
	a.request("two")
}

func TestAMistakenStartIs500AndFailsTheBuild(t *testing.T) {
	a := selfHosted(t)
	build := a.request("app")
	a.want(500, "must specify either fromImage or fromTemplate", "POST "+build.startPath(), `{}`)
	a.want(400, "build is not in waiting state", "POST "+build.startPath(), `{"fromImage":"debian"}`)
	a.want(200, `"status":"error"`, "GET /templates/"+build.TemplateID, "")

	build = a.buildWith("app", `{"fromTemplate":"absent"}`)
	a.want(200, `"message":"template 'absent' not found","step":"base"`, "GET "+build.statusPath(), "")
	build.BuildID = TeamID
	a.want(400, "not found", "GET "+build.statusPath(), "")
}

func TestRequestingAnExistingNameTakesItOver(t *testing.T) {
	a := selfHosted(t)
	release := a.HoldBuilds()
	running, aside := a.build("app"), a.build("app:aside")
	unstarted := a.request("app")
	last := a.build("APP")
	equal(t, "template", last.TemplateID, running.TemplateID)
	a.Advance(time.Second)
	release()
	equal(t, "unstarted", a.result(unstarted).Error, "The build was canceled because it was superseded by a newer one.")
	equal(t, "running", a.result(running).Error, "build was cancelled")
	equal(t, "the others", []BuildStatus{a.result(aside).Status, a.result(last).Status}, []BuildStatus{Ready, Ready})

	a.want(201, `"snapshotID":"acme/app:default"`, "POST "+a.sandbox("")+"/snapshots", `{"name":"app"}`)
	launched, _ := a.Launches("app")
	equal(t, "memory of the snapshot that took the tag", launched.MemoryMB, 512)
}

func TestTheLoserOfARaceForANameGets403(t *testing.T) {
	a := selfHosted(t)
	a.Inject(Fault{Before: func(Request) { a.Call("POST", "/v3/templates", `{"name":"app"}`) }})
	a.want(403, "Alias 'app' already used", "POST /v3/templates", `{"name":"app"}`)
	a.request("app")
}

func TestThreeReadsDisagreeAboutTheCurrentBuild(t *testing.T) {
	a := selfHosted(t)
	a.build("app:v1")
	a.want(200, `"buildID":"00000000-0000-0000-0000-000000000000","buildStatus":"waiting"`, "GET /v2/templates", "")
	ready := a.build("app")
	failed := a.build("app", step("EXPOSE", "80"))
	a.want(200, `"tag":"default","buildID":"`+failed.BuildID, "GET /templates/app/tags", "")
	a.want(200, `"buildID":"`+ready.BuildID+`","buildStatus":"error"`, "GET /v2/templates", "")
	template, _ := a.Template("app")
	equal(t, "points to", template.Tags["default"], failed.BuildID)
	equal(t, "launches", template.Launches["default"], ready.BuildID)
}

func TestTagsAndPromotion(t *testing.T) {
	a := selfHosted(t)
	first, second := a.build("app:one"), a.build("app:two")
	reference := func(c created) string { return c.TemplateID + ":" + c.BuildID }
	a.want(404, "tag 'default' does not exist for template 'acme/app'", "POST /sandboxes", `{"templateID":"app"}`)
	a.want(201, "", "POST /sandboxes", `{"templateID":"`+reference(second)+`"}`)
	a.want(201, first.BuildID, "POST /templates/tags", `{"target":"`+reference(first)+`","tags":["default"]}`)
	a.want(201, "", "POST /sandboxes", `{"templateID":"app"}`)

	a.want(400, "Cannot delete the 'default' tag", "DELETE /templates/tags", `{"name":"app","tags":["one","default"]}`)
	a.want(204, "", "DELETE /templates/tags", `{"name":"app","tags":["two","absent"]}`)
	a.lacks(second.BuildID, "/templates/"+first.TemplateID)
	a.want(404, "not found", "POST /templates/tags", `{"target":"`+reference(second)+`","tags":["back"]}`)
	a.want(404, "not found", "POST /templates/tags", `{"target":"`+reference(a.request("app:waiting"))+`","tags":["early"]}`)
	a.want(409, "is already used", "POST /v3/templates", `{"name":"`+first.TemplateID+`"}`)
}

func TestNamesAndSizes(t *testing.T) {
	a := selfHosted(t)
	a.want(202, `"names":["acme/app"],"aliases":["app"],"tags":["v1.0"]`, "POST /v3/templates", `{"name":" App:default ","tags":["V1.0","v1.0"]}`)
	for body, complaint := range map[string]string{
		`{"name":"a.b"}`: "Invalid name: invalid template ID: a.b",
		`{"name":"` + strings.Repeat("x", 129) + `"}`: "maximum string length is 128",
		`{"name":"a","tags":["` + TeamID + `"]}`:      "tag cannot be a UUID",
		`{"name":"a","cpuCount":3}`:                   "1 or an even number",
		`{"name":"a","cpuCount":10}`:                  "can't be higher than 8",
		`{"name":"a","memoryMB":126}`:                 "number must be at least 128",
		`{"name":"a","memoryMB":513}`:                 "divisible by 2",
		`{"name":"a","memoryMB":8194}`:                "can't be higher than 8192 MiB",
	} {
		a.want(400, complaint, "POST /v3/templates", body)
	}
}

func TestWhichRoutesTakeANameAndWhose(t *testing.T) {
	a := selfHosted(t)
	a.request("app:v1")
	base, _ := a.Template("base")
	a.want(404, "Template app not found", "GET /templates/app", "")
	a.want(404, "no rows in result set", "GET /templates/app/files/"+strings.Repeat("a", 64), "")
	a.want(200, "", "GET /templates/aliases/acme%2Fapp", "")
	a.want(400, "must match your team 'acme'", "GET /templates/aliases/other%2Fbase", "")
	a.want(403, "this template alias", "GET /templates/aliases/base", "")
	a.want(403, "", "GET /templates/"+base.ID, "")
	a.request("base")
	a.want(404, "template 'acme/base'", "POST /sandboxes", `{"templateID":"base"}`)
	a.want(204, "", "DELETE /templates/app:v1", "")
	a.want(404, "template 'app' not found", "DELETE /templates/app", "")
}

func TestPublishing(t *testing.T) {
	a := selfHosted(t)
	id := a.build("app").TemplateID
	a.want(200, `{"names":["acme/app"]}`, "PATCH /v2/templates/app", `{"public":true}`)
	a.want(202, `"public":true`, "POST /v3/templates", `{"name":"app"}`)
	a.want(200, "", "PATCH /templates/"+id, `{"public":true}`)
	a.want(200, `{"names":["acme/app","`+id+`"]}`, "PATCH /v2/templates/app", `{"public":false}`)
}

func TestDeletingATemplate(t *testing.T) {
	a := selfHosted(t)
	finished := a.build("app")
	sb := "/sandboxes/" + a.SeedSandboxes(1, SandboxSeed{Template: "app"})[0]
	a.want(400, "running sandboxes using it", "DELETE /templates/app", "")
	a.want(204, "", "DELETE "+sb, "")
	a.HoldBuilds()
	unfinished := a.build("app")
	a.want(204, "", "DELETE /templates/app", "")
	a.want(200, `"status":"ready"`, "GET "+finished.statusPath(), "")
	a.want(400, "not found", "GET "+unfinished.statusPath(), "")
	equal(t, "templates", len(a.Templates()), 0)
	equal(t, "builds started", a.BuildsStarted(), 2)
}

func TestBuildLogsArePagedEvenWhenFinished(t *testing.T) {
	a := selfHosted(t)
	a.Script(Script{Contains: "make", Stdout: strings.Repeat("line\n", 150), ExitCode: 2})
	path := "GET " + a.build("app", step("RUN", "make")).statusPath()
	type status struct{ LogEntries []struct{ Message string } }
	first := a.want(200, `"message":"failed to run command 'make': exit status 2","step":"1","logEntries":null`, path, "")
	equal(t, "first page", len(parse[status](t, first).LogEntries), 100)
	second := a.want(200, `"step":"1","logEntries":[{`, path+"?logsOffset=100", "")
	equal(t, "second page", len(parse[status](t, second).LogEntries), 54)
}
