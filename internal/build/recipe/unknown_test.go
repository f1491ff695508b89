//go:build unix

package recipe_test

import (
	"strings"
	"testing"

	"github.com/e2b-tf/terraform-provider-e2b/internal/build/recipe"
)

const unknown = recipe.Unknown

func TestAnUnknownValueMakesUnknownOnlyWhatDependsOnIt(t *testing.T) {
	const file = from + "ARG V=1\nENV A=a\n"
	context := folder(t, "a")
	u, anyKeys, setsA := new(unknown), vars{unknown: unknown}, recipe.StepSpec{Env: vars{"A": "a"}}
	onImage := func(more ...recipe.StepSpec) recipe.Spec {
		return recipe.Spec{FromImage: "debian", Context: context, Steps: append(steps{setsA}, more...)}
	}
	withV := func(text string) recipe.Spec {
		return recipe.Spec{DockerfileContent: text, Context: context, BuildArgs: vars{"V": unknown}}
	}
	justA, anyEnv := vars{"A": "a"}, vars{"A": "a", unknown: unknown}
	for name, test := range map[string]struct {
		spec  recipe.Spec
		env   vars
		known bool
	}{
		"base":                 {recipe.Spec{FromImage: unknown, FromTemplate: unknown, Steps: steps{setsA}}, justA, false},
		"base that is unset":   {recipe.Spec{FromImage: unknown, DockerfileContent: file}, justA, true},
		"Dockerfile":           {recipe.Spec{DockerfilePath: unknown, Steps: steps{setsA, {Copy: new("b"), Destination: new("/b")}}}, anyEnv, false},
		"target":               {recipe.Spec{DockerfileContent: file, Target: unknown}, anyKeys, false},
		"start command":        {recipe.Spec{DockerfileContent: file, StartCmd: u}, justA, false},
		"unused context":       {recipe.Spec{DockerfileContent: file, Context: unknown, Ignore: lines{unknown}}, justA, true},
		"context":              {recipe.Spec{DockerfileContent: file + "COPY b /b", Context: unknown}, justA, false},
		"ignore":               {recipe.Spec{DockerfileContent: file + "COPY a /a", Context: context, Ignore: lines{"a", unknown}}, justA, false},
		"command":              {onImage(recipe.StepSpec{Run: u, User: u}), justA, false},
		"kind of step":         {onImage(recipe.StepSpec{Run: u, Pip: lines{unknown}}), justA, false},
		"kind, perhaps env":    {onImage(recipe.StepSpec{Run: u, Env: anyKeys}), anyEnv, false},
		"content":              {onImage(recipe.StepSpec{Content: u, Destination: new("/b")}), justA, false},
		"mode":                 {onImage(recipe.StepSpec{Copy: new("a"), Destination: new("/b"), Mode: u}), justA, false},
		"a step's variable":    {onImage(recipe.StepSpec{Env: vars{"B": unknown}}), vars{"A": "a", "B": unknown}, false},
		"unused base variable": {recipe.Spec{DockerfileContent: file + "RUN make", BaseEnv: vars{"B": unknown}}, vars{"A": "a", "B": unknown}, true},
		"removed directory":    {recipe.Spec{DockerfileContent: file + "RUN rm -r $B", BaseEnv: vars{"B": unknown}}, vars{"A": "a", "B": unknown}, false},
		"base's PATH":          {recipe.Spec{DockerfileContent: file + "RUN make", BaseEnv: vars{"PATH": unknown}}, vars{"A": "a", "PATH": unknown}, false},
		"base's names":         {recipe.Spec{DockerfileContent: file + "COPY $DIR/b /b", Context: context, BaseEnv: anyKeys}, anyEnv, false},
		"all arguments":        {recipe.Spec{DockerfileContent: file + "ENV B=$V", BuildArgs: anyKeys}, vars{"A": "a", "B": unknown}, false},
		"unused argument":      {withV(file), justA, true},
		"argument of a RUN":    {withV(file + "RUN --mount=type=$V,target=/x make"), justA, false},
		"tested argument":      {withV(file + "ENV B=${V:+set}"), vars{"A": "a", "B": unknown}, false},
		"argument in a COPY":   {withV(file + "COPY --chmod=$V --chown=$V $V a $V"), justA, false},
		"argument in a file":   {withV(file + "COPY <<END /b\n$V\nEND"), justA, false},
		"argument in a name":   {withV(file + "ENV X_$V=1"), vars{"A": "a", unknown: "1"}, false},
		"image":                {withV("ARG V\nFROM --platform=$V debian:$V\nENV A=a"), justA, false},
		"image or stage":       {withV("ARG V\nFROM debian AS one\nENV B=b\nFROM $V\nENV A=a"), anyEnv, false},
	} {
		t.Run(name, func(t *testing.T) {
			compiled := compile(t, test.spec)
			same(t, "env", test.env, compiled.Env)
			same(t, "whether the steps are known", test.known, compiled.IsKnown())
		})
	}
}

func TestAnUnknownValueHidesNoOtherError(t *testing.T) {
	context, u := folder(t, "a"), new(unknown)
	missing := recipe.StepSpec{Copy: new("absent"), Destination: u, Owner: u}
	for _, test := range []struct {
		spec recipe.Spec
		want string
	}{
		{recipe.Spec{FromTemplate: unknown, Context: context, Steps: steps{{Run: u}, missing}}, "Source not found"},
		{recipe.Spec{FromImage: "debian", Context: context, Ignore: lines{unknown}, Steps: steps{missing}}, "Source not found"},
		{recipe.Spec{DockerfileContent: unknown, Context: context, Steps: steps{missing}}, "Source not found"},
		{recipe.Spec{DockerfileContent: from + "ARG V\nCOPY $V absent /x/", Context: context, BuildArgs: vars{"V": unknown}}, "Source not found"},
		{recipe.Spec{DockerfileContent: "FORM debian", Target: unknown}, "Invalid Dockerfile"},
		{recipe.Spec{FromImage: unknown, Steps: steps{{Copy: u, Destination: u}}}, "No context"},
		{recipe.Spec{FromImage: unknown, Steps: steps{{Content: u}}}, "no destination"},
		{recipe.Spec{FromImage: unknown, Steps: steps{{Env: vars{"1": unknown}}}}, "Invalid variable name"},
	} {
		if got := problemOf(t, test.spec).Error(); !strings.Contains(got, test.want) || recipe.IsUnknown(got) {
			t.Errorf("%+v: got %q, want %q", test.spec, got, test.want)
		}
	}
}
