package sandboxes

import (
	"maps"
	"slices"
	"time"

	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b"
)

// unknownText stands in state for the text of a file whose last change the sandbox may lack.
const unknownText = "(not known, since the last change to it failed or was lost)"

// changeTimes says when updates changed what no read of a sandbox shows, on E2B's clock.
// A save that is older lacks the change. What the create did is in every save.
type changeTimes struct {
	// Files has the paths that were written or deleted.
	Files map[string]time.Time `json:"files,omitempty"`
	// Proxy is when a proxy's password was sent.
	Proxy time.Time `json:"proxy,omitzero"`
	// DateSkew is the error of the Date header, as the create measured it.
	DateSkew *time.Duration `json:"date_skew,omitempty"`
}

// recordFiles notes the paths that differ between before and after.
func (t *changeTimes) recordFiles(before, after map[string]string, at time.Time) {
	if t.Files == nil {
		t.Files = map[string]time.Time{}
	}
	for _, name := range slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after)) {
		old, had := before[name]
		if text, has := after[name]; has != had || text != old {
			t.Files[name] = at
		}
	}
}

// lostFiles returns the paths whose last change the sandbox lacks.
func (t *changeTimes) lostFiles(sandbox e2b.Sandbox) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(t.Files)), func(name string) bool { return !sandbox.SavedBefore(t.Files[name]) })
}

// markLost makes the next sync write or delete the paths.
func markLost(files map[string]string, names []string) {
	for _, name := range names {
		files[name] = unknownText
	}
}
