// Package payload makes the archives that carry a recipe.Files into a build.
package payload

import (
	"context"
	"errors"
	"io"

	"github.com/e2b-tf/terraform-provider-e2b/internal/build/image"
	"github.com/e2b-tf/terraform-provider-e2b/internal/build/recipe"
)

// Packer makes archives. It is safe for concurrent use if Stages is.
type Packer struct {
	Images *image.Client
	Stages Stages
}

// Stages gives access to the stages that E2B builds. It is never asked for a scratch stage.
type Stages interface {
	// WithSandbox builds the stage if need be, and calls use with a throwaway sandbox of it.
	// Calls may share a sandbox, also at the same time. use never calls WithSandbox.
	WithSandbox(ctx context.Context, stage *recipe.Recipe, use func(Sandbox) error) error
}

// Sandbox is a sandbox of a stage in which lower.RestoreStageScript has been run.
type Sandbox interface {
	// Run runs a bash script as root and returns its standard output, which is short. An exit status other than 0 is an error.
	Run(ctx context.Context, script string) (string, error)
	// Open streams a file, read as root.
	Open(ctx context.Context, path string) (io.ReadCloser, error)
}

// Archive is a gzipped tar in a temporary file, which Close removes.
type Archive struct {
	*io.SectionReader
	io.Closer
}

// Pack returns the archive that holds the payload of files under lower.PayloadName.
func (p Packer) Pack(context.Context, *recipe.Files) (*Archive, error) {
	return nil, errors.ErrUnsupported
}
