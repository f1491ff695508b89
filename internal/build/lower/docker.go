package lower

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/e2b-tf/terraform-provider-e2b/internal/build/recipe"
	"github.com/e2b-tf/terraform-provider-e2b/internal/shell"
)

// lowerDocker lowers a recipe whose steps are all actions. E2B stays root in "/" with no variables of
// ours until the closing steps, and the script gives each action its own user, directory and environment.
func lowerDocker(r *recipe.Recipe) Build {
	build := Build{FromImage: r.FromImage, Steps: openingSteps(r)}
	for _, step := range r.Steps {
		build.Steps = append(build.Steps, actionSteps(step.Action, step.Origin)...)
	}
	if r.StageName != "" {
		build.Steps = append(build.Steps, callScript(recipe.Origin{}, "keep-stage"))
		return build
	}
	build.Steps = append(build.Steps, closingSteps(r)...)
	build.StartCmd, build.ReadyCmd = dockerCommand(r, r.StartCmd), dockerCommand(r, r.ReadyCmd)
	return build
}

func openingSteps(r *recipe.Recipe) []Step {
	steps := []Step{
		// This comes first because E2B's COPY starts in the user's home, which an image's own "user" may lack.
		{Type: "USER", Args: []string{root}},
		uploadScript(),
		callScript(recipe.Origin{}, "set-up-docker-mode"),
		{Type: "WORKDIR", Args: []string{"/"}},
	}
	// If the image runs as "user", E2B did not make that account.
	if name, _, _ := strings.Cut(r.ImageUser, ":"); name == "user" {
		return steps
	}
	return append(steps, callScript(recipe.Origin{}, "free-default-account"))
}

// closingSteps make the last user and directory those of sandboxes, and remove the script.
func closingSteps(r *recipe.Recipe) []Step {
	user, isAlias := sandboxUser(r.User)
	alias := ""
	if isAlias {
		alias = user
	}
	workdir := cmp.Or(r.Workdir, "/")
	steps := []Step{
		callScript(recipe.Origin{}, "prepare-defaults", r.User, alias, sandboxWorkdir(workdir)),
		{Type: "WORKDIR", Args: []string{sandboxWorkdir(workdir)}},
		{Type: "USER", Args: []string{user}},
	}
	if r.ExportEnv {
		steps = append(steps, exportEnvSteps(r.Env)...)
	}
	return append(steps, removeSteps()...)
}

// aliasAccount is the account that stands for a last USER that is not a plain name.
const aliasAccount = "docker-user"

// plainAccountName matches the names that E2B can paste into its scripts, and that are not numbers.
var plainAccountName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_.-]*$`)

// sandboxUser returns the name under which E2B is to run commands as a USER. E2B takes no number and no group.
func sandboxUser(user string) (name string, isAlias bool) {
	switch {
	case slices.Contains([]string{"", "0", "0:0", "root:root", "root:0", "0:root"}, user):
		return root, false
	case plainAccountName.MatchString(user):
		return user, false
	}
	return aliasAccount, true
}

// unsafeInWorkdir matches what E2B's WORKDIR would expand or trim.
var unsafeInWorkdir = regexp.MustCompile("[\"$`\\\\[:cntrl:]]|[\\s\\pZ]$")

// sandboxWorkdir returns the directory, or else its nearest parent, that E2B can start commands in.
func sandboxWorkdir(directory string) string {
	for unsafeInWorkdir.MatchString(directory) || isEmptiedAtBoot(directory) {
		directory = path.Dir(directory)
	}
	return directory
}

func isEmptiedAtBoot(directory string) bool {
	return strings.HasPrefix(directory, "/tmp/") || strings.HasPrefix(directory, "/run/") || strings.HasPrefix(directory, "/var/run/")
}

// dockerCommand wraps a start or ready command, which E2B runs in the last user's login shell, to undo
// what the profiles did.
func dockerCommand(r *recipe.Recipe, command string) string {
	if command == "" {
		return ""
	}
	workdir := cmp.Or(r.Workdir, "/")
	enter := "cd -P " + shell.Quote(workdir)
	if sandboxWorkdir(workdir) != workdir {
		enter = "mkdir -p " + shell.Quote(workdir) + " && " + enter
	}
	// A HOME in the environment comes later, and so wins.
	words := append(assignments(r.Env), "/bin/bash", "--norc", "-c", command)
	run := `/usr/bin/env -i -- HOME="$HOME" ` + shell.Join(words) + " </dev/null"
	if user, _ := sandboxUser(r.User); user == root {
		return "umask 022 && " + enter + " && exec " + run
	}
	// Only root may open E2B's pipes by name, and many servers log to /dev/stdout. This pipe is the user's own.
	return "set -o pipefail && umask 022 && " + enter + " && " + run + " 2>&1 | cat"
}
