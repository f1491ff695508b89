package simulator

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/registry"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/simulator/guest"
)

// executing is a simulator that runs commands, and a registry with Debian in it.
type executing struct {
	api
	registry *registry.Registry
	debian   registry.Layer
	// image is what builds start from.
	image string
}

func startExecuting(t *testing.T, execution Execution) *executing {
	t.Helper()
	path := os.Getenv("E2B_TEST_BASE_IMAGE")
	if path == "" {
		t.Skip("needs Linux and root: run make test-builds")
	}
	t.Parallel()
	debian, err := registry.LayerFromFile(path)
	must(t, err)
	e := &executing{api: start(t, Config{Execution: &execution}), registry: registry.Start(t, registry.Config{}), debian: debian}
	e.push()
	return e
}

// push moves the image's tag to Debian with more files.
func (e *executing) push(files ...registry.File) registry.Pushed {
	pushed := e.registry.Push("debian:12", registry.Image{
		Layers: []registry.Layer{e.debian}, Files: files, Config: v1.Config{Env: []string{"PATH=/image/bin", "FROM_IMAGE=1"}},
	})
	e.image = pushed.Name
	return pushed
}

// finish builds with further fields of the request, each followed by a comma, and waits for the end.
func (e *executing) finish(fields string, steps ...string) Build {
	e.t.Helper()
	return e.await(e.buildWith("app", fmt.Sprintf(`{"fromImage":%q,%s"steps":[%s]}`, e.image, fields, strings.Join(steps, ","))))
}

func (e *executing) await(started created) Build {
	for e.result(started).Status == Building {
		time.Sleep(10 * time.Millisecond)
	}
	return e.result(started)
}

func (e *executing) succeeds(fields string, steps ...string) Build {
	e.t.Helper()
	build := e.finish(fields, steps...)
	if build.Status != Ready {
		e.t.Fatalf("the build failed:\n%s", strings.Join(build.Log, "\n"))
	}
	return build
}

func (e *executing) fails(step, message, fields string, steps ...string) {
	e.t.Helper()
	if build := e.finish(fields, steps...); build.FailedStep != step || !strings.Contains(build.Error, message) {
		e.t.Errorf("want step %s to fail with %q, got step %q:\n%s", step, message, build.FailedStep, strings.Join(build.Log, "\n"))
	}
}

func (e *executing) hasText(build Build, name, want string) {
	e.t.Helper()
	content, err := build.Disk.ReadFile(name)
	must(e.t, err)
	equal(e.t, name, string(content), want)
}

func (e *executing) hasMode(build Build, name, want string) {
	e.t.Helper()
	f, err := build.Disk.Lstat(name)
	must(e.t, err)
	equal(e.t, name, fmt.Sprintf("%s %o %s", f.Kind, f.Mode, f.Owner), want)
}

func asRoot(command string) string { return step("RUN", command, "root") }

func forced(step string) string { return strings.TrimSuffix(step, "}") + `,"force":true}` }

func TestExecutedStepsRunInALoginShell(t *testing.T) {
	e := startExecuting(t, Execution{})
	build := e.succeeds("",
		step("ENV", "A", "1", "a.b", "2"),
		step("ENV", "B", "[$A$FROM_IMAGE] $HOME $(id)"),
		step("RUN", `echo $(id -u) $(id -Gn) $(sudo id -u) $PWD $HOME $USER $LOGNAME $SHELL $E2B_SANDBOX $(umask) $A $FROM_IMAGE >seen
			tr '\0' '\n' </proc/$$/environ | grep -E '^(PATH|a.b)=' >given; test -p /dev/stdin; echo out; echo -n err >&2`),
		asRoot("echo 'echo hello' >>~/.bashrc"),
		step("ENV", "C", "value"),
		step("USER", "app"),
		step("WORKDIR", "/srv/a"),
		step("WORKDIR", "b"),
		step("RUN", "touch made"),
	)
	e.hasText(build, "/home/user/seen", "1000 user sudo 0 /home/user /home/user user user /bin/bash true 0022 1 1\n")
	e.hasText(build, "/home/user/given", "PATH=/image/bin:"+guest.StandardPath+"\n")
	equal(t, "B", build.Env["B"], "[] /root $(id)")
	equal(t, "C has the greeting", strings.HasPrefix(build.Env["C"], "hello\n"), true)
	equal(t, "defaults", build.User+" "+build.Workdir, "app /srv/a/b")
	e.hasMode(build, "/srv/a", "directory 755 app:app")
	e.hasMode(build, "/srv/a/b/made", "file 644 app:app")
	for _, line := range []string{"[builder 3/9] [stdout]: out", "[builder 3/9] [stderr]: err"} {
		equal(t, line, strings.Contains(strings.Join(build.Log, "\n"), line), true)
	}
}

func TestExecutedStepsFailAsOnE2B(t *testing.T) {
	e := startExecuting(t, Execution{})
	e.fails("1", "exit status 3", "", step("RUN", "exit 3"))
	e.fails("1", "invalid username: 'nobody2'", "", step("RUN", "true", "nobody2"))
	e.fails("2", "fork/exec /bin/sh: permission denied", "", step("WORKDIR", "/root"), step("RUN", "true"))
	e.fails("2", "error getting absolute path of workdir", "", asRoot("echo 'echo warning >&2' >>~/.bashrc"), step("WORKDIR", "/a"))
	e.fails("1", "exit status 1", "", step("RUN", "set -e; exit 0"))
	e.fails("finalize", "configuration script failed", "", asRoot("echo 'export PATH=/nowhere' >>~/.bashrc"))
	e.Script(Script{Contains: "scripted", ExitCode: 7})
	e.fails("1", "exit status 7", "", step("RUN", "true scripted"))
	e.fails("finalize", "ready command failed: exit status 7", `"readyCmd":"true scripted",`)
}

func TestExecutedStepsHangUntilTheLimit(t *testing.T) {
	for name, command := range map[string]string{"a prompt": "read answer", "a job that holds the output": "sleep 1000 &"} {
		t.Run(name, func(t *testing.T) {
			startExecuting(t, Execution{CommandLimit: 10 * time.Second}).fails("1", "still open after 10s", "", step("RUN", command))
		})
	}
}

func TestExecutedCopy(t *testing.T) {
	e := startExecuting(t, Execution{})
	build := e.succeeds("",
		asRoot("echo old >/opt/target && ln -s target /opt/link && mkdir -m 700 /opt/tree"),
		e.copyStep("f", "/opt/link", file("f", "new")),
		asRoot("stat -c '%U %F' /tmp/* >/opt/left"),
		e.copyStep("d/*", "/opt/tree", file("d/sub/a", "a")),
		e.copyStep("f", "relative/", file("f", "new")),
		strings.Replace(e.copyStep("f", "/opt/unowned", file("f", "new")), `"]`, `","missing","0600"]`, 1),
	)
	e.hasText(build, "/opt/target", "old\n")
	e.hasMode(build, "/opt/link", "file 644 user:user")
	e.hasText(build, "/opt/left", "root directory\nroot regular file\n")
	e.hasMode(build, "/opt/tree", "directory 700 root:root")
	e.hasMode(build, "/opt/tree/sub/a", "file 644 user:user")
	e.hasText(build, "/home/user/relative/f", "new")
	e.hasMode(build, "/opt/unowned", "file 600 root:root")
}

// leaveTraces and countTraces show whether there was a reboot between them.
var (
	leaveTraces = asRoot("touch /tmp/t /run/t; mount -t tmpfs none /mnt; touch /mnt/t; sleep 1000 >/dev/null 2>&1 &")
	countTraces = asRoot(`ls -d /tmp/t /run/t /mnt/t 2>/dev/null | wc -l >/opt/traces; cat /proc/*/comm | grep -c sleep >>/opt/traces; true`)
)

func TestExecutedLayerCache(t *testing.T) {
	e := startExecuting(t, Execution{})
	first := e.succeeds("", leaveTraces, step("ENV", "A", "b c"), countTraces)
	equal(t, "the first build", first.StepsRun, []int{1, 2, 3})
	e.hasText(first, "/opt/traces", "3\n1\n")

	e.push(registry.File{Path: "/moved"})
	requests := len(e.registry.Requests())
	same := e.succeeds("", leaveTraces, step("ENV", "A b", "c"), countTraces)
	equal(t, "with the same joined arguments", same.StepsRun, nil)
	equal(t, "cached value", same.Env["A"], "b c")

	rebooted := e.succeeds("", leaveTraces, forced(step("ENV", "A", "b c")), countTraces)
	equal(t, "with a forced step", rebooted.StepsRun, []int{2, 3})
	e.hasText(rebooted, "/opt/traces", "0\n0\n")
	equal(t, "requests to the registry", len(e.registry.Requests()), requests)

	all := e.succeeds(`"force":true,`, leaveTraces)
	equal(t, "with force", all.StepsRun, []int{1})
	e.hasText(all, "/moved", "")
}

func TestExecutedRebootBeforeEachStep(t *testing.T) {
	e := startExecuting(t, Execution{RebootBeforeEachStep: true})
	build := e.succeeds("", leaveTraces,
		asRoot("cd /opt; echo 1 >a; ln a b; chown user a; chmod 4755 a; rm -r /usr/share/doc /etc/motd; mkdir /usr/share/doc"),
		countTraces, asRoot("test /opt/a -ef /opt/b && test -z \"$(ls /usr/share/doc)\" && test ! -e /etc/motd"))
	e.hasText(build, "/opt/traces", "0\n0\n")
	e.hasMode(build, "/opt/b", "file 4755 user:root")
}

func TestExecutedFinalize(t *testing.T) {
	e := startExecuting(t, Execution{})
	build := e.succeeds(`"startCmd":"echo $A $USER >/tmp/started; exec sleep 1000",`,
		step("ENV", "A", "1"),
		asRoot("touch /tmp/t /usr/local/bin/tool /home/user/f /etc/issue && rm -r /etc/motd /usr/share/doc && echo 1 >/opt/new && userdel user"),
	)
	equal(t, "ready command", build.Ready.Command, "sleep 20")
	e.hasText(build, "/tmp/started", "1 user\n")
	e.hasMode(build, "/usr/local/bin/tool", "file 777 root:root")
	e.hasMode(build, "/code", "directory 777 root:root")
	e.hasMode(build, "/home/user/f", "file 644 user:user")
	tmp, err := build.Disk.Tree("/tmp")
	must(t, err)
	equal(t, "entries of /tmp, with itself", len(tmp), 2)

	changes, err := build.Disk.Changes()
	must(t, err)
	equal(t, "removed", changes.Removed, []string{"/etc/motd", "/usr/share/doc"})
	equal(t, "a new file", changes.Files["/opt/new"].Text, "1\n")
	equal(t, "a file that was only touched", changes.Files["/etc/issue"].Kind, "")

	e.fails("finalize", "start command failed: exit status 4", `"startCmd":"exit 4",`)
	e.fails("finalize", "start command failed: exit status 4", `"startCmd":"exit 4","readyCmd":"false",`)
	e.succeeds(`"startCmd":"echo start >>~/starts","readyCmd":"echo >>~/tries; test $(wc -l <~/tries) -ge 2",`)
	child := e.await(e.buildWith("child", `{"fromTemplate":"app"}`))
	e.hasText(child, "/home/user/starts", "start\nstart\n")
}

func TestExecutedBaseImages(t *testing.T) {
	e := startExecuting(t, Execution{})
	pushed := e.push(registry.File{Path: "/etc/.wh.motd"}, registry.File{Path: "/usr/share/doc/.wh..wh..opq"})
	e.image += "@" + pushed.Digest
	e.succeeds("", asRoot(`test ! -e /etc/motd && test -z "$(ls -A /usr/share/doc)"`))

	e.push(registry.File{Path: "/etc/os-release", Text: "ID=\"amzn\"\nID_LIKE=fedora\n"})
	e.fails("base", "unsupported base image distribution: ID='amzn'", "")
	e.image = e.registry.Push("distroless", registry.Image{Files: []registry.File{{Path: "/app"}}}).Name
	e.fails("base", "unsupported base image distribution: ID='unknown'", "")
	e.image = e.registry.Host + "/missing"
	e.fails("base", "not found", "")

	e.registry = registry.Start(t, registry.Config{Login: registry.TokenLogin, Username: "me", Password: "secret"})
	e.push()
	e.fails("base", "access denied", "")
	e.succeeds(`"fromImageRegistry":{"type":"registry","username":"me","password":"secret"},`)
}

func TestExecutedBaseWithBusyBox(t *testing.T) {
	e := startExecuting(t, Execution{})
	busybox, err := os.ReadFile("/bin/busybox")
	must(t, err)
	files := []registry.File{{Path: "/etc/os-release", Text: "ID=alpine\n"}, {Path: "/usr/bin/busybox", Text: string(busybox), Mode: 0o755}}
	for tool := range strings.FieldsSeq("sbin/useradd sbin/usermod bin/getent bin/dpkg") {
		files = append(files, registry.File{Path: "/usr/" + strings.Replace(tool, "/", "/.wh.", 1)})
	}
	for tool := range strings.FieldsSeq("bin/sed bin/tar bin/grep bin/find bin/chown bin/chmod bin/cp bin/mv bin/id") {
		files = append(files, registry.File{Path: "/usr/" + tool, Symlink: "/usr/bin/busybox"})
	}
	e.push(files...)
	build := e.succeeds("", step("RUN", "sudo id -u >uid"), step("USER", "app"), e.copyStep("f", "/opt/", file("f", "text")))
	e.hasText(build, "/home/user/uid", "0\n")
	e.hasMode(build, "/opt/f", "file 644 app:app")
}
