package payload

import (
	"bytes"
	"compress/gzip"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/opencontainers/go-digest"

	"github.com/e2b-tf/terraform-provider-e2b/internal/build/recipe"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/registry"
)

func TestDownloads(t *testing.T) {
	download := func(content []byte, unpack bool, chmod string) ([]string, error) {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(content) }))
		defer server.Close()
		source := recipe.Download{URL: server.URL + "/v1/tool?a=b", Digest: digest.FromBytes(content).String(), Unpack: unpack}
		return pack(t, newPacker(t), &recipe.Files{Download: &source, Selection: recipe.Selection{Chmod: chmod}})
	}
	got, err := download([]byte("text"), false, "")
	wantListing(t, got, err, "file/", "file/tool: text mode=600")
	got, err = download([]byte("no archive"), true, "u+x")
	wantListing(t, got, err, "file/", "file/tool: no archive mode=700")

	var compressed bytes.Buffer
	w := gzip.NewWriter(&compressed)
	_, err = w.Write(tarOf(t, "bin/tool", ".wh.kept"))
	must(t, err)
	must(t, w.Close())
	got, err = download(compressed.Bytes(), true, "")
	wantListing(t, got, err, "tree/", "tree/.wh.kept: .wh.kept", "tree/bin/", "tree/bin/tool: bin/tool")

	_, err = download(tarOf(t, "../up"), true, "")
	wantError(t, err, "lies outside")
}

// packLast packs the files of the last instruction of a Dockerfile, whose context has conf/a.ini.
func packLast(t *testing.T, dockerfile string) ([]string, error) {
	t.Helper()
	packer, directory := newPacker(t), t.TempDir()
	must(t, os.Mkdir(filepath.Join(directory, "conf"), 0o755))
	must(t, os.WriteFile(filepath.Join(directory, "conf", "a.ini"), []byte("a"), 0o644))
	compiled, err := recipe.Compile(t.Context(), recipe.Spec{DockerfileContent: dockerfile, Context: directory, Docker: true, Remote: packer.Images})
	must(t, err)
	return pack(t, packer, compiled.Steps[len(compiled.Steps)-1].Action.Copy.Files)
}

func TestLocalFiles(t *testing.T) {
	base := registry.Start(t, registry.Config{}).Push("base:1", registry.Image{})
	got, err := packLast(t, "FROM "+base.Name+"\nCOPY --chmod=600 conf/a.ini /etc/\n")
	wantListing(t, got, err, "file/", "file/a.ini: a mode=600")
}

func TestScratchStages(t *testing.T) {
	base := registry.Start(t, registry.Config{}).Push("base:1", registry.Image{Files: append(entries("usr/bin/", "bin -> usr/bin"),
		registry.File{Path: "etc/passwd", Text: "app:x:5:6::/:/bin/sh"},
	)})
	last := "\nFROM " + base.Name + "\nCOPY --from=files --exclude=etc / /\n"
	got, err := packLast(t, `
FROM scratch AS first
COPY conf/ /conf/
FROM scratch AS files
COPY --from=`+base.Name+` / /
COPY --from=first /conf/a.ini /bin
COPY --from=first --chmod=600 /conf/a.ini /bin/renamed
COPY --from=first --chown=app --chmod=750 /conf /opt/conf
COPY --from=first /conf/*.none /none/
USER 7:8
WORKDIR /opt/work`+last)
	wantListing(t, got, err, "tree/", "tree/bin -> usr/bin",
		"tree/opt/ mode=750 owner=5:6", "tree/opt/conf/ mode=750 owner=5:6", "tree/opt/conf/a.ini: a mode=750 owner=5:6",
		"tree/opt/work/ owner=7:8", "tree/usr/", "tree/usr/bin/", "tree/usr/bin/a.ini: a", "tree/usr/bin/renamed: a mode=600")

	_, err = packLast(t, "FROM scratch AS files\nCOPY --chown=app conf /conf"+last)
	wantError(t, err, `:2 (COPY)`)
	wantError(t, err, `"app" is not in the stage's /etc/passwd`)
	_, err = packLast(t, "FROM scratch AS files\nCOPY conf/a.ini /a\nCOPY conf /a"+last)
	wantError(t, err, `"/a" is not a directory`)
}
