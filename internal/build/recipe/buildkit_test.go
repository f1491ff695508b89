//go:build unix

package recipe_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/e2b-tf/terraform-provider-e2b/internal/build/recipe"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/recipetest"
)

func TestBuildsWhatBuildKitBuilt(t *testing.T) {
	for _, c := range recipetest.Cases(t) {
		t.Run(c.Name, func(t *testing.T) {
			spec := recipe.Spec{DockerfilePath: c.Write(t, t.TempDir()), BuildArgs: c.BuildArgs, Target: c.Target}
			if c.Docker.Error {
				if got := problemOf(t, spec).Detail; !strings.HasPrefix(got, fmt.Sprintf("%s:%d", c.Dockerfile, c.Docker.Line)) {
					t.Errorf("got %q, want line %d", got, c.Docker.Line)
				}
				return
			}
			b := build(t, spec)
			c.Check(t, recipetest.Build{FromImage: b.recipe.FromImage, StartCmd: b.recipe.StartCmd, Env: b.recipe.Env, Machine: b.Machine, Runs: b.runs})
		})
	}
}
