package envd

import (
	"bytes"
	"strings"

	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b"
)

// longestLine bounds the memory that output without newlines can take.
const longestLine = 64 << 10

// output cuts a command's two streams into lines, and keeps the last ones.
type output struct {
	command        Command
	stdout, stderr []byte // unfinished lines
	tail           e2b.Tail
}

func newOutput(command Command) *output { return &output{command: command} }

func (o *output) add(stdout, stderr []byte) {
	o.stdout = o.emitLines(append(o.stdout, stdout...))
	o.stderr = o.emitLines(append(o.stderr, stderr...))
}

func (o *output) emitLines(pending []byte) []byte {
	for {
		line, rest, complete := bytes.Cut(pending, []byte("\n"))
		if !complete && len(pending) < longestLine {
			return pending
		}
		o.emit(line)
		pending = rest
	}
}

func (o *output) emit(raw []byte) {
	line := e2b.Redact(strings.ToValidUTF8(strings.TrimSuffix(string(raw), "\r"), "?"), o.command.Secrets...)
	o.tail.Add(line)
	if o.command.OnLine != nil {
		o.command.OnLine(line)
	}
}

// close emits what had no final newline, and returns the last lines.
func (o *output) close() string {
	for _, rest := range [][]byte{o.stdout, o.stderr} {
		if len(rest) > 0 {
			o.emit(rest)
		}
	}
	return o.tail.String()
}
