package simulator

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/simulator/container"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/simulator/guest"
)

const (
	baseStep     = "base"
	finalizeStep = "finalize"

	defaultReadyCommand = "sleep 20"
)

// Run is a RUN step with the user, directory and environment that it would see.
type Run = guest.Process

// File is an entry of a build's or a sandbox's file tree.
type File = guest.File

// result is what a ready build holds. It is shared, and never changed.
type result struct {
	machine *guest.Machine
	// disk is nil unless the build executed.
	disk *container.Disk
	// start and ready have no Command when the build has none.
	start, ready Run
}

func stockResult() result { return result{machine: guest.New(nil)} }

// timeline is everything that will happen in a build. The builder computes it when the build starts.
type timeline struct {
	events []buildEvent
	// complete means that no more events will come, and that the rest is set.
	complete bool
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
	// ranStep is the number of a step that really ran.
	ranStep int
}

// builder computes a timeline. It holds copies of what it needs, so that it runs
// without the lock.
type builder struct {
	server              *Server
	team                *team
	templateID, buildID string
	request             BuildRequest
	parent              *result
	parentID            string
	uploads             map[string]storedUpload
	scripts             []*Scripted

	// timeline and lastEvent are guarded by the server's lock.
	timeline  *timeline
	lastEvent time.Time
	// step and label name the current step in the status and in log lines.
	step, label string
	result      result
}

func (s *Server) newBuilder(b, parent *build) *builder {
	owner := b.template.team
	r := &builder{
		server: s, team: owner, templateID: b.template.id, buildID: b.id, request: *b.request,
		uploads: maps.Clone(owner.uploads), scripts: slices.Clone(s.scripts), timeline: &b.progress.timeline, lastEvent: time.Now(),
	}
	if parent != nil {
		r.parent, r.parentID = new(parent.result), parent.id
	}
	return r
}

func (r *builder) build(ctx context.Context) {
	var err error
	if r.server.config.Execution != nil {
		err = r.execute(ctx)
	} else {
		err = r.runPhases()
	}
	r.server.mu.Lock()
	defer r.server.mu.Unlock()
	r.timeline.complete = true
	if err != nil {
		r.timeline.failure = failure{r.step, err.Error()}
		r.timeline.lastLine = logEntry{Level: "error", Step: r.step, Message: "Build failed: " + err.Error()}
	} else {
		r.timeline.result = r.result
		r.timeline.lastLine = logEntry{Level: "info", Step: r.step, Message: "Build finished"}
	}
}

// emit adds an event to the timeline. When commands really run, it comes after the time that they took.
func (r *builder) emit(event buildEvent) {
	r.server.mu.Lock()
	defer r.server.mu.Unlock()
	if r.server.config.Execution != nil {
		now := time.Now()
		event.takes += now.Sub(r.lastEvent)
		r.lastEvent = now
	}
	r.timeline.events = append(r.timeline.events, event)
}

func (r *builder) beginStep(index int) Step {
	r.step, r.label = strconv.Itoa(index+1), fmt.Sprintf("builder %d/%d", index+1, len(r.request.Steps))
	return r.request.Steps[index]
}

// text is a step as it is logged: in full, ENV values included.
func (step Step) text() string {
	return strings.ToUpper(step.Type) + " " + strings.Join(step.Args, " ")
}

func (r *builder) runPhases() error {
	r.step, r.label = baseStep, baseStep
	machine, err := r.base()
	if err != nil {
		return err
	}
	for i := range r.request.Steps {
		step := r.beginStep(i)
		r.log("info", step.text())
		if err := r.apply(machine, step); err != nil {
			return err
		}
	}
	r.step, r.label = finalizeStep, finalizeStep
	return r.finalize(machine)
}

func (r *builder) log(level, message string) {
	r.emit(buildEvent{line: logEntry{Level: level, Step: r.step, Message: "[" + r.label + "] " + message}})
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
	r.emit(buildEvent{run: &process})
	does := r.perform(process.Command)
	r.await(does)
	if does.ExitCode != 0 {
		return r.commandFailed(process.Command, exitError(does.ExitCode))
	}
	return nil
}

func (r *builder) commandFailed(command string, cause error) error {
	if r.server.cloud() {
		return fmt.Errorf("failed to run command: %w", cause)
	}
	return fmt.Errorf("failed to run command '%s': %w", command, cause)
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
	r.emit(buildEvent{takes: does.Duration, gate: does.gate})
}

func (r *builder) uploadFor(step Step) (storedUpload, error) {
	hash := valueOr(step.FilesHash, "")
	upload, present := r.uploads[hash]
	switch {
	case hash == "":
		return upload, errors.New("COPY requires files hash to be set")
	case !present:
		return upload, errors.New("failed to open files object from storage: object does not exist")
	}
	return upload, nil
}

func (r *builder) copy(machine *guest.Machine, step Step) error {
	upload, err := r.uploadFor(step)
	if err != nil || r.server.config.SkipUnpacking {
		return err
	}
	archive, err := os.Open(upload.path)
	if err != nil {
		return err
	}
	defer archive.Close()
	return machine.Copy(step.Args, archive)
}

// startAndReady returns the parent's start and ready commands, in the parent's
// context, unless the build sets either.
func (r *builder) startAndReady(inContext func(command string) Run) (start, ready Run) {
	if r.parent != nil && r.request.StartCmd == "" && r.request.ReadyCmd == "" {
		return r.parent.start, r.parent.ready
	}
	if r.request.StartCmd != "" {
		start, ready = inContext(r.request.StartCmd), inContext(defaultReadyCommand)
	}
	if r.request.ReadyCmd != "" {
		ready = inContext(r.request.ReadyCmd)
	}
	return start, ready
}

func (r *builder) finalize(machine *guest.Machine) error {
	machine.Reboot()
	done := result{machine: machine}
	done.start, done.ready = r.startAndReady(func(command string) Run {
		process, _ := machine.Run([]string{command}) // The machine's own user is valid.
		return process
	})
	if done.start.Command != "" {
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
	r.result = done
	return nil
}
