package payload

import (
	"archive/tar"
	"context"
	"fmt"
	"io"
	"runtime"
	"strings"
	"time"

	"github.com/klauspost/pgzip"

	"github.com/e2b-tf/terraform-provider-e2b/internal/build/layer"
	"github.com/e2b-tf/terraform-provider-e2b/internal/build/lower"
	"github.com/e2b-tf/terraform-provider-e2b/internal/build/tempfile"
)

const (
	// This level passes quickly over data that does not compress.
	compressionLevel = 2
	maxBlocks        = 4
)

// payload is what one instruction takes.
type payload struct {
	top *node
	// isTree means that a source was a directory. Otherwise top holds single files, or nothing.
	isTree bool
}

// write writes the payload as a plain tar archive.
func (p payload) write(ctx context.Context, w io.Writer) error {
	writer := treeWriter{tar: tar.NewWriter(w), firstNames: map[*content]string{}, buffer: make([]byte, bufferSize)}
	top := layer.PayloadFile
	if p.isTree {
		top = layer.PayloadTree
	}
	if err := writer.write(ctx, top, p.top); err != nil {
		return err
	}
	return writer.tar.Close()
}

type treeWriter struct {
	tar *tar.Writer
	// firstNames has the name under which each content was written. Its other names are hard links.
	firstNames map[*content]string
	buffer     []byte
}

func (w treeWriter) write(ctx context.Context, name string, n *node) error {
	header := tar.Header{
		Typeflag: n.kind, Name: name, Linkname: n.link, Mode: int64(n.mode),
		Uid: int(n.owner.uid), Gid: int(n.owner.gid), ModTime: time.Unix(n.modified, 0),
		// BusyBox reads large sizes and IDs in this format alone.
		Format: tar.FormatGNU,
	}
	switch first, isRepeated := w.firstNames[n.content]; {
	case n.isDevice():
		_, inside, _ := strings.Cut(name, "/")
		return fmt.Errorf("%q is a device, which cannot be copied; leave it out with --exclude, or make it in a RUN step", inside)
	case n.isDirectory():
		header.Name += "/"
	case isRepeated:
		header.Typeflag, header.Linkname = tar.TypeLink, first
	case n.kind == kindFile:
		header.Size, w.firstNames[n.content] = n.content.size, name
		if n.content.capabilities != "" {
			header.Format, header.PAXRecords = tar.FormatPAX, map[string]string{capabilitiesRecord: n.content.capabilities}
		}
	}
	if err := w.tar.WriteHeader(&header); err != nil {
		return err
	}
	if header.Typeflag == kindFile {
		_, err := io.CopyBuffer(w.tar, cancelable{ctx, n.content.reader()}, w.buffer)
		return err
	}
	for _, childName := range n.names() {
		if err := w.write(ctx, name+"/"+childName, n.children[childName]); err != nil {
			return err
		}
	}
	return nil
}

// newArchive wraps a payload. write must write size bytes.
func newArchive(size int64, write func(io.Writer) error) (*Archive, error) {
	file, err := tempfile.New()
	if err != nil {
		return nil, err
	}
	archive := &Archive{Closer: file}
	if err = compress(file, size, write); err == nil {
		archive.SectionReader, err = file.Written()
	}
	if err != nil {
		file.Close()
		return nil, err
	}
	return archive, nil
}

func compress(w io.Writer, size int64, write func(io.Writer) error) (err error) {
	compressed, err := pgzip.NewWriterLevel(w, compressionLevel)
	if err != nil {
		return err
	}
	if err := compressed.SetConcurrency(bufferSize, min(runtime.GOMAXPROCS(0)+1, maxBlocks)); err != nil {
		return err
	}
	defer func() {
		if closeErr := compressed.Close(); err == nil {
			err = closeErr
		}
	}()
	outer := tar.NewWriter(compressed)
	header := tar.Header{Name: lower.PayloadName, Size: size, Mode: 0o600, ModTime: time.Unix(defaultTime, 0), Format: tar.FormatGNU}
	if err := outer.WriteHeader(&header); err != nil {
		return err
	}
	if err := write(outer); err != nil {
		return err
	}
	return outer.Close()
}

type byteCounter int64

func (c *byteCounter) Write(p []byte) (int, error) {
	*c += byteCounter(len(p))
	return len(p), nil
}
