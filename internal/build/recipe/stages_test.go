//go:build unix

package recipe_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/e2b-tf/terraform-provider-e2b/internal/build/recipe"
)

const multiStage = `ARG TOOL=base.test/tool
FROM $TOOL AS tool
FROM base.test/node AS base
ENV DOLLAR='$A'
WORKDIR $DOLLAR
FROM base.test/missing AS unused
COPY missing /
FROM base AS Build
RUN make
FROM scratch AS carrier
COPY --from=BUILD out /out
FROM base.test/linux:1
WORKDIR /app
COPY --from=3 --chown=app:app /out/* ./
COPY --from=carrier --parents a/./b /c
COPY --from=tool /tool /bin/
COPY --from=base.test/tool /tool /bin/again
`

func TestCopyFromStagesAndImages(t *testing.T) {
	inBothModes(t, func(t *testing.T, specOf func(string) recipe.Spec) {
		spec, remote := specOf(multiStage), newRemote()
		spec.Remote = remote
		r := compile(t, spec)
		copies := actions(t, r)
		same(t, "copies", lines{
			"copy stage build [/out/*] to /app/ app:app",
			"copy stage carrier [/a/./b] to /c",
			"copy base.test/tool@sha256:c1 [/tool] to /bin/",
			"copy base.test/tool@sha256:c1 [/tool] to /bin/again",
		}, copies[len(copies)-4:])

		stages := r.Stages()
		same(t, "the number of stages", 2, len(stages))
		same(t, "build", lines{"mkdir /srv/$A node", "run node in /srv/$A: /bin/bash -ec make"}, actions(t, stages[0]))
		same(t, "bases", lines{"base.test/node@sha256:e1", recipe.Scratch}, lines{stages[0].FromImage, stages[1].FromImage})
		same(t, "origin", "dockerfile_content:9 (RUN) in stage build", stages[0].Steps[1].Origin.String())
		if summary := strings.Join(r.Summary(), "\n"); !strings.Contains(summary, ":5 (WORKDIR) in stage base ") {
			t.Errorf("the summary lacks a stage:\n%s", summary)
		}

		asked := lines{"base.test/node", "base.test/tool"}
		if spec.Docker {
			asked = slices.Insert(asked, 0, "base.test/linux:1")
		}
		same(t, "lookups", asked, remote.Asked)
	})
}

func TestStageDigestFollowsOnlyTheStage(t *testing.T) {
	digests := func(old, replacement string, triggers vars) (template, stage string) {
		spec := inDefaultMode(strings.Replace(multiStage, old, replacement, 1))
		spec.Triggers = triggers
		r := compile(t, spec)
		return r.Digest(), r.Stages()[0].Digest()
	}
	template, stage := digests("", "", nil)
	for _, test := range []struct {
		old, replacement        string
		triggers                vars
		sameTemplate, sameStage bool
	}{
		{"/out/*", "/other", nil, false, true},
		{"RUN make", "RUN make\nENV LATER=1\nUSER later", nil, true, true},
		{"RUN make", "RUN make all", nil, false, false},
		{"", "", vars{"a": "1"}, false, false},
	} {
		newTemplate, newStage := digests(test.old, test.replacement, test.triggers)
		same(t, fmt.Sprint(test), []bool{test.sameTemplate, test.sameStage}, []bool{template == newTemplate, stage == newStage})
	}
}

// Without a digest kept for each stage, this would hash the first one 2^60 times.
func TestStagesThatAreUsedTwiceAreHashedOnce(t *testing.T) {
	dockerfile := from + "RUN first\n"
	for i := range 60 {
		dockerfile += from + strings.Repeat(fmt.Sprintf("COPY --from=%d a /a\n", i), 2)
	}
	same(t, "stages", 60, len(compile(t, inDockerMode(dockerfile)).Stages()))
}

func TestMounts(t *testing.T) {
	inBothModes(t, func(t *testing.T, specOf func(string) recipe.Spec) {
		spec := specOf(from + "RUN make\n" + from + "WORKDIR /w\nRUN --mount=type=cache,target=cache,uid=7 --mount=target=. --mount=source=a.sh,target=/f,rw " +
			"--mount=from=0,source=out,target=/s --mount=type=tmpfs,target=/t --mount=type=secret,id=a make")
		spec.Context, spec.Ignore = folder(t, "a.sh", "ignored"), lines{"ignored"}
		r := compile(t, spec)
		step := r.Steps[slices.IndexFunc(r.Steps, func(step recipe.Step) bool { return step.Origin.Kind == "RUN" })]
		mounts := step.Mounts
		if spec.Docker {
			mounts = step.Action.Run.Mounts
		}
		var got lines
		for _, m := range mounts {
			got = append(got, fmt.Sprintf("%s %s ro=%t %s %q %d %o", m.Type, m.Target, m.ReadOnly, describeFiles(t, m.Files), m.CacheID, m.UID, m.Mode))
		}
		same(t, "mounts", lines{
			`bind /f ro=false [file/=755 file/a.sh=755] "" 0 0`,
			`bind /s ro=true stage 0 [/out] "" 0 0`,
			`tmpfs /t ro=false nothing "" 0 0`,
			`bind /w ro=true [tree/=755 tree/a.sh=755] "" 0 0`,
			`cache /w/cache ro=false nothing "cache" 7 755`,
		}, got)
		same(t, "a warning of the secret", true, slices.Contains(summariesOf(r), "A secret is not mounted"))

		write(t, spec.Context, "a.sh", "edited")
		same(t, "an edit keeps the digest", false, r.Digest() == compile(t, spec).Digest())
	})
}

func TestAddOfURLs(t *testing.T) {
	inBothModes(t, func(t *testing.T, specOf func(string) recipe.Spec) {
		checksum := "sha256:" + strings.Repeat("a", 64)
		spec := specOf(from + "ADD --checksum=" + checksum + " --unpack=true --chown=7 https://files.test/unasked /a\nADD a " + fileURL + " b /d/")
		spec.Context = folder(t, "a", "b")
		r := compile(t, spec)
		isLocal := func(line string) bool { return strings.HasPrefix(line, "copy [") }
		same(t, "downloads", lines{
			"copy {https://files.test/unasked " + checksum + " true} to /a 7",
			"copy {" + fileURL + " sha256:f1 false} to /d/",
		}, slices.DeleteFunc(actions(t, r), isLocal))
		var isDownload []bool
		for _, step := range r.Steps {
			if step.Origin.Line == 3 {
				isDownload = append(isDownload, step.Action != nil && step.Action.Copy.Files.Download != nil)
			}
		}
		same(t, "the order of the sources", []bool{false, true, false}, isDownload)
	})
}

func TestAllErrorsAreReportedOnce(t *testing.T) {
	const hint = "set target to one of: a."
	for dockerfile, want := range map[string]lines{
		from + "COPPY a /\nUSER a;\nCOPY x y /":                                                {":2: unknown instruction", ":3 (USER)", `"x"`, `"y"`},
		from + "ARG A=${B:?}\nCOPY $A/x /\nUSER $A;":                                           {":2 (ARG)"},
		"FROM a b\nRUN a\nFROM\nRUN b":                                                         {":1: FROM", ":3: FROM"},
		"FROM base.test/linux:1 AS a\nCOPY x /\nFROM a AS b\nRUN b\nFROM a\nCOPY --from=b a /": {`"x"`},
		"FROM base.test/linux:1 AS a\nCOPY --from=b a /\nFROM a AS b\nCOPY --from=a a /":       {"comes later"},
		"FROM scratch AS a\nRUN a\n" + from + "COPY --from=a a /":                              {"(RUN) in stage a: E2B cannot start"},
		"FROM base.test/linux:1 AS a\nFROM scratch\nCOPY --from=a a /\nRUN --mount=target=. a": {hint},
		"FROM base.test/linux:1 AS a\n" + from + "COPY --from=b a /\nCOPY --from=b c /":        {"If you meant a stage"},
		"ARG T=hunter2\nFROM base.test/x:$T AS a\nCOPY $P/x /\n" + from + "COPY --from=a a /":  {"base.test/x:$T does not exist"},
		from + "ARG T=hunter2\nADD https://files.test/${T} /":                                  {"files.test/${T} does not exist"},
	} {
		inBothModes(t, func(t *testing.T, specOf func(string) recipe.Spec) {
			spec := specOf(dockerfile)
			spec.Context = t.TempDir()
			_, err := recipe.Compile(t.Context(), spec)
			hasText := func(problem *recipe.Problem, text string) bool {
				return strings.Contains(problem.Detail, text) && !strings.Contains(problem.Detail, "hunter2")
			}
			if !slices.EqualFunc(recipe.Problems(err), want, hasText) {
				t.Errorf("%s\n got %v\nwant %q", dockerfile, err, want)
			}
		})
	}
}

func TestSourceThatCannotBeCopiedGivesOneError(t *testing.T) {
	inBothModes(t, func(t *testing.T, specOf func(string) recipe.Spec) {
		spec := specOf(from + "COPY pipe /a")
		spec.Context = t.TempDir()
		must(t, syscall.Mkfifo(filepath.Join(spec.Context, "pipe"), 0o644))
		_, err := recipe.Compile(t.Context(), spec)
		same(t, "errors", 1, len(recipe.Problems(err)))
	})
}

func TestUnknownValuesInStages(t *testing.T) {
	const stages = "FROM base.test/node AS a\nARG V\nRUN --mount=target=. make\n" + from + "COPY --from=a a /\nCOPY --from=base.test/tool a /\nADD " + fileURL + " /"
	unknownImage := func(name string) func(*recipe.Spec) {
		return func(s *recipe.Spec) {
			remote := newRemote()
			remote.Images[name], s.Remote = recipe.Image{Digest: recipe.Unknown}, remote
		}
	}
	for name, test := range map[string]struct {
		change func(*recipe.Spec)
		known  bool
	}{
		"an unused argument":    {func(s *recipe.Spec) { s.BuildArgs = vars{"W": recipe.Unknown} }, true},
		"a stage's argument":    {func(s *recipe.Spec) { s.BuildArgs = vars{"V": recipe.Unknown} }, false},
		"a trigger":             {func(s *recipe.Spec) { s.Triggers = vars{"a": recipe.Unknown} }, false},
		"the context":           {func(s *recipe.Spec) { s.Context = recipe.Unknown }, false},
		"a stage's base":        {unknownImage("base.test/node"), false},
		"an image to copy from": {unknownImage("base.test/tool"), false},
		"a URL's content": {func(s *recipe.Spec) {
			remote := newRemote()
			remote.URLs[fileURL], s.Remote = recipe.Unknown, remote
		}, false},
	} {
		inBothModes(t, func(t *testing.T, specOf func(string) recipe.Spec) {
			spec := specOf(stages)
			spec.Context = t.TempDir()
			test.change(&spec)
			r := compile(t, spec)
			same(t, name, test.known, r.IsKnown())
			same(t, name+" hides the template's env", false, r.Env[recipe.Unknown] != "")
		})
	}
}

func TestSecretsAndWarningsOfStagesReachTheTemplate(t *testing.T) {
	r := compile(t, inDefaultMode(from+"ENV API_TOKEN=first-secret-value\nWORKDIR /$UNSET\nRUN git clone https://me:second-secret-value@git.test/a\n"+from+"COPY --from=0 a /"))
	same(t, "warnings", lines{"Undefined variable", "A git URL holds a credential"}, summariesOf(r))
	for _, secret := range (lines{"first-secret-value", "second-secret-value"}) {
		same(t, secret, true, slices.Contains(r.Secrets, secret))
	}
}
