package simulator

import (
	"net/http"
	"time"
)

func (s *Server) killSandbox(c *call) (*reply, error) {
	sb, err := s.sandboxInPath(c, Running, Paused)
	if err != nil {
		return nil, err
	}
	sb.kill(s.clock.now())
	return emptyReply(http.StatusNoContent), nil
}

func (s *Server) pauseSandbox(c *call) (*reply, error) {
	request, err := decodeOptional[struct {
		Memory *bool `json:"memory" check:"nullable"`
	}](c, "SandboxPauseRequest")
	if err != nil {
		return nil, err
	}
	sb, err := s.sandboxInPath(c, Running, Paused)
	if err != nil {
		return nil, err
	}
	switch {
	case sb.isPausing():
		return nil, sb.beingPaused()
	case sb.state == Paused:
		return nil, fail(http.StatusConflict, "Error pausing sandbox - sandbox '%s' is already paused", sb.id)
	case c.nodeBusy:
		return nil, nodeIsBusy(sb, "paused")
	}
	if err := sb.checkNotSaving("paused"); err != nil {
		return nil, err
	}

	// Reads show the sandbox as paused from the start, before the pause has worked.
	earlier := sb.saved
	sb.pause(s.clock.now(), valueOr(request.Memory, true))
	if cause := s.awaitSave(c, sb); cause != "" && sb.state == Paused {
		sb.saved = earlier
		sb.lose(s.clock.now(), cause)
		return nil, fail(http.StatusInternalServerError, "Error pausing sandbox")
	}
	return emptyReply(http.StatusNoContent), nil
}

func (sb *sandbox) beingPaused() error {
	return fail(http.StatusConflict, "Sandbox %q is being paused", sb.id)
}

func (s *Server) resumeSandbox(c *call) (*reply, error) {
	request, err := decodeOptional[struct {
		Timeout   *int  `json:"timeout" check:"min=0,nullable"`
		AutoPause *bool `json:"autoPause"`
		Memory    *bool `json:"memory"`
	}](c, "ResumedSandbox")
	if err != nil {
		return nil, err
	}
	sb, err := s.sandboxInPath(c, Running, Paused)
	if err != nil {
		return nil, err
	}
	if sb.state == Running {
		return nil, fail(http.StatusConflict, "Sandbox %s is already running", sb.id)
	}
	answer, err := s.connect(c, valueOr(request.Timeout, defaultTimeoutV1), request.Memory)
	if err == nil {
		sb.autoPause = valueOr(request.AutoPause, sb.autoPause)
	}
	return answer, err
}

func (s *Server) connectSandboxV1(c *call) (*reply, error) {
	request, err := decode[struct {
		Timeout int   `json:"timeout" check:"required,min=0"`
		Memory  *bool `json:"memory"`
	}](c, "ConnectSandbox")
	if err != nil {
		return nil, err
	}
	return s.connect(c, request.Timeout, request.Memory)
}

func (s *Server) connectSandboxV2(c *call) (*reply, error) {
	request, err := decodeOptional[struct {
		Timeout *int  `json:"timeout" check:"min=1"`
		Memory  *bool `json:"memory"`
	}](c, "ConnectSandboxV2")
	if err != nil {
		return nil, err
	}
	return s.connect(c, valueOr(request.Timeout, defaultTimeoutV2), request.Memory)
}

// connect resumes a paused sandbox, and only ever lengthens a running one's life.
func (s *Server) connect(c *call, timeoutSeconds int, memory *bool) (*reply, error) {
	timeout := seconds(timeoutSeconds)
	if err := c.team.checkTimeout(timeout); err != nil {
		return nil, err
	}
	sb, err := s.sandboxInPath(c, Running, Paused)
	if err != nil {
		return nil, err
	}
	if pause := sb.saving; sb.isPausing() {
		s.mu.Unlock()
		s.awaitGate(c, pause)
		s.enter()
		if sb, err = s.sandboxInPath(c, Running, Paused); err != nil {
			return nil, err
		}
	}
	if sb.state == Running {
		s.extend(sb, timeout)
		return jsonReply(http.StatusOK, sb.connectionBody()), nil
	}
	if !valueOr(memory, true) && !c.cloud {
		return nil, failWithCode(http.StatusBadRequest, "sandbox_memory_override_disabled",
			"Resuming without memory (memory: false) is not enabled for this team; a plain resume still restores memory")
	}
	if err := s.resume(sb, timeout); err != nil {
		return nil, err
	}
	return jsonReply(http.StatusCreated, sb.connectionBody()), nil
}

func (s *Server) extend(sb *sandbox, timeout time.Duration) {
	if end := s.clock.now().Add(timeout); end.After(sb.endAt) {
		s.setEnd(sb, end)
	}
}

func (s *Server) setTimeout(c *call) (*reply, error) {
	request, err := decode[struct {
		Timeout int `json:"timeout" check:"required,min=0"`
	}](c, "SandboxTimeoutRequest")
	if err != nil {
		return nil, err
	}
	sb, err := s.sandboxInPath(c, Running)
	if err != nil {
		return nil, err
	}
	now := s.clock.now()
	s.setEnd(sb, now.Add(seconds(request.Timeout)))
	sb.record(eventUpdated, now)
	return emptyReply(http.StatusNoContent), nil
}

func (s *Server) refreshSandbox(c *call) (*reply, error) {
	request, err := decodeOptional[struct {
		Duration int `json:"duration" check:"min=0,max=3600"`
	}](c, "SandboxRefreshRequest")
	if err != nil {
		return nil, err
	}
	sb, err := s.sandboxInPath(c, Running)
	if err != nil {
		return nil, err
	}
	s.extend(sb, seconds(max(request.Duration, defaultTimeoutV1)))
	return emptyReply(http.StatusNoContent), nil
}
