package container

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

const (
	hostname = "e2b.local"
	// oldRoot is where the host's files are between pivot_root and their unmounting.
	oldRoot = "/.host"
)

// mountAndEnter mounts the disk in the calling thread's namespace, and makes it the working directory.
func (d *Disk) mountAndEnter(options string) error {
	if err := unix.Chdir(d.store.dir); err != nil {
		return fmt.Errorf("the simulator's disks are gone: %w", err)
	}
	// Without redirects and metadata-only copies, a layer holds every path that it changes.
	options = "lowerdir=" + strings.Join(d.layers, ":") + ",index=off,metacopy=off,redirect_dir=off" + options
	if err := mount("overlay", mountPoint, "overlay", unix.MS_NODEV, options); err != nil {
		return fmt.Errorf("%w (it needs Linux 5.10 or later, and a TMPDIR that is not itself on an overlay)", err)
	}
	return unix.Chdir(mountPoint)
}

// replaceRoot runs in the container's namespaces. It changes the root before it
// makes any path, so that no link in the image can lead to the host.
func (c *Container) replaceRoot() error {
	store := c.disk.store
	work := store.newName()
	return inOrder(
		func() error { return errors.Join(makeRoot(store.path(c.upper)), makeRoot(store.path(work))) },
		// volatile spares the host a sync of its whole file system at each unmount.
		func() error { return c.disk.mountAndEnter(",volatile,upperdir=" + c.upper + ",workdir=" + work) },
		func() error { return os.Mkdir("."+oldRoot, 0o700) },
		func() error { return os.NewSyscallError("pivot_root", unix.PivotRoot(".", "."+oldRoot)) },
		// Only a process in the PID namespace can mount its /proc, so unshare has.
		func() error { return mountOnDir(oldRoot+"/proc", "/proc", "", unix.MS_MOVE, "") },
		func() error { return os.NewSyscallError("umount", unix.Unmount(oldRoot, unix.MNT_DETACH)) },
		func() error { return os.Remove(oldRoot) },
		protectKernel,
		makeDevices,
		func() error { return os.NewSyscallError("sethostname", unix.Sethostname([]byte(hostname))) },
		startLoopback,
	)
}

func inOrder(steps ...func() error) error {
	for _, step := range steps {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

func protectKernel() error {
	err := mountOnDir("sysfs", "/sys", "sysfs", unix.MS_RDONLY, "")
	for _, name := range []string{"/proc/sys", "/proc/sysrq-trigger", "/proc/irq", "/proc/bus", "/proc/fs"} {
		if _, missing := os.Stat(name); missing == nil {
			err = errors.Join(err, mount(name, name, "", unix.MS_BIND, ""), mount("", name, "", unix.MS_BIND|unix.MS_REMOUNT|unix.MS_RDONLY, ""))
		}
	}
	return err
}

func makeDevices() error {
	if err := mountOnDir("tmpfs", "/dev", "tmpfs", unix.MS_NOSUID, "mode=755"); err != nil {
		return err
	}
	err := errors.Join(
		mountOnDir("devpts", "/dev/pts", "devpts", unix.MS_NOSUID, "newinstance,ptmxmode=666,mode=620,gid=5"),
		mountOnDir("tmpfs", "/dev/shm", "tmpfs", unix.MS_NOSUID|unix.MS_NODEV, ""),
	)
	for name, device := range map[string]uint64{
		"/dev/null": unix.Mkdev(1, 3), "/dev/zero": unix.Mkdev(1, 5), "/dev/full": unix.Mkdev(1, 7),
		"/dev/random": unix.Mkdev(1, 8), "/dev/urandom": unix.Mkdev(1, 9), "/dev/tty": unix.Mkdev(5, 0),
	} {
		err = errors.Join(err, unix.Mknod(name, unix.S_IFCHR, int(device)), os.Chmod(name, 0o666))
	}
	for name, target := range map[string]string{
		"/dev/ptmx": "pts/ptmx", "/dev/fd": "/proc/self/fd",
		"/dev/stdin": "/proc/self/fd/0", "/dev/stdout": "/proc/self/fd/1", "/dev/stderr": "/proc/self/fd/2",
	} {
		err = errors.Join(err, os.Symlink(target, name))
	}
	return err
}

// startLoopback brings up the container's own loopback, which does not reach the host's.
func startLoopback() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP)
	return os.NewSyscallError("ioctl", unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request))
}

func mountOnDir(source, dir, kind string, flags uintptr, options string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	return mount(source, dir, kind, flags, options)
}

func mount(source, target, kind string, flags uintptr, options string) error {
	if err := unix.Mount(source, target, kind, flags, options); err != nil {
		return fmt.Errorf("mounting %s on %s: %w", source, target, err)
	}
	return nil
}
