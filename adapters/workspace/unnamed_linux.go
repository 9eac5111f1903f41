package workspace

import (
	"io/fs"
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// createUnnamed makes a file in folder that has no name until link gives it that one.
// It fails on a file system that has no such files.
func createUnnamed(folder *os.File, name string, mode fs.FileMode) (file *os.File, link func() error, err error) {
	const ownFiles = "/proc/self/fd/"
	if _, err := os.Stat(ownFiles); err != nil {
		return nil, nil, err
	}
	descriptor, err := unix.Openat(int(folder.Fd()), ".", unix.O_TMPFILE|unix.O_WRONLY|unix.O_CLOEXEC, uint32(mode))
	if err != nil {
		return nil, nil, err
	}
	return os.NewFile(uintptr(descriptor), name), func() error {
		return unix.Linkat(unix.AT_FDCWD, ownFiles+strconv.Itoa(descriptor), int(folder.Fd()), name, unix.AT_SYMLINK_FOLLOW)
	}, nil
}
