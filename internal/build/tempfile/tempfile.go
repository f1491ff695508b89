// Package tempfile makes temporary files that do not outlive the process.
package tempfile

import (
	"fmt"
	"io"
	"os"
)

// File is a temporary file that Close removes.
type File struct {
	*os.File
	unlinked bool
}

// New returns an empty file.
func New() (*File, error) {
	file, err := os.CreateTemp("", "e2b-files-*")
	if err != nil {
		return nil, fmt.Errorf("making a temporary file: %w; set TMPDIR to a folder that can be written", err)
	}
	// Without a name, the file goes away even if the process is killed. Windows allows that only after Close.
	return &File{File: file, unlinked: os.Remove(file.Name()) == nil}, nil
}

// Reset empties the file.
func (f *File) Reset() error {
	if _, err := f.Seek(0, io.SeekStart); err != nil {
		return err
	}
	return f.Truncate(0)
}

// Written returns a reader of all that has been written.
func (f *File) Written() (*io.SectionReader, error) {
	size, err := f.Seek(0, io.SeekCurrent)
	return io.NewSectionReader(f, 0, size), err
}

// Close closes the file and removes it.
func (f *File) Close() error {
	if !f.unlinked {
		defer os.Remove(f.Name())
	}
	return f.File.Close()
}
