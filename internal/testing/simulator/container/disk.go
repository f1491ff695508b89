package container

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"syscall"

	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/simulator/guest"
)

// Special is the kind of a pipe, a socket or a device.
const Special guest.Kind = "special"

// Disk is a file tree that never changes. It can be read until its store is closed.
type Disk struct {
	store *Store
	// layers are names in the store, the uppermost first.
	layers []string
	// base is what Changes compares with.
	base *Disk
}

// File is an entry of a disk. Its Owner is by the names in the disk's own
// account files, and by number where they have none.
type File struct {
	guest.File
	UID, GID uint32
}

// Changes is how a disk differs from its base. Times are not compared.
type Changes struct {
	// Files are the new and the changed entries, by absolute path.
	Files map[string]File
	// Removed is sorted, and leaves out what was inside a removed directory.
	Removed []string
}

// AsBase returns the same files as the base of every disk that is made from them.
func (d *Disk) AsBase() *Disk {
	base := &Disk{store: d.store, layers: d.layers}
	base.base = base
	return base
}

func (d *Disk) with(layer string) *Disk {
	return &Disk{store: d.store, layers: append([]string{layer}, d.layers...), base: d.base}
}

// Lstat returns the entry at an absolute path, following links in its parents.
func (d *Disk) Lstat(name string) (f File, err error) {
	err = d.inside(func() error {
		f, err = readAccounts().describe(name)
		return err
	})
	return f, err
}

// ReadFile returns a file's content, following links.
func (d *Disk) ReadFile(name string) (content []byte, err error) {
	err = d.inside(func() error {
		content, err = os.ReadFile(name)
		return err
	})
	return content, err
}

// Tree returns a directory and everything below it, by absolute path.
func (d *Disk) Tree(dir string) (map[string]File, error) {
	files := map[string]File{}
	return files, d.inside(func() error {
		known := readAccounts()
		return fs.WalkDir(os.DirFS(dir), ".", func(name string, _ fs.DirEntry, err error) error {
			if err == nil {
				name = path.Join(dir, name)
				files[name], err = known.describe(name)
			}
			return err
		})
	})
}

// Changes compares the disk with its base.
func (d *Disk) Changes() (Changes, error) {
	if d.base == nil {
		return Changes{}, errors.New("the disk has no base")
	}
	touched := map[string]bool{}
	for _, layer := range d.layers[:len(d.layers)-len(d.base.layers)] {
		err := fs.WalkDir(os.DirFS(d.store.path(layer)), ".", func(name string, _ fs.DirEntry, err error) error {
			touched[path.Join("/", name)] = true
			return err
		})
		if err != nil {
			return Changes{}, err
		}
	}
	before, err := d.base.survey(touched)
	if err != nil {
		return Changes{}, err
	}
	after, err := d.survey(touched)
	if err != nil {
		return Changes{}, err
	}
	changes := Changes{Files: after.files}
	for _, name := range slices.Sorted(maps.Keys(before.children)) {
		if !after.children[name] && after.files[path.Dir(name)].Kind == guest.Directory {
			changes.Removed = append(changes.Removed, name)
		}
	}
	maps.DeleteFunc(changes.Files, func(name string, f File) bool {
		old := before.files[name]
		old.Owner = f.Owner // A new name for the same ID changes no file.
		return old == f
	})
	return changes, nil
}

// survey is some entries of a disk, and the paths in those that are directories.
type survey struct {
	files    map[string]File
	children map[string]bool
}

func (d *Disk) survey(names map[string]bool) (survey, error) {
	found := survey{files: map[string]File{}, children: map[string]bool{}}
	return found, d.inside(func() error {
		known := readAccounts()
		// In this order a directory comes before what it holds.
		for _, name := range slices.Sorted(maps.Keys(names)) {
			if name != "/" && !found.children[name] {
				continue
			}
			f, err := known.describe(name)
			if err != nil {
				return err
			}
			found.files[name] = f
			if f.Kind != guest.Directory {
				continue
			}
			entries, err := os.ReadDir(name)
			if err != nil {
				return err
			}
			for _, entry := range entries {
				found.children[path.Join(name, entry.Name())] = true
			}
		}
		return nil
	})
}

// describe reads an entry below the calling thread's root.
func (a accounts) describe(name string) (File, error) {
	info, err := os.Lstat(name)
	if errors.Is(err, syscall.ENOTDIR) {
		err = &fs.PathError{Op: "lstat", Path: name, Err: fs.ErrNotExist}
	}
	if err != nil {
		return File{}, err
	}
	f := ownerAndMode(info)
	f.Owner = nameOf(a.users, f.UID) + ":" + nameOf(a.groups, f.GID)
	switch info.Mode().Type() {
	case fs.ModeDir:
		f.Kind = guest.Directory
	case fs.ModeSymlink:
		f.Kind = guest.Symlink
		f.Target, err = os.Readlink(name)
	case 0:
		f.Kind, f.Size = guest.Regular, info.Size()
		err = f.readContent(name)
	default:
		f.Kind = Special
	}
	return f, err
}

func (f *File) readContent(name string) error {
	digest := sha256.New()
	if f.Size <= guest.MaxText {
		content, err := os.ReadFile(name)
		digest.Write(content)
		f.Text, f.SHA256 = string(content), hex.EncodeToString(digest.Sum(nil))
		return err
	}
	file, err := os.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.Copy(digest, file)
	f.SHA256 = hex.EncodeToString(digest.Sum(nil))
	return err
}
