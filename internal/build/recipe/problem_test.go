//go:build unix

package recipe_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/e2b-tf/terraform-provider-e2b/internal/build/recipe"
)

func TestRefusalsGiveTheLineAndNoValue(t *testing.T) {
	const head = "ARG SECRET=hunter2\n" + from + "ARG SECRET\n"
	directory := folder(t, "a", "terraform.tfstate")
	for instruction, want := range (vars{
		"COPY --from=$SECRET a /":                          "does not expand",
		"COPY --from=7 a /":                                "no stage 7",
		"COPY --from=0 a /":                                "is this stage",
		"COPY --from=Other a /":                            "neither a stage nor an image",
		"COPY https://example.test/$SECRET /":              "Write ADD",
		"ADD https://example.test/$SECRET.git#main /":      "git clone",
		"ADD --checksum=$SECRET https://example.test/a /":  "sha256sum",
		"ADD --checksum=$SECRET a /":                       "which is a URL",
		"RUN --mount=type=secret,id=$SECRET,required true": "type=secret",
		"RUN --mount=type=ssh,required=true true":          "type=ssh",
		"RUN --mount=source=$SECRET,target=/src true":      "does not exist",
		"RUN --mount=target=. true":                        "cannot cover /",
		"ADD git@example.com:a/b.git /":                    "Fetch it in a RUN",
		"RUN --mount=type=$SECRET true":                    "bad value",
		"RUN --network=none true":                          "Remove --network=none",
		"RUN --device=gpu true":                            "Remove --device",
		"RUN []":                                           "needs a command",
		"RUN":                                              "needs a command",
		"RUN <<EOF\nhunter2":                               "unterminated heredoc",
		`RUN ["a", "\u0000"]`:                              "without NUL",
		"FROM scratch":                                     "needs a Linux distribution",
		"FROM --platform=linux/arm64 debian":               "linux/amd64 only",
		"FROM $SECRET:$UNSET":                              "each variable",
		"ENV A=1 hunter2":                                  "name=value",
		`ENV A="hunter2`:                                   "matching double-quote",
		`ENV A="${UNSET:?is needed}"`:                      "UNSET: is needed",
		"ENV A=${UNSET:?$SECRET}":                          "required variable",
		"ENV A=\xff":                                       "UTF-8",
		"ARG A=\xff":                                       "UTF-8",
		"WORKDIR /\xff":                                    "UTF-8",
		"hunter":                                           "the line before",
		"COPPY a /":                                        "write COPY",
		"TOKEN=hunter2":                                    "unknown instruction",
		"USER $SECRET;":                                    "uid:gid",
		"COPY --chown=$SECRET; a /":                        "uid:gid",
		"COPY --chmod=$SECRET a /":                         "octal",
		"COPY --exclude=[ . /":                             "malformed",
		"COPY $SECRET /":                                   `"$SECRET"`,
		"COPY ../outside /":                                "cannot reach outside",
		"COPY --parents x/y /":                             "does not exist",
		"COPY terraform.tfstate /":                         `after a "!"`,
		`WORKDIR "/a "`:                                    "white space",
		"ENV A=" + strings.Repeat("$PATH", 5000):           "128 KiB",
	}) {
		problem := problemOf(t, recipe.Spec{DockerfilePath: write(t, directory, "e2b.Dockerfile", head+instruction)})
		if got := problem.Error(); problem.Attribute != "dockerfile" || !strings.HasPrefix(problem.Detail, "e2b.Dockerfile:4") ||
			!strings.Contains(got, want) || strings.Contains(got, "hunter") || strings.Contains(got, directory) {
			t.Errorf("%.60s\n got %s\nwant line 4 and %q", instruction, got, want)
		}
	}
}

func TestProblemsNameTheArgument(t *testing.T) {
	directory := folder(t, "a")
	gone := filepath.Join(directory, "gone")
	badIgnore := filepath.Dir(write(t, t.TempDir(), ".dockerignore", "# comment\n[\n"))
	linkedIgnore := t.TempDir()
	must(t, os.Symlink(filepath.Join(directory, "a"), filepath.Join(linkedIgnore, ".dockerignore")))
	copyOf := func(source string) steps { return steps{{Copy: &source, Destination: new("/x")}} }
	for _, test := range []struct {
		spec            recipe.Spec
		attribute, text string
		missing         bool
	}{
		{recipe.Spec{DockerfilePath: gone}, "dockerfile", "not found", true},
		{recipe.Spec{FromImage: "a", Context: gone}, "context", "not found", true},
		{recipe.Spec{DockerfileContent: from + "COPY * /", Context: gone}, "context", "not found", true},
		{recipe.Spec{DockerfileContent: from + "COPY b /", Context: directory}, "dockerfile_content", "dockerfile_content:2 (COPY)", false},
		{recipe.Spec{FromImage: "a", Context: directory, Steps: copyOf("b*")}, "step", "step 1 (copy)", false},
		{recipe.Spec{FromImage: "a", Context: directory, Steps: copyOf("a"), Ignore: lines{"a"}}, "step", "ignore rules", false},
		{recipe.Spec{FromImage: "a", Steps: copyOf("a")}, "context", "Set context", false},
		{recipe.Spec{FromImage: "a", Context: filepath.Join(directory, "a")}, "context", "is a file", false},
		{recipe.Spec{FromImage: "a", Context: badIgnore}, "context", ".dockerignore:2", false},
		{recipe.Spec{FromImage: "a", Context: directory, Ignore: lines{"["}}, "ignore", "malformed", false},
		{recipe.Spec{FromImage: "a", Context: linkedIgnore}, "context", "links outside", false},
		{recipe.Spec{DockerfilePath: from + "ENV A=b"}, "dockerfile", "its text in dockerfile_content", false},
		{recipe.Spec{DockerfileContent: "./e2b.Dockerfile\n"}, "dockerfile_content", "its path in dockerfile", false},
		{recipe.Spec{DockerfilePath: directory}, "dockerfile", "is a folder", false},
		{recipe.Spec{DockerfileContent: "FROM a AS one", Target: "two"}, "target", "stages: one", false},
		{recipe.Spec{FromImage: "a", Target: "a"}, "target", "No Dockerfile", false},
		{recipe.Spec{FromImage: "a", BuildArgs: vars{"A": ""}}, "build_args", "No Dockerfile", false},
		{recipe.Spec{FromImage: "https://a"}, "from_image", "Invalid image", false},
		{recipe.Spec{}, "from_image", "exactly one", false},
		{recipe.Spec{DockerfileContent: "ARG A"}, "dockerfile_content", "no FROM", false},
		{recipe.Spec{DockerfileContent: "# nothing"}, "dockerfile_content", "no instructions", false},
		{recipe.Spec{DockerfileContent: "\xff\xfeF\x00"}, "dockerfile_content", "UTF-16", false},
		{recipe.Spec{DockerfileContent: "FROM a\rRUN b\r"}, "dockerfile_content", "CR alone", false},
		{recipe.Spec{DockerfileContent: strings.Repeat("#\n", 1<<20)}, "dockerfile_content", "1 MiB", false},
		{recipe.Spec{DockerfileContent: from + strings.Repeat("RUN a\n", 1000)}, "dockerfile_content", "1000 steps", false},
		{recipe.Spec{DockerfileContent: from + "ARG A=a\n" + strings.Repeat("ARG A=$A$A\n", 60)}, "dockerfile_content", "16 MiB", false},
		{recipe.Spec{DockerfileContent: from + "ARG A=aaaa\nARG B=" + strings.Repeat("${A//a/", 30) + "a" + strings.Repeat("}", 30)}, "dockerfile_content", "16 MiB", false},
		{recipe.Spec{DockerfileContent: from + "ARG A=" + strings.Repeat("a", 5000) + "\nARG B=${A//a/$A}"}, "dockerfile_content", "16 MiB", false},
	} {
		problem := problemOf(t, test.spec)
		if problem.Attribute != test.attribute || !strings.Contains(problem.Error(), test.text) || errors.Is(problem, recipe.ErrMissingInput) != test.missing {
			t.Errorf("got %#v, want %s, %q and missing=%t", problem, test.attribute, test.text, test.missing)
		}
	}
}

func TestCompileStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := recipe.Compile(ctx, recipe.Spec{DockerfileContent: from + "COPY . /a", Context: folder(t, "a")}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestWarnings(t *testing.T) {
	const exists, taken = `The account "user" exists already`, "This user or group ID may be taken"
	directory := folder(t, "a", ".git/HEAD")
	for instructions, want := range map[string]lines{
		"COPY a /tmp":                                                     {"Files under /tmp do not last"},
		"WORKDIR /tmp/x\nCOPY a .\nWORKDIR /":                             {"Files under /tmp do not last"},
		"WORKDIR /tmp/x":                                                  {"The working directory does not last"},
		"WORKDIR /tmp":                                                    nil,
		"COPY --chmod=600 a /usr/local/etc/":                              {"This mode does not last"},
		"COPY --chmod=755 a /code/":                                       nil,
		"FROM public.ecr.aws/docker/library/rust":                         {"The base image's PATH is not known"},
		"COPY a /tmpfiles/":                                               nil,
		"COPY . /app":                                                     {".git is copied into the template"},
		"COPY --exclude=.git . /app":                                      nil,
		"RUN useradd -ms /bin/bash user && true":                          {exists},
		"RUN adduser user --disabled-password":                            {exists},
		"ARG NAME=user\nRUN useradd -m ${NAME}":                           {exists},
		`RUN ["useradd", "user"]`:                                         {exists},
		"RUN useradd -g user app && su user":                              nil,
		"RUN useradd app -G user":                                         nil,
		"RUN adduser user sudo; useradd appuser":                          nil,
		`RUN adduser --gecos "" user`:                                     {exists},
		"RUN adduser -S user -G app":                                      {exists},
		"RUN groupadd -r user":                                            {exists},
		"ARG ID=1000\nRUN useradd --uid $ID app":                          {taken},
		"RUN useradd -mu1000 app":                                         {taken},
		"RUN useradd -o -u 1000 a; useradd -u 1001 b; useradd -u 10001 c": nil,
		"FROM node:22\nRUN addgroup --system --gid 1001 nodejs":           {taken},
		"FROM docker.io/library/golang:1":                                 {"The base image's PATH is not known"},
		"FROM golang\nENV PATH=/usr/local/go/bin:$PATH":                   nil,
		"RUN --mount=type=cache,target=$HOME/.cache a":                    nil,
		"RUN id user || useradd user":                                     nil,
		"CMD a":                                                           {"The Dockerfile's command runs at build time"},
		"ENV A=$UNSET:$UNSET":                                             {"Undefined variable"},
		"ARG B\nENV A=${X:-a}${Y:+:$Y}$B$PATH$BASE":                       nil,
		"FROM a$UNSET":                                                    {"Undefined variable"},
		"ONBUILD RUN a":                                                   {"ONBUILD has no effect"},
		"RUN --mount=type=tmpfs,target=/a b":                              {"A tmpfs mount is not made"},
		"LABEL a=$B\nEXPOSE 80\nVOLUME /a\nSTOPSIGNAL 9\nHEALTHCHECK NONE\nMAINTAINER a": nil,
	} {
		var got lines
		for _, warning := range compile(t, recipe.Spec{DockerfileContent: from + instructions, Context: directory, BaseEnv: vars{"BASE": ""}}).Warnings {
			got = append(got, warning.Summary)
		}
		same(t, instructions, want, got)
	}
}

func TestAnUndefinedVariableIsNamedUnlessItMayBeAPassword(t *testing.T) {
	for value, named := range map[string]bool{
		"v-$HUNTER": true, "a${Hunter}": true, "/a:$hunter": true, "$hunter": true,
		"pa$hunter": false, "Xk9$HUNTER2": false, "$Hunter2": false, "pa$$$hunter": false,
	} {
		warnings := fmt.Sprint(compile(t, recipe.Spec{DockerfileContent: from + "ENV A=" + value}).Warnings)
		same(t, warnings, []bool{true, named}, []bool{strings.Contains(warnings, "taken as empty"), strings.Contains(strings.ToLower(warnings), "hunter")})
	}
}

func TestUnusedBuildArguments(t *testing.T) {
	r := compile(t, recipe.Spec{
		DockerfileContent: "ARG GLOBAL\nFROM a\nARG ELSEWHERE\nFROM b",
		BuildArgs:         vars{"GLOBAL": "", "ELSEWHERE": "", "TARGETARCH": "", "no_proxy": "", "TYPO": ""},
	})
	if len(r.Warnings) != 1 || r.Warnings[0].Attribute != "build_args" || !strings.Contains(r.Warnings[0].Detail, "TYPO") {
		t.Errorf("got %v, want one warning about TYPO", r.Warnings)
	}
}
