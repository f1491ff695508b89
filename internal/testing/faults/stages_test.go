package faults_test

import (
	"fmt"
	"net/http"
	"slices"
	"testing"

	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/fixture"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/registry"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/simulator"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/tftest"
)

var executingCloud = server{"executing cloud", simulator.Config{Execution: &simulator.Execution{}}}

// multiStage copies a file with its version out of a stage, and another out of the image that tool names.
func multiStage(base string, tool func(version int) string) scenario {
	return scenario{
		servers: []server{executingCloud},
		write: func(r *run, version int) {
			r.Write("app/Dockerfile", fmt.Sprintf(
				"FROM %[1]s AS build\nRUN printf %[2]d > /version\nFROM %[1]s\nCOPY --from=build /version /\nCOPY --from=%[3]s /tool /\n",
				base, version, tool(version)))
			r.Config(fixture.Template(`dockerfile = "app/Dockerfile"`))
		},
		// The stage template is not in state, and may exist only beside the template.
		live: func(r *run) []string {
			if _, exists := r.Sim.Template("app"); !exists {
				return r.objectIDs()
			}
			return slices.DeleteFunc(r.objectIDs(), func(id string) bool { return id == r.stageTemplate().ID })
		},
		check: func(r *run, version int) {
			for _, name := range []string{"/version", "/tool"} {
				content, _ := fixture.LaunchedBuild(r.Workspace, "app").Disk.ReadFile(name)
				tftest.Equal(r.T, name, string(content), fmt.Sprint(version))
			}
			tftest.Equal(r.T, "stage builds kept", len(r.stageTemplate().Tags), 1)
		},
	}
}

func (r *run) stageTemplate() simulator.Template {
	return tftest.Only(r.T, "stage template", slices.DeleteFunc(r.templates(), func(t simulator.Template) bool { return t.Name == "app" }))
}

func toolLayer(version int) registry.Layer {
	return registry.NewLayer(registry.File{Path: "/tool", Text: fmt.Sprint(version)})
}

// pushTools returns the names of the images that hold each version of the tool.
func pushTools(images *registry.Registry) func(version int) string {
	var names []string
	for version := range 3 {
		names = append(names, images.Push(fmt.Sprint("tool:", version), registry.Image{Layers: []registry.Layer{toolLayer(version)}}).Name)
	}
	return func(version int) string { return names[version] }
}

// Real builds are slow, so this strikes only the first request of each route that a stage depends on.
func TestExecutedSweepStages(t *testing.T) {
	images := registry.Start(t, registry.Config{})
	s := multiStage(fixture.PushDebian(t, images), pushTools(images))
	s.onlyFaults = []string{"503", "half a reply", "interrupt"}
	s.onlyRoutes = []simulator.Route{
		simulator.RouteRequestBuild, simulator.RouteCreateSandboxV2, simulator.RouteEnvdReadFile,
		simulator.RouteKillSandbox, simulator.RouteDeleteTemplate,
	}
	sweep(t, s)
}

func TestExecutedSweepRegistry(t *testing.T) {
	t.Parallel()
	for name, fault := range map[string]registry.Fault{
		"rate limit":    {Path: "/tool/manifests/", Status: http.StatusTooManyRequests},
		"layer outage":  {Status: http.StatusServiceUnavailable},
		"half a layer":  {Cut: true},
		"corrupt layer": {Corrupt: true},
	} {
		t.Run(name, func(t *testing.T) {
			images := registry.Start(t, registry.Config{})
			s := multiStage(fixture.PushDebian(t, images), pushTools(images))
			r := newRun(t, executingCloud)
			r.Write("provider.tf", fixture.ProviderBlock("max_retries = 0"))
			for _, op := range operations[:2] {
				s.prepare(r, op)
				aimed := fault
				if aimed.Path == "" {
					aimed.Path = toolLayer(op.version).Digest()
				}
				remove := images.Inject(aimed)
				r.TryApply().Fails("/tool:")
				remove()
				tftest.Equal(t, "sandboxes after the fault", len(r.sandboxes()), 0)
				s.recover(r, op)
			}
			images.Inject(registry.Fault{Status: http.StatusServiceUnavailable})
			s.recover(r, operations[2])
		})
	}
}
