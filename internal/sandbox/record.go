package sandbox

import (
	"iter"
	"maps"
	"slices"
	"time"

	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b"
)

// Record is what must be remembered of a sandbox between runs, because no read of it shows this.
type Record struct {
	// Files has the text of each managed file, by path, as far as it is known. It must not be nil.
	Files   map[string]string
	Changes ChangeTimes
	// EgressUnconfirmed is true after a network update that failed or was lost. E2B stores
	// rules before it applies them, so a read may then show rules that are not in force.
	EgressUnconfirmed bool
}

// ChangeTimes says when updates made their changes, on E2B's clock. A save that is older than a
// change lacks it. What Start did needs no time, since every save has it. The JSON is a state format.
type ChangeTimes struct {
	// Files has the paths that were written or deleted.
	Files map[string]time.Time `json:"files,omitempty"`
	// Proxy is when a proxy's password was sent.
	Proxy time.Time `json:"proxy,omitzero"`
	// DateSkew is how far the Date header is ahead of E2B's clock, as Start measured it.
	DateSkew *time.Duration `json:"date_skew,omitempty"`
}

// Observe marks as unknown the changes that the sandbox lacks because it went back to an older save.
func (r *Record) Observe(current e2b.Sandbox) {
	r.markFilesLostIn(current)
	if SavedBefore(current, r.Changes.Proxy) {
		r.EgressUnconfirmed = true
	}
}

func (r *Record) markFilesLostIn(current e2b.Sandbox) {
	for path, changedAt := range r.Changes.Files {
		if SavedBefore(current, changedAt) {
			r.Files[path] = unknownText
		}
	}
}

func (r *Record) markFilesLost(paths iter.Seq[string]) {
	for path := range paths {
		r.Files[path] = unknownText
	}
}

// noteFileChanges records the time for each path that differs between before and r.Files.
func (r *Record) noteFileChanges(before map[string]string, at time.Time) {
	if r.Changes.Files == nil {
		r.Changes.Files = map[string]time.Time{}
	}
	for _, path := range slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(r.Files)) {
		old, had := before[path]
		if text, has := r.Files[path]; has != had || text != old {
			r.Changes.Files[path] = at
		}
	}
}
