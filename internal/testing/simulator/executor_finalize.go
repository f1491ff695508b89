package simulator

import (
	"context"
	"fmt"
	"time"

	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/simulator/container"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/simulator/guest"
)

const (
	// readyInterval is shorter than E2B's two seconds, to keep tests quick.
	readyInterval = 200 * time.Millisecond
	// A start command has settled when the container is idle at idleChecks checks in a row.
	idleChecks   = 5
	idleInterval = 20 * time.Millisecond
	// longestSettling is the time that the default ready command gives a start command.
	longestSettling = 20 * time.Second
)

func (e *executor) finalize(ctx context.Context) error {
	e.shutDown()
	if err := e.boot(); err != nil {
		return err
	}
	configure := assign("template", e.templateID) + assign("build", e.buildID) + accountFunctions + configureScript
	if _, err := e.capture(ctx, Run{Command: configure, User: "root"}); err != nil {
		return fmt.Errorf("configuration script failed: %w", err)
	}
	done := result{machine: guest.New(e.env)}
	done.machine.User, done.machine.Workdir = e.user, e.workdir
	done.start, done.ready = e.startAndReady(func(command string) Run { return e.inContext(command, e.user) })
	if err := e.startUp(ctx, done.start, done.ready); err != nil {
		return err
	}
	if _, err := e.capture(ctx, Run{Command: certificatesScript, User: "root"}); err != nil {
		return fmt.Errorf("failed to pack certificates: %w", err)
	}
	done.disk, e.container = e.container.Stop(), nil
	e.result = done
	return nil
}

// startUp runs the start command until the ready command passes.
func (e *executor) startUp(ctx context.Context, start, ready Run) error {
	process, err := e.startInBackground(start)
	if err != nil {
		return fmt.Errorf("start command failed: %w", err)
	}
	// Sandboxes get none of the processes, so the start command must have done its work by the end.
	defer e.settle(ctx, process)
	if ready.Command == "" {
		return nil
	}
	switch does := e.perform(ready.Command); {
	case does.isScripted():
		e.await(does)
		err = exitError(does.ExitCode)
	case ready.Command == defaultReadyCommand:
		e.settle(ctx, process)
	default:
		err = e.retryUntilReady(ctx, ready, process)
	}
	if err != nil {
		return fmt.Errorf("ready command failed: %w", err)
	}
	return startFailure(process)
}

// retryUntilReady also returns nil when the start command fails.
func (e *executor) retryUntilReady(ctx context.Context, ready Run, start *container.Process) error {
	for deadline := time.Now().Add(e.commandLimit()); startFailure(start) == nil; time.Sleep(readyInterval) {
		if err := e.runUnscripted(ctx, ready); err == nil || ctx.Err() != nil || time.Now().After(deadline) {
			return err
		}
	}
	return nil
}

// startInBackground returns no process if there is no command, or a script covers it.
func (e *executor) startInBackground(start Run) (*container.Process, error) {
	if start.Command == "" {
		return nil, nil
	}
	switch does := e.perform(start.Command); {
	case does.Hang:
		return nil, nil
	case does.isScripted():
		return nil, exitError(does.ExitCode)
	}
	return e.start(start, e.logWriter("stdout"), e.logWriter("stderr"))
}

func startFailure(process *container.Process) error {
	if process == nil || !isDone(process.Done()) || process.ExitCode() == 0 {
		return nil
	}
	return fmt.Errorf("start command failed: %w", exitError(process.ExitCode()))
}

// settle waits until the start command and its children have nothing to do, in place of a fixed time.
func (e *executor) settle(ctx context.Context, process *container.Process) {
	deadline := time.Now().Add(longestSettling)
	for idle := 0; process != nil && idle < idleChecks && ctx.Err() == nil && time.Now().Before(deadline); {
		time.Sleep(idleInterval)
		if idle++; !e.container.IsIdle() {
			idle = 0
		}
	}
}
