package simulator

import (
	"net/http"
	"slices"
	"time"
)

// Loss is a moment at which a sandbox lost its work, though nobody killed it.
type Loss struct {
	At    time.Time
	Cause LossCause
	// SetBack is true if the sandbox went back to an older save, and false if it is gone.
	SetBack bool
}

// LossCause says why a sandbox lost its work.
type LossCause string

// The causes of a loss. An expiry counts only when it brings an older save back.
const (
	CallerHungUp LossCause = "the caller hung up"
	NodeFailed   LossCause = "the node failed"
	Expired      LossCause = "it expired"
)

// HoldSaves keeps every pause, snapshot and fork that begins from now on in
// progress until release is called. begun gets the ID of each one's sandbox.
func (s *Server) HoldSaves() (begun <-chan string, release func()) {
	defer s.enter()()
	s.saveHold = saveHold{newGate(), make(chan string, 1000)}
	return s.saveHold.begun, s.saveHold.gate.release
}

type saveHold struct {
	gate  *gate
	begun chan string
}

// save keeps the run as it is now, for the sandbox to come back to.
func (sb *sandbox) save(at time.Time, withMemory bool) {
	sb.saveDisk()
	saved := sb.run
	saved.startedAt, saved.endAt, saved.withMemory = stored(sb.startedAt), stored(at), withMemory
	saved.commands, saved.writes = slices.Clip(sb.commands), slices.Clip(sb.writes)
	sb.saved = &saved
}

// lose ends the run without saving it.
func (sb *sandbox) lose(at time.Time, cause LossCause) {
	if sb.saved != nil || cause != Expired {
		sb.losses = append(sb.losses, Loss{At: at, Cause: cause, SetBack: sb.saved != nil})
	}
	sb.stop(at, eventKilled)
}

// awaitSave lets the time of a save pass, without the lock. It returns why the save failed, or "".
func (s *Server) awaitSave(c *call, sb *sandbox) LossCause {
	if hold, duration := s.saveHold, s.config.SaveDuration; duration > 0 || !hold.gate.isOpen() {
		sb.saving = newGate()
		s.mu.Unlock()
		if !hold.gate.isOpen() {
			hold.begun <- sb.id
			s.awaitGate(c, hold.gate)
		}
		s.delay(c.Request, duration)
		s.enter()
		sb.saving.release()
	}
	switch {
	case c.Context().Err() != nil:
		return CallerHungUp
	case c.nodeFails:
		return NodeFailed
	}
	return ""
}

func (s *Server) awaitGate(c *call, g *gate) {
	select {
	case <-g.open:
	case <-c.Context().Done():
	case <-s.closed:
	}
}

func (sb *sandbox) isPausing() bool { return sb.state == Paused && !sb.saving.isOpen() }

// checkpoint saves a sandbox that goes on running. what is "snapshotted" or "forked".
func (s *Server) checkpoint(c *call, sb *sandbox, what, failure string) error {
	if c.nodeBusy {
		return nodeIsBusy(sb, what)
	}
	cause := s.awaitSave(c, sb)
	switch {
	case sb.state != Running:
	case cause != "":
		sb.lose(s.clock.now(), cause)
	default:
		sb.save(s.clock.now(), true)
		sb.record(eventCheckpointed, s.clock.now())
		return nil
	}
	return fail(http.StatusInternalServerError, "%s", failure)
}

// checkNotSaving refuses a second save while a snapshot or a fork is in progress.
func (sb *sandbox) checkNotSaving(what string) error {
	if sb.saving.isOpen() {
		return nil
	}
	return fail(http.StatusConflict, "Sandbox '%s' cannot be %s while in 'snapshotting' state", sb.id, what)
}

func nodeIsBusy(sb *sandbox, what string) error {
	return fail(http.StatusServiceUnavailable, "Sandbox '%s' cannot be %s right now because its node is busy, please retry", sb.id, what)
}
