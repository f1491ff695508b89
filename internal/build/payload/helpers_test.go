package payload

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/e2b-tf/terraform-provider-e2b/internal/build/image"
	"github.com/e2b-tf/terraform-provider-e2b/internal/build/lower"
	"github.com/e2b-tf/terraform-provider-e2b/internal/build/recipe"
	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/registry"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, phrase string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), phrase) {
		t.Errorf("want an error with %q, got %v", phrase, err)
	}
}

func wantListing(t *testing.T, got []string, err error, want ...string) {
	t.Helper()
	must(t, err)
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

// newPacker returns a packer that does not read this machine's Docker logins.
func newPacker(t *testing.T) Packer {
	t.Helper()
	for _, variable := range []string{"HOME", "DOCKER_CONFIG", "XDG_CONFIG_HOME", "XDG_RUNTIME_DIR", "REGISTRY_AUTH_FILE"} {
		t.Setenv(variable, t.TempDir())
	}
	api, err := e2b.New(e2b.Config{})
	must(t, err)
	return Packer{Images: image.New(api)}
}

// entries reads "directory/", "link -> target", "hard link => target", and files, which hold their own names.
func entries(names ...string) (files []registry.File) {
	for _, name := range names {
		file := registry.File{Path: name}
		if before, after, found := strings.Cut(name, " -> "); found {
			file = registry.File{Path: before, Symlink: after}
		} else if before, after, found := strings.Cut(name, " => "); found {
			file = registry.File{Path: before, HardLink: after}
		} else if !strings.HasSuffix(name, "/") {
			file.Text = name
		}
		files = append(files, file)
	}
	return files
}

// tarOf returns a plain archive of what entries reads.
func tarOf(t testing.TB, names ...string) []byte {
	t.Helper()
	var archive bytes.Buffer
	w := tar.NewWriter(&archive)
	for _, file := range entries(names...) {
		header := tar.Header{Name: file.Path, Mode: 0o644, Size: int64(len(file.Text)), Linkname: file.Symlink + file.HardLink}
		switch {
		case file.Symlink != "":
			header.Typeflag = tar.TypeSymlink
		case file.HardLink != "":
			header.Typeflag = tar.TypeLink
		case strings.HasSuffix(file.Path, "/"):
			header.Mode = 0o755
		}
		must(t, w.WriteHeader(&header))
		_, err := io.WriteString(w, file.Text)
		must(t, err)
	}
	must(t, w.Close())
	return archive.Bytes()
}

// pack returns the listing of the payload in an archive.
func pack(t *testing.T, packer Packer, files *recipe.Files) ([]string, error) {
	t.Helper()
	archive, err := packer.Pack(t.Context(), files)
	if err != nil {
		return nil, err
	}
	defer archive.Close()
	plain, err := gzip.NewReader(archive)
	must(t, err)
	outer := tar.NewReader(plain)
	if header, err := outer.Next(); err != nil || header.Name != lower.PayloadName {
		t.Fatalf("the archive starts with %v, %v", header, err)
	}
	lines := list(t, outer)
	if _, err := outer.Next(); !errors.Is(err, io.EOF) {
		t.Fatalf("the archive goes on after the payload: %v", err)
	}
	return lines, nil
}

// list describes a payload, with modes and owners only where they are unusual. It fails the test unless
// every entry is new and lies in a directory that came before it, so that none can escape.
func list(t testing.TB, payload io.Reader) (lines []string) {
	t.Helper()
	kinds := map[string]byte{".": tar.TypeDir}
	for members := tar.NewReader(payload); ; {
		header, err := members.Next()
		if errors.Is(err, io.EOF) {
			return lines
		}
		must(t, err)
		name := strings.TrimSuffix(header.Name, "/")
		isSecondTop := len(lines) > 0 && path.Dir(name) == "."
		if name != path.Clean(name) || kinds[path.Dir(name)] != tar.TypeDir || kinds[name] != 0 || isSecondTop ||
			header.Typeflag == tar.TypeLink && kinds[header.Linkname] != tar.TypeReg {
			t.Fatalf("unsafe entry %q after %q", header.Name, lines)
		}
		kinds[name] = header.Typeflag
		line, usualMode := header.Name, int64(0o644)
		switch header.Typeflag {
		case tar.TypeDir:
			usualMode = 0o755
		case tar.TypeSymlink:
			line, usualMode = line+" -> "+header.Linkname, 0o777
		case tar.TypeLink:
			line += " => " + header.Linkname
		default:
			content, err := io.ReadAll(members)
			must(t, err)
			line += ": " + string(content)
		}
		if header.Mode != usualMode {
			line += fmt.Sprintf(" mode=%o", header.Mode)
		}
		if header.Uid != 0 || header.Gid != 0 {
			line += fmt.Sprintf(" owner=%d:%d", header.Uid, header.Gid)
		}
		lines = append(lines, line)
	}
}

func from(sources ...string) recipe.Selection { return recipe.Selection{Sources: sources} }
