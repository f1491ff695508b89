package builds_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/e2b-tf/terraform-provider-e2b/internal/shell"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/fixture"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/tftest"
)

// applyInDefaultMode builds the instructions on the base, with the folder "context", and launches the result.
func (r *rig) applyInDefaultMode(instructions, arguments string) sandbox {
	r.t.Helper()
	r.Write("context/Dockerfile", "FROM "+r.pushed[baseName].Name+"\n"+instructions)
	r.Config(fixture.Template("dockerfile = \"context/Dockerfile\"\n" + arguments)).TryApply().Succeeds()
	return r.launch(r.Attr(fixture.App, "reference"), nil)
}

// leftovers lists what the provider added for the build's own use, and did not remove.
func (s sandbox) leftovers() string {
	s.t.Helper()
	return s.outputAsRoot("find /var/lib /etc/profile.d -maxdepth 1 -name '*terraform*'")
}

func TestAnEditedRunStillFindsAFileCopiedToTmp(t *testing.T) {
	r := newRig(t, debian, noReboots)
	r.Write("context/list.txt", "a\nb\n")
	r.applyInDefaultMode("COPY list.txt /tmp/\nRUN head -n 1 /tmp/list.txt > /opt/seen", "")
	box := r.applyInDefaultMode("COPY list.txt /tmp/\nRUN tail -n 1 /tmp/list.txt > /opt/seen", "")

	tftest.Equal(t, "what the edited RUN read", box.outputAsRoot("cat /opt/seen"), "b\n")
	tftest.Equal(t, "leftovers", box.leftovers(), "")
	build := fixture.LaunchedBuild(r.Workspace, "app")
	for _, number := range build.StepsRun {
		tftest.Equal(t, "whether a COPY ran again", build.Request.Steps[number-1].Type == "COPY", false)
	}
}

func TestDefaultModeBuilds(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct{ instructions, arguments, want string }{
		"a user works under tmp": {
			instructions: `RUN useradd -m app && install -d -o app /opt/out
USER app
WORKDIR /tmp/build
COPY --chown=app a.txt sub/
RUN cp sub/a.txt b.txt && echo c > /tmp/c.txt
RUN (id -un; pwd; cat b.txt /tmp/c.txt; ls /tmp) > /opt/out/seen && rm -rf /tmp/*
WORKDIR /opt`,
			want: "app\n/tmp/build\na\nc\nbuild\nc.txt\n",
		},
		"a profile greets and warns": {
			instructions: `WORKDIR /build
RUN echo 'echo hello; echo careful >&2; export TOOL=on' > /etc/profile.d/00-banner.sh
RUN mkdir /opt/out && bash -l -c 'echo $TOOL > /opt/out/seen' && rm -r /build
WORKDIR /opt/out
ENV NAME=x EMPTY=
RUN echo "$NAME [$EMPTY] $PWD $TOOL" >> seen`,
			want: "on\nx [] /opt/out on\n",
		},
		"a user writes to cache and tmpfs mounts": {
			instructions: `RUN useradd -m -u 2000 app && install -d -o app /opt/out
USER app
RUN --mount=type=cache,target=/home/app/.cache/pip,uid=2000 --mount=type=tmpfs,target=/scratch --mount=type=cache,target=/tmp/c \
    touch ~/.cache/pip/a ~/.cache/other /scratch/a /tmp/c/a && echo written > /opt/out/seen`,
			want: "written\n",
		},
		"a cache is inside a bind mount": {
			instructions: `WORKDIR /opt/out
RUN --mount=target=/src --mount=type=cache,target=/src/sub --mount=type=cache,target=/cache cp /src/a.txt /src/sub/ && cp /src/sub/a.txt /cache/
RUN --mount=type=cache,target=/cache test ! -e /src && cp /cache/a.txt seen`,
			want: "a\n",
		},
		"commands exit early under set -e": {
			instructions: "RUN install -d -o user /opt/out && echo false > /home/user/.bash_logout",
			arguments: `step { run = "set -eu; echo done > /opt/out/seen; exit" }
ready_cmd = "set -e; [ ! -f /opt/out/seen ] || exit 0; false"`,
			want: "done\n",
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, debian, rebootBeforeEachStep)
			r.Write("context/a.txt", "a\n")
			r.Write("context/sub/b.txt", "b\n")
			box := r.applyInDefaultMode(test.instructions, test.arguments)
			tftest.Equal(t, "what the build wrote", box.outputAsRoot("cat /opt/out/seen"), test.want)
			tftest.Equal(t, "leftovers", box.leftovers(), "")
		})
	}
}

func TestAnyTextStaysTextInTheDefaultMode(t *testing.T) {
	t.Parallel()
	pieces := append(strings.Split(" \n'\"`$\\!#&*;<?[]{}()|~=-%é", ""), "$HOME", "$(echo x)", "${A:-b}", "\\\n", "$$", "\\$")
	random := rand.New(rand.NewPCG(5, 6))
	// Each text holds every piece, so that few builds cover them all.
	odd := func() string {
		shuffled := slices.Clone(pieces)
		random.Shuffle(len(shuffled), func(i, j int) { shuffled[i], shuffled[j] = shuffled[j], shuffled[i] })
		return strings.Join(shuffled, "") + "z"
	}
	for i := range 3 {
		// E2B reads the working directory back as a line of output.
		value, workdir, target := odd(), strings.ReplaceAll(odd(), "\n", ""), odd()
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			r := newRig(t, debian, noReboots)
			encoded, err := json.Marshal(map[string]string{"V": value, "W": workdir, "T": target})
			must(t, err)
			r.Write("build-args.json", string(encoded))
			r.Write("context/a.txt", "a")
			box := r.applyInDefaultMode(`ARG V W T
RUN install -d -o user /opt/out && echo 'echo hello' >> /etc/profile
ENV E=$V
USER user
WORKDIR /tmp/$W
COPY a.txt $T/
RUN --mount=type=cache,target=/opt/$T/$T --mount=type=cache,target=/tmp/$T --mount=source=a.txt,target=/mnt/$T \
    printf '%s|' "$V" "$E" "$PWD" "$(cat "./$T/a.txt" "/mnt/$T")" > /opt/out/seen && touch "/opt/$T/$T/made" "/tmp/$T/made"
WORKDIR /opt`, `build_args = jsondecode(file("build-args.json"))`)

			tftest.Equal(t, "what the RUN saw", box.outputAsRoot("cat /opt/out/seen"), value+"|"+value+"|/tmp/"+workdir+"|aa|")
			tftest.Equal(t, "the cache", box.outputAsRoot("ls "+shell.Quote("/opt/"+target+"/"+target)), "made\n")
		})
	}
}
