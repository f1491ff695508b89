package lower

import (
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/e2b-tf/terraform-provider-e2b/internal/build/recipe"
)

// E2B reboots between a cached step and one that is not, which empties /tmp. Its COPY also leaves archives
// there. So from the first step to which either matters, files go to keptTmp, which commands see as /tmp.
const keptTmp = scriptDirectory + "/tmp"

// anyName stands for /tmp as a whole, or for an entry whose name is not known.
const anyName = ""

var (
	keptTmpMount = recipe.Mount{Type: recipe.BindMount, Target: "/tmp"}

	// tmpPath matches a path in a command, and captures its first name under /tmp with the character that ends it.
	tmpPath = regexp.MustCompile(`(?:^|[^\w./~}-]|\s-\w+|://|:-)/tmp\b(?:/+([\w.+@-]*)([*?\[{$]?))?`)
	// tmpCleanup matches the end of a command that empties /tmp, and captures the rest of it.
	tmpCleanup = regexp.MustCompile(`(\brm\s+-\w*f[^;&|\n]*)\s/tmp/\*($|[\s;&'])`)
)

func isInTmp(name string) bool { return isWithin(name, "/tmp") }

func isBelowTmp(name string) bool { return strings.HasPrefix(name, "/tmp/") }

func (l *defaultLowering) keptPath(name string) string {
	if l.keepsTmp && isInTmp(name) {
		return keptTmp + strings.TrimPrefix(name, "/tmp")
	}
	return name
}

// firstToKeepTmp returns the index of the first step that needs keptTmp, or the number of steps if none does.
func firstToKeepTmp(steps []stepInContext) int {
	first := len(steps)
	firstCopy := slices.IndexFunc(steps, func(step stepInContext) bool { return step.destination() != "" || len(step.Files()) > 0 })
	usedLater, commandFollows := map[string]bool{}, false
	for i, step := range slices.Backward(steps) {
		names := tmpNames(step)
		isUsedLater := func(name string) bool {
			return usedLater[name] || usedLater[anyName] || name == anyName && len(usedLater) > 0
		}
		// Any command may read a copied file, even if it does not name it.
		copiedForCommand := len(names) > 0 && !step.runsUsersCommand() && step.Type != "WORKDIR" && commandFollows
		mayMatchArchives := 0 <= firstCopy && firstCopy <= i && step.runsUsersCommand() &&
			slices.Contains(names, anyName) && strings.Contains(step.commandText(), "*")
		if copiedForCommand || mayMatchArchives || slices.ContainsFunc(names, isUsedLater) {
			first = i
		}
		for _, name := range names {
			usedLater[name] = true
		}
		commandFollows = commandFollows || step.runsUsersCommand()
	}
	return first
}

// tmpNames returns the entries of /tmp that a step seems to use.
func tmpNames(step stepInContext) []string {
	var names []string
	addPath := func(name string) {
		if isInTmp(name) {
			entry, _, _ := strings.Cut(strings.TrimPrefix(name[len("/tmp"):], "/"), "/")
			names = append(names, entry)
		}
	}
	addPath(step.destination())
	if step.runsUsersCommand() || step.Type != "ENV" && step.Type != "USER" && isBelowTmp(step.workdir) {
		addPath(step.workdir)
	}
	for _, match := range tmpPath.FindAllStringSubmatch(step.commandText(), -1) {
		if isPattern := match[2] != ""; isPattern {
			names = append(names, anyName)
		} else {
			names = append(names, match[1])
		}
	}
	return names
}

// commandText returns a RUN's command with the known variables filled in, less its harmless uses of /tmp.
func (s stepInContext) commandText() string {
	if s.Type != "RUN" {
		return ""
	}
	// A heredoc with "#!" is written to a temporary file, and only root can remove E2B's archives.
	text := strings.TrimPrefix(s.Args[0], "script=$(TMPDIR=/tmp mktemp)")
	if s.user == root {
		text = tmpCleanup.ReplaceAllString(text, "$1$2")
	}
	return os.Expand(text, func(name string) string {
		if value := s.env[name]; isInTmp(value) {
			return value
		}
		return "$" + name
	})
}
