//go:build unix

package recipe_test

import (
	"errors"
	"testing"

	"github.com/e2b-tf/terraform-provider-e2b/internal/build/recipe"
)

func TestStepKinds(t *testing.T) {
	const url = "https://example.com/tools.git"
	for _, test := range []struct {
		step recipe.StepSpec
		want lines
	}{
		{recipe.StepSpec{Apt: lines{"gdal-bin", "a; b"}}, lines{
			"RUN apt-get update && DEBIAN_FRONTEND=noninteractive DEBCONF_NOWARNINGS=yes apt-get install -y gdal-bin 'a; b' | root",
		}},
		{recipe.StepSpec{Pip: lines{"numpy>=1.26,<2", "a[b]"}}, lines{"RUN pip install 'numpy>=1.26,<2' 'a[b]' | root"}},
		{recipe.StepSpec{Pip: lines{"a"}, User: new("app")}, lines{"RUN pip install a | app"}},
		{recipe.StepSpec{Npm: lines{"@a/b@^1"}}, lines{"RUN npm install -g '@a/b@^1' | root"}},
		{recipe.StepSpec{Npm: lines{"a"}, User: new("user")}, lines{"RUN npm install a | user"}},
		{recipe.StepSpec{Git: new(url)}, lines{"RUN git clone -- " + url + " /home/user/tools"}},
		{recipe.StepSpec{Git: new(url), Ref: new("v1"), Destination: new("/opt/t")}, lines{
			"RUN [ -e /opt/t ] || install -d -o user -g user -m 0755 /opt/t | root",
			"RUN git clone --branch v1 --single-branch -- " + url + " /opt/t",
		}},
		{recipe.StepSpec{Git: new(url), Ref: new("0a1b2c3"), Destination: new("/t"), User: new("root")}, lines{
			"RUN git clone -- " + url + " /t && git -C /t checkout 0a1b2c3 -- | root",
		}},
		{recipe.StepSpec{Run: new("a | b")}, lines{"RUN a | b"}},
		{recipe.StepSpec{Run: new("a"), User: new("0")}, lines{"RUN a | root"}},
		{recipe.StepSpec{User: new("app")}, lines{"USER app"}},
		{recipe.StepSpec{Workdir: new("src")}, lines{"WORKDIR /home/user/src"}},
		{recipe.StepSpec{Env: vars{"B": "2", "A": "1"}}, lines{"ENV A | 1 | B | 2"}},
		{recipe.StepSpec{Env: vars{}}, nil},
		{recipe.StepSpec{Apt: lines{}}, nil},
	} {
		same(t, "steps", test.want, emitted(compile(t, recipe.Spec{FromImage: "base", Steps: steps{test.step}})))
	}
}

func TestCopyAndContentSteps(t *testing.T) {
	b := build(t, recipe.Spec{FromImage: "base", Context: folder(t, "d/a", "d/b.pyc", "d/c.sh", "[x]", "x"), Ignore: lines{"**/*.pyc"}, Steps: steps{
		{Copy: new("d"), Destination: new("/data"), Owner: new("app:staff"), Mode: new("0750")},
		{Copy: new("d/*.sh"), Destination: new("bin/")},
		{Copy: new("d/[ac]*"), Destination: new("/new")},
		{Copy: new("[x]"), Destination: new("/opt/")},
		{Content: new("$A"), Destination: new("/etc/a"), Owner: new("root"), Mode: new("600")},
		{Content: new(""), Destination: new("empty")},
	}})
	same(t, "files", lines{
		"/data/a < d/a 750 app:staff", "/data/c.sh < d/c.sh 750 app:staff", "/etc/a < $A 600",
		"/home/user/bin/c.sh < d/c.sh 755 user:user", "/home/user/empty <  user:user",
		"/new/a < d/a user:user", "/new/c.sh < d/c.sh 755 user:user", "/opt/[x] < [x] user:user",
	}, b.files())
}

func TestOnlyPathExpandsInAnEnvStep(t *testing.T) {
	b := build(t, recipe.Spec{FromTemplate: "base", BaseEnv: vars{"PATH": "/bin", "KEPT": "1"}, Steps: steps{
		{Env: vars{"PATH": "/a:$PATH:$KEPT", "OTHER": "$PATH"}},
		{Env: vars{"PATH": "${PATH}:/b"}},
	}})
	same(t, "env", vars{"PATH": "/a:/bin:$KEPT:/b", "OTHER": "$PATH", "KEPT": "1"}, b.recipe.Env)
	same(t, "what E2B is told", vars{"PATH": "/a:/bin:$KEPT:/b", "OTHER": "$PATH"}, b.Env)
}

func TestABaseTemplateResolvesRelativePathsItself(t *testing.T) {
	r := compile(t, recipe.Spec{FromTemplate: "base", Steps: steps{
		{Content: new("x"), Destination: new("./a")}, {Workdir: new("b")}, {Workdir: new("/c")}, {Workdir: new("d")},
	}})
	same(t, "steps", lines{"COPY content | a | user:user", "WORKDIR b", "WORKDIR /c", "WORKDIR /c/d"}, emitted(r))
}

func TestRelativePathsThatABaseTemplateMayMisplace(t *testing.T) {
	x := new("x")
	for _, test := range []struct {
		steps    steps
		warnings int
	}{
		{steps{{Workdir: x}}, 1},
		{steps{{Content: x, Destination: new("new/a")}}, 1},
		{steps{{Content: x, Destination: x}, {Git: x}, {Content: x, Destination: new("new/a"), Owner: new("root")}}, 0},
		{steps{{Workdir: new("/a")}, {Workdir: x}, {Content: x, Destination: new("new/a")}}, 0},
	} {
		same(t, "warnings", test.warnings, len(compile(t, recipe.Spec{FromTemplate: "base", Steps: test.steps}).Warnings))
	}
}

func TestStepsOnAnImageShareADirectoryWhoeverRunsThem(t *testing.T) {
	b := build(t, recipe.Spec{FromImage: "base", Steps: steps{
		{Pip: lines{"./pkg"}}, {User: new("root")}, {Content: new("x"), Destination: new("pkg/a")}, {Workdir: new("pkg")}, {Run: new("make")},
	}})
	same(t, "files", lines{"/home/user/pkg/a < x"}, b.files())
	same(t, "directories", lines{"/home/user", "/home/user/pkg"}, lines{b.runs[0].Workdir, b.runs[1].Workdir})
}

func TestContentIsNotWrittenIntoADirectory(t *testing.T) {
	problem := problemOf(t, recipe.Spec{FromImage: "base", Steps: steps{{Content: new("x"), Destination: new("/opt")}}})
	same(t, "summary", "The destination is a directory", problem.Summary)
}

func TestValidateNamesTheField(t *testing.T) {
	x := new("x")
	for field, invalid := range map[string]steps{
		"":            {{}, {Destination: x}},
		"run":         {{Apt: lines{}, Run: x}, {Run: new(" ")}},
		"user":        {{Apt: lines{"a"}, User: x}, {User: new("a b")}, {Run: x, User: new("")}},
		"ref":         {{Run: x, Ref: x}, {Git: x, Ref: new("--upload-pack=x")}},
		"destination": {{Copy: x}, {Content: x, Destination: new("/etc/")}, {Copy: x, Destination: new("~/x")}, {Copy: x, Destination: new("$HOME")}},
		"owner":       {{Git: x, Owner: x}, {Copy: x, Destination: x, Owner: new("$(id)")}},
		"mode":        {{Copy: x, Destination: x, Mode: new("0999")}, {Copy: x, Destination: x, Mode: new("7")}},
		"copy":        {{Copy: new("a/../../b"), Destination: x}, {Copy: new("/etc/passwd"), Destination: x}},
		"pip":         {{Pip: lines{"-r", "a.txt"}}, {Pip: lines{""}}},
		"git":         {{Git: new("-x")}},
		"env":         {{Env: vars{"A B": ""}}},
	} {
		for i, step := range invalid {
			if problem, ok := errors.AsType[*recipe.Problem](step.Validate(0)); !ok || problem.Field != field {
				t.Errorf("case %d of %q: got %#v", i, field, problem)
			}
			problem := problemOf(t, recipe.Spec{FromImage: "base", Steps: steps{{Run: x}, step}})
			if problem.Attribute != "step" || problem.Step != 1 || problem.Field != field {
				t.Errorf("case %d of %q: Compile gave %#v", i, field, problem)
			}
		}
	}
	must(t, recipe.StepSpec{Copy: new("missing"), Destination: x}.Validate(0))
}
