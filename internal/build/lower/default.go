package lower

import (
	"slices"
	"strings"

	"github.com/e2b-tf/terraform-provider-e2b/internal/build/recipe"
)

// defaultLowering lowers a recipe of E2B's own steps. It adds steps only where the recipe needs them, and as
// late as it can, so that E2B's cache keeps the steps before an edit.
type defaultLowering struct {
	steps []Step
	// sentWorkdir is the argument of the last WORKDIR among the steps.
	sentWorkdir string

	hasScript bool // installSteps have been added
	keepsTmp  bool // what belongs under /tmp is in keptTmp
	profile   profileGuard
}

func lowerDefault(r *recipe.Recipe) Build {
	var l defaultLowering
	steps := withContexts(r.Steps)
	keepTmpFrom := firstToKeepTmp(steps)
	for i, step := range steps {
		l.keepsTmp = i >= keepTmpFrom
		l.guardAgainstProfile(step)
		switch {
		case step.Action != nil:
			l.addCopyAction(step)
		case step.Type == "RUN":
			l.addRun(step)
		case step.Type == "COPY":
			l.addCopy(step)
		case step.Type == "WORKDIR":
			l.addWorkdir(step)
		default:
			l.add(unchanged(step.Step))
		}
	}
	var last stepInContext
	if len(steps) > 0 {
		last = steps[len(steps)-1]
	}
	l.finish(r, last.workdir)

	build := Build{FromImage: r.FromImage, FromTemplate: r.FromTemplate, Steps: l.steps}
	build.StartCmd, build.ReadyCmd = defaultCommands(r)
	return build
}

func (l *defaultLowering) add(steps ...Step) {
	for _, step := range steps {
		if step.Type == "WORKDIR" {
			l.sentWorkdir = step.Args[0]
		}
		// E2B pastes the working directory into its copy script unescaped, so step out of one that needs escapes.
		if step.Type == "COPY" && strings.ContainsAny(l.sentWorkdir, `\$`) {
			l.steps = append(l.steps, changeDirectory("/", step.Origin), step, changeDirectory(l.sentWorkdir, step.Origin))
		} else {
			l.steps = append(l.steps, step)
		}
	}
}

func unchanged(step recipe.Step) Step {
	return Step{Type: step.Type, Args: slices.Clone(step.Args), Layer: step.Layer, Origin: step.Origin}
}

func asRoot(command string, origin recipe.Origin) Step {
	return Step{Type: "RUN", Args: []string{command, root}, Origin: origin}
}

func changeDirectory(directory string, origin recipe.Origin) Step {
	return Step{Type: "WORKDIR", Args: []string{directory}, Origin: origin}
}

func (l *defaultLowering) needScript() {
	if !l.hasScript {
		l.hasScript = true
		l.add(installSteps()...)
	}
}

func (l *defaultLowering) addCopyAction(step stepInContext) {
	l.needScript()
	action := *step.Action.Copy
	action.Destination = l.keptPath(action.Destination)
	l.add(copySteps(&action, step.Origin)...)
}

func (l *defaultLowering) addCopy(step stepInContext) {
	sent := unchanged(step.Step)
	if l.keepsTmp && isInTmp(sent.Args[1]) {
		l.needScript()
		sent.Args[1] = l.keptPath(sent.Args[1])
	}
	l.add(sent)
}

// addWorkdir moves a directory under /tmp to where it is kept: E2B can start no step in one that a reboot removed.
func (l *defaultLowering) addWorkdir(step stepInContext) {
	if !l.keepsTmp || !isBelowTmp(step.workdir) {
		l.add(unchanged(step.Step))
		return
	}
	if !l.hasScript {
		l.add(changeDirectory("/", step.Origin)) // The last command may have removed the current directory.
		l.needScript()
	}
	l.add(changeDirectory(l.keptPath(step.workdir), step.Origin))
}

// finish exports the environment, and removes all that was added for the build's own use.
func (l *defaultLowering) finish(r *recipe.Recipe, workdir string) {
	exports := r.ExportEnv && len(r.Env) > 0
	if !exports && !l.hasScript && !l.profile.installed {
		return
	}
	if isBelowTmp(workdir) {
		l.add(changeDirectory("/", recipe.Origin{}))
	}
	if exports {
		l.needScript()
		l.add(exportEnvSteps(r.Env)...)
	}
	if l.profile.installed {
		l.add(asRoot(removeProfileGuard, recipe.Origin{}))
	}
	if l.hasScript {
		l.add(removeSteps()...)
	}
	if isBelowTmp(workdir) {
		l.add(changeDirectory(workdir, recipe.Origin{}))
	}
}

// defaultCommands leaves out a start command that starts nothing, since E2B would wait 20 seconds for it.
func defaultCommands(r *recipe.Recipe) (start, ready string) {
	switch {
	case !r.StartsNothing():
		start = r.StartCmd
	case r.StartCmd != "" && r.ReadyCmd == "" && r.FromTemplate != "":
		return "", "true" // With neither command, E2B would run the base template's.
	}
	return withTrueExitStatus(start), withTrueExitStatus(r.ReadyCmd)
}
