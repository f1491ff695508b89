package cli

import (
	"unsafe"

	"golang.org/x/sys/windows"
)

func argumentsOf(pid int) []string {
	process, err := windows.OpenProcess(windows.PROCESS_QUERY_LIMITED_INFORMATION, false, uint32(pid))
	if err != nil {
		return nil
	}
	defer windows.CloseHandle(process)
	// Windows fills in the header, and points it at the text that follows.
	reply := new(struct {
		header windows.NTUnicodeString
		text   [1 << 15]uint16
	})
	err = windows.NtQueryInformationProcess(process, windows.ProcessCommandLineInformation, unsafe.Pointer(reply), uint32(unsafe.Sizeof(*reply)), nil)
	if err != nil {
		return nil
	}
	arguments, _ := windows.DecomposeCommandLine(reply.header.String())
	return arguments
}
