package lower

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/e2b-tf/terraform-provider-e2b/internal/build/recipe"
	"github.com/e2b-tf/terraform-provider-e2b/internal/shell"
)

const (
	// emptyInput makes a prompt end at once. E2B's own input is a pipe that stays open.
	emptyInput = "exec </dev/null; "
	// trueExitStatus keeps the status of "exit". A login shell runs ~/.bash_logout then, and under "set -e" a
	// command that fails in that file would give the status instead.
	trueExitStatus = `exit() { set -- "${1-$?}"; set +e; builtin exit "$1"; }; `
)

var (
	stopsOnError = regexp.MustCompile(`\bset\s[^;&|\n]*(-[a-zA-Z]*e|errexit)`)
	mayExit      = regexp.MustCompile(`\b(exit|source)\b|(^|[\s;&])\.\s+\S`)
)

// withPrefix leaves a command as it is if the prefix would make it too long to run.
func withPrefix(prefix, command string) string {
	if len(prefix)+len(command) > maxCommandSize {
		return command
	}
	return prefix + command
}

func withTrueExitStatus(command string) string {
	if !stopsOnError.MatchString(command) || !mayExit.MatchString(command) {
		return command
	}
	return withPrefix(trueExitStatus, command)
}

func (l *defaultLowering) addRun(step stepInContext) {
	command := step.Args[0]
	if step.Origin.Kind == "run" { // A Dockerfile's command has a shell of its own.
		command = withTrueExitStatus(command)
	}
	mounts, folders := splitMounts(step.Mounts)
	for _, folder := range folders {
		if step.user == root || isInTmp(folder.Target) {
			command = shell.Join([]string{"mkdir", "-p", "--", folder.Target}) + "; " + command
		} else {
			l.add(asRoot(makeWritableFolder(folder, step.user), step.Origin))
		}
	}
	if step.runsUsersCommand() {
		command = withPrefix(emptyInput, command)
	}
	if l.keepsTmp && (step.runsUsersCommand() || len(tmpNames(step)) > 0) {
		mounts = slices.Insert(mounts, 0, keptTmpMount)
		if isInTmp(step.workdir) {
			command = `cd "` + step.workdir + `" || exit; ` + command
		}
	}
	if len(mounts) == 0 {
		sent := unchanged(step.Step)
		sent.Args[0] = command
		l.add(sent)
		return
	}
	l.needScript()
	l.add(mountedRunSteps(loginRun{Command: command, User: step.user, HasWorkdir: step.workdir != "", Mounts: mounts}, step.Origin)...)
}

// splitMounts separates the mounts that must be made from the cache and tmpfs mounts for which a plain
// folder will do. Inside another mount, such a folder would be hidden or could not be made.
func splitMounts(all []recipe.Mount) (mounts, folders []recipe.Mount) {
	for _, mount := range all {
		holdsIt := func(other recipe.Mount) bool { return other.Files != nil && isWithin(mount.Target, other.Target) }
		if slices.ContainsFunc(all, holdsIt) {
			mounts = append(mounts, mount)
		} else {
			folders = append(folders, mount)
		}
	}
	return mounts, folders
}

func isWithin(name, directory string) bool {
	return strings.HasPrefix(name+"/", strings.TrimSuffix(directory, "/")+"/")
}

// makeWritableFolder returns a command for root. The missing parents go to the user too, since one such as
// ~/.cache has other uses. A folder that holds files keeps its owner, unless the mount names one.
func makeWritableFolder(mount recipe.Mount, user string) string {
	var parents []string
	for parent := path.Dir(mount.Target); parent != path.Dir(parent); parent = path.Dir(parent) {
		parents = append(parents, shell.Quote(parent))
	}
	slices.Reverse(parents)
	target := shell.Quote(mount.Target)
	give := shell.Join([]string{"chown", "--", user + ":"}) + ` "$folder"`
	command := fmt.Sprintf(`for folder in %s; do [ -e "$folder" ] || { mkdir -- "$folder" && %s; }; done; [ -k "$folder" ] || `,
		strings.Join(append(parents, target), " "), give)
	if mount.UID == 0 {
		command += `[ -n "$(ls -A -- "$folder")" ] || `
	}
	return command + give
}
