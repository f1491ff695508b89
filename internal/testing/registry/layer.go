package registry

import (
	"archive/tar"
	"bufio"
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	ggcr "github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/types"
)

// File is an entry of a layer. A path that ends in a slash is a folder.
type File struct {
	Path, Text string
	// Mode is 0644 if zero, or 0755 for a folder.
	Mode     int64
	UID, GID int
	// Symlink or HardLink, if set, is what the entry links to.
	Symlink, HardLink string
}

// Layer is a layer's bytes with their digests. Any number of images and registries may share one.
type Layer struct {
	blob
	mediaType types.MediaType
	diffID    v1.Hash
}

// NewLayer makes a gzipped layer of exactly these entries, in order. Nothing checks their paths, so a layer can hold
// whiteouts, or entries that try to escape.
func NewLayer(files ...File) Layer {
	var plain, zipped bytes.Buffer
	archive := tar.NewWriter(&plain)
	for _, file := range files {
		if err := archive.WriteHeader(file.header()); err != nil {
			panic(fmt.Sprintf("tar cannot hold %q: %v", file.Path, err))
		}
		_, _ = io.WriteString(archive, file.Text)
	}
	archive.Close()
	compressor := gzip.NewWriter(&zipped)
	_, _ = compressor.Write(plain.Bytes())
	compressor.Close()
	return Layer{newBlob(zipped.Bytes()), types.OCILayer, newBlob(plain.Bytes()).digest}
}

func (f File) header() *tar.Header {
	header := &tar.Header{
		Name: strings.TrimPrefix(f.Path, "/"), Mode: cmp.Or(f.Mode, 0o644), Uid: f.UID, Gid: f.GID,
		ModTime: time.Date(2020, time.January, 1, 0, 0, 0, 0, time.UTC),
	}
	switch {
	case strings.HasSuffix(f.Path, "/"):
		header.Typeflag, header.Mode = tar.TypeDir, cmp.Or(f.Mode, 0o755)
	case f.Symlink != "":
		header.Typeflag, header.Linkname, header.Mode = tar.TypeSymlink, f.Symlink, 0o777
	case f.HardLink != "":
		header.Typeflag, header.Linkname = tar.TypeLink, strings.TrimPrefix(f.HardLink, "/")
	default:
		header.Typeflag, header.Size = tar.TypeReg, int64(len(f.Text))
	}
	return header
}

// fileLayers maps the path of a file to a function that hashes it on the first call.
var fileLayers sync.Map

// LayerFromFile makes a layer that is served straight from a tar file, gzipped or not.
// A process hashes each file only once, so the file must not change.
func LayerFromFile(path string) (Layer, error) {
	stored, _ := fileLayers.LoadOrStore(path, sync.OnceValues(func() (Layer, error) { return hashFile(path) }))
	hash, _ := stored.(func() (Layer, error))
	return hash()
}

func hashFile(path string) (Layer, error) {
	file, err := os.Open(path)
	if err != nil {
		return Layer{}, err
	}
	defer file.Close()
	digest, size, err := v1.SHA256(bufio.NewReaderSize(file, 1<<20))
	if err != nil {
		return Layer{}, err
	}
	layer := Layer{blob{digest, size, func() (io.ReadCloser, error) { return os.Open(path) }}, types.OCIUncompressedLayer, digest}
	if plain, notGzip := gzip.NewReader(io.NewSectionReader(file, 0, size)); notGzip == nil {
		layer.mediaType = types.OCILayer
		layer.diffID, _, err = v1.SHA256(plain)
	}
	return layer, err
}

// Digest returns the layer's digest, which is part of the path from which it is served.
func (l Layer) Digest() string { return l.digest.String() }

type blob struct {
	digest v1.Hash
	size   int64
	open   func() (io.ReadCloser, error)
}

func newBlob(data []byte) blob {
	digest, size, _ := v1.SHA256(bytes.NewReader(data))
	return blob{digest, size, func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(data)), nil }}
}

// blobStore gives the registry its blobs without copying them.
type blobStore struct{ byDigest sync.Map }

func (s *blobStore) add(b blob) { s.byDigest.Store(b.digest, b) }

func (s *blobStore) find(digest v1.Hash) (blob, error) {
	stored, _ := s.byDigest.Load(digest)
	if b, found := stored.(blob); found {
		return b, nil
	}
	return blob{}, ggcr.ErrNotFound
}

func (s *blobStore) Stat(_ context.Context, _ string, digest v1.Hash) (int64, error) {
	b, err := s.find(digest)
	return b.size, err
}

func (s *blobStore) Get(_ context.Context, _ string, digest v1.Hash) (io.ReadCloser, error) {
	b, err := s.find(digest)
	if err != nil {
		return nil, err
	}
	return b.open()
}
