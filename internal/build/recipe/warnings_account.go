package recipe

import (
	"regexp"
	"slices"
	"strings"
)

var (
	// namingOptions of useradd and adduser take a word that is not the new account's name.
	namingOptions = []string{"-g", "-G", "--gid", "--groups", "--ingroup", "-c", "--comment", "--gecos", "-p", "--password"}
	// firstID matches an option that asks for one of the IDs that E2B's account may have.
	firstID = regexp.MustCompile(` (-[a-z]*[ug]|--uid|--gid)[ =]?(100[01]) `)
	// hasOwnAccount matches the images in which ID 1000 is taken, so that E2B's account gets 1001.
	hasOwnAccount = regexp.MustCompile(`^(node|oven/bun|ubuntu|mcr.microsoft.com/(devcontainers/.*|playwright.*))$`)
	// accountTest matches a command that asks whether an account, a group or an ID exists, and captures what it asks for.
	accountTest = regexp.MustCompile(`\b(?:id(?: +-\w+)*|getent +(?:passwd|group)|grep(?: +-\w+)*) +[\^:x]*([\w.-]+)`)
	// accountRemoval matches a command that frees the name and the ID of E2B's account.
	accountRemoval = regexp.MustCompile(`\b(userdel|deluser)( +-\S+)* +user\b|\busermod [^;&|\n]*(-[lu]|--login|--uid) [^;&|\n]* user\b`)
)

// warnOfAccountClashes takes a script without its quotes. A command whose failure is ignored, as with
// "|| true", still clashes: the account that it was to make is missing afterwards.
func (c *compiler) warnOfAccountClashes(script string) {
	removesAccount := func(step Step) bool { return accountRemoval.MatchString(step.text()) }
	if !strings.Contains(script, "add") || accountRemoval.MatchString(script) || slices.ContainsFunc(c.recipe.Steps, removesAccount) {
		return
	}
	var tested []string
	for _, line := range commandSeparator.Split(script, -1) {
		for command := range strings.SplitSeq(line, "||") {
			for _, match := range accountTest.FindAllStringSubmatch(command, -1) {
				tested = append(tested, match[1])
			}
			c.warnOfAccountClash(argumentsOf(strings.Fields(command), "useradd", "adduser", "groupadd", "addgroup"), tested)
		}
	}
}

// warnOfAccountClash takes the arguments of a command that makes an account or a group, and the names and IDs
// that the script has tested for before it.
func (c *compiler) warnOfAccountClash(arguments, tested []string) {
	if createsDefaultAccount(arguments) {
		if !slices.Contains(tested, defaultName) && !slices.Contains(tested, "1000") {
			c.warn(`The account "user" exists already`,
				"E2B creates it and its group before the first step, so creating either again fails. "+
					"Remove the command, guard it as in \"id user || useradd user\", or set %s, where the name is free.", dockerMode)
		}
		return
	}
	if id := c.defaultIDTakenBy(arguments); id != "" && !slices.Contains(tested, id) {
		c.warn("This user or group ID may be taken",
			`E2B creates the account "user" before the first step, with the first free ID from 1000 on, and a command that asks for the same one fails. `+
				"Choose an ID such as 2000, or set %s, where the ID is free.", dockerMode)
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

// defaultIDTakenBy returns the ID that the arguments ask for, if E2B's account may have it.
func (c *compiler) defaultIDTakenBy(arguments []string) string {
	if slices.Contains(arguments, "-o") || slices.Contains(arguments, "--non-unique") {
		return ""
	}
	match := firstID.FindStringSubmatch(" " + strings.Join(arguments, " ") + " ")
	if match == nil || match[2] != "1000" && !hasOwnAccount.MatchString(c.imageName) {
		return ""
	}
	return match[2]
}
