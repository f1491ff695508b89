//go:build unix

package recipe_test

import (
	"testing"

	"github.com/e2b-tf/terraform-provider-e2b/internal/build/recipe"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/simulator/guest"
)

const dockerPath = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

func TestWhatRunDoes(t *testing.T) {
	for _, test := range []struct {
		dockerfile string
		args, base vars
		want       string
	}{
		{dockerfile: from + `RUN echo "a  b" $0`, want: "a  b /bin/sh\n"},
		{dockerfile: from + `RUN ["printf", "%s|", "$HOME", "a b", "*"]`, want: "$HOME|a b|*|"},
		{dockerfile: from + "SHELL [\"bash\", \"-o\", \"pipefail\", \"-c\"]\nRUN false | true || echo $0", want: "bash\n"},
		{dockerfile: from + "RUN <<EOF\nA=1\necho $A\nEOF", want: "1\n"},
		{dockerfile: from + "ARG A=1\nRUN <<-EOF\n\t#!/bin/cat\n\t'$A'\n\tEOF", want: "#!/bin/cat\n'$A'\n"},
		{dockerfile: from + "ENV TMPDIR=/not-made-yet\nRUN <<EOF\n#!/bin/sh\necho $TMPDIR\nEOF", want: "/not-made-yet\n"},
		{dockerfile: from + "ARG A=1\nRUN cat <<X && cat <<'Y'\n$A\nX\n$A\nY", want: "1\n$A\n"},
		{dockerfile: from + "RUN --mount=type=cache,target=/c --network=host echo ok", want: "ok\n"},
		{dockerfile: "# escape=`\n" + from + "RUN echo a `\n b", want: "a b\n"},

		{dockerfile: from + "ARG UID=1234 NONE\nRUN [\"printenv\", \"UID\"]", want: "1234\n"},
		{dockerfile: from + "ARG NONE\nRUN echo ${NONE-unset} ${LATER-unset}\nARG LATER=1", want: "unset unset\n"},
		{dockerfile: from + "ARG A=1 B=$A$A\nRUN echo $A $B", args: vars{"A": "2"}, want: "2 22\n"},
		{dockerfile: from + "ARG A=1\nRUN echo [$A]", args: vars{"A": ""}, want: "[]\n"},
		{dockerfile: "ARG A=1 B=2\n" + from + "ARG B\nRUN echo [$A$B]", want: "[2]\n"},
		{dockerfile: from + "ENV A=env\nARG A\nRUN echo $A", want: "env\n"},
		{dockerfile: "FROM x AS a\nENV A=env\nARG A=arg\nFROM a\nRUN echo $A", want: "env\n"},
		{dockerfile: from + "ARG TARGETPLATFORM BUILDOS\nRUN echo $TARGETPLATFORM $BUILDOS [$TARGETARCH]", want: "linux/amd64 linux []\n"},
		{dockerfile: from + "RUN echo $http_proxy $HTTP_PROXY [$OTHER]", args: vars{"HTTP_PROXY": "p", "OTHER": "o"}, want: "p p []\n"},
		{dockerfile: from + "ARG V=v1.2.3\nENV A=${V#v} B=${V%%.*} C=${V//./-}\nRUN echo $A $B $C", want: "1.2.3 v1 v1-2-3\n"},
		{dockerfile: from + "ARG S=: V=1.2\nENV A=${PATH//:/$S}${V//./$S}${V//./-}\nRUN echo ${A##*/}", want: "bin1:21-2\n"},

		{dockerfile: from + "ENV PATH=/venv:$PATH\nRUN echo $PATH", want: "/venv:" + dockerPath + "\n"},
		{dockerfile: from + "RUN echo $PATH", base: vars{"PATH": "/go:/bin"}, want: "/go:/bin\n"},
		{dockerfile: from + "ENV PATH=$GO:$PATH\nRUN echo $PATH", base: vars{"PATH": "/bin", "GO": "/go"}, want: "/go:/bin\n"},
	} {
		b := build(t, recipe.Spec{DockerfileContent: test.dockerfile, BuildArgs: test.args, BaseEnv: test.base})
		same(t, test.dockerfile, test.want, output(t, b.runs[0]))
	}
}

func TestPathReachesEveryCommand(t *testing.T) {
	tools := stubs(t, "tool", "a=b")
	dockerfile := from + "ENV PATH=" + tools + ":$PATH\nRUN [\"a=b\", \"run\"]\nCMD [\"tool\", \"cmd\"]"
	b := build(t, recipe.Spec{DockerfileContent: dockerfile, Steps: steps{{Run: new("true; tool step")}}, ReadyCmd: new("tool ready")})
	started := compile(t, recipe.Spec{DockerfileContent: dockerfile, StartCmd: new("cd / && tool start")})
	for want, command := range (vars{
		"[a=b][run]": b.runs[0].Command, "[tool][step]": b.runs[1].Command,
		"[tool][cmd]": b.recipe.StartCmd, "[tool][ready]": b.recipe.ReadyCmd, "[tool][start]": started.StartCmd,
	}) {
		same(t, command, want, output(t, guest.Process{Command: command}))
	}
}

func TestUserAndDirectory(t *testing.T) {
	// Each list is where the RUN ran, then where a following HCL step runs.
	for instructions, want := range map[string]lines{
		"RUN a":                             {"root /", "user /home/user"},
		"USER app\nRUN a":                   {"app /", "app /home/user"},
		"WORKDIR a\nWORKDIR ../b/\nRUN a":   {"root /b", "user /b"},
		"USER app:app\nRUN a\nUSER 0:0":     {"app /", "root /home/user"},
		"USER app:staff\nWORKDIR /w\nRUN a": {"app /w", "app /w"},
		"USER 1001\nWORKDIR /w\nRUN a":      {"uid1001 /w", "uid1001 /w"},
		"ARG U\nUSER $U:$U\nRUN a":          {"root /", "root /home/user"},
		"ARG U\nUSER $U\nRUN a":             {"root /", "root /home/user"},
	} {
		b := build(t, recipe.Spec{DockerfileContent: from + instructions, Steps: steps{{Run: new("b")}}})
		var got lines
		for _, run := range b.runs[len(b.runs)-2:] {
			got = append(got, run.User+" "+run.Workdir)
		}
		same(t, instructions, want, got)
	}
}

func TestARemovedWorkingDirectoryIsMadeAgain(t *testing.T) {
	for instructions, want := range map[string]lines{
		"RUN rm -rf /tmp/*\nRUN a\nRUN b":         {"RUN", "WORKDIR /tmp/w", "RUN", "RUN"},
		"ENV D=/tmp/w\nRUN mv \"$D\" /x\nRUN a":   {"ENV", "RUN", "WORKDIR /tmp/w", "RUN"},
		"RUN rmdir ../w":                          {"RUN", "WORKDIR /tmp/w"},
		"USER app\nRUN rm -r /tmp\nRUN a":         {"USER app", "RUN", "USER root", "WORKDIR /tmp/w", "USER app", "RUN"},
		"RUN rm -r /tmp/w\nWORKDIR /\nRUN a":      {"RUN", "WORKDIR /", "RUN"},
		"RUN rm -r * /tmp/wx; mv a /tmp/w\nRUN a": {"RUN", "RUN"},
	} {
		var got lines
		for _, step := range compile(t, recipe.Spec{DockerfileContent: from + "USER root\nWORKDIR /tmp/w\n" + instructions}).Steps[4:] {
			if step.Type == "RUN" || step.Type == "ENV" {
				got = append(got, step.Type)
			} else {
				got = append(got, step.Type+" "+step.Args[0])
			}
		}
		same(t, instructions, want, got)
	}
}

func TestUsersThatE2BCannotName(t *testing.T) {
	tools := stubs(t, "groupadd", "useradd", "usermod", "getent", "id")
	write(t, tools, "id", "#!/bin/sh\n[ \"$*\" = '-G app' ] && echo 1002 27")
	write(t, tools, "getent", `#!/bin/sh
case "$*" in "passwd 1001") echo app:x:1001:1002::/home/app:/bin/sh;; "group staff") echo staff:x:50:;; *) exit 2;; esac`)
	alias := func(name, uid, gid, groups, home string) string {
		return "[groupadd][-o][-g][" + gid + "][" + name + "][useradd][-o][-l][-M][-u][" + uid + "][-g][" + name + "]" + groups + "[-d][" + home + "][-s][/bin/bash][" + name + "]"
	}
	for user, want := range (vars{
		"1001":       alias("uid1001", "1001", "1002", "[-G][1002,27]", "/home/app"),
		"4242":       alias("uid4242", "4242", "0", "", "/"),
		"1001:7":     alias("uid1001-7", "1001", "7", "", "/home/app"),
		"4242:staff": alias("uid4242-staff", "4242", "50", "", "/"),
		"app:staff":  "[usermod][-g][staff][app]",
		"app:app":    "[usermod][-g][app][app]",
		"app:7":      "[groupadd][-g][7][gid7][usermod][-g][7][app]",
	}) {
		setup := build(t, recipe.Spec{DockerfileContent: from + "USER " + user}).runs[0]
		same(t, "who sets up", "root", setup.User)
		setup.Command = "PATH=" + tools + ":$PATH; " + setup.Command
		same(t, user, want, output(t, setup))
	}
}

func TestStages(t *testing.T) {
	const dockerfile = `ARG PICK=slim
FROM --platform=linux/arm64 scratch AS unused
COPY --from=other missing /
FROM --platform=$BUILDPLATFORM debian:12 AS Slim
ENV A=slim
ONBUILD ENV TRIGGERED=$A
FROM slim AS full
ENV A=full
FROM $PICK
ARG TARGETSTAGE
ENV STAGE=$TARGETSTAGE
`
	for _, test := range []struct {
		target string
		args   vars
		want   vars
	}{
		{want: vars{"A": "slim", "TRIGGERED": "slim", "STAGE": "default"}},
		{args: vars{"PICK": "full"}, want: vars{"A": "full", "TRIGGERED": "slim", "STAGE": "default"}},
		{target: "SLIM", want: vars{"A": "slim"}},
	} {
		r := compile(t, recipe.Spec{DockerfileContent: dockerfile, Target: test.target, BuildArgs: test.args})
		same(t, "image", "debian:12", r.FromImage)
		same(t, "env", test.want, r.Env)
	}
}

func TestStartCommand(t *testing.T) {
	for instructions, want := range (vars{
		"CMD a b":                                              "/bin/sh -c 'a b'",
		"CMD a\nCMD []":                                        "",
		"ENTRYPOINT [\"\"]\nCMD [\"a\"]":                       "a",
		"CMD [\"b\"]\nENTRYPOINT [\"a\"]":                      "a b",
		"SHELL [\"bash\", \"-c\"]\nENTRYPOINT a":               "bash -c a",
		"ARG A=1\nCMD [\"a\"]":                                 "a",
		"FROM x AS x\nENTRYPOINT [\"a\"]\nFROM x\nCMD [\"b\"]": "a b",
	}) {
		same(t, instructions, want, compile(t, recipe.Spec{DockerfileContent: from + instructions}).StartCmd)
	}
	for _, given := range []string{"", "mine"} {
		r := compile(t, recipe.Spec{DockerfileContent: from + "CMD a", StartCmd: &given})
		same(t, "start_cmd", given, r.StartCmd)
		same(t, "warnings", nil, r.Warnings)
	}
}
