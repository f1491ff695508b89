//go:build !linux

package container

import (
	"io/fs"
	"os"
	"syscall"
)

// NewStore fails on these systems, so nothing here is reached.

func (*Container) start() error                                { return errNeedsLinux }
func (*Container) inside(func() error) error                   { return errNeedsLinux }
func (*Disk) inside(func() error) error                        { return errNeedsLinux }
func copyLayer(_, _, _ string, _ map[fileVersion]string) error { return errNeedsLinux }
func convertWhiteout(string) error                             { return errNeedsLinux }
func lockFile(string) (*os.File, error)                        { return nil, errNeedsLinux }
func ownerAndMode(fs.FileInfo) File                            { return File{} }
func runAs(Account) *syscall.SysProcAttr                       { return nil }
