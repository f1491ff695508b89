package e2b

import "strings"

// Tail keeps the last lines of a build's or a command's output, for an error message.
type Tail struct{ lines []string }

// Add appends text, which may hold several lines. Redact it first, since long lines are cut.
func (t *Tail) Add(text string) {
	const mostLines, longestLine = 30, 500
	for line := range strings.Lines(text) {
		line = strings.TrimRight(line, "\r\n")
		// Of a progress bar, keep what a terminal would show in the end.
		line = line[strings.LastIndexByte(line, '\r')+1:]
		if len(line) > longestLine {
			line = strings.ToValidUTF8(line[:longestLine/2]+"..."+line[len(line)-longestLine/2:], "")
		}
		// Terraform does not rewrap an indented line.
		t.lines = append(t.lines, "  "+line)
	}
	t.lines = t.lines[max(len(t.lines)-mostLines, 0):]
}

func (t *Tail) String() string { return strings.Join(t.lines, "\n") }

// LastLines returns the paragraph that ends an error message with a Tail's text, or "" if there is none.
func LastLines(output string) string {
	if output == "" {
		return ""
	}
	return "\n\nLast lines of its output:\n" + output
}
