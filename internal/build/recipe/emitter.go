package recipe

import (
	"context"
	"strings"

	"github.com/e2b-tf/terraform-provider-e2b/internal/shell"
)

// emitter turns instructions and step blocks, with their variables resolved, into the steps of a recipe.
// stepEmitter gives E2B's own steps, and actionEmitter gives Actions.
type emitter interface {
	// setEnv takes pairs that alternate between names and values.
	setEnv(pairs []string) error
	setUser(text string) error
	setWorkdir(name string) error
	run(instruction runInstruction) error
	// copyLocal copies the files of a transfer, which has some, to an absolute destination.
	copyLocal(ctx context.Context, t *transfer, destination string) error

	// The methods below serve step blocks.

	// runAs runs a script in a login bash: as user, or if that is empty as the current user.
	runAs(user, script string) error
	// switchUser is setUser for an account that is made if it is missing.
	switchUser(text string) error
	makeDirectory(directory string, owner account) error
}

// runInstruction is a RUN with its flags resolved.
type runInstruction struct {
	// argv is the whole command, or only the SHELL if isProgram.
	argv []string
	// written is the command as the user wrote it. If isProgram, it starts with "#!".
	written   string
	isProgram bool
	// scope holds every variable of the stage, and extra those that the command must see beyond ENV.
	scope, extra map[string]string
	mounts       []Mount
	noNetwork    bool
}

// stepEmitter is the emitter of the default mode. Most of its methods are the compiler's.
type stepEmitter struct{ *compiler }

func (e stepEmitter) run(r runInstruction) error {
	if r.noNetwork {
		return e.origin.problem("Unsupported RUN flag",
			"E2B's own steps cannot be cut off the network. Remove --network=none, or set %s.", dockerMode)
	}
	script := command(r.extra, r.argv)
	if r.isProgram {
		// The kernel reads a "#!" line only from a file. E2B wipes /tmp in the end.
		script = `script=$(TMPDIR=/tmp mktemp) && printf %s ` + shell.Quote(r.written) + ` >"$script" && chmod +x "$script" && ` +
			script + ` "$script"`
	}
	if err := e.emitStep(Step{Type: "RUN", Args: []string{script}, Mounts: r.mounts}); err != nil {
		return err
	}
	e.inspectScript(r.written, r.scope)
	return nil
}

func (e stepEmitter) switchUser(text string) error { return e.setUser(text) }

func (e stepEmitter) makeDirectory(directory string, owner account) error {
	return e.createDirectory(directory, owner, defaultDirectoryMode)
}

// emitFiles copies files that have their bytes only at apply. That takes an Action in both modes.
func (c *compiler) emitFiles(files *Files, t *transfer) error {
	destination, err := c.resolve(t.destination)
	if err != nil {
		return err
	}
	if namesDirectory(t.destination) {
		c.recordExisting(destination)
		destination = asDirectory(destination)
	}
	c.warnOfFinalChanges(t, destination)
	return c.emitStep(Step{Action: &Action{Copy: &Copy{Files: files, Destination: destination, Owner: t.chown, DirectoryMode: t.octalMode}}})
}

// allText returns all the text of a step that a user may have supplied.
func (s Step) allText() string {
	words := append([]string{}, s.Args...)
	switch a := s.Action; {
	case a == nil:
	case a.Run != nil:
		words = append(append(words, a.Run.Argv...), a.Run.Script, a.Run.User, a.Run.Workdir)
		for name, value := range a.Run.Env {
			words = append(words, name+"="+value)
		}
		for _, mount := range a.Run.Mounts {
			words = append(words, mount.Target, mount.CacheID)
		}
	case a.Copy != nil:
		words = append(append(words, a.Copy.Files.Selection.Sources...), a.Copy.Destination)
		if download := a.Copy.Files.Download; download != nil {
			words = append(words, download.URL)
		}
	default:
		words = append(words, a.Workdir.Path)
	}
	return strings.Join(words, " ")
}
