package cli

import (
	"encoding/binary"
	"strings"

	"golang.org/x/sys/unix"
)

func argumentsOf(pid int) []string {
	// The reply is a count of arguments, then the program's path, the arguments and the environment.
	const countSize = 4
	reply, err := unix.SysctlRaw("kern.procargs2", pid)
	if err != nil || len(reply) < countSize {
		return nil
	}
	count := int(binary.NativeEndian.Uint32(reply))
	fields := strings.FieldsFunc(string(reply[countSize:]), func(r rune) bool { return r == 0 })
	if len(fields) <= count {
		return nil
	}
	return fields[1 : count+1]
}
