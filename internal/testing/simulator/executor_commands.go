package simulator

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"strings"
	"time"

	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/simulator/container"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/simulator/guest"
)

// inContext returns a command with the user, directory and variables that the build has reached.
func (e *executor) inContext(command, user string) Run {
	env := maps.Clone(e.env)
	if _, ok := env["PATH"]; ok {
		env["PATH"] += ":" + guest.StandardPath
	}
	return Run{Command: command, User: user, Workdir: e.workdir, Env: env}
}

// asRoot returns a command that has the build's variables, and starts in root's home.
func (e *executor) asRoot(command string) Run {
	run := e.inContext(command, "root")
	run.Workdir = ""
	return run
}

// start starts a command in a login shell.
func (e *executor) start(run Run, stdout, stderr io.Writer) (*container.Process, error) {
	account, err := e.container.Account(run.User)
	if err != nil {
		return nil, fmt.Errorf("unauthenticated: invalid username: '%s'", run.User)
	}
	dir := cmp.Or(run.Workdir, account.Home)
	if _, err := e.container.Stat(dir); err != nil {
		return nil, fmt.Errorf("invalid_argument: cwd '%s' does not exist", dir)
	}
	return e.container.Start(container.Command{
		Argv: []string{"/bin/bash", "-l", "-c", run.Command}, Account: account, Dir: dir, Env: run.Env, Stdout: stdout, Stderr: stderr,
	})
}

// wait waits until a process has exited and its output is closed.
func (e *executor) wait(ctx context.Context, process *container.Process) error {
	var cause error
	select {
	case <-process.Done():
		return exitError(process.ExitCode())
	case <-ctx.Done():
		cause = context.Cause(ctx)
	case <-time.After(e.commandLimit()):
		cause = fmt.Errorf("%w: the command or its output was still open after %s", context.DeadlineExceeded, e.commandLimit())
	}
	e.container.Stop()
	<-process.Done()
	return cause
}

func exitError(code int) error {
	if code == 0 {
		return nil
	}
	return errors.New(behaviour{Script: Script{ExitCode: code}}.exitStatus())
}

type commandOutput struct{ stdout, stderr string }

// capture runs one of the builder's own commands. Its error output is logged if it fails.
func (e *executor) capture(ctx context.Context, run Run) (commandOutput, error) {
	var stdout, stderr strings.Builder
	process, err := e.start(run, &stdout, &stderr)
	if err == nil {
		err = e.wait(ctx, process)
	}
	if err != nil {
		e.logWriter("stderr").log(stderr.String())
	}
	return commandOutput{stdout.String(), stderr.String()}, err
}

// runLogged runs one of the user's commands, unless a script covers it.
func (e *executor) runLogged(ctx context.Context, run Run) error {
	if does := e.perform(run.Command); does.isScripted() {
		e.await(does)
		return exitError(does.ExitCode)
	}
	return e.runUnscripted(ctx, run)
}

func (e *executor) runUnscripted(ctx context.Context, run Run) error {
	stdout, stderr := e.logWriter("stdout"), e.logWriter("stderr")
	process, err := e.start(run, stdout, stderr)
	if err != nil {
		return err
	}
	defer stdout.flush()
	defer stderr.flush()
	return e.wait(ctx, process)
}

// logWriter adds what a process writes to the build's log, a line at a time.
type logWriter struct {
	builder      *builder
	step, prefix string
	pending      []byte
}

func (e *executor) logWriter(stream string) *logWriter {
	return &logWriter{builder: e.builder, step: e.step, prefix: fmt.Sprintf("[%s] [%s]: ", e.label, stream)}
}

func (w *logWriter) Write(data []byte) (int, error) {
	end := bytes.LastIndexByte(data, '\n') + 1
	if end > 0 {
		w.pending = append(w.pending, data[:end]...)
		w.flush()
	}
	w.pending = append(w.pending, data[end:]...)
	return len(data), nil
}

func (w *logWriter) flush() {
	w.log(string(w.pending))
	w.pending = nil
}

func (w *logWriter) log(text string) {
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" {
			w.builder.emit(buildEvent{line: logEntry{Level: "info", Step: w.step, Message: w.prefix + line}})
		}
	}
}
