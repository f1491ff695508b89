package lower

import (
	"regexp"
	"slices"
	"strings"

	"github.com/e2b-tf/terraform-provider-e2b/internal/shell"
)

// For an ENV or a WORKDIR, E2B runs a command in root's login shell and reads its output. A greeting from a
// profile file would become part of the value, and a warning would fail the WORKDIR. The guard is a profile
// file that sorts first, and replaces root's login shell with a plain one. It spares a user's command, and
// the shells that such a command starts.
const (
	profileGuardFile = "/etc/profile.d/0-terraform-e2b-quiet.sh"
	profileGuardText = `case ${BASH_EXECUTION_STRING-} in "` + emptyInput + `"*) export TERRAFORM_E2B_IN_RUN=1 ;; ` +
		`?*) [ "$EUID${TERRAFORM_E2B_IN_RUN-}" != 0 ] || exec /bin/bash --noprofile --norc -c "$BASH_EXECUTION_STRING" ;; esac`

	removeProfileGuard = "rm -f " + profileGuardFile
)

var (
	profileFile = regexp.MustCompile(`bashrc|\.bash_(profile|login|aliases)|[./]profile\b`)
	mayRemove   = regexp.MustCompile(`\b(rm|rmdir|mv)\s`)
)

type profileGuard struct {
	// needed means that a step seems to have changed what root's login shell reads.
	needed, installed bool
	// removingRun is the index, among the lowered steps, of a RUN that may have removed the working directory.
	// No command can start after it until a WORKDIR has run, so the guard goes before it. It is nil if there is none.
	removingRun *int
}

// guardAgainstProfile is called before each step is lowered. It keeps the guard in place from an ENV or a
// WORKDIR that needs it until the user's next command.
func (l *defaultLowering) guardAgainstProfile(step stepInContext) {
	guard := &l.profile
	switch step.Type {
	case "USER":
	case "ENV", "WORKDIR":
		if guard.needed && !guard.installed {
			at := len(l.steps)
			if guard.removingRun != nil {
				at = *guard.removingRun
			}
			l.steps = slices.Insert(l.steps, at, asRoot("echo "+shell.Quote(profileGuardText)+" >"+profileGuardFile, step.Origin))
			guard.installed = true
		}
	default:
		if guard.installed && step.runsUsersCommand() {
			l.add(asRoot(removeProfileGuard, step.Origin))
			guard.installed = false
		}
		guard.needed = guard.needed || changesRootProfile(step)
		guard.removingRun = nil
		if step.workdir != "/" && step.workdir != "/home/user" && mayRemove.MatchString(step.commandText()) {
			guard.removingRun = new(len(l.steps))
		}
	}
}

func changesRootProfile(step stepInContext) bool {
	text := strings.Join(step.Args, " ")
	if destination := step.destination(); destination != "" {
		return destination == "/root/" || (isWithin(destination, "/root") || isWithin(destination, "/etc")) && profileFile.MatchString(text+" "+destination)
	}
	return (step.user == root || strings.Contains(text, "sudo")) && profileFile.MatchString(text)
}
