package simulator

import (
	"context"
	"errors"
	"io/fs"
	"net/http"
	"time"

	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/simulator/container"
)

// wake gives a sandbox of an executed build its container, at the first request that needs one.
func (sb *sandbox) wake() (err error) {
	if sb.diskError != nil {
		return sb.diskError
	}
	if sb.disk == nil || sb.container != nil {
		return nil
	}
	if sb.saved != nil && !sb.withMemory {
		sb.container, err = sb.disk.Boot()
	} else {
		sb.container, err = sb.disk.Resume()
	}
	return err
}

// saveDisk keeps the container's files for a later run, a fork or a snapshot.
func (sb *sandbox) saveDisk() {
	if sb.container != nil {
		sb.disk, sb.diskError = sb.container.Snapshot()
	}
}

func (sb *sandbox) discardContainer() {
	if sb.container != nil {
		sb.container.Discard()
		sb.container = nil
	}
}

// execute starts a command in the sandbox's container, and returns what writes its events.
func (p runningProcess) execute(in *container.Container, command Command, withStdin bool) (func(http.ResponseWriter), error) {
	account, err := in.Account(command.User)
	if err != nil {
		return nil, err
	}
	output := make(chan dataEvent)
	// When the caller has gone, the process goes on and its output is dropped.
	gone := p.request.Context().Done()
	process, err := in.Start(container.Command{
		Argv: command.Argv, Account: account, Dir: command.Workdir, Env: command.Env, NoStdin: !withStdin,
		Stdout: eventWriter{output, gone, false}, Stderr: eventWriter{output, gone, true},
	})
	if err != nil {
		return nil, err
	}
	return func(w http.ResponseWriter) {
		send := flushTo(w)
		send(nil)
		if failure := p.relay(process, output, send); failure != nil {
			send(lastFrame(failure))
			return
		}
		send(endFrames(behaviour{Script: Script{ExitCode: process.ExitCode()}}))
	}, nil
}

func (p runningProcess) relay(process *container.Process, output <-chan dataEvent, send func([]byte)) *streamError {
	expired, keepalive := time.After(p.timeout()), time.Tick(p.keepaliveInterval())
	for {
		select {
		case data := <-output:
			send(eventFrame(processEvent{Data: &data}))
		case <-process.Done():
			if isDone(p.sandboxStopped) {
				return errSandboxStopped
			}
			return nil
		case <-keepalive:
			send(eventFrame(processEvent{Keepalive: &struct{}{}}))
		case <-expired:
			process.Kill()
			return errDeadline
		case <-p.request.Context().Done():
			return errDeadline
		case <-p.sandboxStopped:
			return errSandboxStopped
		case <-p.serverClosed:
			return errServerClosed
		}
	}
}

// eventWriter passes one of a process's streams to the reply.
type eventWriter struct {
	events   chan<- dataEvent
	gone     <-chan struct{}
	isStderr bool
}

func (w eventWriter) Write(data []byte) (int, error) {
	event := dataEvent{Stdout: append([]byte(nil), data...)}
	if w.isStderr {
		event = dataEvent{Stderr: event.Stdout}
	}
	select {
	case w.events <- event:
	case <-w.gone:
	}
	return len(data), nil
}

// download streams a file of the container.
func download(c *call, name string) (*reply, error) {
	file, err := c.sandbox.container.Open(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fail(http.StatusNotFound, "path '%s' does not exist", name)
	}
	if err != nil {
		return nil, err
	}
	context.AfterFunc(c.Context(), func() { file.Close() })
	info, err := file.Stat()
	switch {
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, badRequest("path '%s' is a directory", name)
	}
	return fileReply(c.Request, file, info.Size()), nil
}
