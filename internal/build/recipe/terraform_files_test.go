//go:build unix

package recipe_test

import (
	"archive/zip"
	"strings"
	"testing"

	"github.com/e2b-tf/terraform-provider-e2b/internal/build/recipe"
)

func zipOf(t *testing.T, names ...string) string {
	var content strings.Builder
	archive := zip.NewWriter(&content)
	for _, name := range names {
		_, err := archive.Create(name)
		must(t, err)
	}
	must(t, archive.Close())
	return content.String()
}

func TestSavedPlansAreToldByTheirContent(t *testing.T) {
	plan := zipOf(t, "tfplan", "tfstate", "tfstate-prev")
	for content, isPlan := range map[string]bool{
		plan: true,
		`{"meta":{"key_provider.pbkdf2.a":"e30="},"encrypted_data":"AAAA","encryption_version":"v0"}`: true,
		`{"remote_plan_format":1,"run_id":"run-1","hostname":"example.com"}`:                          true,

		zipOf(t, "main.py", "tfstate"): false,
		zipOf(t, "tfplan"):             false,
		"PK\x03\x04":                   false,
		`{"meta":{"page":1}}`:          false,
	} {
		for _, source := range []string{".", "*"} {
			spec := recipe.Spec{DockerfileContent: from + "COPY " + source + " /app/", Context: folder(t, "a", "b")}
			before := compile(t, spec).Digest()
			write(t, spec.Context, "saved", content)
			if leftOut := compile(t, spec).Digest() == before; leftOut != isPlan {
				t.Errorf("COPY %s with %q: left out is %v", source, content, leftOut)
			}
		}
	}

	spec := recipe.Spec{DockerfileContent: from + "COPY saved /saved", Context: t.TempDir()}
	write(t, spec.Context, "saved", plan)
	same(t, "a plan that is copied by name", lines{"/saved < " + plan}, build(t, spec).files())
}

func TestTheLineInALookalikesWarningWorks(t *testing.T) {
	for _, name := range []string{"parse_tfplan.py", "bin/parse_tfplan", "docs/tfplan.txt", "src/[id]/read.tfstate.go", "tfplan/main.go", "#tfplan.md", "!tfplan.md"} {
		for _, source := range []string{".", "*"} {
			spec := recipe.Spec{DockerfileContent: from + "COPY " + source + " /app/", Context: folder(t, "a", name)}
			warnings := compile(t, spec).Warnings
			if len(warnings) != 1 {
				t.Fatalf("%s: got warnings %v", name, warnings)
			}
			line := strings.TrimSpace(strings.Split(warnings[0].Detail, "\n\n")[1])
			for pattern, files := range map[string]int{line: 2, line[1:]: 1} {
				spec.Ignore = lines{pattern}
				result := build(t, spec)
				same(t, "files and warnings with "+pattern, []int{files, 0}, []int{len(result.files()), len(result.recipe.Warnings)})
			}
		}
	}
}

func TestTerraformsOwnFilesDrawNoWarning(t *testing.T) {
	context := folder(t, "a", ".terraform/modules/tfplan.py", ".terraform.lock.hcl", "terraform.tfstate", "terraform.tfstate.backup",
		"terraform.tfstate.1700000000.backup", ".terraform.tfstate.lock.info", "terraform.tfstate.d/dev/x", "a.tfvars")
	write(t, context, "tfplan", zipOf(t, "tfplan", "tfstate"))
	write(t, context, "prod.tfplan.json", `{"format_version":"1.2","terraform_version":"1.11.4"}`)
	write(t, context, "tfplan.txt", "\nTerraform used the selected providers to generate the following execution plan.")
	write(t, context, "tfplan-prod", zipOf(t, "tfplan", "tfstate"))
	write(t, context, "tfplans/prod", zipOf(t, "tfplan", "tfstate"))
	write(t, context, "terraform.tfstate.old", "{\n  \"version\": 4,\n  \"terraform_version\": \"1.11.4\"\n}")
	same(t, "warnings", 0, len(compile(t, recipe.Spec{DockerfileContent: from + "COPY . /app", Context: context}).Warnings))
}
