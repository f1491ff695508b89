package container

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// firstProcess waits until its root has been replaced, and then becomes the
// container's own bash, which reaps orphans. When its input ends it exits, and
// the kernel ends every other process in its namespace.
const firstProcess = `echo && read -r && exec -a init /bin/bash --norc -c 'echo; read -r'`

// hostCapabilities act on the whole machine, whatever the namespaces.
var hostCapabilities = []uintptr{
	unix.CAP_SYS_MODULE, unix.CAP_SYS_RAWIO, unix.CAP_SYS_BOOT, unix.CAP_SYS_TIME, unix.CAP_SYSLOG,
	unix.CAP_MKNOD, unix.CAP_DAC_READ_SEARCH, unix.CAP_MAC_ADMIN, unix.CAP_MAC_OVERRIDE, unix.CAP_AUDIT_CONTROL,
}

func (c *Container) start() error {
	var complaint strings.Builder
	cmd := exec.Command("unshare", "--mount", "--propagation=private", "--pid", "--net", "--uts", "--ipc",
		"--fork", "--kill-child", "--mount-proc", "bash", "--norc", "-c", firstProcess)
	cmd.Dir, cmd.Env, cmd.Stderr = "/", []string{"PATH=" + os.Getenv("PATH")}, &complaint
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	lifeline, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	output, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := onOwnThread(cmd.Start); err != nil {
		return err
	}
	c.unshare, c.lifeline = cmd, lifeline

	lines := bufio.NewScanner(output)
	if !lines.Scan() {
		c.Stop()
		return fmt.Errorf("unshare cannot make namespaces here: %s", strings.TrimSpace(complaint.String()))
	}
	for _, kind := range []string{"ipc", "uts", "net", "pid_for_children", "mnt"} {
		namespace, err := os.Open(fmt.Sprintf("/proc/%d/ns/%s", cmd.Process.Pid, kind))
		if err != nil {
			return err
		}
		c.namespaces = append(c.namespaces, namespace)
	}
	if err := c.inside(c.replaceRoot); err != nil {
		return err
	}
	if _, err := fmt.Fprintln(lifeline); err != nil || !lines.Scan() {
		c.Stop()
		return fmt.Errorf("the image needs a working /bin/bash, as the simulator installs no packages: %s", strings.TrimSpace(complaint.String()))
	}
	return nil
}

// inside calls f on a thread that has joined the container, so that the paths
// that f opens and the processes that it starts are the container's. nsenter
// could not give a process its user's further groups.
func (c *Container) inside(f func() error) error {
	c.mu.RLock()
	defer c.mu.RUnlock()
	if c.namespaces == nil {
		return errStopped
	}
	return onOwnThread(func() error {
		for _, namespace := range c.namespaces {
			if err := unix.Setns(int(namespace.Fd()), 0); err != nil {
				return fmt.Errorf("joining %s: %w", namespace.Name(), err)
			}
		}
		return f()
	})
}

// inside calls f on a thread whose root is the disk, read-only. The mount ends with the thread.
func (d *Disk) inside(f func() error) error {
	return onOwnThread(func() error {
		if err := unix.Unshare(unix.CLONE_NEWNS); err != nil {
			return fmt.Errorf("making a mount namespace: %w", err)
		}
		if err := mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
			return err
		}
		if err := d.with(emptyLayer).mountAndEnter(""); err != nil {
			return err
		}
		if err := unix.Chroot("."); err != nil {
			return err
		}
		return f()
	})
}

// onOwnThread calls f on a thread that has its own root, working directory and
// umask, and whose children lack hostCapabilities. The thread is never
// unlocked, so Go ends it and runs nothing else on it.
func onOwnThread(f func() error) error {
	result := make(chan error)
	go func() {
		runtime.LockOSThread()
		if unix.Gettid() == unix.Getpid() {
			// The main thread cannot end. Holding it sends the work to another.
			defer runtime.UnlockOSThread()
			result <- onOwnThread(f)
			return
		}
		err := unix.Unshare(unix.CLONE_FS)
		for _, capability := range hostCapabilities {
			err = errors.Join(err, unix.Prctl(unix.PR_CAPBSET_DROP, capability, 0, 0, 0))
		}
		if err == nil {
			unix.Umask(0o022)
			err = f()
		}
		result <- err
	}()
	return <-result
}

func runAs(account Account) *syscall.SysProcAttr {
	// A session of its own keeps the host's terminal out of reach.
	return &syscall.SysProcAttr{Setsid: true, Credential: &syscall.Credential{Uid: account.UID, Gid: account.GID, Groups: account.Groups}}
}
