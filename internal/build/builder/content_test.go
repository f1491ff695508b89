package builder

import (
	"testing"

	"github.com/e2b-tf/terraform-provider-e2b/internal/build/recipe"
)

func plainContent(t *testing.T) Content {
	t.Helper()
	compiled, err := recipe.Compile(t.Context(), recipe.Spec{FromImage: "debian:12", Steps: []recipe.StepSpec{{Run: new("make")}}})
	if err != nil {
		t.Fatal(err)
	}
	return Content{Recipe: compiled, CPUCount: 2, MemoryMB: 1024}
}

// These hashes are stored in users' state and tags. If one changes, fix the code, never this test.
func TestContentHashesAreFrozen(t *testing.T) {
	plain := plainContent(t)
	full := plain
	full.CPUCount, full.MemoryMB, full.MinFreeDiskMB, full.Triggers = 4, 2048, new(int64(0)), map[string]string{"week": "52", "a": ""}
	for want, content := range map[string]Content{
		"04edb4af231e350ea2f9952423b75846abb21509b7f7921f34cfef731e7ae198": plain,
		"faa9700e220cd08b79883764fb090729894833af476cc85ac9331a92b7e80721": full,
	} {
		if got := content.Hash(); got != want {
			t.Errorf("hash is %s, want %s", got, want)
		}
	}
}
