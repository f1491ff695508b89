package recipe

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/moby/buildkit/frontend/dockerfile/instructions"
)

// dockerfile follows Docker's state through the stages that the target needs.
type dockerfile struct {
	*compiler
	*parsedDockerfile

	// globals are the platform ARGs and those before the first FROM.
	globals map[string]string
	// scope is what a stage's instructions see: ENV and ARG, the later one winning.
	scope    map[string]string
	declared map[string]bool // the ARGs in scope, with or without a value
	expanded int             // bytes that variables have given so far

	shell           []string
	entrypoint, cmd []string
	stageSetCmd     bool
	triggers        []*instructions.OnbuildCommand
	// Without a USER or WORKDIR, sandboxes get E2B's defaults rather than Docker's.
	hasUser, hasWorkdir bool
}

var defaultShell = []string{"/bin/sh", "-c"}

func (c *compiler) compileDockerfile(ctx context.Context) error {
	parsed, err := parseDockerfile(c.spec)
	if err != nil {
		return err
	}
	d := &dockerfile{
		compiler: c, parsedDockerfile: parsed,
		scope: map[string]string{"PATH": dockerPath}, declared: map[string]bool{}, shell: defaultShell,
	}
	stages, err := d.selectStages()
	if err != nil {
		return err
	}
	d.warnOfUnusedArgs()
	if err := d.switchTo(rootName, "/"); err != nil {
		return err
	}
	for _, stage := range stages {
		if err := d.compileStage(ctx, stage); err != nil {
			return err
		}
	}
	return d.finish()
}

// switchTo emits our own set-up. An empty argument leaves that part alone.
func (d *dockerfile) switchTo(user, workdir string) error {
	d.origin = Origin{}
	if user != "" {
		if err := d.setUser(user); err != nil {
			return err
		}
	}
	if workdir == "" {
		return nil
	}
	return d.setWorkdir(workdir)
}

func (d *dockerfile) finish() error {
	for _, trigger := range d.triggers {
		d.moveTo(trigger.Name(), trigger.Location())
		d.warn("ONBUILD has no effect", "a template that is built on this one will not run it. Move the instruction into that template.")
	}
	if !slices.Equal(d.entrypoint, []string{""}) { // Docker's way to write "none"
		d.imageCommand = d.entrypoint
	}
	d.imageCommand = slices.Concat(d.imageCommand, d.cmd)
	if slices.Equal(d.imageCommand, []string{""}) {
		d.imageCommand = nil
	}
	user, workdir := defaultName, defaultHome
	if d.hasUser {
		user = ""
	}
	if d.hasWorkdir {
		workdir = ""
	}
	return d.switchTo(user, workdir)
}

func (d *dockerfile) compileStage(ctx context.Context, stage instructions.Stage) error {
	maps.Copy(d.scope, d.recipe.Env) // an ARG hides an ENV only within its stage
	d.stageSetCmd = false
	if err := d.reset(stage); err != nil {
		return err
	}
	triggers := d.triggers
	d.triggers = nil
	for _, trigger := range triggers {
		d.moveTo(trigger.Name(), trigger.Location())
		command, err := parseTrigger(d.origin, trigger.Expression)
		if err != nil {
			return err
		}
		if err := d.compileInstruction(ctx, command); err != nil {
			return err
		}
	}
	for _, command := range stage.Commands {
		d.moveTo(command.Name(), command.Location())
		if err := d.compileInstruction(ctx, command); err != nil {
			return err
		}
	}
	return nil
}

// reset honours FROM --reset.
func (d *dockerfile) reset(stage instructions.Stage) error {
	for _, field := range stage.Reset {
		var err error
		switch field {
		case "cmd":
			d.cmd = nil
		case "entrypoint":
			d.entrypoint = nil
		case "shell":
			d.shell = defaultShell
		case "onbuild":
			d.triggers = nil
		case "user":
			d.hasUser, err = false, d.switchTo(rootName, "")
		case "workdir":
			d.hasWorkdir, err = false, d.switchTo("", "/")
		case "env":
			d.moveTo("FROM", stage.Location)
			err = d.cannotUnset()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (d *dockerfile) cannotUnset() error {
	return d.origin.problem("E2B cannot unset a variable", `set it to "" instead, or use ARG for a value that only the build needs.`)
}

// compileInstruction passes over what has no effect on a sandbox: LABEL,
// MAINTAINER, EXPOSE, VOLUME, STOPSIGNAL and HEALTHCHECK.
func (d *dockerfile) compileInstruction(ctx context.Context, command instructions.Command) error {
	switch command := command.(type) {
	case *instructions.ArgCommand:
		return d.compileArg(command)
	case *instructions.EnvCommand:
		return d.compileEnv(command)
	case *instructions.RunCommand:
		return d.compileRun(command)
	case *instructions.CopyCommand:
		return d.compileCopy(ctx, command)
	case *instructions.AddCommand:
		return d.compileAdd(ctx, command)
	case *instructions.WorkdirCommand:
		if err := command.Expand(d.expand); err != nil {
			return err
		}
		d.hasWorkdir = true
		return d.setWorkdir(command.Path)
	case *instructions.UserCommand:
		if err := command.Expand(d.expand); err != nil {
			return err
		}
		d.hasUser = true
		return d.setUser(cmp.Or(command.User, rootName))
	case *instructions.ShellCommand:
		d.shell = command.Shell
	case *instructions.CmdCommand:
		d.cmd, d.stageSetCmd, d.recipe.startOrigin = d.argv(command.ShellDependantCmdLine), true, d.origin
	case *instructions.EntrypointCommand:
		d.entrypoint, d.recipe.startOrigin = d.argv(command.ShellDependantCmdLine), d.origin
		if !d.stageSetCmd {
			d.cmd = nil
		}
	case *instructions.OnbuildCommand:
		d.triggers = append(d.triggers, command)
	}
	return nil
}

// argv puts a shell-form command behind the current SHELL.
func (d *dockerfile) argv(line instructions.ShellDependantCmdLine) []string {
	if !line.PrependShell {
		return line.CmdLine
	}
	return append(slices.Clone(d.shell), strings.Join(line.CmdLine, " "))
}
