package e2b

import "strings"

// Redact hides each secret in text, and each line of one that has several.
// Very short ones are left, since they match ordinary words.
func Redact(text string, secrets ...string) string {
	const shortest = 6
	// All are found before any is replaced, since one may hold or overlap another.
	hidden := make([]bool, len(text))
	for line := range strings.Lines(strings.Join(secrets, "\n")) {
		if line = strings.TrimSpace(line); len(line) >= shortest {
			mark(hidden, text, line)
		}
	}
	var redacted strings.Builder
	for i, isHidden := range hidden {
		if !isHidden {
			redacted.WriteByte(text[i])
		} else if i == 0 || !hidden[i-1] {
			redacted.WriteString("[redacted]")
		}
	}
	return redacted.String()
}

func mark(hidden []bool, text, secret string) {
	for at := strings.Index(text, secret); at >= 0; at = strings.Index(text, secret) {
		for i := range len(secret) {
			hidden[at+i] = true
		}
		text, hidden = text[at+1:], hidden[at+1:]
	}
}

// Tail keeps the last lines of a build's or a command's output, for an error message.
type Tail struct{ lines []string }

// Add appends text, which may hold several lines.
func (t *Tail) Add(text string) {
	const mostLines, longestLine = 30, 500
	for line := range strings.Lines(text) {
		line = strings.TrimRight(line, "\r\n")
		// Of a progress bar, keep what a terminal would show in the end.
		if line = line[strings.LastIndexByte(line, '\r')+1:]; len(line) > longestLine {
			line = strings.ToValidUTF8(line[:longestLine/2]+"..."+line[len(line)-longestLine/2:], "")
		}
		// Terraform does not rewrap an indented line.
		t.lines = append(t.lines, "  "+line)
	}
	t.lines = t.lines[max(len(t.lines)-mostLines, 0):]
}

func (t *Tail) String() string { return strings.Join(t.lines, "\n") }
