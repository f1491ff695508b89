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
	c.warnOfAccountClashes(unquote.Replace(script))
	var removed []string
	for _, line := range commandSeparator.Split(unquote.Replace(script), -1) {
		words := strings.Fields(line)
		removed = append(removed, argumentsOf(words, "rm", "rmdir")...)
		if moved := argumentsOf(words, "mv"); len(moved) > 0 {
			removed = append(removed, moved[:len(moved)-1]...)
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
