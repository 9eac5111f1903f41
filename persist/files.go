package persist

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"slices"

	"github.com/dgraph-io/badger/v4"

	"github.com/rigdeck/rigdeck/core/session/journal"
)

// fileReader reads a session whose owner, if it has one, is not asked. It changes no file.
type fileReader struct {
	folder  folder
	space   spaceProbe
	records *assembler
	// locked says that the caller owns the session, and means to write to it.
	locked bool
	// until, unless zero, is the last position to read.
	until journal.Seq
	// stopped is why the consumer of the records wants no more.
	stopped error
}

var (
	errReached = errors.New("the last durable record has been read")
	errNoCopy  = errors.New("cannot make a temporary copy")
)

// read passes on every record, and fails unless the journal is whole. Of a running session
// it reads only what is known to be durable.
func (r *fileReader) read() error {
	if err := r.folder.check(); err != nil {
		return err
	}
	_, fault := r.folder.readMetadata()
	if errors.Is(fault, journal.SessionFormatTooNew) {
		return fault
	}
	marked, markErr := r.folder.readMark()
	if _, running := r.folder.owner(); running && !r.locked && markErr == nil {
		if r.until = marked.last; r.records.next > r.until {
			return nil
		}
	}
	// Badger takes a log that was cut short for a crash, so only the mark tells of the loss.
	whole := func(err error) error {
		if err == nil && r.records.next <= marked.last {
			return errLost
		}
		return err
	}
	err := whole(r.readDatabase())
	if err != nil && r.stopped == nil {
		// All that is sound can be saved, even if Badger refuses it.
		r.records.rewind()
		if scanErr := whole(r.scan()); errors.Is(err, errNoCopy) && !r.locked {
			err = scanErr
		}
	}
	switch fault = cmp.Or(fault, markErr, err); {
	case errors.Is(r.stopped, errReached):
		return nil
	case r.stopped != nil:
		return r.stopped
	case fault == nil, errors.Is(fault, errNoCopy), isAccessError(fault):
		return fault
	}
	return cmp.Or(r.folder.check(), error(journal.Damaged(r.records.next, fault)))
}

// isAccessError tells a file that this process may not or cannot open from damage.
func isAccessError(err error) bool {
	failure, ok := errors.AsType[*fs.PathError](err)
	return ok && failure.Op == "open" && !errors.Is(err, fs.ErrNotExist)
}

// add passes on the chunks in data.
func (r *fileReader) add(data []byte) error {
	for c := range chunksIn(data) {
		err := r.records.add(c)
		if err == nil && r.until != 0 && r.records.next > r.until {
			err = errReached
		}
		if err != nil && !errors.Is(err, errLost) {
			r.stopped = err
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// readDatabase opens a session that was closed in place. Badger would change the files of
// one that runs or has crashed, so that is opened from a copy.
func (r *fileReader) readDatabase() error {
	db, err := r.openInPlace()
	var recent []byte
	if db == nil && err == nil {
		// Logs come first: one that vanishes meanwhile has become a table by then.
		if recent, err = r.readLogs(); err != nil {
			return err
		}
		copied, copyErr := r.temporaryFolder(0)
		if copyErr != nil {
			return copyErr
		}
		defer copied.discard()
		db, err = r.openTables(copied)
	}
	if err != nil {
		return err
	}
	defer func() { _ = db.Close() }() // only read
	if err := eachValue(db, firstChunkOf(db, r.records.next), math.MaxUint64, func(value []byte) error { return r.add(slices.Clone(value)) }); err != nil {
		return err
	}
	return r.add(recent)
}

// openInPlace returns nothing if the session is not closed.
func (r *fileReader) openInPlace() (*badger.DB, error) {
	if !r.locked {
		// Tables never change, so a writer has to wait only until they are open.
		unlock, free := r.folder.shareLock()
		defer unlock()
		if !free {
			return nil, nil
		}
	}
	files, err := r.folder.list()
	if err != nil || slices.ContainsFunc(files, isLog) || slices.ContainsFunc(files, isScratchFile) {
		return nil, err
	}
	listed, err := r.soundTables(r.folder)
	if err != nil {
		return nil, err
	}
	// Badger would delete the others.
	if !slices.Equal(slices.DeleteFunc(files, func(name string) bool { return !isTable(name) }), listed) {
		return nil, fmt.Errorf("%s does not list every table", badger.ManifestFilename)
	}
	return badger.OpenManaged(badgerOptions(string(r.folder)).WithReadOnly(true))
}

// soundTables returns the session's tables that the manifest in a folder lists.
func (r *fileReader) soundTables(manifest folder) ([]string, error) {
	listed, err := manifest.listedTables()
	for _, name := range listed {
		err = cmp.Or(err, r.folder.checkTable(name, r.records.next == 1))
	}
	return listed, err
}

// openTables opens the session's tables, without its logs, in an empty folder.
func (r *fileReader) openTables(copied folder) (*badger.DB, error) {
	manifest, err := os.ReadFile(r.folder.path(badger.ManifestFilename))
	if err != nil {
		return nil, err
	}
	if err := os.WriteFile(copied.path(badger.ManifestFilename), manifest, privateFile); err != nil {
		return nil, errors.Join(errNoCopy, err)
	}
	listed, err := r.soundTables(copied)
	if err != nil {
		return nil, err
	}
	for _, name := range listed {
		if err := linkFile(r.folder.path(name), copied.path(name)); err != nil {
			return nil, errors.Join(errNoCopy, err)
		}
	}
	return badger.OpenManaged(badgerOptions(string(copied)).WithReadOnly(true))
}

// readLogs has Badger recover a copy of the session's logs, and returns their encoded chunks.
func (r *fileReader) readLogs() (chunks []byte, err error) {
	logs, err := r.folder.readFiles(isLog)
	if err != nil || len(logs) == 0 {
		return nil, err
	}
	copied, err := r.temporaryFolder((len(logs) + 1) * reserve)
	if err != nil {
		return nil, err
	}
	defer copied.discard()
	for _, log := range logs {
		if err := os.WriteFile(copied.path(log.name), log.data, privateFile); err != nil {
			return nil, errors.Join(errNoCopy, err)
		}
	}
	var db *badger.DB
	if recovered(func() (err error) { db, err = badger.OpenManaged(badgerOptions(string(copied))); return err }) != nil {
		return nil, errors.New("the log of the latest commits is damaged")
	}
	defer func() { _ = db.Close() }() // the copy is thrown away
	err = eachValue(db, 1, math.MaxUint64, func(value []byte) error {
		chunks = append(chunks, value...)
		return nil
	})
	return chunks, err
}

// temporaryFolder makes a private folder with that many bytes free.
func (r *fileReader) temporaryFolder(bytes int) (folder, error) {
	if err := r.space.require(os.TempDir(), bytes); err != nil {
		return "", fmt.Errorf("%w: %w", errNoCopy, err)
	}
	path, err := os.MkdirTemp("", "rigdeck-")
	if err != nil {
		return "", fmt.Errorf("%w: %w", errNoCopy, err)
	}
	return folder(path), nil
}

// discard deletes a temporary folder. What stays is private, and the system's to clear.
func (f folder) discard() { _ = os.RemoveAll(string(f)) }

// scan is the last resort, for a session that Badger refuses or has no room to open. It
// finds chunks by their own checksums, and knows nothing of the form of Badger's files.
func (r *fileReader) scan() error {
	logs, _ := r.folder.readFiles(isLog) // what is missing shows as a gap
	files, _ := r.folder.list()
	for _, name := range files {
		if isTable(name) {
			data, _ := os.ReadFile(r.folder.path(name))
			if err := r.add(data); err != nil {
				return err
			}
		}
	}
	for _, log := range logs {
		if err := r.add(log.data); err != nil {
			return err
		}
	}
	return nil
}
