// Package lower turns a recipe into the steps that E2B's builder runs.
//
// No content hash covers its output, so it can be corrected without rebuilding users' templates.
package lower

import (
	"fmt"

	"github.com/e2b-tf/terraform-provider-e2b/internal/build/layer"
	"github.com/e2b-tf/terraform-provider-e2b/internal/build/recipe"
)

// PayloadName is the one file in the archive that is uploaded for a recipe.Files.
const PayloadName = "payload.tar"

// Build is what E2B is sent.
type Build struct {
	FromImage, FromTemplate string
	Steps                   []Step
	StartCmd, ReadyCmd      string
}

// Step is one of E2B's steps. A COPY has either Layer or Files.
type Step struct {
	Type string
	Args []string
	// Layer is uploaded as it is.
	Layer *layer.Layer
	// Files is uploaded as an archive that holds its payload under PayloadName.
	Files  *recipe.Files
	Origin recipe.Origin
}

// FilesHash returns the key under which E2B stores the step's archive, or "" if it has none.
func (s Step) FilesHash() string {
	switch {
	case s.Layer != nil:
		return s.Layer.Hash()
	case s.Files != nil:
		return s.Files.Key()
	}
	return ""
}

// Lower returns the build of a template or of a stage.
func Lower(r *recipe.Recipe) (Build, error) {
	lower := lowerDefault
	if r.Docker {
		lower = lowerDocker
	}
	build := lower(r)
	return build, build.checkSizes()
}

// maxCommandSize is Linux's limit for one argument, and E2B passes a whole command to bash as one.
const maxCommandSize = 128<<10 - 1

func (b Build) checkSizes() error {
	const tooLong = "%s is too long: with its variables it must fit in 128 KiB. Put the long text in a file and copy that"
	for _, step := range b.Steps {
		if step.Type == "RUN" && len(step.Args[0]) > maxCommandSize {
			return fmt.Errorf(tooLong, step.Origin)
		}
	}
	if len(b.StartCmd) > maxCommandSize {
		return fmt.Errorf(tooLong, "the start command")
	}
	if len(b.ReadyCmd) > maxCommandSize {
		return fmt.Errorf(tooLong, "ready_cmd")
	}
	return nil
}
