package simulator

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/simulator/guest"
)

const (
	baseStep     = "base"
	finalizeStep = "finalize"
)

// Run is a RUN step with the user, directory and environment that it would see.
type Run = guest.Process

// File is an entry of a build's or a sandbox's file tree.
type File = guest.File

// result is what a ready build holds. It is shared, and never changed.
type result struct {
	machine *guest.Machine
	// start and ready have no Command when the build has none.
	start, ready Run
}

func stockResult() result { return result{machine: guest.New(nil)} }

// timeline is everything that will happen in a build. It is computed when the build starts.
type timeline struct {
	events   []buildEvent
	lastLine logEntry
	failure  failure
	result   result
}

// buildEvent waits for a time and a gate, and then logs a line or records a command.
type buildEvent struct {
	takes time.Duration
	gate  *gate
	line  logEntry
	run   *Run
}

// builder computes a timeline. It holds copies of what it needs, so that it runs
// without the lock.
type builder struct {
	server  *Server
	request BuildRequest
	parent  *result
	uploads map[string]storedUpload
	scripts []*Scripted

	timeline timeline
	// step and label name the current step in the status and in log lines.
	step, label string
}

func (s *Server) newBuilder(b, parent *build) *builder {
	r := &builder{server: s, request: *b.request, uploads: maps.Clone(b.template.team.uploads), scripts: slices.Clone(s.scripts)}
	if parent != nil {
		r.parent = new(parent.result)
	}
	return r
}

func (r *builder) build() *timeline {
	if err := r.runPhases(); err != nil {
		r.timeline.failure, r.timeline.result = failure{r.step, err.Error()}, result{}
		r.timeline.lastLine = logEntry{Level: "error", Step: r.step, Message: "Build failed: " + err.Error()}
	} else {
		r.timeline.lastLine = logEntry{Level: "info", Step: r.step, Message: "Build finished"}
	}
	return &r.timeline
}

func (r *builder) runPhases() error {
	r.step, r.label = baseStep, baseStep
	machine, err := r.base()
	if err != nil {
		return err
	}
	for i, step := range r.request.Steps {
		r.step, r.label = strconv.Itoa(i+1), fmt.Sprintf("builder %d/%d", i+1, len(r.request.Steps))
		// Arguments are logged in full, ENV values included.
		r.log("info", strings.ToUpper(step.Type)+" "+strings.Join(step.Args, " "))
		if err := r.apply(machine, step); err != nil {
			return err
		}
	}
	r.step, r.label = finalizeStep, finalizeStep
	return r.finalize(machine)
}

func (r *builder) log(level, message string) {
	r.timeline.events = append(r.timeline.events, buildEvent{line: logEntry{Level: level, Step: r.step, Message: "[" + r.label + "] " + message}})
}

func (r *builder) base() (*guest.Machine, error) {
	if r.parent != nil {
		r.log("info", "FROM TEMPLATE "+*r.request.FromTemplate)
		r.log("debug", "Loading the template's files")
		machine := r.parent.machine.Clone()
		machine.User = guest.DefaultUser
		return machine, nil
	}
	reference := *r.request.FromImage
	r.log("info", "FROM "+reference)
	r.log("debug", "Pulling the image")
	image := r.server.config.Images[reference]
	switch {
	case image.Missing:
		return nil, fmt.Errorf("image '%s' not found: the image or tag does not exist in the registry", reference)
	case image.Credentials != nil && *image.Credentials != valueOr(r.request.FromImageRegistry, RegistryAuth{}):
		return nil, fmt.Errorf("access denied to '%s': authentication required or insufficient permissions", reference)
	}
	return guest.New(image.Env, image.Users...), nil
}

func (r *builder) apply(machine *guest.Machine, step Step) error {
	switch kind := strings.ToUpper(step.Type); kind {
	case "RUN":
		return r.run(machine, step.Args)
	case "ENV", "ARG":
		return machine.SetEnv(step.Args)
	case "WORKDIR":
		return machine.SetWorkdir(step.Args)
	case "USER":
		return machine.SetUser(step.Args)
	case "COPY", "ADD":
		return r.copy(machine, step)
	default:
		return fmt.Errorf("command type %s is not implemented", kind)
	}
}

func (r *builder) run(machine *guest.Machine, args []string) error {
	process, err := machine.Run(args)
	if err != nil {
		return err
	}
	r.timeline.events = append(r.timeline.events, buildEvent{run: &process})
	does := r.perform(process.Command)
	r.await(does)
	switch {
	case does.ExitCode == 0:
		return nil
	case r.server.cloud():
		return fmt.Errorf("failed to run command: %s", does.exitStatus())
	}
	return fmt.Errorf("failed to run command '%s': %s", process.Command, does.exitStatus())
}

// perform logs a command's output. Both streams are at the info level.
func (r *builder) perform(command string) behaviour {
	r.server.mu.Lock()
	does := behaviourOf(r.scripts, command, InBuild)
	r.server.mu.Unlock()
	for line := range strings.Lines(does.Stdout) {
		r.log("info", "[stdout]: "+strings.TrimSuffix(line, "\n"))
	}
	for line := range strings.Lines(does.Stderr) {
		r.log("info", "[stderr]: "+strings.TrimSuffix(line, "\n"))
	}
	return does
}

func (r *builder) await(does behaviour) {
	r.timeline.events = append(r.timeline.events, buildEvent{takes: does.Duration, gate: does.gate})
}

func (r *builder) copy(machine *guest.Machine, step Step) error {
	hash := valueOr(step.FilesHash, "")
	upload, present := r.uploads[hash]
	switch {
	case hash == "":
		return errors.New("COPY requires files hash to be set")
	case !present:
		return errors.New("failed to open files object from storage: object does not exist")
	case r.server.config.SkipUnpacking:
		return nil
	}
	archive, err := os.Open(upload.path)
	if err != nil {
		return err
	}
	defer archive.Close()
	return machine.Copy(step.Args, archive)
}

// finalize reruns the parent's start and ready commands, in the parent's
// context, unless the build sets either.
func (r *builder) finalize(machine *guest.Machine) error {
	machine.Reboot()
	done := result{machine: machine}
	if r.request.StartCmd != "" || r.request.ReadyCmd != "" {
		done.start, done.ready = inContext(machine, r.request.StartCmd), inContext(machine, r.request.ReadyCmd)
	} else if r.parent != nil {
		done.start, done.ready = r.parent.start, r.parent.ready
	}
	if done.start.Command != "" {
		if done.ready.Command == "" {
			done.ready = inContext(machine, "sleep 20")
		}
		// A start command is meant to keep running, so the build does not wait for it.
		if does := r.perform(done.start.Command); does.ExitCode != 0 && !does.Hang {
			return fmt.Errorf("start command failed: %s", does.exitStatus())
		}
	}
	if done.ready.Command != "" {
		does := r.perform(done.ready.Command)
		r.await(does)
		if does.ExitCode != 0 {
			return fmt.Errorf("ready command failed: %s", does.exitStatus())
		}
	}
	r.timeline.result = done
	return nil
}

func inContext(machine *guest.Machine, command string) Run {
	if command == "" {
		return Run{}
	}
	process, _ := machine.Run([]string{command}) // The machine's own user is valid.
	return process
}
