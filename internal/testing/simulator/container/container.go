package container

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"sync"
	"syscall"
)

var errStopped = errors.New("the container has stopped")

// Container runs processes on a writable copy of a disk. It ends with Stop, or with this process.
type Container struct {
	disk *Disk
	// upper is the layer that takes its writes.
	upper string

	// unshare is the parent of the container's first process, which exits when lifeline is closed.
	unshare  *exec.Cmd
	lifeline io.WriteCloser

	mu         sync.RWMutex
	namespaces []*os.File // nil once stopped
	// copies maps each version of a file to its copy in an earlier snapshot.
	copies map[fileVersion]string
}

// fileVersion changes whenever a file's content or metadata does.
type fileVersion struct {
	inode           uint64
	size, changedAt int64
}

// Resume starts a container with all of the disk's files.
func (d *Disk) Resume() (*Container, error) {
	c := &Container{disk: d, upper: d.store.newName(), copies: map[fileVersion]string{}}
	err := c.start()
	if err == nil && !d.store.track(c) {
		err = errStopped
	}
	if err != nil {
		c.Stop()
		return nil, err
	}
	return c, nil
}

// Boot is Resume with /tmp and /run emptied.
func (d *Disk) Boot() (*Container, error) {
	c, err := d.Resume()
	if err != nil {
		return nil, err
	}
	err = c.inside(func() error {
		const shared = fs.ModeSticky | 0o777
		return errors.Join(makeEmpty("/tmp", shared), makeEmpty("/run", 0o755), makeEmpty("/run/lock", shared))
	})
	if err != nil {
		c.Stop()
		return nil, err
	}
	return c, nil
}

func makeEmpty(dir string, mode fs.FileMode) error {
	return errors.Join(os.RemoveAll(dir), os.Mkdir(dir, mode), os.Chmod(dir, mode))
}

// Stop ends every process and mount, and returns the files as they were left.
func (c *Container) Stop() *Disk {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.unshare != nil {
		c.lifeline.Close()
		_ = c.unshare.Wait() // Its status is only that of a read at the end of its input.
	}
	for _, namespace := range c.namespaces {
		namespace.Close()
	}
	c.unshare, c.namespaces = nil, nil
	c.disk.store.forget(c)
	return c.disk.with(c.upper)
}

// Discard is Stop for a container whose files are not needed.
func (c *Container) Discard() {
	c.Stop()
	_ = os.RemoveAll(c.disk.store.path(c.upper)) // Closing the store tries again.
}

// Snapshot returns the files as they are, and leaves the container running.
func (c *Container) Snapshot() (*Disk, error) { return c.snapshot("") }

// SnapshotForBoot is Snapshot without the cost of copying /tmp, which Boot empties.
func (c *Container) SnapshotForBoot() (*Disk, error) { return c.snapshot("tmp") }

func (c *Container) snapshot(skipped string) (*Disk, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	store := c.disk.store
	layer := store.newName()
	return c.disk.with(layer), copyLayer(store.path(c.upper), store.path(layer), skipped, c.copies)
}

// Account looks a user up by name.
func (c *Container) Account(name string) (account Account, err error) {
	err = c.inside(func() error {
		var found bool
		if account, found = readAccounts().find(name); !found {
			return ErrUnknownUser
		}
		return nil
	})
	return account, err
}

// ErrUnknownUser is the error of Account for a name that /etc/passwd lacks.
var ErrUnknownUser = errors.New("unknown user")

// Stat describes a file, following links.
func (c *Container) Stat(name string) (info fs.FileInfo, err error) {
	err = c.inside(func() error {
		info, err = os.Stat(name)
		return err
	})
	return info, err
}

// Open opens a file for reading, with root's rights.
func (c *Container) Open(name string) (file *os.File, err error) {
	err = c.inside(func() error {
		file, err = os.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0) // A named pipe must not block.
		return err
	})
	return file, err
}

// WriteFile writes a file with root's rights. It and the parents that it needed go to the owner.
func (c *Container) WriteFile(name string, owner Account, content io.Reader) error {
	var file *os.File
	err := c.inside(func() (err error) {
		if err = makeParents(name, owner); err == nil {
			file, err = os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC|syscall.O_NONBLOCK, 0o644)
		}
		return err
	})
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Chown(int(owner.UID), int(owner.GID)), file.Close())
}

func makeParents(name string, owner Account) error {
	dir := path.Dir(name)
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := makeParents(dir, owner); err != nil {
		return err
	}
	return errors.Join(os.Mkdir(dir, 0o755), os.Chown(dir, int(owner.UID), int(owner.GID)))
}

// IsIdle reports whether every thread is waiting for something other than the CPU or the disk.
func (c *Container) IsIdle() bool {
	idle := true
	_ = c.inside(func() error { // A container that has stopped is idle.
		threads, err := filepath.Glob("/proc/[0-9]*/task/*/status")
		for _, name := range threads {
			status, err := os.ReadFile(name)
			if err != nil || bytes.Contains(status, []byte("State:\tR")) || bytes.Contains(status, []byte("State:\tD")) {
				idle = false
			}
		}
		return err
	})
	return idle
}
