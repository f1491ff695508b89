package layer

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestIgnoredFoldersAreNotWalked(t *testing.T) {
	directory := t.TempDir()
	for _, name := range []string{"src", "node_modules/a/b", ".terraform/providers"} {
		if err := os.MkdirAll(filepath.Join(directory, name), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	for ignore, wantSeen := range map[string]int{
		"node_modules":                     3,
		"* !src/keep !*.md":                3,
		"node_modules !node_modules/other": 4,
	} {
		files, err := NewContext(directory, strings.Fields(ignore))
		if err != nil {
			t.Fatal(err)
		}
		tree := NewTree(func(mode uint32, _ bool) uint32 { return mode })
		if err := tree.Add(t.Context(), Source{node: files.root}, Filter{}); err != nil {
			t.Fatal(err)
		}
		if files.seen != wantSeen {
			t.Errorf("ignoring %q, the walk saw %d names, want %d", ignore, files.seen, wantSeen)
		}
	}
}

func TestTooManyFilesAreRefused(t *testing.T) {
	files, err := NewContext(".", nil)
	if err != nil {
		t.Fatal(err)
	}
	files.seen = MaxFiles
	if _, err := files.Glob("*"); err == nil || !strings.Contains(err.Error(), "more than 500000 files") {
		t.Errorf("got %v", err)
	}
}
