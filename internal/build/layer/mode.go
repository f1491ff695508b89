package layer

import (
	"errors"
	"io/fs"
	"strconv"
	"strings"

	symbolic "github.com/tonistiigi/dchapes-mode"
)

var errBadMode = errors.New(`a mode is octal up to 7777, such as "0755", or symbolic, such as "u=rwX,go=rX"`)

// specialBits maps Unix's setuid, setgid and sticky bits to Go's.
var specialBits = map[uint32]fs.FileMode{0o4000: fs.ModeSetuid, 0o2000: fs.ModeSetgid, 0o1000: fs.ModeSticky}

// Chmod gives the new mode of a file or directory, in Unix bits.
type Chmod func(mode uint32, isDir bool) uint32

// ParseChmod reads an octal or symbolic mode. The empty mode changes nothing.
func ParseChmod(text string) (Chmod, error) {
	if text == "" {
		return func(mode uint32, _ bool) uint32 { return mode }, nil
	}
	if strings.ContainsAny(text, "0123456789") {
		octal, err := strconv.ParseUint(text, 8, 12)
		if err != nil {
			return nil, errBadMode
		}
		return func(uint32, bool) uint32 { return uint32(octal) }, nil
	}
	changes, err := symbolic.ParseWithUmask(text, 0)
	if err != nil {
		return nil, errBadMode
	}
	return func(mode uint32, isDir bool) uint32 {
		before := fs.FileMode(mode).Perm()
		for bit, flag := range specialBits {
			if mode&bit != 0 {
				before |= flag
			}
		}
		if isDir {
			before |= fs.ModeDir
		}
		return unixMode(changes.Apply(before))
	}, nil
}

func unixMode(mode fs.FileMode) uint32 {
	bits := uint32(mode.Perm())
	for bit, flag := range specialBits {
		if mode&flag != 0 {
			bits |= bit
		}
	}
	return bits
}

// sourceMode returns the mode that a file or directory of the context is taken to have. With keep that is
// its own, less the bits in which the usual umasks differ. Otherwise it is git's.
func sourceMode(info fs.FileInfo, head []byte, keep bool) uint32 {
	switch {
	case keep && hasUnixModes:
		return unixMode(info.Mode()) &^ 0o022
	case info.IsDir() || isExecutable(info, head):
		return executableMode
	}
	return plainMode
}
