package lower

import "github.com/e2b-tf/terraform-provider-e2b/internal/build/recipe"

// RestoreStageScript puts back what the end of a build changed in a stage. Run it as root, with bash,
// in a sandbox of the stage, before any file is read.
const RestoreStageScript = scriptCommand + " restore-stage"

const (
	scriptDirectory = "/var/lib/terraform-e2b"
	scriptCommand   = "/bin/bash " + scriptDirectory + "/build.sh"
)

// installSteps put the script in place. They come before any other step that uses it.
func installSteps() []Step { return nil }

// removeSteps remove the script and all that it kept.
func removeSteps() []Step { return nil }

// copySteps carry out a Copy. They leave E2B's current user and directory as they are.
// A relative destination is under E2B's current directory.
func copySteps(action *recipe.Copy, origin recipe.Origin) []Step { return nil }

// loginRun is one of E2B's own RUN steps.
type loginRun struct {
	// Command is run by a login shell, with the build's variables.
	Command string
	// User is the step's own user, or else E2B's current one.
	User string
	// HasWorkdir means that a WORKDIR step came earlier. Without one, E2B starts in the user's home.
	HasWorkdir bool
	Mounts     []recipe.Mount
}

// mountedRunSteps run a command as E2B would, with mounts that last for that command.
func mountedRunSteps(run loginRun, origin recipe.Origin) []Step { return nil }

// exportEnvSteps make env reach every command in a sandbox. They need the script, and come just before removeSteps.
func exportEnvSteps(env map[string]string) []Step { return nil }
