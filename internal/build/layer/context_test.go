package layer_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/e2b-tf/terraform-provider-e2b/internal/build/layer"
)

func TestIgnoreRules(t *testing.T) {
	directory := folder(t, "a.log", "src/a.go", "src/b.log", "src/prod.tfvars", "docs/x/keep.md", "docs/y/drop.md",
		".terraform/modules/m.tf", ".terraform/plugin", ".terraform.lock.hcl", ".terraform.tfstate.lock.info",
		"terraform.tfstate", "terraform.tfstate.backup", "terraform.tfstate.d/dev/x", "a.auto.tfvars.json", "tfplan", "out.tfplan.json")
	for _, test := range []struct{ ignore, want string }{
		{"", "a.log docs/ docs/x/ docs/x/keep.md docs/y/ docs/y/drop.md src/ src/a.go src/b.log"},
		{"*.log docs", "src/ src/a.go src/b.log"},
		{"**/*.log docs !docs/*/keep.md", "docs/ docs/x/ docs/x/keep.md src/ src/a.go"},
		{"* !**/keep.md", "docs/ docs/x/ docs/x/keep.md"},
		{"!docs/x docs src", "a.log"},
		{"* !src", "src/ src/a.go src/b.log"},
		{"* !src/**", "src/ src/a.go src/b.log"},
		{"* !**/*.tfvars", "src/ src/prod.tfvars"},
		{"!**/*.tfvars src docs", "a.log"},
		{"* !.terraform/modules", ".terraform/ .terraform/modules/ .terraform/modules/m.tf"},
	} {
		if got := names(t, layerOf(t, directory, ".", strings.Fields(test.ignore)...)); got != test.want {
			t.Errorf("ignoring %q:\n got %s\nwant %s", test.ignore, got, test.want)
		}
	}
}

func TestGlob(t *testing.T) {
	directory := folder(t, "a.txt", "b.txt", ".c.txt", "x[1].md", "d/e.txt", "d/f/g.txt", "hidden.txt")
	for pattern, want := range map[string]string{
		"*.txt":       ".c.txt a.txt b.txt",
		"[^a].tx?":    "b.txt",
		"x[[]1].md":   "x[1].md",
		"**/*.txt":    "e.txt",
		"d/*":         "e.txt g.txt",
		"../../a.txt": "a.txt",
		"/d/f/":       "g.txt",
		"none*":       "",
	} {
		if got := names(t, layerOf(t, directory, pattern, "hidden.txt")); got != want {
			t.Errorf("%s gave %q, want %q", pattern, got, want)
		}
	}
}

func TestLookupSaysWhyASourceIsMissing(t *testing.T) {
	directory := folder(t, "Readme.md", "docs/a.md", "terraform.tfstate")
	for name, want := range map[string]error{
		"README.md":         layer.ErrNotFound, // also where the file system ignores case
		"none/*.md":         layer.ErrNotFound,
		"Readme.md/x":       layer.ErrNotFound,
		"docs":              layer.ErrIgnored,
		"docs/a.md":         layer.ErrIgnored,
		"terraform.tfstate": layer.ErrTerraformFile,
	} {
		if _, err := add(t, directory, name, "docs", "!docs/other"); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", name, err, want)
		}
	}
}

func TestMalformedPatternsAreRefused(t *testing.T) {
	for _, pattern := range []string{"!", "[", "![", "a/[z-a]", "!a/[z-a]", "\xff"} {
		if _, err := layer.NewContext(".", []string{pattern}); !errors.Is(err, layer.ErrBadPattern) {
			t.Errorf("%q: got %v, want ErrBadPattern", pattern, err)
		}
	}
}

func TestParseChmod(t *testing.T) {
	for text, want := range map[string][3]uint32{ // of a plain file, a program and a directory
		"":            {0o644, 0o755, 0o755},
		"600":         {0o600, 0o600, 0o600},
		"4755":        {0o4755, 0o4755, 0o4755},
		"+x":          {0o755, 0o755, 0o755},
		"u=rwX,go=":   {0o600, 0o700, 0o700},
		"g=u,o-r,g+s": {0o2660, 0o2771, 0o2771},
	} {
		chmod, err := layer.ParseChmod(text)
		must(t, err)
		if got := [3]uint32{chmod(0o644, false), chmod(0o755, false), chmod(0o755, true)}; got != want {
			t.Errorf("%q gave %o, want %o", text, got, want)
		}
	}
	for _, text := range []string{"789", "17777", "-1", "0o755", "rwx", "u+q"} {
		if _, err := layer.ParseChmod(text); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}
