package templates_test

import (
	"testing"

	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/fixture"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/tftest"
)

const copiesTheModule = `dockerfile_content = "FROM debian:12\nCOPY . /app\nCOPY *.* /top/"` + "\ncontext = path.module\n"

func TestASavedPlanAndTheLogAreLeftOutWhateverTheirNames(t *testing.T) {
	w := fixture.OnCloud(t).Config(fixture.Template(copiesTheModule))
	w.Env["TF_LOG"], w.Env["TF_LOG_PATH"] = "info", "run.txt"
	w.Plan("-out=plan.out")
	w.Run("apply", "-no-color", "plan.out").Succeeds().Omits("is left out")
	w.Settled()
	for name, want := range map[string]bool{
		"/app/versions.tf": true, "/top/versions.tf": true,
		"/app/plan.out": false, "/top/plan.out": false, "/app/run.txt": false, "/top/run.txt": false,
	} {
		_, copied := fixture.LaunchedBuild(w, "app").Stat(name)
		tftest.Equal(t, name+" is copied", copied, want)
	}
}

func TestASourceFileWithANameOfTerraformsDrawsAWarning(t *testing.T) {
	w := fixture.OnCloud(t).Config(fixture.Template(copiesTheModule))
	w.Write("tools/main.py", "")
	w.TryApply().Succeeds()
	w.Plan("-out=tfplan").Omits("is left out")
	w.Write("tools/parse_tfplan.py", "print()")
	w.Plan().Does().Says("is left out", "!tools/parse_tfplan.py").Omits("!tfplan", "!terraform.tfstate")

	w.Write(".dockerignore", "!tools/parse_tfplan.py\n")
	w.Apply().Omits("is left out")
	file, _ := fixture.LaunchedBuild(w, "app").Stat("/app/tools/parse_tfplan.py")
	tftest.Equal(t, "the file", file.Text, "print()")
}
