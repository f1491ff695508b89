package layer

import (
	"errors"
	"fmt"
	"io/fs"
)

// Limits, well above real use, past which input is refused.
const (
	MaxFiles        = 500_000
	MaxUnpackedSize = 16 << 30
	maxOwners       = 16
	maxLinkHops     = 40
)

// The errors of a lookup do not repeat the name asked for, which may hold the
// value of a variable.
var (
	// ErrNotFound means that a source is not in the context.
	ErrNotFound = errors.New("it does not exist in the context")
	// ErrIgnored means that the ignore rules leave a source out.
	ErrIgnored = errors.New("the ignore rules leave it out")
	// ErrTerraformFile means that a source is left out as one of Terraform's own files.
	ErrTerraformFile = errors.New("it is one of Terraform's own files, which may hold secrets and are left out")
	// ErrChanged means that a file is no longer what was hashed.
	ErrChanged = errors.New("changed since it was hashed")

	errTooManyFiles = fmt.Errorf("there are more than %d files; ignore the folders that the template does not need", MaxFiles)
)

// readError names a file by its place in the context, not on this machine.
func readError(n *node, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("%q cannot be read (%w); make it readable or ignore it", n.path, err)
}

func changedError(n *node) error {
	return fmt.Errorf("%q %w", n.path, ErrChanged)
}
