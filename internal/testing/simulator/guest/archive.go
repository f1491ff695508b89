package guest

import (
	"archive/tar"
	"cmp"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"
)

// unpack is `tar -xz` into an empty directory, which is "/" in the result.
func unpack(archive io.Reader) (tree, error) {
	plain, err := gzip.NewReader(archive)
	if err != nil {
		return nil, fmt.Errorf("gzip: stdin: not in gzip format: %w", err)
	}
	files, entries, buffer := tree{"/": directory("root")}, tar.NewReader(plain), make([]byte, 64<<10)
	for {
		header, err := entries.Next()
		if errors.Is(err, io.EOF) {
			// The checksum comes after the last entry.
			_, err = io.Copy(io.Discard, plain)
			return files, err
		}
		if err == nil {
			err = files.extract(header, entries, buffer)
		}
		if err != nil {
			return nil, fmt.Errorf("tar: %w", err)
		}
	}
}

func (t tree) extract(header *tar.Header, content io.Reader, buffer []byte) error {
	if header.Typeflag == tar.TypeXGlobalHeader {
		return nil
	}
	if slices.Contains(strings.Split(header.Name, "/"), "..") {
		return fmt.Errorf("%s: Member name contains '..'", header.Name)
	}
	f, err := t.entry(header, content, buffer)
	if err != nil {
		return err
	}
	name := path.Join("/", header.Name)
	if err := t.mkdirAll(path.Dir(name), "root"); err != nil {
		return err
	}
	f.Mode = cmp.Or(f.Mode, uint32(header.Mode)&0o7777)
	return t.replace(t.locate(name), f)
}

func (t tree) entry(header *tar.Header, content io.Reader, buffer []byte) (File, error) {
	switch header.Typeflag {
	case tar.TypeReg:
		return readRegular(content, header.Size, buffer)
	case tar.TypeDir:
		return File{Kind: Directory}, nil
	case tar.TypeSymlink:
		return File{Kind: Symlink, Mode: 0o777, Target: header.Linkname}, nil
	case tar.TypeLink:
		if f, ok := t[t.locate(header.Linkname)]; ok && f.Kind != Directory {
			return f, nil
		}
		return File{}, fmt.Errorf("%s: Cannot hard link to '%s'", header.Name, header.Linkname)
	}
	return File{}, fmt.Errorf("%s: the simulator holds only files, directories and links", header.Name)
}

// replace stores an entry as tar does: over anything but a directory in use.
func (t tree) replace(name string, f File) error {
	if f.Kind != Directory && t[name].Kind == Directory && t.hasChildren(name) {
		return fmt.Errorf("%s: Cannot open: File exists", name)
	}
	t[name] = f
	return nil
}
