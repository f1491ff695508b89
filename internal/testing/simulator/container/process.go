package container

import (
	"io"
	"os"
	"os/exec"

	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/simulator/guest"
)

// Command is a process to start.
type Command struct {
	Argv    []string
	Account Account
	Dir     string
	// Env is added to the variables that E2B's agent sets.
	Env map[string]string
	// NoStdin gives it /dev/null. Otherwise its input is a pipe that stays open.
	NoStdin        bool
	Stdout, Stderr io.Writer
}

// Process is a command that has started.
type Process struct {
	process *os.Process
	done    chan struct{}
	state   *os.ProcessState
}

// Start starts a command as E2B's agent does: it changes user, then directory,
// and then has /bin/sh start the program.
func (c *Container) Start(command Command) (*Process, error) {
	account := command.Account
	cmd := exec.Command("/bin/sh", append([]string{"-c", `exec "$@"`, "--"}, command.Argv...)...)
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = command.Dir, command.Stdout, command.Stderr, runAs(account)
	cmd.Env = []string{"PATH=" + guest.StandardPath, "HOME=" + account.Home, "USER=" + account.Name, "LOGNAME=" + account.Name, "E2B_SANDBOX=true"}
	for name, value := range command.Env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	err := c.inside(func() error {
		if !command.NoStdin {
			// Wait closes the pipe.
			if _, err := cmd.StdinPipe(); err != nil {
				return err
			}
		}
		return cmd.Start()
	})
	if err != nil {
		return nil, err
	}
	p := &Process{process: cmd.Process, done: make(chan struct{})}
	go func() {
		defer close(p.done)
		_ = cmd.Wait() // The state says how it ended.
		p.state = cmd.ProcessState
	}()
	return p, nil
}

// Done is closed once the process has exited and every holder of its output has closed it.
func (p *Process) Done() <-chan struct{} { return p.done }

// ExitCode waits for Done. It returns -1 for a process that a signal ended.
func (p *Process) ExitCode() int {
	<-p.done
	return p.state.ExitCode()
}

// Kill ends the process, but not its children.
func (p *Process) Kill() {
	_ = p.process.Kill() // It may have exited.
}
