package builder

import (
	"testing"

	"github.com/e2b-tf/terraform-provider-e2b/internal/recipe"
)

func plainContent(t *testing.T) Content {
	t.Helper()
	compiled, err := recipe.Compile(t.Context(), recipe.Spec{FromImage: "debian:12", Steps: []recipe.StepSpec{{Run: new("make")}}})
	if err != nil {
		t.Fatal(err)
	}
	return Content{Recipe: compiled, CPUCount: 2, MemoryMB: 1024}
}

// These hashes stand in users' state and tags. If one changes, mend the code, never this test.
func TestContentHashesAreFrozen(t *testing.T) {
	plain := plainContent(t)
	full := plain
	full.CPUCount, full.MemoryMB, full.MinFreeDiskMB, full.Triggers = 4, 2048, new(int64(0)), map[string]string{"week": "52", "a": ""}
	for want, content := range map[string]Content{
		"5db3a43fade1cb25905bd2e3f94fe31da46cca53de99c4376b995cd119c6b20f": plain,
		"304fdc39e4c312ab1d3f5991100b68f55c0b5c73c63180a0acbcdd3ceb36834a": full,
	} {
		if got := content.Hash(); got != want {
			t.Errorf("hash is %s, want %s", got, want)
		}
	}
}
