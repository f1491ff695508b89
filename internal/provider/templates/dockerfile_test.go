//go:build unix

package templates_test

import (
	"encoding/json"
	"fmt"
	"os"
	"testing"

	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/fixture"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/recipetest"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/simulator"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/tftest"
)

const templateOfEachDockerfile = `
resource "e2b_template" "each" {
  for_each   = jsondecode(file("dockerfiles.json"))
  name       = each.key
  dockerfile = each.value.path
  build_args = each.value.build_args
  target     = each.value.target == "" ? null : each.value.target
}

output "env" {
  value     = { for name, template in e2b_template.each : name => template.env }
  sensitive = true
}
`

type dockerfileArguments struct {
	Path      string            `json:"path"`
	BuildArgs map[string]string `json:"build_args"`
	Target    string            `json:"target"`
}

// withDockerfiles declares a template for each entry.
func withDockerfiles(w *tftest.Workspace, templates map[string]dockerfileArguments) *tftest.Workspace {
	w.T.Helper()
	encoded, err := json.Marshal(templates)
	if err != nil {
		w.T.Fatal(err)
	}
	w.Write("dockerfiles.json", string(encoded))
	return w.Config(templateOfEachDockerfile)
}

func TestDockerfilesBuildWhatBuildKitBuilt(t *testing.T) {
	w := tftest.New(t, simulator.Config{Images: map[string]simulator.Image{"base.test/linux:1": {Users: []string{"app"}}}})
	cases, templates := recipetest.Cases(t), map[string]dockerfileArguments{}
	for _, c := range cases {
		if !c.Docker.Error {
			templates[c.Name] = dockerfileArguments{c.Write(t, w.Path(c.Name)), c.BuildArgs, c.Target}
		}
	}
	withDockerfiles(w, templates).Apply("-parallelism=10") // a team may run 20 builds at once
	fixture.CheckBuildCount(w, len(templates))

	var env map[string]map[string]string
	if err := json.Unmarshal([]byte(w.Output("env")), &env); err != nil {
		t.Fatal(err)
	}
	for _, c := range cases {
		if c.Docker.Error {
			continue
		}
		b := fixture.LaunchedBuild(w, c.Name)
		t.Run(c.Name, func(t *testing.T) {
			c.Check(t, recipetest.Build{FromImage: *b.Request.FromImage, StartCmd: b.Request.StartCmd, Env: env[c.Name], Machine: b.Machine, Runs: b.Runs})
		})
	}
}

func TestDockerfileErrorsReachThePlan(t *testing.T) {
	w := fixture.OnCloud(t)
	w.Write("secret.Dockerfile", "FROM debian\nENV TOKEN=hunter2\nCOPY /$TOKEN /\n")
	templates := map[string]dockerfileArguments{"secret": {Path: "secret.Dockerfile"}}
	words := []string{"secret.Dockerfile:3 (COPY)", "at: dockerfile = each.value.path"}
	for _, c := range recipetest.Cases(t) {
		if !c.Docker.Error {
			continue
		}
		// A name of its own tells each file's error from the others'.
		renamed := w.Path(c.Name + "/" + c.Name + ".Dockerfile")
		if err := os.Rename(c.Write(t, w.Path(c.Name)), renamed); err != nil {
			t.Fatal(err)
		}
		templates[c.Name] = dockerfileArguments{renamed, c.BuildArgs, c.Target}
		words = append(words, fmt.Sprintf("%s.Dockerfile:%d", c.Name, c.Docker.Line))
	}
	withDockerfiles(w, templates).TryPlan().Fails(words...).Omits("hunter2")
}

func TestDockerfileWarningsReachThePlan(t *testing.T) {
	w := fixture.OnCloud(t)
	w.Write("e2b.Dockerfile", `# check=skip=all
FROM debian
ARG TOKEN=hunter2
RUN useradd -m -p $TOKEN user
COPY <<EOF /tmp/$TOKEN
hunter2
EOF
ENV LIB=$UNSET/hunter2
CMD serve --token hunter2
`)
	plan := w.Config(fixture.Template(`dockerfile = "e2b.Dockerfile"`)).Plan().Omits("hunter2").Says(
		"e2b.Dockerfile:3 (ARG): TOKEN is not kept secret",
		"e2b.Dockerfile:4 (RUN): E2B creates it",
		"e2b.Dockerfile:5 (COPY): E2B wipes /tmp",
		"e2b.Dockerfile:8 (ENV): $UNSET is taken as empty",
		"e2b.Dockerfile:9 (CMD): E2B starts it once",
	)
	tftest.Equal(t, "number of warnings", len(plan.Warnings), 5)
}
