package e2b

import "strings"

// Redact hides each secret in text, and each line of one that has several.
// Very short ones are left, since they match ordinary words.
func Redact(text string, secrets ...string) string {
	const shortest = 6
	for _, secret := range secrets {
		for line := range strings.Lines(secret) {
			if line = strings.TrimSpace(line); len(line) >= shortest {
				text = strings.ReplaceAll(text, line, "[redacted]")
			}
		}
	}
	return text
}

// Tail keeps the last lines of a build's or a command's output, for an error message.
type Tail struct{ lines []string }

// Add appends text, which may hold several lines.
func (t *Tail) Add(text string) {
	const mostLines, longestLine = 30, 500
	for line := range strings.Lines(text) {
		if line = strings.TrimRight(line, "\r\n"); len(line) > longestLine {
			line = strings.ToValidUTF8(line[:longestLine], "") + "..."
		}
		// Terraform does not rewrap an indented line.
		t.lines = append(t.lines, "  "+line)
	}
	t.lines = t.lines[max(len(t.lines)-mostLines, 0):]
}

func (t *Tail) String() string { return strings.Join(t.lines, "\n") }
