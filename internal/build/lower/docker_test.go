package lower_test

import (
	"math/rand/v2"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/e2b-tf/terraform-provider-e2b/internal/build/lower"
	"github.com/e2b-tf/terraform-provider-e2b/internal/build/recipe"
)

const scriptCall = "/bin/bash -p /var/lib/.terraform-e2b/build.sh "

// dockerRecipe gives the actions the lines from 1 on.
func dockerRecipe(actions ...recipe.Action) *recipe.Recipe {
	r := &recipe.Recipe{FromImage: "registry.test/base@sha256:1", Docker: true, User: "root", Workdir: "/"}
	for i, action := range actions {
		r.Steps = append(r.Steps, recipe.Step{Action: &action, Origin: recipe.Origin{Attribute: "dockerfile", Line: i + 1}})
	}
	return r
}

func runAction(command string, mounts ...recipe.Mount) recipe.Action {
	return recipe.Action{Run: &recipe.Run{
		Argv: []string{"/bin/sh", "-c", command}, User: "root", Workdir: "/", Mounts: mounts,
		Env: map[string]string{"PATH": "/bin", "A": "1", "B": "2", "C": "3"},
	}}
}

func dockerSteps(t *testing.T, r *recipe.Recipe) []lower.Step {
	t.Helper()
	build, err := lower.Lower(r)
	if err != nil {
		t.Fatal(err)
	}
	return build.Steps
}

func TestDockerStepsKeepTheirOriginAndUploadWhatTheyUse(t *testing.T) {
	files := &recipe.Files{Image: "registry.test/tool@sha256:2"}
	steps := dockerSteps(t, dockerRecipe(
		recipe.Action{Workdir: &recipe.Workdir{Path: "/app", User: "root"}},
		recipe.Action{Copy: &recipe.Copy{Files: files, Destination: "/app/"}},
		runAction("make", recipe.Mount{Type: recipe.BindMount, Target: "/src", Files: files}),
	))
	type summary struct {
		Line       int
		Type, Hash string
	}
	var got []summary
	for _, step := range steps {
		if step.Origin.Line > 0 {
			got = append(got, summary{step.Origin.Line, step.Type, step.FilesHash()})
		}
		if text := strings.Join(step.Args, " "); len(text) > 300 {
			t.Errorf("E2B would log a step of %d bytes: %.80s", len(text), text)
		}
	}
	want := []summary{{1, "RUN", ""}, {2, "COPY", files.Key()}, {2, "RUN", ""}, {3, "COPY", files.Key()}, {3, "RUN", ""}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("steps (-want +got):\n%s", diff)
	}
}

func TestAnEditLeavesEarlierDockerStepsCached(t *testing.T) {
	edited := dockerRecipe(runAction("first"), runAction("edited", recipe.Mount{Type: recipe.CacheMount, Target: "/cache"}))
	edited.User, edited.Workdir, edited.Env, edited.ExportEnv = "1000:1000", "/app", map[string]string{"NEW": "1"}, true
	after := dockerSteps(t, edited)

	for i, step := range dockerSteps(t, dockerRecipe(runAction("first"), runAction("second"))) {
		if step.Origin.Line == 2 {
			return
		}
		if !slices.Equal(step.Args, after[i].Args) || step.FilesHash() != after[i].FilesHash() {
			t.Errorf("step %d changed from %q to %q", i, step.Args, after[i].Args)
		}
	}
	t.Error("no step has the edited line")
}

func TestSandboxDefaultsAreOnesThatE2BTakes(t *testing.T) {
	for _, test := range []struct{ user, workdir, wantUser, wantWorkdir string }{
		{"app", "/srv/my app", "app", "/srv/my app"},
		{"0:0", "/tmp", "root", "/tmp"},
		{"1000", "/tmp/job/a", "docker-user", "/tmp"},
		{"app:staff", "/srv/$HOME/a", "docker-user", "/srv"},
		{"a;b", "/a\"b", "docker-user", "/"},
		{"-a", "/a/b ", "docker-user", "/a"},
	} {
		r := dockerRecipe()
		r.User, r.Workdir = test.user, test.workdir
		last := map[string]string{}
		for _, step := range dockerSteps(t, r) {
			last[step.Type] = step.Args[0]
		}
		if last["USER"] != test.wantUser || last["WORKDIR"] != test.wantWorkdir {
			t.Errorf("%q in %q became %q in %q, want %q in %q", test.user, test.workdir, last["USER"], last["WORKDIR"], test.wantUser, test.wantWorkdir)
		}
	}
}

func TestEnvironmentIsExportedOnlyOnRequest(t *testing.T) {
	r := dockerRecipe()
	r.Env = map[string]string{"PORT": "80", "UID": "1000", "a.b": "c"}
	for export, want := range map[bool][]string{false: nil, true: {"PORT=80"}} {
		r.ExportEnv = export
		var got []string
		for _, step := range dockerSteps(t, r) {
			if variables, found := strings.CutPrefix(step.Args[0], scriptCall+"export-env "); found {
				got = append(got, variables)
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("with ExportEnv %t, exported %q, want %q", export, got, want)
		}
	}
}

func TestTooLongDockerCommandsAreRefused(t *testing.T) {
	half := strings.Repeat("x", 64<<10)
	run := runAction(half)
	run.Run.Env["LONG"] = half
	start := dockerRecipe()
	start.StartCmd, start.Env = half, run.Run.Env

	for want, r := range map[string]*recipe.Recipe{":1 is too long": dockerRecipe(run), "the start command is too long": start} {
		if _, err := lower.Lower(r); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestNamesAndValuesReachTheScriptUnchanged(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs bash")
	}
	pieces := append(strings.Split(" \t\n\r'\"`$\\!#&*;<>?[]{}()|~=-,%é😀a", ""), "$HOME", "$(echo x)", "{a,b}", "\\\n", "--", "--env")
	random := rand.New(rand.NewPCG(3, 4))
	word := func() (text string) {
		for range 1 + random.IntN(6) {
			text += pieces[random.IntN(len(pieces))]
		}
		return text
	}

	files := &recipe.Files{Image: "registry.test/tool@sha256:2"}
	var actions []recipe.Action
	var want []string
	for range 200 {
		user, directory, target, name, value, script, argument := word(), word(), word(), word(), word(), word(), word()
		actions = append(actions,
			recipe.Action{Workdir: &recipe.Workdir{Path: directory, User: user}},
			recipe.Action{Copy: &recipe.Copy{Files: files, Destination: target, Owner: user}},
			recipe.Action{Run: &recipe.Run{
				Argv: []string{argument, ""}, Script: script, Env: map[string]string{name: value}, User: user, Workdir: directory,
				Mounts: []recipe.Mount{{Type: recipe.TmpfsMount, Target: target}},
			}})
		want = append(want,
			"workdir", directory, user,
			"copy", files.Key(), target, user, "",
			"run", "--user", user, "--workdir", directory, "--mount", "tmpfs", target, "rw", "", "", "", "",
			"--env", name+"="+value, "--script", script, "--", argument, "")
	}

	// printf stands in for the script, and shows the arguments that it would get.
	var input strings.Builder
	for _, step := range dockerSteps(t, dockerRecipe(actions...)) {
		if step.Type == "RUN" && step.Origin.Line > 0 {
			input.WriteString(`printf '%s\0' ` + strings.TrimPrefix(step.Args[0], scriptCall) + "\n")
		}
	}
	bash := exec.CommandContext(t.Context(), "bash")
	bash.Dir, bash.Stdin = t.TempDir(), strings.NewReader(input.String())
	output, err := bash.Output()
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(append(want, ""), strings.Split(string(output), "\x00")); diff != "" {
		t.Errorf("the script got other arguments (-want +got):\n%s", diff)
	}
}
