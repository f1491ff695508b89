package lower

import (
	"context"
	"embed"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/e2b-tf/terraform-provider-e2b/internal/build/layer"
	"github.com/e2b-tf/terraform-provider-e2b/internal/build/recipe"
	"github.com/e2b-tf/terraform-provider-e2b/internal/shell"
)

// RestoreStageScript puts back what the end of a build changed in a stage. Run it as root, with bash,
// in a sandbox of the stage, before any file is read.
const RestoreStageScript = scriptCommand + " restore-stage"

// OwnPaths are what the script and E2B leave in a stage. They are no part of its files.
var OwnPaths = []string{scriptDirectory, "/.e2b", "/usr/local/share/e2b"}

const (
	// The dot keeps it out of a Dockerfile's "rm -rf /var/lib/*".
	scriptDirectory = "/var/lib/.terraform-e2b"
	scriptName      = "build.sh"
	// With -p, bash takes no start-up file, function or option from the build's variables.
	scriptCommand = "/bin/bash -p " + scriptDirectory + "/" + scriptName

	root = "root"
)

//go:embed script/*.sh
var scriptParts embed.FS

// scriptText joins the parts of the script. The first sets the shell up, and the last calls the others.
func scriptText() string {
	var text []string
	for _, part := range []string{"common", "accounts", "copy", "mounts", "run", "export_env", "stage", "setup", "main"} {
		content, _ := scriptParts.ReadFile("script/" + part + ".sh") // Embedded files are always readable.
		text = append(text, string(content))
	}
	return strings.Join(text, "\n")
}

// uploadScript sends the script as a file, because E2B prints the text of every RUN in the build's log.
func uploadScript() Step {
	// Text is read from no disk, and an empty tree has no conflicts, so neither call can fail.
	tree := layer.NewTree(func(mode uint32, _ bool) uint32 { return mode })
	_ = tree.AddText(scriptName, scriptText())
	file, _ := tree.File(context.Background(), scriptName, scriptName)
	return Step{Type: "COPY", Args: []string{scriptName, scriptDirectory + "/" + scriptName, root, ""}, Layer: file}
}

// callScript returns the step that runs one of the script's commands. The arguments reach it unchanged.
func callScript(origin recipe.Origin, command string, args ...string) Step {
	text := scriptCommand + " " + shell.Join(append([]string{command}, args...))
	return Step{Type: "RUN", Args: []string{text, root}, Origin: origin}
}

// installSteps put the script in place in the default mode. They come before any other step that uses it.
func installSteps() []Step {
	return []Step{uploadScript(), callScript(recipe.Origin{}, "set-up-e2b-mode")}
}

// removeSteps remove the script and all that it kept.
func removeSteps() []Step {
	return []Step{callScript(recipe.Origin{}, "remove")}
}

var shellVariableName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)

// shellOwnVariables are read-only in bash, or describe the shell itself.
var shellOwnVariables = []string{"BASHOPTS", "BASH_VERSINFO", "EUID", "OLDPWD", "OPTIND", "PPID", "PWD", "SHELLOPTS", "SHLVL", "UID", "_"}

// exportEnvSteps make env reach every command in a sandbox. They need the script, and come just before removeSteps.
// Variables that a profile cannot set are left out.
func exportEnvSteps(env map[string]string) []Step {
	exported := maps.Clone(env)
	maps.DeleteFunc(exported, func(name, _ string) bool {
		return !shellVariableName.MatchString(name) || slices.Contains(shellOwnVariables, name)
	})
	if len(exported) == 0 {
		return nil
	}
	return []Step{callScript(recipe.Origin{Attribute: "export_env"}, "export-env", assignments(exported)...)}
}

// assignments returns NAME=value for each variable, sorted so that E2B's layer cache sees the same step each time.
func assignments(env map[string]string) []string {
	var list []string
	for _, name := range slices.Sorted(maps.Keys(env)) {
		list = append(list, fmt.Sprintf("%s=%s", name, env[name]))
	}
	return list
}
