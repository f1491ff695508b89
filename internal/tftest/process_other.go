//go:build !unix

package tftest

import (
	"os"
	"os/exec"
)

func ownProcessGroup(*exec.Cmd) {}

func killGroup(leader *os.Process) error { return leader.Kill() }
