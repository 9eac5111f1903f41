//go:build linux || darwin

package workspace

import (
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// keepAttributes gives file the extended attributes of the one at path, such as its
// access list, as far as this user may.
func keepAttributes(file *os.File, path string) {
	buffer := make([]byte, 64<<10)
	size, err := unix.Llistxattr(path, buffer)
	if err != nil {
		return
	}
	for name := range strings.SplitSeq(string(buffer[:size]), "\x00") {
		// The system itself takes a program's privileges away when it is written to.
		if size, err := unix.Lgetxattr(path, name, buffer); err == nil && name != "security.capability" {
			_ = unix.Fsetxattr(int(file.Fd()), name, buffer[:size], 0)
		}
	}
}
