package simulator

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"
)

// Place is where a command runs.
type Place int

// The places that a Script can be limited to.
const (
	Anywhere Place = iota
	// InBuild covers RUN steps and the start and ready commands.
	InBuild
	// InSandbox covers commands sent to the in-sandbox agent.
	InSandbox
)

// Script says how commands behave. A command that no script covers succeeds at once,
// with no output. A build uses the scripts that exist when it starts.
type Script struct {
	// Contains is text that the command must hold; empty matches every command.
	Contains string
	Place    Place
	// Times is how many commands it covers. Zero means all.
	Times int

	Stdout, Stderr string
	// Duration passes after the output: on the simulator's clock in a build,
	// in real time in a sandbox.
	Duration time.Duration
	// Hang holds the command after its output, until Release.
	Hang bool
	// Background leaves a job behind that holds the shell's output open, as a
	// command that ends in "&" does unless it redirects the job's output. The agent
	// then never ends the command, unless that output is not the agent's own pipe.
	Background bool
	// ExitCode -1 means killed by a signal. A ready command that fails ends
	// the build at once, where E2B would retry for ten minutes.
	ExitCode int
}

// Scripted is the handle of a script that Server.Script has added.
type Scripted struct {
	server *Server
	script Script
	gate   *gate
	runs   int
}

// Script adds a script. The newest one that covers a command applies.
func (s *Server) Script(script Script) *Scripted {
	defer s.enter()()
	scripted := &Scripted{server: s, script: script, gate: newGate()}
	if !script.Hang {
		scripted.gate.release()
	}
	s.scripts = append(s.scripts, scripted)
	return scripted
}

// Runs returns how many commands the script has covered.
func (sc *Scripted) Runs() int {
	defer sc.server.enter()()
	return sc.runs
}

// Release lets the commands that hang finish, now and from now on.
func (sc *Scripted) Release() {
	defer sc.server.enter()()
	sc.gate.release()
}

// Remove releases the script's commands and takes it away.
func (sc *Scripted) Remove() {
	defer sc.server.enter()()
	sc.gate.release()
	sc.server.scripts = without(sc.server.scripts, sc)
}

// behaviour is what one command does.
type behaviour struct {
	Script
	// gate is nil for a command that no script covers.
	gate *gate
}

// behaviourOf returns what a command does. The caller holds the lock.
func behaviourOf(scripts []*Scripted, command string, place Place) behaviour {
	for _, sc := range slices.Backward(scripts) {
		script := sc.script
		if (script.Place == Anywhere || script.Place == place) && strings.Contains(command, script.Contains) &&
			(script.Times <= 0 || sc.runs < script.Times) {
			sc.runs++
			return behaviour{Script: script, gate: sc.gate}
		}
	}
	return behaviour{}
}

func (b behaviour) isScripted() bool { return b.gate != nil }

func (b behaviour) exitStatus() string {
	if b.ExitCode < 0 {
		return "signal: killed"
	}
	return fmt.Sprintf("exit status %d", b.ExitCode)
}

// gate holds things up until it is released. A nil gate is open.
type gate struct {
	open chan struct{}
	once sync.Once
}

func newGate() *gate { return &gate{open: make(chan struct{})} }

func (g *gate) release() { g.once.Do(func() { close(g.open) }) }

func (g *gate) isOpen() bool { return g == nil || isDone(g.open) }

func isDone(done <-chan struct{}) bool {
	select {
	case <-done:
		return true
	default:
		return false
	}
}
