package payload

import (
	"archive/tar"
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"

	"github.com/e2b-tf/terraform-provider-e2b/internal/build/layer"
)

const (
	// In a layer, these names remove one name, or all names, of the lower layers.
	whiteoutPrefix = ".wh."
	opaqueWhiteout = ".wh..wh..opq"
)

var errTooLarge = fmt.Errorf("it unpacks to more than %d GiB or %d files; copy less at once, or fetch the files in a RUN step",
	layer.MaxUnpackedSize>>30, layer.MaxFiles)

// damagedError is a failure to read an archive.
type damagedError struct{ cause error }

func (e damagedError) Error() string {
	return fmt.Sprintf("the archive is damaged (%v); pack it again", e.cause)
}

// unpacker lays tar archives over each other.
type unpacker struct {
	root  *node
	spool *spool
	// isImage makes whiteouts count.
	isImage bool

	layer   int32
	entries int
	size    int64
}

func newUnpacker(contents *spool) *unpacker { return &unpacker{root: newDirectory(), spool: contents} }

// unpackCompressed adds an archive that may be compressed.
func (u *unpacker) unpackCompressed(ctx context.Context, archive io.Reader) error {
	plain, err := layer.Decompress(bufio.NewReaderSize(archive, bufferSize))
	if err != nil {
		return damaged(ctx, err)
	}
	defer plain.Close()
	return u.unpack(ctx, plain)
}

// unpack adds a plain archive, and reads no further than its end.
func (u *unpacker) unpack(ctx context.Context, archive io.Reader) error {
	u.layer++
	members := tar.NewReader(cancelable{ctx, archive})
	for {
		header, err := members.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil && !errors.Is(err, tar.ErrInsecurePath) {
			return damaged(ctx, err)
		}
		if header.Typeflag == tar.TypeXGlobalHeader {
			continue
		}
		if u.entries++; u.entries > layer.MaxFiles || header.Size > layer.MaxUnpackedSize-u.size {
			return errTooLarge
		}
		u.size += max(header.Size, 0)
		added, err := u.add(header)
		if err != nil {
			return fmt.Errorf("the archive holds %.200q, which %w; repack it without that entry", header.Name, err)
		}
		if added != nil && added.kind == kindFile && added.content == nil {
			if added.content, err = u.spool.add(ctx, members); err != nil {
				return damaged(ctx, err)
			}
			added.content.capabilities = header.PAXRecords[capabilitiesRecord]
		}
	}
}

// damaged blames the archive for a failure to read it, unless the cause is on this machine.
func damaged(ctx context.Context, cause error) error {
	if _, onDisk := errors.AsType[*fs.PathError](cause); onDisk || ctx.Err() != nil {
		return cause
	}
	return damagedError{cause}
}

// add puts an entry into the tree, and returns its node if it has a new one. An error completes "the entry ...".
func (u *unpacker) add(header *tar.Header) (*node, error) {
	names, err := u.locate(header.Name)
	if err != nil {
		return nil, err
	}
	added, err := u.newNode(header)
	if err != nil {
		return nil, err
	}
	if len(names) == 0 {
		if !added.isDirectory() {
			return nil, errors.New("would replace the root directory")
		}
		u.root.takeMetadata(added)
		return nil, nil
	}
	if u.isImage && names[0] == "dev" && added.isDevice() {
		return nil, nil // Old images hold the devices that every sandbox has.
	}
	parents, name := names[:len(names)-1], names[len(names)-1]
	parent, err := u.makeParents(parents)
	if err != nil {
		return nil, err
	}
	switch existing := parent.children[name]; {
	case u.isImage && name == opaqueWhiteout:
		for hidden := range parent.children {
			u.removeLower(parent, hidden)
		}
	case u.isImage && strings.HasPrefix(name, whiteoutPrefix):
		u.removeLower(parent, strings.TrimPrefix(name, whiteoutPrefix))
	case existing.isDirectory() && added.isDirectory():
		existing.takeMetadata(added)
		existing.layer = u.layer
	default:
		// The name is cut from the whole path, which it would keep in memory.
		parent.children[strings.Clone(name)] = added
		return added, nil
	}
	return nil, nil
}

// locate returns the resolved path of an entry. As in Docker, an absolute name starts at the archive's root.
// A link of a lower layer is followed, since images write to /bin where that leads to /usr/bin.
func (u *unpacker) locate(name string) ([]string, error) {
	if clean := path.Clean(strings.TrimLeft(name, "/")); clean == ".." || strings.HasPrefix(clean, "../") {
		return nil, errors.New("lies outside the destination")
	}
	names := segments(name)
	if len(names) == 0 {
		return nil, nil
	}
	resolved, err := u.root.resolve(names[:len(names)-1], func(link *node) error {
		if link.layer == u.layer {
			return errors.New("would be written through a link")
		}
		return nil
	})
	resolved = append(resolved, names[len(names)-1])
	if err == nil && len(path.Join(resolved...)) > maxPathLength {
		err = errors.New("has too long a name")
	}
	return resolved, err
}

// makeParents returns the directory at a resolved path, and marks the path as part of this layer.
func (u *unpacker) makeParents(names []string) (*node, error) {
	directory := u.root
	for _, name := range names {
		if directory.children[name] == nil {
			directory.children[strings.Clone(name)] = newDirectory()
			u.entries++
		}
		if directory = directory.children[name]; !directory.isDirectory() {
			return nil, errors.New("lies below a file")
		}
		directory.layer = u.layer
	}
	return directory, nil
}

func (u *unpacker) newNode(header *tar.Header) (*node, error) {
	added := &node{
		kind: header.Typeflag, mode: uint32(header.Mode & 0o7777), modified: header.ModTime.Unix(),
		owner: owner{uint32(header.Uid), uint32(header.Gid)},
	}
	switch header.Typeflag {
	case tar.TypeDir:
		added.children = map[string]*node{}
	case tar.TypeReg, tar.TypeGNUSparse, tar.TypeCont:
		added.kind = kindFile
	case tar.TypeSymlink:
		if header.Linkname == "" || len(header.Linkname) > maxPathLength {
			return nil, errors.New("is a link with no usable target")
		}
		added.link, added.mode = header.Linkname, 0o777
	case tar.TypeLink:
		names, err := u.locate(header.Linkname)
		target := u.root.at(names...)
		if err != nil || target == nil || target.isDirectory() {
			return nil, errors.New("is a hard link to something outside the archive")
		}
		*added = *target
	case tar.TypeFifo, tar.TypeChar, tar.TypeBlock:
	default:
		return nil, errors.New("is of an unknown type")
	}
	added.layer = u.layer
	return added, nil
}

// removeLower removes what lower layers put at a name. A whiteout never hides entries of its own layer.
func (u *unpacker) removeLower(parent *node, name string) {
	hidden := parent.children[name]
	if hidden == nil || hidden.layer != u.layer {
		delete(parent.children, name)
		return
	}
	for childName := range hidden.children {
		u.removeLower(hidden, childName)
	}
}

func (n *node) isDevice() bool { return n.kind == tar.TypeChar || n.kind == tar.TypeBlock }
