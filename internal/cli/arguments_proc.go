//go:build !darwin && !windows

package cli

import (
	"fmt"
	"os"
	"strings"
)

func argumentsOf(pid int) []string {
	line, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid))
	return strings.FieldsFunc(string(line), func(r rune) bool { return r == 0 })
}
