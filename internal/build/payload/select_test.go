package payload

import (
	"testing"

	"github.com/e2b-tf/terraform-provider-e2b/internal/build/recipe"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/registry"
)

// sampleFiles is the file system that selectionCases select from, in an image and in a built stage.
var sampleFiles = append(entries(
	"w/", "w/a.whl", "w/.b.whl", "w/é.whl", "w/log", "w/sub/", "w/sub/c.whl", "w/sub/d.txt",
	"l/", "l/file -> ../w/log", "l/dir -> /w/sub", "l/up -> ../../../w/log", "l/chain -> dir/../log", "l/dangling -> none", "l/loop -> loop",
	"h/", "h/a", "h/b => h/a", "k/", "k/sub", "odd/", "odd/-rf", "odd/a\\tb", "odd/new\nline", "odd/$(x) `y` 'z' \"@(q)", "odd/[x]",
),
	registry.File{Path: "m/", Mode: 0o700, UID: 7, GID: 8},
	registry.File{Path: "m/tool", Text: "x", Mode: 0o4755, UID: 3_000_000, GID: 8},
	registry.File{Path: "m/to", Symlink: "tool"},
)

var selectionCases = map[string]struct {
	selection recipe.Selection
	want      []string
	wantError string
}{
	"files":                    {selection: from("/w/log", "../w/sub/d.txt"), want: []string{"file/", "file/d.txt: w/sub/d.txt", "file/log: w/log"}},
	"a directory and a file":   {selection: from("/w/sub", "/w/log"), want: []string{"tree/", "tree/c.whl: w/sub/c.whl", "tree/d.txt: w/sub/d.txt", "tree/log: w/log"}},
	"a wildcard":               {selection: from("/w/*.whl", "/w/*.none"), want: []string{"file/", "file/.b.whl: w/.b.whl", "file/a.whl: w/a.whl", "file/é.whl: w/é.whl"}},
	"one character":            {selection: from("/w/?.whl"), want: []string{"file/", "file/a.whl: w/a.whl", "file/é.whl: w/é.whl"}},
	"classes":                  {selection: from("/w/[^a].whl", "/w/[k-m]og"), want: []string{"file/", "file/log: w/log", "file/é.whl: w/é.whl"}},
	"no match":                 {selection: from("/w/*.none"), want: []string{"file/"}},
	"a matched directory":      {selection: from("/w/s*"), want: []string{"tree/", "tree/c.whl: w/sub/c.whl", "tree/d.txt: w/sub/d.txt"}},
	"wildcards skip links":     {selection: from("/l/*/c.whl", "/w/*/d.txt"), want: []string{"file/", "file/d.txt: w/sub/d.txt"}},
	"links as sources":         {selection: from("/l/fil?", "/l/up", "/l/chain"), want: []string{"file/", "file/chain: w/log", "file/file: w/log", "file/up: w/log"}},
	"a link before a wildcard": {selection: from("/l/dir/*.txt"), want: []string{"file/", "file/d.txt: w/sub/d.txt"}},
	"hard links":               {selection: from("/h"), want: []string{"tree/", "tree/a: h/a", "tree/b => tree/a"}},
	"one of two hard links":    {selection: from("/h/b"), want: []string{"file/", "file/b: h/a"}},
	"a source twice":           {selection: from("/h/b", "/h/b"), want: []string{"file/", "file/b: h/a"}},
	"owners and modes":         {selection: from("/m"), want: []string{"tree/ mode=700 owner=7:8", "tree/to -> tool", "tree/tool: x mode=4755 owner=3000000:8"}},
	"odd names": {selection: from("/odd/-rf", `/odd/a\tb`, "/odd/new\n*", "/odd/$(x) `y` 'z' \"@(q)*", "/odd/[[]x]"), want: []string{
		"file/", "file/$(x) `y` 'z' \"@(q): odd/$(x) `y` 'z' \"@(q)", "file/-rf: odd/-rf", "file/[x]: odd/[x]", `file/a\tb: odd/a\tb`, "file/new\nline: odd/new\nline",
	}},
	"chmod": {
		selection: recipe.Selection{Sources: []string{"/m"}, Chmod: "u=rwX,go="},
		want:      []string{"tree/ mode=700 owner=7:8", "tree/to -> tool", "tree/tool: x mode=700 owner=3000000:8"},
	},
	"exclude": {
		selection: recipe.Selection{Sources: []string{"/w"}, Exclude: []string{"*.whl", "sub", "!sub/d.txt"}},
		want:      []string{"tree/", "tree/log: w/log", "tree/sub/", "tree/sub/d.txt: w/sub/d.txt"},
	},
	"parents": {
		selection: recipe.Selection{Sources: []string{"/w/**/*.txt", "/m/to"}, Parents: true},
		want:      []string{"tree/", "tree/m/ mode=700 owner=7:8", "tree/m/to -> tool", "tree/w/", "tree/w/sub/", "tree/w/sub/d.txt: w/sub/d.txt"},
	},
	"parents from a point": {
		selection: recipe.Selection{Sources: []string{"/w/./sub/c.*"}, Parents: true},
		want:      []string{"tree/", "tree/sub/", "tree/sub/c.whl: w/sub/c.whl"},
	},
	"missing":              {selection: from("/w/log", "/w/none"), wantError: `"/w/none" does not exist`},
	"missing with parents": {selection: recipe.Selection{Sources: []string{"/w/none"}, Parents: true}, wantError: `"/w/none" does not exist`},
	"a missing directory":  {selection: from("/none/*"), wantError: `"/none" does not exist`},
	"a dangling link":      {selection: from("/l/dangling"), wantError: `"/l/dangling" does not exist`},
	"a loop":               {selection: from("/l/loop"), wantError: `"/l/loop" is a loop`},
	"a clash":              {selection: from("/w", "/k"), wantError: `"sub" would be both`},
}

func checkSelections(t *testing.T, packer Packer, source recipe.Files) {
	t.Helper()
	for name, test := range selectionCases {
		t.Run(name, func(t *testing.T) {
			source.Selection = test.selection
			got, err := pack(t, packer, &source)
			if test.wantError != "" {
				wantError(t, err, test.wantError)
			} else {
				wantListing(t, got, err, test.want...)
			}
		})
	}
}

func TestSelectingFromAnImage(t *testing.T) {
	pushed := registry.Start(t, registry.Config{}).Push("sample:1", registry.Image{Files: sampleFiles})
	checkSelections(t, newPacker(t), recipe.Files{Image: pushed.Name + "@" + pushed.Digest})
}
