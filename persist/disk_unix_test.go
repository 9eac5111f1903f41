//go:build unix

package persist_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func TestFilesArePrivateWhateverTheUmask(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0))
	dir := filepath.Join(shortDir(t), "store")
	check := func() {
		walk(t, dir, func(path string, info fs.FileInfo) {
			if info.Mode().Perm()&0o077 != 0 {
				t.Errorf("%s has mode %v", path, info.Mode())
			}
		})
	}
	writer := create(t, open(t, dir), id, 2, 10)
	check()
	must(t, writer.Append(record(3, 9<<20)))
	must(t, writer.Close())
	check()
}

func TestAFollowerIsServedByTheOwner(t *testing.T) {
	for _, dir := range []string{shortDir(t), longDir(t)} {
		create(t, open(t, dir), id, 3, 10)
		log, aside := filepath.Join(dir, id, "00001.mem"), filepath.Join(dir, "aside")
		must(t, os.Rename(log, aside))
		expectRecords(t, open(t, dir), 3)
		must(t, os.Rename(aside, log))
	}
}

func TestAFollowerIsNotHeldUpByASuspendedOwner(t *testing.T) {
	dir := shortDir(t)
	owner := start(t, "hold", dir, 3)
	owner.await(3)
	must(t, owner.Process.Signal(syscall.SIGSTOP))
	expectRecords(t, open(t, dir), 3)
}

func TestDeletingARunningSessionsFolderStopsItsWriter(t *testing.T) {
	dir := shortDir(t)
	start(t, "lose folder", dir, 0).succeed()
}
