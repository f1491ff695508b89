package recipe

import (
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
)

// These bound the work that one script causes.
const (
	maxRemovals       = 200
	maxInspectedValue = 256
)

var (
	commandSeparator = regexp.MustCompile(`&&|[;\n]`)
	unquote          = strings.NewReplacer(`""`, "_", "''", "_", `"`, "", "'", "", "(", " ", ")", " ", "\\\n", " ")
	// endOfCommand matches a word that starts a pipe, a redirection or a comment.
	endOfCommand = regexp.MustCompile(`^([|#<]|[0-9&]?>)`)

	// namingOptions of useradd and adduser take a word that is not the new account's name.
	namingOptions = []string{"-g", "-G", "--gid", "--groups", "--ingroup", "-c", "--comment", "--gecos", "-p", "--password"}
	// firstID matches an option that asks for one of the IDs that E2B's account may have.
	firstID = regexp.MustCompile(` (-[a-z]*[ug]|--uid|--gid)[ =]?(100[01]) `)
	// hasOwnAccount matches the images in which ID 1000 is taken, so that E2B's account gets 1001.
	hasOwnAccount = regexp.MustCompile(`^(node|oven/bun|ubuntu|mcr.microsoft.com/(devcontainers/.*|playwright.*))$`)
)

// inspectScript scans a user's script for deleted directories and for new accounts that clash with E2B's.
// It is only a heuristic: a miss loses a warning, and a false match adds a harmless step.
func (c *compiler) inspectScript(script string, variables map[string]string) {
	script = os.Expand(script, func(name string) string {
		if value, known := variables[name]; known && !c.noteUnknown(value) && len(value) < maxInspectedValue {
			return value
		}
		return "unknown"
	})
	var removed []string
	for _, line := range commandSeparator.Split(unquote.Replace(script), -1) {
		words := strings.Fields(line)
		removed = append(removed, argumentsOf(words, "rm", "rmdir")...)
		if moved := argumentsOf(words, "mv"); len(moved) > 0 {
			removed = append(removed, moved[:len(moved)-1]...)
		}
		if guarded := slices.Contains(words, "||") || slices.Index(words, "then") == 0; !guarded {
			c.warnOfAccountClash(words)
		}
	}
	for _, name := range removed[:min(len(removed), maxRemovals)] {
		if pattern, err := c.resolve(name); err == nil && path.IsAbs(pattern) {
			c.forgetDirectories(pattern)
		}
	}
}

// argumentsOf returns the words after the first of the programs.
func argumentsOf(words []string, programs ...string) []string {
	start := slices.IndexFunc(words, func(word string) bool { return slices.Contains(programs, path.Base(word)) })
	if start < 0 {
		return nil
	}
	arguments := words[start+1:]
	if end := slices.IndexFunc(arguments, endOfCommand.MatchString); end >= 0 {
		return arguments[:end]
	}
	return arguments
}

func (c *compiler) warnOfAccountClash(words []string) {
	arguments := argumentsOf(words, "useradd", "adduser", "groupadd", "addgroup")
	switch {
	case createsDefaultAccount(arguments):
		c.warn(`The account "user" exists already`,
			"E2B creates it and its group before the first step, so creating either again fails the build. Remove the command, or guard it: id user || useradd user")
	case c.takesDefaultID(arguments):
		c.warn("This user or group ID may be taken",
			`E2B creates the account "user" before the first step, with the first free ID from 1000 on, and asking for the same one fails the build. Choose an ID such as 2000.`)
	}
}

func createsDefaultAccount(arguments []string) bool {
	if len(arguments) == 2 && arguments[0][0] != '-' && arguments[1][0] != '-' {
		return false // "adduser user sudo" joins a group
	}
	for i, word := range arguments {
		if word == defaultName && (i == 0 || !slices.Contains(namingOptions, arguments[i-1])) {
			return true
		}
	}
	return false
}

func (c *compiler) takesDefaultID(arguments []string) bool {
	if slices.Contains(arguments, "-o") || slices.Contains(arguments, "--non-unique") {
		return false
	}
	match := firstID.FindStringSubmatch(" " + strings.Join(arguments, " ") + " ")
	return match != nil && (match[2] == "1000" || hasOwnAccount.MatchString(c.imageName))
}
