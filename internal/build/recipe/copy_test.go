//go:build unix

package recipe_test

import (
	"archive/tar"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/e2b-tf/terraform-provider-e2b/internal/build/recipe"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/simulator/guest"
)

func TestWhereFilesLand(t *testing.T) {
	context := folder(t, "a", "b", "run.sh", "d/x.md", "d/e/y.md", "d/e/z.go", "odd/[id].ts", "-rf", "$x")
	for instructions, want := range map[string]lines{
		"COPY a /usr/local/bin":                                   {"/usr/local/bin/a < a"},
		"COPY a /var/lib\nCOPY b /var/new":                        {"/var/lib/a < a", "/var/new < b"},
		"COPY a b /usr/share":                                     {"/usr/share/a < a", "/usr/share/b < b"},
		"COPY [ab] /app.jar":                                      {"/app.jar < b"},
		"COPY d /o\nCOPY a b /o/e":                                {"/o/e/a < a", "/o/e/b < b", "/o/e/y.md < d/e/y.md", "/o/e/z.go < d/e/z.go", "/o/x.md < d/x.md"},
		"ARG U G=7\nCOPY --chown=$U:$G a /o":                      {"/o < a root:7"},
		"COPY a .\nCOPY b etc/":                                   {"/a < a", "/etc/b < b"},
		"WORKDIR /w/x\nCOPY a ..\nCOPY b new/.":                   {"/w/a < a", "/w/x/new/b < b"},
		"COPY a /o/f\nCOPY b /o/f":                                {"/o/f < b"},
		"COPY --link ./d/e/ a /o/":                                {"/o/a < a", "/o/y.md < d/e/y.md", "/o/z.go < d/e/z.go"},
		"COPY none* /o/":                                          nil,
		"COPY odd/* /o/":                                          {"/o/[id].ts < odd/[id].ts"},
		"COPY odd/[[]id].ts /opt":                                 {"/opt/[id].ts < odd/[id].ts"},
		"COPY odd/* /o/page.ts":                                   {"/o/page.ts < odd/[id].ts"},
		"COPY ./-rf /o/\nCOPY \\$x /o":                            {"/o/$x < $x", "/o/-rf < -rf"},
		"COPY --exclude=*.md d /o":                                {"/o/e/y.md < d/e/y.md", "/o/e/z.go < d/e/z.go"},
		"COPY --exclude=e --exclude=!e/z.go d /o":                 {"/o/e/z.go < d/e/z.go", "/o/x.md < d/x.md"},
		"COPY --parents d/e/y.md a /o":                            {"/o/a < a", "/o/d/e/y.md < d/e/y.md"},
		"COPY --parents d/./**/*.md /o/":                          {"/o/e/y.md < d/e/y.md", "/o/x.md < d/x.md"},
		"COPY --parents --exclude=**/*.md d /o/":                  {"/o/d/e/z.go < d/e/z.go"},
		"COPY --chmod=u=rwX,go= a run.sh /o/":                     {"/o/a < a 600", "/o/run.sh < run.sh 700"},
		"COPY --chmod=4755 a /o/":                                 {"/o/a < a 4755"},
		"ARG M=400 U=7\nADD --chmod=$M --chown=$U a /o/":          {"/o/a < a 400 7:7"},
		"USER app\nCOPY --chown=app a /o/\nCOPY b /o/":            {"/o/a < a app:app", "/o/b < b"},
		"COPY <<one <<-two /o/\n1\none\n\t2\ntwo":                 {"/o/one < 1\n", "/o/two < 2\n"},
		"COPY --chmod=755 <<EOF /opt\n'\\$1' $PATH_:\nEOF":        {"/opt/EOF < '$1' :\n 755"},
		"FROM base.test/linux:1 AS b\nONBUILD COPY a /o/\nFROM b": {"/o/a < a"},
	} {
		b := build(t, recipe.Spec{DockerfileContent: from + instructions, Context: context})
		same(t, instructions, want, b.files())
	}
}

func TestNewDirectoriesGoToTheOwner(t *testing.T) {
	context := folder(t, "a", "d/x")
	for instructions, want := range map[string]lines{
		"COPY --chmod=600 a /new/":              {"COPY a | /new/ | root:root"},
		"COPY --chown=7 --chmod=700 d /usr/bin": {"COPY files | /usr/bin/ | 7:7"},
		"COPY --chown=7 --chmod=700 d /opt/a/b": {
			"RUN [ -e /opt/a ] || install -d -o 7 -g 7 -m 0755 /opt/a; [ -e /opt/a/b ] || install -d -o 7 -g 7 -m 0700 /opt/a/b | root",
			"COPY files | /opt/a/b/ | 7:7",
		},
		"COPY a /opt/d/\nCOPY --chown=7 --chmod=750 . /opt\nCOPY --chown=7 --chmod=750 . /opt": {
			"COPY a | /opt/d/ | root:root", "COPY files | /opt/ | 7:7", "RUN chown 7:7 -- /opt/d && chmod 0750 -- /opt/d | root", "COPY files | /opt/ | 7:7",
		},
		"COPY a /o/\nRUN rm -r /o\nCOPY --chown=7 a /o/": {
			"COPY a | /o/ | root:root", "RUN /bin/sh -c 'rm -r /o'",
			"RUN [ -e /o ] || install -d -o 7 -g 7 -m 0755 /o | root", "COPY a | /o/ | 7:7",
		},
		"COPY --chown=nobody a /opt/\nCOPY --chown=nobody a /etc/": {
			`RUN getent group nobody >/dev/null || groupadd -o -g "$(id -g nobody)" nobody | root`,
			"COPY a | /opt/ | nobody:nobody", "COPY a | /etc/ | nobody:nobody",
		},
	} {
		same(t, instructions, want, emitted(compile(t, recipe.Spec{DockerfileContent: from + instructions, Context: context})))
	}
}

func TestManyDirectoriesChangeOwnerInFewSteps(t *testing.T) {
	if testing.Short() {
		t.Skip("too slow for -short")
	}
	var names []string
	for i := range 700 {
		names = append(names, fmt.Sprintf("%0200d/a", i))
	}
	b := build(t, recipe.Spec{DockerfileContent: from + "COPY . /opt\nCOPY --chown=7 . /opt", Context: folder(t, names...)})
	same(t, "steps", 2, len(b.runs))
	same(t, "directories", len(names), strings.Count(b.runs[0].Command+b.runs[1].Command, "chown 7:7 -- /opt/"))
}

func TestAnOddNameSurvivesADirectoryThatOnlyTheBuilderKnows(t *testing.T) {
	const name = `it's "$(odd)"*`
	destination := t.TempDir()
	b := build(t, recipe.Spec{DockerfileContent: from + "COPY it* " + destination, Context: folder(t, name)})
	// Do on this machine what E2B does when the destination is a directory.
	write(t, destination, b.recipe.Steps[2].Layer.Source(), "")
	output(t, b.runs[0])
	_, err := os.Stat(filepath.Join(destination, name))
	must(t, err)
}

func TestAddOfAnArchive(t *testing.T) {
	context := folder(t, "a")
	file, err := os.Create(filepath.Join(context, "tool.bin"))
	must(t, err)
	archive := tar.NewWriter(file)
	must(t, archive.WriteHeader(&tar.Header{Name: "mine", Mode: 0o600, Uid: 7, Gid: 8}))
	must(t, archive.WriteHeader(&tar.Header{Name: "su", Mode: 0o4755}))
	must(t, archive.Close())
	must(t, file.Close())
	spec := func(instruction string) recipe.Spec {
		return recipe.Spec{DockerfileContent: from + instruction, Context: context}
	}

	b := build(t, spec("ADD --chmod=400 tool.bin a /o"))
	same(t, "files", lines{"/o/a < a 400", "/o/mine <  600 7:8", "/o/su <  755"}, b.files())
	same(t, "the bit that chown clears", "chmod 4755 -- /o/su", b.runs[len(b.runs)-1].Command)
	same(t, "--chown", lines{"/o/mine <  600 1:2", "/o/su <  755 1:2"}, build(t, spec("ADD --chown=1:2 tool.bin /o")).files())
	for _, instruction := range []string{"COPY tool.bin /o", "ADD --unpack=false tool.bin /o"} {
		if got, _ := build(t, spec(instruction)).Stat("/o"); got.Kind != guest.Regular {
			t.Errorf("%s unpacked the archive", instruction)
		}
	}
}

func TestAnyTextStaysText(t *testing.T) {
	if testing.Short() {
		t.Skip("too slow for -short")
	}
	pieces := append(strings.Split(" \n'\"`$\\!#&*;<?[]{}()|~=-%é", ""), "$HOME", "$(echo x)", "${A:-b}", "\\\n", "$$", "\\$")
	random := rand.New(rand.NewPCG(3, 4))
	odd := func() string {
		var text strings.Builder
		for range 1 + random.IntN(6) {
			text.WriteString(pieces[random.IntN(len(pieces))])
		}
		return text.String() + "z"
	}
	for range 60 {
		value, workdir, name, target := odd(), "/w"+odd(), odd(), odd()
		context := folder(t, "d/"+name)
		for _, spec := range []recipe.Spec{
			{
				DockerfileContent: from + "ARG V W T\nENV E=$V\nWORKDIR $W\nCOPY d/* $T/\nCOPY d/* $T/$T\nRUN printf %s \"$V$E\"",
				BuildArgs:         vars{"V": value, "W": workdir, "T": target},
			},
			{FromImage: "base", Steps: steps{
				{User: new("root")}, {Env: vars{"E": value}}, {Workdir: &workdir},
				{Copy: new("d/" + name), Destination: new(target + "/")},
				{Copy: new("d/" + name), Destination: new(target + "/" + target)},
				{Run: new(`printf %s "$E$E"`)},
			}},
		} {
			spec.Context = context
			b := build(t, spec)
			same(t, "workdir", workdir, b.Workdir)
			same(t, "what RUN saw", value+value, output(t, b.runs[len(b.runs)-1]))
			for _, leaf := range []string{name, target} {
				file, _ := b.Stat(workdir + "/" + target + "/" + leaf)
				same(t, "the file "+leaf, "d/"+name, file.Text)
			}
			// The simulator models double quotes; hold the destinations to a real bash too.
			for _, step := range b.recipe.Steps {
				if step.Type == "COPY" {
					read := output(t, guest.Process{Command: `printf %s "` + step.Args[1] + `"`})
					same(t, "destination", workdir+"/"+target+"/", read[:len(workdir+target)+2])
				}
			}
		}
	}
}
