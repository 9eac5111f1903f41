package cmd

import (
	"os"

	"golang.org/x/sys/windows"
)

// discardTyped drops what a terminal holds of keys that nobody has read, half a line too.
func discardTyped(terminal *os.File) error {
	return windows.FlushConsoleInputBuffer(windows.Handle(terminal.Fd()))
}
