//go:build unix

package layer

import (
	"io/fs"
	"os"
	"syscall"
)

// A file swapped for a link or a pipe after the walk must neither lead out of
// the context nor block. O_NONBLOCK also spares os.OpenFile several system calls.
const openFlags = os.O_RDONLY | syscall.O_NOFOLLOW | syscall.O_NONBLOCK

const hasUnixModes = true

// isExecutable goes by the owner's bit, as git does.
func isExecutable(info fs.FileInfo, _ []byte) bool {
	return info.Mode()&0o100 != 0
}
