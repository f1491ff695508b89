package recipe

import (
	"slices"
	"strings"

	"github.com/moby/buildkit/frontend/dockerfile/instructions"
	"github.com/moby/buildkit/frontend/dockerfile/parser"

	"github.com/e2b-tf/terraform-provider-e2b/internal/shell"
)

func (d *dockerfile) compileRun(run *instructions.RunCommand) error {
	if err := d.checkRunFlags(run); err != nil {
		return err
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
	script := command(d.runVariables(), d.argv(line))
	if isProgram {
		// The kernel reads a "#!" line only from a file. E2B wipes /tmp in the end.
		script = `script=$(TMPDIR=/tmp mktemp) && printf %s ` + shell.Quote(written) + ` >"$script" && chmod +x "$script" && ` +
			command(d.runVariables(), d.shell) + ` "$script"`
	}
	if err := d.emit("RUN", script); err != nil {
		return err
	}
	d.inspectScript(written, d.scope)
	return nil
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

// checkRunFlags rejects the RUN flags that E2B cannot honor. Cache mounts, --network=host and --security
// are accepted and ignored, because a step in its own VM already has that access.
func (d *dockerfile) checkRunFlags(run *instructions.RunCommand) error {
	usesBefore := d.recipe.unknownUses
	err := run.Expand(d.expandQuietly)
	if flagIsUnknown := d.recipe.unknownUses > usesBefore; flagIsUnknown {
		return nil
	}
	if err != nil {
		return d.origin.problem("Invalid Dockerfile", "a --mount has an unknown key or a bad value. Check it against Docker's reference, or remove it.")
	}
	for _, mount := range instructions.GetMounts(run) {
		switch {
		case mount.Type == instructions.MountTypeSecret || mount.Type == instructions.MountTypeSSH:
			return d.origin.problem("Unsupported mount",
				"E2B's builder has no --mount=type=%s. Do this step in an image that you build and push with Docker, and start FROM that.", mount.Type)
		case mount.Type == instructions.MountTypeBind || mount.From != "":
			return d.origin.problem("Unsupported mount",
				"E2B's builder has no --mount=type=bind, and none with from=. COPY the files before this step instead.")
		case mount.Type == instructions.MountTypeTmpfs:
			d.warn("A tmpfs mount is not made", "what the command writes there stays in the template. Delete the files in the same RUN, or set %s, which makes the mount.", dockerMode)
		}
	}
	if instructions.GetNetwork(run) == instructions.NetworkNone {
		return d.origin.problem("Unsupported RUN flag", "E2B's builder cannot cut a step off the network. Remove --network=none.")
	}
	if slices.Contains(run.FlagsUsed, "device") {
		return d.origin.problem("Unsupported RUN flag", "E2B's builder has no devices to give. Remove --device.")
	}
	return nil
}
