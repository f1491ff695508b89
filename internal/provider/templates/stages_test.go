package templates_test

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/fixture"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/registry"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/simulator"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/tftest"
)

// stageRig builds Dockerfiles in which BASE stands for the base image.
type stageRig struct {
	*tftest.Workspace
	registry *registry.Registry
	base     string
}

func newStageRig(t *testing.T) stageRig {
	images := registry.Start(t, registry.Config{})
	base := fixture.PushDebian(t, images)
	return stageRig{tftest.New(t, simulator.Config{Execution: &simulator.Execution{}}), images, base}
}

func (r stageRig) configure(dockerfile, arguments string) stageRig {
	r.Write("app/Dockerfile", strings.ReplaceAll(dockerfile, "BASE", r.base))
	r.Config(fixture.Template("dockerfile = \"app/Dockerfile\"\ncompatibility = \"docker\"\n" + arguments))
	return r
}

// oneStage copies a file with the text out of a stage, to /result.
func oneStage(text string) string {
	return "FROM BASE AS build\nRUN echo " + text + " > /out\nFROM BASE\nCOPY --from=build /out /result\n"
}

const twoStages = `FROM BASE AS left
RUN echo left > /left
FROM BASE AS right
RUN echo right > /right
FROM scratch AS both
COPY --from=left /left /
COPY --from=right /right /
FROM BASE
COPY --from=both / /result/
`

// apply checks how many builds and sandboxes an apply starts, and that it leaves no sandbox.
func (r stageRig) apply(builds, sandboxes int) {
	r.T.Helper()
	buildsBefore, sandboxesBefore := r.Sim.BuildsStarted(), len(r.Sim.AllSandboxes())
	r.TryApply().Succeeds()
	tftest.Equal(r.T, "builds started", r.Sim.BuildsStarted()-buildsBefore, builds)
	tftest.Equal(r.T, "sandboxes started", len(r.Sim.AllSandboxes())-sandboxesBefore, sandboxes)
	tftest.Equal(r.T, "sandboxes left", len(r.Sim.Sandboxes()), 0)
}

func (r stageRig) checkFile(name, want string) {
	r.T.Helper()
	content, err := fixture.LaunchedBuild(r.Workspace, "app").Disk.ReadFile(name)
	if err != nil {
		r.T.Fatal(err)
	}
	tftest.Equal(r.T, name, string(content), want+"\n")
}

func (r stageRig) stageTemplate() simulator.Template {
	r.T.Helper()
	return tftest.Only(r.T, "stage template", slices.DeleteFunc(r.Sim.Templates(), func(t simulator.Template) bool {
		return !strings.HasPrefix(t.Name, "app-tf-stages-")
	}))
}

func (r stageRig) checkNothingIsLeft() {
	r.T.Helper()
	tftest.Equal(r.T, "templates and sandboxes left", len(r.Sim.Templates())+len(r.Sim.Sandboxes()), 0)
}

// killApplyAt kills the CLI during the first request for the route.
func (r stageRig) killApplyAt(route simulator.Route) {
	reached, killed := make(chan struct{}), make(chan struct{})
	r.Sim.Inject(simulator.Fault{Route: route, Drop: true, Before: func(simulator.Request) { close(reached); <-killed }})
	process := r.StartApply()
	<-reached
	process.Kill()
	process.Wait().Fails()
	close(killed)
}

func TestExecutedStageIsBuiltOnlyWhenItsFilesAreMissing(t *testing.T) {
	const settings = "public = true\nkeep_builds = 3\n"
	r := newStageRig(t)
	r.configure(oneStage("one"), settings).apply(2, 1)
	r.checkFile("/result", "one")
	tftest.Equal(t, "the stage's sandbox can reach the internet", r.Sim.AllSandboxes()[0].CanReach("example.com", 443), false)
	tftest.Equal(t, "the stage template is public", r.stageTemplate().Public, false)
	r.Settled()

	r.configure(oneStage("one")+"COPY --from=build /out* /more/\n", settings).apply(1, 1)
	r.configure(oneStage("two"), settings).apply(2, 1)
	r.checkFile("/result", "two")
	tftest.Only(t, "stage tag", slices.Collect(maps.Keys(r.stageTemplate().Tags)))

	r.configure(oneStage("one"), settings).apply(0, 0)
	r.checkFile("/result", "one")
	r.configure(oneStage("one")+"RUN true\n", settings).apply(1, 0)

	r.configure(oneStage("one"), settings+`rebuild_triggers = { week = "2" }`).apply(2, 1)
	tftest.Equal(t, "the stage skips the cache", tftest.Only(t, "stage build", r.stageTemplate().Builds).Request.Force, true)

	r.Write("list.tf", "data \"e2b_templates\" \"all\" {}\noutput \"names\" { value = join(\" \", data.e2b_templates.all.templates[*].name) }")
	r.apply(0, 0)
	tftest.Equal(t, "templates listed", r.Output("names"), "app")

	r.Remove("app")
	r.Destroy()
	r.checkNothingIsLeft()
}

func TestExecutedIndependentStagesBuildAtTheSameTime(t *testing.T) {
	r := newStageRig(t).configure(twoStages, "")
	// Neither stage ends until both have started.
	release := r.Sim.HoldBuilds()
	var started atomic.Int64
	r.Sim.Inject(simulator.Fault{Route: simulator.RouteStartBuild, Times: 2, After: func(simulator.Request) {
		if started.Add(1) == 2 {
			release()
		}
	}})
	r.apply(3, 2)
	r.checkFile("/result/left", "left")
	r.checkFile("/result/right", "right")
}

func TestExecutedStagesBuildUnderAQuotaOfOne(t *testing.T) {
	r := newStageRig(t).configure(twoStages+"FROM BASE\nCOPY --from=3 /result /result\nCOPY --from=left /left /\n", "")
	r.Sim.SetLimits(simulator.Limits{Builds: 1, Sandboxes: 1})
	r.TryApply().Succeeds()
	fixture.CheckBuildCount(r.Workspace, 4)
	r.checkFile("/result/right", "right")
	r.checkFile("/left", "left")
}

func TestExecutedFailedCreateNamesTheStageAndLeavesNothing(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct{ from, to, where string }{
		"a stage fails":        {"echo right > /right", "exit 7", "Dockerfile:4 (RUN) in stage right"},
		"a stage lacks a file": {"--from=right /right", "--from=right /missing", "/missing"},
		"the last stage fails": {"/result/\n", "/result/\nRUN exit 7\n", "Dockerfile:10 (RUN)"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newStageRig(t).configure(strings.Replace(twoStages, test.from, test.to, 1), "")
			r.TryApply().Fails(test.where).Omits("canceled")
			r.checkNothingIsLeft()
		})
	}
}

func TestExecutedKilledApplyCarriesOnWithItsStages(t *testing.T) {
	r := newStageRig(t).configure(oneStage("one"), "")
	r.killApplyAt(simulator.RouteStartBuild)
	r.killApplyAt(simulator.RouteEnvdReadFile)
	fixture.TheSandbox(r.Workspace)
	r.apply(1, 1)
	r.checkFile("/result", "one")
	tftest.Equal(t, "builds requested", len(r.Sim.Requests(simulator.RouteRequestBuild)), 2)

	r.configure(oneStage("two"), "").killApplyAt(simulator.RouteEnvdReadFile)
	r.Destroy()
	r.checkNothingIsLeft()
}

func TestExecutedStageIsReadAgainIfItsSandboxIsLost(t *testing.T) {
	r := newStageRig(t).configure(oneStage("one"), "")
	r.Sim.Inject(simulator.Fault{Route: simulator.RouteEnvdReadFile, Before: func(request simulator.Request) {
		r.Sim.Call(http.MethodDelete, "/sandboxes/"+request.Header.Get("E2b-Sandbox-Id"), "")
	}})
	r.apply(2, 2)
	r.checkFile("/result", "one")
}

func TestExecutedSomeoneElsesTemplateIsNotUsedForStages(t *testing.T) {
	r := newStageRig(t)
	r.configure(oneStage("one"), "").apply(2, 1)
	name := r.stageTemplate().Name
	fixture.CallAsTeammate(r.Workspace, http.MethodDelete, "/templates/"+name, "")
	r.Sim.SeedTemplate(simulator.TemplateSeed{Name: name, Tags: []string{"default"}})

	r.configure(oneStage("two"), "").TryApply().Fails(name, "left alone")
	r.Destroy()
	tftest.Equal(t, "builds of their template", len(fixture.TheTemplate(r.Workspace).Builds), 1)
}

func TestExecutedRegistryAuthGoesOnlyToTheBaseImagesRegistry(t *testing.T) {
	r := newStageRig(t)
	private := registry.Start(t, registry.Config{Login: registry.BasicLogin, Username: "ada", Password: "hunter22"})
	dockerfile := fmt.Sprintf("FROM BASE AS open\nRUN true\nFROM %[1]s AS private\nRUN true\nFROM %[1]s\n", fixture.PushDebian(t, private)) +
		"COPY --from=open /etc/debian_version /a\nCOPY --from=private /etc/debian_version /b\n"
	r.configure(dockerfile, "registry_auth {\nusername = \"ada\"\npassword_wo = \"hunter22\"\n}").apply(3, 2)

	for _, build := range r.stageTemplate().Builds {
		from := *build.Request.FromImage
		tftest.Equal(t, "credentials sent for "+from, build.Request.FromImageRegistry != nil, strings.HasPrefix(from, private.Host+"/"))
	}
	for _, request := range r.registry.Requests() {
		tftest.Equal(t, "login at the other registry", request.Authorization, "")
	}
}

func TestExecutedStageIsBuiltAgainForMoreDisk(t *testing.T) {
	r := newStageRig(t)
	r.configure(oneStage("one"), "").apply(2, 1)
	r.configure(oneStage("one"), "min_free_disk_mb = 2048").apply(1, 0)
	r.configure(oneStage("one")+"COPY --from=build /out* /more/\n", "min_free_disk_mb = 4096").apply(2, 1)
	tftest.Only(t, "stage tag", slices.Collect(maps.Keys(r.stageTemplate().Tags)))
}
