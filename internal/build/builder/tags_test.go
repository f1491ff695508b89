package builder

import (
	"strings"
	"testing"
)

func TestTagChange(t *testing.T) {
	for name, test := range map[string]struct {
		hadSource, hasSource    bool
		assigned, deleted, left string
	}{
		"built here":            {true, true, "new same", "old", "default"},
		"built elsewhere":       {false, false, "new", "old", "default"},
		"gains a source":        {false, true, "new same", "", "default old"},
		"the source is removed": {true, false, "new", "old", "default"},
	} {
		t.Run(name, func(t *testing.T) {
			change := TagChange{
				Before: []string{"default", "old", "same"}, After: []string{"new", "same"},
				HadSource: test.hadSource, HasSource: test.hasSource,
			}
			deleted, left := change.Dropped()
			checkWords(t, "assigned", change.Assigned(), test.assigned)
			checkWords(t, "deleted", deleted, test.deleted)
			checkWords(t, "left", left, test.left)
		})
	}
}

func TestRemoveTag(t *testing.T) {
	for name, test := range map[string]struct {
		tags         []string // the first is removed
		moved, force bool
		want         string // in the reason or the error; empty if the tag is deleted
	}{
		"one of two tags":      {tags: []string{"prod", "v1"}},
		"the only tag":         {tags: []string{"prod"}, want: "is the only tag"},
		"the only tag, forced": {tags: []string{"prod"}, force: true},
		"a moved tag":          {tags: []string{"prod", "v1"}, moved: true, want: "by someone else"},
		"a moved tag, forced":  {tags: []string{"prod", "v1"}, moved: true, force: true},
		"default, forced":      {tags: []string{"default", "v1"}, force: true, want: "cannot delete the default tag"},
	} {
		t.Run(name, func(t *testing.T) {
			b, sim := newTestBuilder(t)
			ref, tag := seed(sim, test.tags...), test.tags[0]
			if test.moved {
				seed(sim, tag, "v2")
			}
			got, err := b.RemoveTag(t.Context(), ref, tag, test.force)
			if err != nil {
				got = err.Error()
			}
			wantKept := test.want != ""
			if !strings.Contains(got, test.want) || (got != "") != wantKept {
				t.Errorf("got %q, want %q", got, test.want)
			}
			if kept := tagsOfApp(sim)[tag] != ""; kept != wantKept {
				t.Errorf("kept: got %t, want %t", kept, wantKept)
			}
		})
	}
}
