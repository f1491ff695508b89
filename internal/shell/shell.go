// Package shell writes text so that a POSIX shell reads it back unchanged.
//
// Its output is part of every content hash: a change here rebuilds templates.
package shell

import (
	"slices"
	"strings"
)

const plainCharacters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_@%+=:,./-"

// keywords are the plain words that bash takes for syntax at the start of a command.
var keywords = []string{
	"case", "coproc", "do", "done", "elif", "else", "esac", "fi", "for",
	"function", "if", "in", "select", "then", "time", "until", "while",
}

// Quote returns text as one shell word, bare where that is safe.
func Quote(text string) string {
	if text != "" && strings.Trim(text, plainCharacters) == "" {
		return text
	}
	return singleQuote(text)
}

// Join returns the command that runs the first word with the rest as its arguments.
func Join(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		if i == 0 && (strings.Contains(word, "=") || slices.Contains(keywords, word)) {
			quoted[i] = singleQuote(word)
		} else {
			quoted[i] = Quote(word)
		}
	}
	return strings.Join(quoted, " ")
}

// WithPath makes a script set env's PATH again, if it has one: a login shell's profile may reset it.
func WithPath(env map[string]string, script string) string {
	if value, known := env["PATH"]; known {
		return "export PATH=" + Quote(value) + "; " + script
	}
	return script
}

func singleQuote(text string) string {
	return "'" + strings.ReplaceAll(text, "'", `'"'"'`) + "'"
}
