//go:build unix

package builder_test

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/e2b-tf/terraform-provider-e2b/internal/build/builder"
	"github.com/e2b-tf/terraform-provider-e2b/internal/build/recipe"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/recipetest"
)

// frozenRecipe is one line of testdata/frozen: a template's inputs, and what a release computed from them.
type frozenRecipe struct {
	Name string
	// The paths in Spec and the keys of Files are relative to one folder.
	Spec  recipe.Spec
	Files map[string]recipetest.File
	// Remote holds what registries and web servers answered.
	Remote *recipetest.Remote

	ContentHash string `json:"content_hash"`
	Env         map[string]string
}

// A new content hash rebuilds a user's template, and a new env replaces their sandboxes.
// If this test fails, fix the code. Lines may be added to its files, but never changed.
func TestFrozenRecipesKeepTheirHashAndEnv(t *testing.T) {
	for _, frozen := range frozenRecipes(t) {
		t.Run(frozen.Name, func(t *testing.T) {
			t.Parallel()
			compiled, err := recipe.Compile(t.Context(), frozen.writeTo(t, t.TempDir()))
			if err != nil {
				t.Fatal(err)
			}
			content := builder.Content{Recipe: compiled, CPUCount: 2, MemoryMB: 1024}
			recipetest.Same(t, "content hash", frozen.ContentHash, content.Hash())
			recipetest.Same(t, "env", frozen.Env, compiled.Env)
		})
	}
}

func frozenRecipes(t *testing.T) (recipes []frozenRecipe) {
	names, _ := filepath.Glob("testdata/frozen/*/*.jsonl")
	for _, name := range names {
		data, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		lines := json.NewDecoder(bytes.NewReader(data))
		lines.DisallowUnknownFields()
		for lines.More() {
			var frozen frozenRecipe
			if err := lines.Decode(&frozen); err != nil {
				t.Fatalf("%s: %v", name, err)
			}
			recipes = append(recipes, frozen)
		}
	}
	if len(recipes) == 0 {
		t.Fatal("no frozen recipes found")
	}
	return recipes
}

// writeTo lays the files out in directory, and returns the spec that names them there.
func (f frozenRecipe) writeTo(t *testing.T, directory string) recipe.Spec {
	recipetest.Case{Context: f.Files}.Write(t, directory)
	f.setModes(t, directory)
	spec := f.Spec
	if f.Remote != nil {
		spec.Remote = f.Remote
	}
	if spec.Context != "" {
		spec.Context = filepath.Join(directory, spec.Context)
	}
	if spec.DockerfilePath != "" {
		spec.DockerfilePath = filepath.Join(directory, spec.DockerfilePath)
	}
	return spec
}

// setModes undoes the umask, which would reach the hashes of Docker mode.
func (f frozenRecipe) setModes(t *testing.T, directory string) {
	err := fs.WalkDir(os.DirFS(directory), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Type() == fs.ModeSymlink {
			return err
		}
		mode := fs.FileMode(0o644)
		if given, err := strconv.ParseUint(f.Files[name].Mode, 8, 12); err == nil {
			mode = fs.FileMode(given).Perm()
			if given&0o4000 != 0 {
				mode |= fs.ModeSetuid
			}
		} else if entry.IsDir() {
			mode = 0o755
		}
		return os.Chmod(filepath.Join(directory, name), mode)
	})
	if err != nil {
		t.Fatal(err)
	}
}
