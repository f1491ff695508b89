package simulator

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestExecutedStepsCannotReachTheHost(t *testing.T) {
	e := startExecuting(t, Execution{})
	hostFile := filepath.Join(t.TempDir(), "file")
	must(t, os.WriteFile(hostFile, []byte("host"), 0o600))

	build := e.succeeds("",
		asRoot(fmt.Sprintf("test ! -e %[1]s && test ! -e /proc/1/root%[1]s && mkdir -p $(dirname %[1]s) && echo guest >%[1]s", hostFile)),
		// The test's own registry listens on the host's loopback.
		asRoot("! (: >/dev/tcp/"+strings.Replace(e.registry.Host, ":", "/", 1)+")"),
		asRoot("tail -n +2 /proc/net/route >/opt/routes; echo $(ls /dev) >/opt/devices; hostname >/opt/name"),
		asRoot("cut -d' ' -f2,4 /proc/mounts | cut -d, -f1 | grep -E '^/(proc/)?sys ' | sort >/opt/mounts"),
		asRoot("cd /proc/self/ns && readlink mnt pid net uts ipc >/opt/namespaces"),
	)
	content, err := os.ReadFile(hostFile)
	must(t, err)
	equal(t, "the host's file", string(content), "host")
	e.hasText(build, "/opt/routes", "")
	e.hasText(build, "/opt/devices", "fd full null ptmx pts random shm stderr stdin stdout tty urandom zero\n")
	e.hasText(build, "/opt/name", "e2b.local\n")
	e.hasText(build, "/opt/mounts", "/proc/sys ro\n/sys ro\n")

	namespaces, err := build.Disk.ReadFile("/opt/namespaces")
	must(t, err)
	equal(t, "namespaces", len(strings.Fields(string(namespaces))), 5)
	for namespace := range strings.FieldsSeq(string(namespaces)) {
		kind, _, _ := strings.Cut(namespace, ":")
		hosts, err := os.Readlink("/proc/self/ns/" + kind)
		must(t, err)
		equal(t, kind+" is the host's", namespace == hosts, false)
	}
}

func TestExecutedRootHasTheRightsOfAVirtualMachine(t *testing.T) {
	e := startExecuting(t, Execution{})
	build := e.succeeds("", step("RUN", `sudo unshare --mount --pid --fork --mount-proc sh -ec '
		mount -t tmpfs none /mnt; mount --bind /opt /srv
		mkdir /mnt/upper /mnt/work; mount -t overlay -o lowerdir=/usr/share,upperdir=/mnt/upper,workdir=/mnt/work none /media
		echo $$ $(chroot --userspec=+7:+7 / id -u) >/srv/seen'`))
	e.hasText(build, "/opt/seen", "1 7\n")
}

// isRunning reports whether any process of this machine is the job that leaveJob started.
func isRunning(t *testing.T, job string) bool {
	processes, err := filepath.Glob("/proc/[0-9]*/cmdline")
	must(t, err)
	return slices.ContainsFunc(processes, func(name string) bool {
		arguments, _ := os.ReadFile(name) // The process may have ended.
		return strings.HasPrefix(string(arguments), job+"\x00")
	})
}

// leaveJob starts a build that stays in a step, and returns once the step's job is running.
func (e *executing) leaveJob(t *testing.T, job string) {
	started := e.buildWith("app", fmt.Sprintf(`{"fromImage":%q,"steps":[%s]}`, e.image, asRoot("(exec -a "+job+" sleep 1000) & wait")))
	for !isRunning(t, job) {
		if build := e.result(started); build.Status != Building {
			t.Fatalf("the build ended: %s", build.Error)
		}
		time.Sleep(10 * time.Millisecond)
	}
}

func awaitEnd(t *testing.T, job string) {
	for deadline := time.Now().Add(time.Minute); isRunning(t, job); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the job is still running")
		}
	}
}

func TestExecutedCommandsEndWithTheirBuild(t *testing.T) {
	e := startExecuting(t, Execution{CommandLimit: time.Hour})
	cancelled, closed := "job-"+randomID(10), "job-"+randomID(10)
	e.leaveJob(t, cancelled)
	e.leaveJob(t, closed)
	e.Advance(statusRefresh)
	e.Now()
	awaitEnd(t, cancelled)

	e.Close()
	equal(t, "running after Close", isRunning(t, closed), false)
}

// The test starts itself as another process, which it can kill.
func TestExecutedCommandsEndWithTheSimulator(t *testing.T) {
	const jobVariable = "E2B_TEST_JOB"
	e := startExecuting(t, Execution{CommandLimit: time.Hour})
	if job := os.Getenv(jobVariable); job != "" {
		e.leaveJob(t, job)
		fmt.Println(job)
		_, _ = os.Stdin.Read(make([]byte, 1)) // Waits to be killed.
		return
	}
	job, scratch := "job-"+randomID(10), t.TempDir()
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), jobVariable+"="+job, "TMPDIR="+scratch)
	_, err := child.StdinPipe()
	must(t, err)
	output, err := child.StdoutPipe()
	must(t, err)
	must(t, child.Start())
	line, _ := bufio.NewReader(output).ReadString('\n')
	equal(t, "the other process's first line", line, job+"\n")

	must(t, child.Process.Kill())
	_ = child.Wait() // It reports the signal.
	awaitEnd(t, job)
	mounts, err := os.ReadFile("/proc/self/mounts")
	must(t, err)
	equal(t, "mounted on the host", strings.Contains(string(mounts), scratch), false)
}
