//go:build unix

package recipe_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/e2b-tf/terraform-provider-e2b/internal/build/recipe"
)

// sampleDockerfile and sample reach most of the scripts that the compiler writes.
const sampleDockerfile = `FROM debian:12
ARG TOKEN=hunter2
ENV PATH=/opt/bin:$PATH PRICE='$5'
WORKDIR /app
COPY --chown=app --chmod=g+s src /srv/src
COPY odd/* /odd
COPY <<EOF note
hunter2
EOF
RUN <<EOF
#!/bin/cat
EOF
USER app:7
USER 1001
CMD ["serve"]
`

func sample(t testing.TB, dockerfile string) recipe.Spec {
	t.Helper()
	return recipe.Spec{
		DockerfilePath: write(t, folder(t, "src/a", "src/run.sh", "odd/[a]", "unused"), "e2b.Dockerfile", dockerfile),
		ReadyCmd:       new("true"),
		Steps: steps{
			{Apt: lines{"a"}}, {Pip: lines{"b"}}, {Npm: lines{"c"}}, {Git: new("https://example.com/d.git"), Ref: new("v1")},
			{Content: new("hunter2"), Destination: new("e")}, {Env: vars{"F": "hunter2"}}, {Run: new("g"), User: new("root")},
		},
	}
}

func TestDigestIsFrozen(t *testing.T) {
	r := compile(t, sample(t, sampleDockerfile))
	if want := "655fb1cef6d9ab0cf629777eb9197276907acac93a6bc2fd488820aa5321b0e2"; r.Digest() != want {
		t.Errorf("got %s, want %s: a change rebuilds every user's templates. The steps:\n%s", r.Digest(), want, strings.Join(emitted(r), "\n"))
	}
	same(t, "summary", lines{
		"e2b.Dockerfile:1 (FROM) f83dee1fc7fc",
		"e2b.Dockerfile:3 (ENV) 3a029225d907",
		"e2b.Dockerfile:4 (WORKDIR) 68b9eaf685f6",
		"e2b.Dockerfile:5 (COPY) 71f9e0bd2bcd",
		"e2b.Dockerfile:6 (COPY) 328c13289e8d",
		"e2b.Dockerfile:7 (COPY) cbf602e9094c",
		"e2b.Dockerfile:10 (RUN) e855e88d5dbb",
		"e2b.Dockerfile:13 (USER) fa71511d4b60",
		"e2b.Dockerfile:14 (USER) f69eb9bfb515",
		"step 1 (apt) b2ae85d0911b",
		"step 2 (pip) f0832262cd65",
		"step 3 (npm) 58a93dda5027",
		"step 4 (git) 43140e1d52ce",
		"step 5 (content) c287bdbc84c6",
		"step 6 (env) b9d0b02be87a",
		"step 7 (run) e49e1fa23b88",
		"e2b.Dockerfile:15 (CMD) ad2eebc868b6",
		"ready_cmd 69a4eca44c27",
	}, r.Summary())
}

func TestWhatLeavesTheDigestAlone(t *testing.T) {
	want := compile(t, sample(t, sampleDockerfile)).Digest()
	inline := sample(t, "")
	inline.Context, inline.DockerfilePath, inline.DockerfileContent = filepath.Dir(inline.DockerfilePath), "", sampleDockerfile
	write(t, inline.Context, "unused", "edited")
	write(t, inline.Context, "src/terraform.tfstate", "{}")
	write(t, inline.Context, "src/a.log", "")
	write(t, inline.Context, ".dockerignore", "\uFEFF# logs\r\n/src/*.log \r\n")
	for change, spec := range map[string]recipe.Spec{
		"another folder":              sample(t, sampleDockerfile),
		"comments and labels":         sample(t, "# syntax=docker/dockerfile:1\n\n"+sampleDockerfile+"# end\nLABEL a=b"),
		"check directives":            sample(t, "# check=error=true\n"+strings.ReplaceAll(sampleDockerfile, "USER", "# check=skip=all\nUSER")),
		"CRLF and a BOM":              sample(t, "\uFEFF"+strings.ReplaceAll(sampleDockerfile, "\n", "\r\n")),
		"case and spacing":            sample(t, strings.ReplaceAll(sampleDockerfile, "COPY ", "  copy \\\n\t")),
		"inline, with uncopied files": inline,
	} {
		same(t, change, want, compile(t, spec).Digest())
	}
}

func TestAChangeShowsOnItsOwnLine(t *testing.T) {
	before := compile(t, sample(t, sampleDockerfile))
	for place, change := range map[string]func(*recipe.Spec){
		"e2b.Dockerfile:1 (FROM)": func(s *recipe.Spec) { *s = sample(t, strings.Replace(sampleDockerfile, ":12", ":13", 1)) },
		"e2b.Dockerfile:5 (COPY)": func(s *recipe.Spec) { write(t, filepath.Dir(s.DockerfilePath), "src/a", "edited") },
		"e2b.Dockerfile:10 (RUN)": func(s *recipe.Spec) { s.BuildArgs = vars{"TOKEN": "other"} },
		"step 2 (pip)":            func(s *recipe.Spec) { s.Steps[1].Pip = lines{"b", "c"} },
		"step 5 (content)":        func(s *recipe.Spec) { s.Steps[4].Mode = new("0600") },
		"start_cmd":               func(s *recipe.Spec) { s.StartCmd = new("other") },
		"ready_cmd":               func(s *recipe.Spec) { s.ReadyCmd = new("other") },
	} {
		spec := sample(t, sampleDockerfile)
		change(&spec)
		after := compile(t, spec)
		changed := slices.DeleteFunc(after.Summary(), func(line string) bool { return slices.Contains(before.Summary(), line) })
		if len(changed) != 1 || !strings.HasPrefix(changed[0], place) || after.Digest() == before.Digest() {
			t.Errorf("%s: the lines that changed are %q", place, changed)
		}
	}
}

func TestDigestTellsFieldsApart(t *testing.T) {
	run := func(args ...string) recipe.Step { return recipe.Step{Type: "RUN", Args: args} }
	seen := map[string]bool{}
	for _, r := range []recipe.Recipe{
		{FromImage: "a"}, {FromTemplate: "a"}, {StartCmd: "a"}, {ReadyCmd: "a"},
		{Steps: []recipe.Step{run("a b")}}, {Steps: []recipe.Step{run("a", "b")}}, {Steps: []recipe.Step{run("ab", "")}},
		{Steps: []recipe.Step{run("a"), run("b")}}, {Steps: []recipe.Step{run("a", "RUN", "", "1", "b")}},
	} {
		if seen[r.Digest()] {
			t.Errorf("%+v has the digest of an earlier recipe", r)
		}
		seen[r.Digest()] = true
	}
}

func BenchmarkCompile(b *testing.B) {
	for _, count := range []int{1000, 10_000} {
		spec := recipe.Spec{DockerfileContent: from + "COPY . /app", Context: b.TempDir(), Ignore: lines{"**/*.pyc"}}
		for i := range count {
			write(b, spec.Context, fmt.Sprintf("d%d/f%d", i/100, i), strings.Repeat("x", 20_000))
		}
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				compile(b, spec)
			}
		})
	}
}
