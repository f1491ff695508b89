package lower

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/e2b-tf/terraform-provider-e2b/internal/build/recipe"
)

func lowerDefaultSpec(t *testing.T, spec recipe.Spec) (*recipe.Recipe, Build) {
	t.Helper()
	spec.Context = t.TempDir()
	if err := os.WriteFile(filepath.Join(spec.Context, "a"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	r, err := recipe.Compile(t.Context(), spec)
	if err != nil {
		t.Fatal(err)
	}
	digest := r.Digest()
	build, err := Lower(r)
	if err != nil {
		t.Fatal(err)
	}
	if r.Digest() != digest {
		t.Error("lowering changed the recipe")
	}
	return r, build
}

func defaultDockerfile(instructions string) recipe.Spec {
	return recipe.Spec{DockerfileContent: "FROM base.test/linux\n" + instructions}
}

// sentLines returns what E2B's cache knows each step by.
func sentLines(build Build) (lines []string) {
	for _, step := range build.Steps {
		lines = append(lines, step.Type+" "+strings.Join(step.Args, " ")+step.FilesHash())
	}
	return lines
}

func TestAnOrdinaryRecipeGainsOnlyEmptyInput(t *testing.T) {
	for _, instructions := range []string{
		"ENV A=b\nWORKDIR /app\nCOPY a .\nRUN make\nUSER 2000\nRUN set -e; exit 0",
		"COPY a /opt/\nRUN make && rm -rf /var/lib/apt/lists/* /tmp/* /var/tmp/*\nRUN make && rm -rf /tmp/*",
		"RUN curl -o /tmp/a.deb x && dpkg -i /tmp/a.deb\nRUN curl -o /tmp/b.deb x && dpkg -i /tmp/b.deb",
		"RUN touch /var/tmp/a /app/tmp/a\nRUN cat /var/tmp/a /app/tmp/a",
		"RUN <<EOF\n#!/bin/sh\nEOF\nRUN <<EOF\n#!/bin/bash\nEOF",
		"WORKDIR /app\nRUN echo hello >> ~/.bashrc",
		"USER user\nRUN echo hello >> ~/.bashrc\nENV A=b",
	} {
		r, build := lowerDefaultSpec(t, defaultDockerfile(instructions))
		var want Build
		for _, step := range r.Steps {
			sent := unchanged(step)
			if step.Origin.Kind == "RUN" {
				sent.Args[0] = "exec </dev/null; " + sent.Args[0]
			}
			want.Steps = append(want.Steps, sent)
		}
		if diff := cmp.Diff(sentLines(want), sentLines(build)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", instructions, diff)
		}
	}
}

func TestTmpIsKeptWhereStepsShareIt(t *testing.T) {
	for _, instructions := range []string{
		"COPY a /tmp/\nRUN ./install",
		"RUN curl -o/tmp/a x\nRUN tar xf /tmp/a",
		"RUN tar xf x -C /tmp\nRUN /tmp/tool/install",
		"ENV OUT=/tmp/out\nRUN mkdir $OUT\nRUN ls ${OUT}",
		"ARG OUT=/tmp/out\nRUN mkdir $OUT\nRUN ls $OUT",
		"WORKDIR /tmp\nRUN touch a\nRUN cat a",
		"WORKDIR /tmp/build\nRUN make\nWORKDIR /",
		"COPY a /opt/\nRUN cd /tmp && curl -O x && tar xf *.tar",
		"COPY a /opt/\nUSER user\nRUN rm -rf /tmp/*",
	} {
		_, build := lowerDefaultSpec(t, defaultDockerfile(instructions))
		for _, step := range build.Steps {
			if step.Origin.Kind == "RUN" && !strings.Contains(step.Args[0], "--mount kept-tmp /tmp") {
				t.Errorf("%s\nsends %q", instructions, step.Args)
			}
		}
	}
}

func TestAnEditLeavesEarlierStepsCached(t *testing.T) {
	const head = "COPY a /opt/\nRUN echo hello >> ~/.bashrc\nRUN make\n"
	_, before := lowerDefaultSpec(t, defaultDockerfile(head+"USER root\nRUN true"))
	lastOfHead := slices.IndexFunc(sentLines(before), func(line string) bool { return strings.Contains(line, "make") })
	for _, tail := range []string{
		"ENV A=b", "COPY a /tmp/\nRUN cat /tmp/a", "RUN --mount=source=a,target=/a cat /a", "USER app\nRUN --mount=type=cache,target=/c true",
	} {
		spec := defaultDockerfile(head + tail)
		spec.ExportEnv = true
		_, after := lowerDefaultSpec(t, spec)
		if diff := cmp.Diff(sentLines(before)[:lastOfHead+1], sentLines(after)[:lastOfHead+1]); diff != "" {
			t.Errorf("%s (-before +after):\n%s", tail, diff)
		}
	}
}

func TestAStartCommandThatStartsNothingIsNotSent(t *testing.T) {
	for _, test := range []struct {
		spec         recipe.Spec
		start, ready string
	}{
		{defaultDockerfile(`CMD ["/bin/bash"]`), "", ""},
		{defaultDockerfile(`CMD ["bash", "serve.sh"]`), "bash serve.sh", ""},
		{recipe.Spec{FromImage: "a", StartCmd: new("bash"), ReadyCmd: new("check")}, "", "check"},
		{recipe.Spec{FromTemplate: "a", StartCmd: new("bash")}, "", "true"},
		{recipe.Spec{FromTemplate: "a"}, "", ""},
	} {
		if _, build := lowerDefaultSpec(t, test.spec); build.StartCmd != test.start || build.ReadyCmd != test.ready {
			t.Errorf("%+v\nsends %q and %q, want %q and %q", test.spec, build.StartCmd, build.ReadyCmd, test.start, test.ready)
		}
	}
}

func TestTheLongestCommandStillBuilds(t *testing.T) {
	command := strings.Repeat("a", maxCommandSize)
	_, build := lowerDefaultSpec(t, recipe.Spec{FromTemplate: "a", Steps: []recipe.StepSpec{{Run: &command}}})
	if build.Steps[0].Args[0] != command {
		t.Error("the command was changed")
	}
}
