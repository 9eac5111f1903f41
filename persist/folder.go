package persist

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/dgraph-io/badger/v4"

	"github.com/rigdeck/rigdeck/core/identity"
)

// The files of a session's folder, beside Badger's own.
const (
	metadataFile = "session.json"
	markFile     = "rigdeck.mark"
	lockFile     = "rigdeck.lock"
	standingFile = "standing.json"
	socketFile   = "socket"
	// partialFile is the metadata's name while a session is being made or
	// removed. One rename thus makes the whole session appear, or vanish.
	partialFile = "rigdeck.partial"

	privateFile   = 0o600
	privateFolder = 0o700
)

// folder is the path of one session's folder.
type folder string

var safeID = regexp.MustCompile(`^[\w-]+$`)

// folder returns where a session belongs, unless its id cannot name a folder.
func (d *disk) folder(id identity.SessionID) (folder, bool) {
	name := string(id)
	if len(name) > 128 || !safeID.MatchString(name) || !filepath.IsLocal(name) {
		return "", false
	}
	return folder(filepath.Join(d.path, name)), true
}

// find returns the folder of a session that exists.
func (d *disk) find(id identity.SessionID) (folder, error) {
	f, ok := d.folder(id)
	if !ok {
		return "", notFound(id)
	}
	return f, f.check()
}

func (f folder) id() identity.SessionID { return identity.SessionID(filepath.Base(string(f))) }

func (f folder) path(name string) string { return string(f) + string(filepath.Separator) + name }

func (f folder) has(name string) bool {
	_, err := os.Lstat(f.path(name))
	return err == nil
}

// check fails with SessionNotFound unless the folder holds a session. One that
// has lost a file is still a session, so that its damage can be named.
func (f folder) check() error {
	info, err := os.Lstat(string(f))
	if err == nil && info.IsDir() {
		_, err = os.Lstat(f.path(markFile))
		ours := err == nil || f.has(lockFile) && (f.has(metadataFile) || f.has(badger.ManifestFilename))
		if ours && !f.has(partialFile) {
			return nil
		}
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return notFound(f.id())
}

// publish makes a complete folder a session, durably.
func (f folder) publish() error {
	if err := os.Rename(f.path(partialFile), f.path(metadataFile)); err != nil {
		return err
	}
	return errors.Join(syncFolder(string(f)), syncFolder(filepath.Dir(string(f))))
}

// withdraw undoes publish. It needs no free space.
func (f folder) withdraw() error {
	err := os.Rename(f.path(metadataFile), f.path(partialFile))
	if errors.Is(err, fs.ErrNotExist) {
		err = os.WriteFile(f.path(partialFile), nil, privateFile)
	}
	if err != nil {
		return err
	}
	return syncFolder(string(f))
}

// sweep clears what a crash during Create or Remove has left. If it cannot, the
// leftovers stay out of sight until the next try.
func (f folder) sweep() {
	if !f.has(partialFile) {
		return
	}
	// The owner is asked first: one that has finished since has renamed the file.
	if _, running := f.owner(); !running && f.has(partialFile) {
		_ = f.erase()
	}
}

// erase deletes a session's files, and the folder unless it holds any others.
func (f folder) erase() error {
	if err := f.removeFiles(isSessionFile); err != nil {
		return err
	}
	if err := f.removeFiles(func(name string) bool { return name == partialFile }); err != nil {
		return err
	}
	_ = os.Remove(string(f))
	return nil
}

func (f folder) removeFiles(chosen func(name string) bool) error {
	return f.eachFile(chosen, os.Remove)
}

// restrict takes back the access that Badger, or a copy, has left to the umask.
func (f folder) restrict() error {
	return errors.Join(
		os.Chmod(string(f), privateFolder),
		f.eachFile(isSessionFile, makePrivate),
	)
}

func makePrivate(path string) error { return os.Chmod(path, privateFile) }

func (f folder) isEmpty(name string) bool {
	info, err := os.Stat(f.path(name))
	return err == nil && info.Size() == 0
}

// list returns the names of the folder's files, in order.
func (f folder) list() (names []string, err error) {
	entries, err := os.ReadDir(string(f))
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names, err
}

type fileContent struct {
	name string
	data []byte
}

// readFiles returns those of the chosen files that are not empty, in order.
func (f folder) readFiles(chosen func(name string) bool) (files []fileContent, err error) {
	err = f.eachFile(chosen, func(path string) error {
		data, err := os.ReadFile(path)
		if len(data) > 0 {
			files = append(files, fileContent{filepath.Base(path), data})
		}
		return err
	})
	return files, err
}

// eachFile acts on the chosen files, and overlooks any that vanish meanwhile.
func (f folder) eachFile(chosen func(name string) bool, act func(path string) error) error {
	entries, err := os.ReadDir(string(f))
	for _, entry := range entries {
		if chosen(entry.Name()) && entry.Type()&fs.ModeSymlink == 0 {
			err = errors.Join(ignoreMissing(err), ignoreMissing(act(f.path(entry.Name()))))
		}
	}
	return ignoreMissing(err)
}

// Badger keeps the latest commits in logs, and all earlier ones in tables.
func isLog(name string) bool   { return strings.HasSuffix(name, ".mem") }
func isTable(name string) bool { return strings.HasSuffix(name, ".sst") }

func isJournalFile(name string) bool {
	return isLog(name) || isTable(name) || name == badger.ManifestFilename
}

func isSessionFile(name string) bool {
	return isScratchFile(name) || isJournalFile(name) || slices.Contains([]string{metadataFile, markFile, lockFile, standingFile}, name)
}

// isScratchFile reports whether a file holds nothing of the journal, and is made
// afresh by each writer.
func isScratchFile(name string) bool {
	return strings.HasSuffix(name, ".vlog") || slices.Contains([]string{
		socketFile, "DISCARD", "MANIFEST-REWRITE", badger.KeyRegistryFileName, badger.KeyRegistryRewriteFileName,
	}, name)
}
