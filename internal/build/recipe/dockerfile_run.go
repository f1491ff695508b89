package recipe

import (
	"context"
	"slices"
	"strings"

	"github.com/moby/buildkit/frontend/dockerfile/instructions"
	"github.com/moby/buildkit/frontend/dockerfile/parser"
)

// compileRun ignores --network=host and --security, because a step in its own VM already has that access.
func (d *dockerfile) compileRun(ctx context.Context, run *instructions.RunCommand) error {
	mounts := d.compileMounts(ctx, run)
	if slices.Contains(run.FlagsUsed, "device") {
		return d.origin.problem("Unsupported RUN flag", "E2B's builder has no devices to give. Remove --device.")
	}
	line, isProgram := run.ShellDependantCmdLine, false
	if len(line.Files) > 0 {
		var script string
		script, isProgram = heredocScript(line)
		line.CmdLine = []string{script}
	}
	if len(line.CmdLine) == 0 {
		return d.origin.problem("Invalid Dockerfile", "RUN needs a command.")
	}
	written := strings.Join(line.CmdLine, " ")
	if err := d.checkText(written); err != nil {
		return err
	}
	argv := d.argv(line)
	if isProgram {
		argv = d.shell
	}
	return d.out.run(runInstruction{
		argv: argv, written: written, isProgram: isProgram, scope: d.scope, extra: d.runVariables(),
		mounts: mounts, noNetwork: instructions.GetNetwork(run) == instructions.NetworkNone,
	})
}

// heredocScript returns the script of a RUN with heredocs, and whether it names its own interpreter.
func heredocScript(line instructions.ShellDependantCmdLine) (script string, isProgram bool) {
	script = strings.Join(line.CmdLine, " ")
	if parser.MustParseHeredoc(script) != nil { // the heredoc is the whole command
		script = line.Files[0].Data
		if line.Files[0].Chomp {
			script = parser.ChompHeredocContent(script)
		}
		return script, strings.HasPrefix(script, "#!")
	}
	lines := []string{script}
	for _, file := range line.Files {
		lines = append(lines, file.Data+file.Name)
	}
	return strings.Join(lines, "\n"), false
}
