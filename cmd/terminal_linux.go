package cmd

import (
	"os"

	"golang.org/x/sys/unix"
)

// discardTyped drops what a terminal holds of keys that nobody has read, half a line too.
func discardTyped(terminal *os.File) error {
	return unix.IoctlSetInt(int(terminal.Fd()), unix.TCFLSH, unix.TCIFLUSH)
}
