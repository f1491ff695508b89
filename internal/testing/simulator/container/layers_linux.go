package container

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

const (
	// opaqueWhiteout in an image, and opaqueAttribute in an overlay, hide what lower layers have in a directory.
	opaqueWhiteout  = ".wh..wh..opq"
	opaqueAttribute = "trusted.overlay.opaque"
)

// convertWhiteout turns an image's mark of a removal into an overlay's.
func convertWhiteout(path string) error {
	if err := os.Remove(path); err != nil {
		return err
	}
	dir, name := filepath.Split(path)
	if name == opaqueWhiteout {
		return unix.Setxattr(dir, opaqueAttribute, []byte("y"), 0)
	}
	return unix.Mknod(dir+strings.TrimPrefix(name, whiteoutPrefix), unix.S_IFCHR, 0)
}

// copyLayer copies a layer that is in use, without its top-level entry named
// skipped. A file that is in copies is linked to and not copied again, so a
// snapshot costs only what has changed since the last.
func copyLayer(from, to, skipped string, copies map[fileVersion]string) error {
	var stat unix.Stat_t
	if err := unix.Lstat(from, &stat); err != nil {
		return err
	}
	version := fileVersion{inode: stat.Ino, size: stat.Size, changedAt: stat.Ctim.Nano()}
	if earlier, ok := copies[version]; ok {
		return os.Link(earlier, to)
	}
	var err error
	switch stat.Mode & unix.S_IFMT {
	case unix.S_IFDIR:
		err = copyDirectory(from, to, skipped, copies)
	case unix.S_IFREG:
		if err = copyContent(from, to); err == nil {
			copies[version] = to
		}
	case unix.S_IFLNK:
		var target string
		if target, err = os.Readlink(from); err == nil {
			err = os.Symlink(target, to)
		}
	default:
		err = unix.Mknod(to, stat.Mode, int(stat.Rdev))
	}
	if err != nil {
		return err
	}
	return copyMetadata(from, to, &stat)
}

func copyDirectory(from, to, skipped string, copies map[fileVersion]string) error {
	entries, err := os.ReadDir(from)
	if err != nil {
		return err
	}
	if err := os.Mkdir(to, 0o700); err != nil {
		return err
	}
	for _, entry := range entries {
		if name := entry.Name(); name != skipped {
			// A running process may remove a file meanwhile.
			if err := copyLayer(filepath.Join(from, name), filepath.Join(to, name), "", copies); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
	}
	return nil
}

func copyContent(from, to string) error {
	source, err := os.OpenFile(from, os.O_RDONLY|unix.O_NOFOLLOW, 0)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := os.Create(to)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close())
}

// copyMetadata sets the owner first, since that clears setuid bits and capabilities.
func copyMetadata(from, to string, stat *unix.Stat_t) error {
	err := os.Lchown(to, int(stat.Uid), int(stat.Gid))
	if stat.Mode&unix.S_IFMT != unix.S_IFLNK {
		err = errors.Join(err, unix.Chmod(to, stat.Mode&0o7777))
	}
	for _, attribute := range []string{opaqueAttribute, "security.capability"} {
		var value [64]byte
		if size, absent := unix.Lgetxattr(from, attribute, value[:]); absent == nil {
			err = errors.Join(err, unix.Lsetxattr(to, attribute, value[:size], 0))
		}
	}
	return errors.Join(err, unix.UtimesNanoAt(unix.AT_FDCWD, to, []unix.Timespec{stat.Atim, stat.Mtim}, unix.AT_SYMLINK_NOFOLLOW))
}

// lockFile waits for a lock that other processes respect. Closing the file releases it.
func lockFile(name string) (*os.File, error) {
	file, err := os.Create(name)
	if err != nil {
		return nil, err
	}
	if err := unix.Flock(int(file.Fd()), unix.LOCK_EX); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

func ownerAndMode(info fs.FileInfo) (f File) {
	if stat, ok := info.Sys().(*syscall.Stat_t); ok {
		f.UID, f.GID, f.Mode = stat.Uid, stat.Gid, stat.Mode&0o7777
	}
	return f
}
