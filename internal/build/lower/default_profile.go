package lower

import (
	"regexp"
	"slices"
	"strings"

	"github.com/e2b-tf/terraform-provider-e2b/internal/shell"
)

// For an ENV or a WORKDIR, E2B runs a command in root's login shell and reads its output. A greeting from a
// profile file would become part of the value, and a warning would fail the WORKDIR. The guard is a profile
// file that sorts first, and runs those two commands without the others.
const (
	profileGuardFile = "/etc/profile.d/0-terraform-e2b-quiet.sh"
	profileGuardText = `case ${BASH_EXECUTION_STRING-} in 'printf "%s" "'*'"' | 'cd "'*'" && pwd') ` +
		`exec /bin/bash --noprofile --norc -c "$BASH_EXECUTION_STRING" ;; esac`

	removeProfileGuard = "rm -f " + profileGuardFile
)

var (
	profileFile = regexp.MustCompile(`bashrc|\.bash_(profile|login|aliases)|[./]profile\b`)
	mayRemove   = regexp.MustCompile(`\b(rm|rmdir|mv)\s`)
)

type profileGuard struct {
	// needed means that a step seems to have changed what root's login shell reads.
	needed, installed bool
	// lastRun is the index, among the lowered steps, of a RUN that may have removed the working directory.
	// No command can start after it until a WORKDIR has run. It is 0 if there is none.
	lastRun int
}

// guardAgainstProfile is called before each step is lowered.
func (l *defaultLowering) guardAgainstProfile(step stepInContext) {
	guard := &l.profile
	switch {
	case guard.installed || step.Type == "USER":
	case step.Type != "ENV" && step.Type != "WORKDIR":
		guard.needed = guard.needed || changesRootProfile(step)
		guard.lastRun = 0
		if step.workdir != "/" && step.workdir != "/home/user" && mayRemove.MatchString(step.commandText()) {
			guard.lastRun = len(l.steps)
		}
	case guard.needed:
		at := len(l.steps)
		if guard.lastRun > 0 {
			at = guard.lastRun
		}
		install := "echo " + shell.Quote(profileGuardText) + " >" + profileGuardFile
		l.steps = slices.Insert(l.steps, at, asRoot(install, step.Origin))
		guard.installed = true
	}
}

func changesRootProfile(step stepInContext) bool {
	text := strings.Join(step.Args, " ")
	if destination := step.destination(); destination != "" {
		return destination == "/root/" || (isWithin(destination, "/root") || isWithin(destination, "/etc")) && profileFile.MatchString(text+" "+destination)
	}
	return (step.user == root || strings.Contains(text, "sudo")) && profileFile.MatchString(text)
}
