//go:build unix

package persist

import (
	"errors"
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// spareFiles is more files than a session makes at once.
const spareFiles = 16

func freeSpace(path string) (uint64, error) {
	var stat unix.Statfs_t
	if err := unix.Statfs(path, &stat); err != nil {
		return 0, err
	}
	if stat.Files > 0 && stat.Ffree < spareFiles {
		return 0, nil
	}
	return stat.Bavail * uint64(stat.Bsize), nil
}

func checkWritable(path string) error {
	if err := unix.Access(path, unix.W_OK); err != nil {
		return fmt.Errorf("cannot write to %s: %w", path, err)
	}
	return nil
}

func syncFolder(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}

// flushFiles has nothing to do: Badger syncs what it writes.
func flushFiles(folder, func(name string) bool) error { return nil }

// linkFile makes a file readable under a second path.
func linkFile(from, to string) error { return os.Symlink(from, to) }
