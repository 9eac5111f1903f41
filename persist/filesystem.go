package persist

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// spaceProbe returns the bytes that can still be written under a path.
type spaceProbe func(path string) (uint64, error)

// require fails unless that many bytes are free. Badger writes through memory
// maps, where a full disk would kill the process.
func (probe spaceProbe) require(path string, bytes int) error {
	free, err := probe(path)
	if err != nil {
		return fmt.Errorf("cannot write to %s: %w", path, err)
	}
	if free < uint64(bytes) {
		const megabyte = 1 << 20
		return fmt.Errorf("the disk is full: %s has %d MB free and needs %d MB: %w",
			path, free/megabyte, (bytes+megabyte-1)/megabyte, syscall.ENOSPC)
	}
	return nil
}

// nearestExisting returns path, or else the closest of its parents that exists.
func nearestExisting(path string) (string, fs.FileInfo, error) {
	for {
		info, err := os.Stat(path)
		missing := errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
		if !missing || path == filepath.Dir(path) {
			return path, info, err
		}
		path = filepath.Dir(path)
	}
}

// makeFolders makes a private folder and its missing parents, durably.
func makeFolders(path string) error {
	parent := filepath.Dir(path)
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) || parent == path {
		return err
	}
	if err := makeFolders(parent); err != nil {
		return err
	}
	if err := makeFolder(path); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	return syncFolder(parent)
}

func makeFolder(path string) error {
	if err := os.Mkdir(path, privateFolder); err != nil {
		return err
	}
	return os.Chmod(path, privateFolder)
}

// writeSynced makes a new private file.
func writeSynced(path string, data []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, privateFile)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Sync(), file.Close())
}

func ignoreMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
