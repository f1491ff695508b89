//go:build !unix

package layer

import (
	"bytes"
	"io/fs"
	"os"
)

const openFlags = os.O_RDONLY

const hasUnixModes = false

// isExecutable goes by a file's first bytes, since Windows has no executable bit.
func isExecutable(_ fs.FileInfo, head []byte) bool {
	return bytes.HasPrefix(head, []byte("#!")) || bytes.HasPrefix(head, []byte("\x7fELF"))
}
