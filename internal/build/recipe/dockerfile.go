package recipe

import (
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

func (c *compiler) compileDockerfile(ctx context.Context) error {
	parsed, err := parseDockerfile(c.spec)
	if err != nil {
		return err
	}
	if IsUnknown(c.spec.Target) {
		c.skipUnknownPart()
		return nil
	}
	d := &dockerfile{
		compiler: c, parsedDockerfile: parsed,
		scope: map[string]string{"PATH": dockerPath}, declared: map[string]bool{}, shell: []string{"/bin/sh", "-c"},
	}
	stages, err := d.selectStages()
	if err != nil {
		return err
	}
	d.warnOfUnusedArgs()
	clear(d.declared) // a stage sees a global ARG only once it declares it again
	d.origin = Origin{}
	if err := d.setUser(rootName); err != nil {
		return err
	}
	if err := d.setWorkdir("/"); err != nil {
		return err
	}
	for _, stage := range stages {
		if err := d.compileStage(ctx, stage); err != nil {
			return err
		}
	}
	return d.finish()
}

func (d *dockerfile) finish() error {
	for _, trigger := range d.triggers {
		d.setOrigin(trigger.Name(), trigger.Location())
		d.warn("ONBUILD has no effect", "a template that is built on this one will not run it. Move the instruction into that template.")
	}
	if !slices.Equal(d.entrypoint, []string{""}) { // Docker's way to write "none"
		d.imageCommand = d.entrypoint
	}
	d.imageCommand = slices.Concat(d.imageCommand, d.cmd)
	if slices.Equal(d.imageCommand, []string{""}) {
		d.imageCommand = nil
	}
	d.origin = Origin{}
	if !d.hasUser {
		if err := d.setUser(defaultName); err != nil {
			return err
		}
	}
	if !d.hasWorkdir {
		return d.setWorkdir(defaultHome)
	}
	return nil
}

func (d *dockerfile) compileStage(ctx context.Context, stage instructions.Stage) error {
	maps.Copy(d.scope, d.recipe.Env) // an ARG hides an ENV only within its stage
	d.stageSetCmd = false
	triggers := d.triggers
	d.triggers = nil
	for _, trigger := range triggers {
		d.setOrigin(trigger.Name(), trigger.Location())
		command, err := parseTrigger(d.origin, trigger.Expression)
		if err != nil {
			return err
		}
		if err := d.compileInstruction(ctx, command); err != nil {
			return err
		}
	}
	for _, command := range stage.Commands {
		d.setOrigin(command.Name(), command.Location())
		if err := d.compileInstruction(ctx, command); err != nil {
			return err
		}
	}
	return nil
}

// compileInstruction ignores the instructions that have no effect on a sandbox: LABEL, MAINTAINER, EXPOSE,
// VOLUME, STOPSIGNAL and HEALTHCHECK.
func (d *dockerfile) compileInstruction(ctx context.Context, command instructions.Command) error {
	switch command := command.(type) {
	case *instructions.ArgCommand:
		// ARG emits no step, because E2B would keep it like an ENV. Each RUN carries the values instead.
		return d.declareArgs(command, d.scope, d.expand)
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
		d.warnIfUserIsEmpty(command.User)
		return d.setUser(withDefaultUser(command.User))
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

// argv returns a command's arguments. A command in shell form is run through the current SHELL.
func (d *dockerfile) argv(line instructions.ShellDependantCmdLine) []string {
	if !line.PrependShell {
		return line.CmdLine
	}
	return append(slices.Clone(d.shell), strings.Join(line.CmdLine, " "))
}
