package payload

import (
	"archive/tar"
	"bytes"
	"errors"
	"maps"
	"math/rand/v2"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/e2b-tf/terraform-provider-e2b/internal/build/layer"
	"github.com/e2b-tf/terraform-provider-e2b/internal/build/recipe"
)

// selectFromLayers returns the listing of what a selection takes from an image's layers.
func selectFromLayers(t *testing.T, selection recipe.Selection, layers ...[]byte) ([]string, error) {
	t.Helper()
	contents, err := newSpool()
	must(t, err)
	defer contents.Close()
	u := newUnpacker(contents)
	u.isImage = true
	for _, archive := range layers {
		if err := u.unpackCompressed(t.Context(), bytes.NewReader(archive)); err != nil {
			return nil, err
		}
		if u.size > 1<<20 {
			return nil, errors.New("too large for a test")
		}
	}
	selected, err := selectFiles(u.root, selection)
	if err != nil {
		return nil, err
	}
	var written bytes.Buffer
	if err := selected.write(t.Context(), &written); err != nil {
		return nil, err
	}
	return list(t, &written), nil
}

func TestLayersReplaceAndHideLowerOnes(t *testing.T) {
	got, err := selectFromLayers(t, from("/"),
		tarOf(t, "gone", "dir/gone", "opaque/old", "opaque/sub/old", "was-dir/old", "was-file", "first", "second => first", "usr/bin/", "bin -> usr/bin"),
		tarOf(t, ".wh.gone", ".wh.dir", "opaque/sub/new", "opaque/.wh..wh..opq", "was-dir", "was-file/", "./first", "same", ".wh.same", "/bin/tool", "third => second"),
	)
	wantListing(t, got, err, "tree/", "tree/bin -> usr/bin", "tree/first: ./first", "tree/opaque/", "tree/opaque/sub/", "tree/opaque/sub/new: opaque/sub/new",
		"tree/same: same", "tree/second: first", "tree/third => tree/second", "tree/usr/", "tree/usr/bin/", "tree/usr/bin/tool: /bin/tool", "tree/was-dir: was-dir", "tree/was-file/")
}

func headerOnly(t testing.TB, header tar.Header) []byte {
	t.Helper()
	var archive bytes.Buffer
	must(t, tar.NewWriter(&archive).WriteHeader(&header))
	return archive.Bytes()
}

func TestHostileArchivesAreRefused(t *testing.T) {
	for _, test := range []struct {
		archive []byte
		want    string
	}{
		{tarOf(t, "../up"), `"../up", which lies outside`},
		{tarOf(t, "/a/../../up"), "lies outside"},
		{tarOf(t, "link -> /etc", "link/passwd"), "through a link"},
		{tarOf(t, "link -> ..", "link/.wh.x"), "through a link"},
		{tarOf(t, "hard => /etc/passwd"), "hard link to something outside"},
		{tarOf(t, "a", "hard => ../a"), "hard link to something outside"},
		{tarOf(t, "dir/", "hard => dir"), "hard link to something outside"},
		{tarOf(t, ". -> /etc"), "replace the root"},
		{tarOf(t, "file", "file/below"), "below a file"},
		{tarOf(t, strings.Repeat("a/", 3000)), "too long"},
		{tarOf(t, "cut off")[:515], "damaged"},
		{headerOnly(t, tar.Header{Name: "disk", Typeflag: tar.TypeBlock}), `"disk" is a device`},
		{headerOnly(t, tar.Header{Name: "bomb", Size: layer.MaxUnpackedSize + 1}), "more than 16 GiB"},
	} {
		_, err := selectFromLayers(t, from("/"), test.archive)
		wantError(t, err, test.want)
	}
}

// TestRandomLayersMatchAModel compares the tree with a flat set of paths, in which a whiteout removes by prefix.
func TestRandomLayersMatchAModel(t *testing.T) {
	directories := []string{"", "d/", "d/-e/", "d/-e/\n/", "$(x) */"}
	files := []string{"f", "\\", "é\xff", "'\"", strings.Repeat("long", 50)}
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		pick := func(names []string) string { return names[random.IntN(len(names))] }
		var layers [][]byte
		model := map[string]bool{}
		for range 3 {
			var names, added []string
			for range 6 {
				directory, file := pick(directories), pick(files)
				switch random.IntN(6) {
				case 0:
					names = append(names, directory+opaqueWhiteout)
					maps.DeleteFunc(model, func(name string, _ bool) bool { return strings.HasPrefix(name, directory) })
				case 1:
					names = append(names, directory+whiteoutPrefix+file)
					delete(model, directory+file)
				default:
					names, added = append(names, directory+file), append(added, directory+file)
				}
			}
			for _, name := range added {
				model[name] = true
			}
			layers = append(layers, tarOf(t, names...))
		}
		var want []string
		for name := range model {
			want = append(want, path.Join("tree", name)+": "+name)
		}
		got, err := selectFromLayers(t, from("/"), layers...)
		must(t, err)
		got = slices.DeleteFunc(got, func(line string) bool { return strings.HasSuffix(line, "/") })
		if slices.Sort(got); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
			t.Fatalf("seed %d: got %q, want %q", seed, got, want)
		}
	}
}

// FuzzUnpack checks that whatever is accepted gives a payload from which nothing can escape.
func FuzzUnpack(f *testing.F) {
	f.Add(tarOf(f, "a/b", "l -> a", "h => a/b"), tarOf(f, "l/c", "a/.wh.b"), "/", false)
	f.Add(tarOf(f, "l -> ../..", "m -> l/m"), tarOf(f, "l/x", "../y"), "/*/./**", true)
	f.Fuzz(func(t *testing.T, lower, upper []byte, source string, parents bool) {
		got, err := selectFromLayers(t, recipe.Selection{Sources: []string{source}, Parents: parents}, lower, upper)
		if err == nil && !strings.HasPrefix(got[0], "tree/") && !strings.HasPrefix(got[0], "file/") {
			t.Errorf("the payload starts with %q", got[0])
		}
	})
}
