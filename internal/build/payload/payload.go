// Package payload makes the archives that carry a recipe.Files into a build.
//
// Every source is read into a tree in memory, whose files keep their content in one temporary file.
// One implementation of Docker's rules then selects from that tree, whatever the source was. No name
// from a source is ever used on this machine's file system.
package payload

import (
	"context"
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
	// Run runs a bash script as root and returns its output, with whatever a login profile prints. An exit status other than 0 is an error.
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
func (p Packer) Pack(ctx context.Context, files *recipe.Files) (*Archive, error) {
	if files.Local != nil {
		size, err := files.Local.PayloadSize()
		if err != nil {
			return nil, err
		}
		return newArchive(size, func(w io.Writer) error { return files.Local.WritePayload(ctx, w) })
	}
	contents, err := newSpool()
	if err != nil {
		return nil, err
	}
	defer contents.Close()
	selected, err := loader{Packer: p, spool: contents}.load(ctx, files)
	if err != nil {
		return nil, err
	}
	// Tar needs the size first. Writing twice is cheaper than keeping another copy on disk.
	var size byteCounter
	if err := selected.write(ctx, &size); err != nil {
		return nil, err
	}
	return newArchive(int64(size), func(w io.Writer) error { return selected.write(ctx, w) })
}
