package persist

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/dgraph-io/badger/v4"
)

const (
	// reserve is the free space below which nothing is appended: room for the table
	// that Badger may be writing, and for the one that the next commit may start.
	reserve = 2 * (logSize + 2*chunkSize)
	// With less than nearlyFull free, sessions take turns at tables and at chunks above
	// largeChunk. They would otherwise all count on the same free space.
	nearlyFull = 512 << 20
	largeChunk = 32 << 10
	// entryOverhead is more than Badger adds to a value, in memory or in a file.
	entryOverhead = 160
	// batchSize is about how much a reader takes from the database at once.
	batchSize = 2 << 20
)

// database is a session's Badger database, open for writing. Only read may be
// called from several goroutines.
type database struct {
	folder folder
	space  spaceProbe
	// broken is why a commit failed. What the log holds since then is unknown.
	broken error
	// failed ends when Badger's background work does, such as the writing of a table.
	failed context.Context
	fail   context.CancelCauseFunc
	// written is at least the size of all that was committed since Badger was opened.
	written int

	// files are the folder's when it was last listed, and changed was its time then.
	// That is zero if a further change could have left the time as it was.
	files   []string
	changed time.Time

	closing sync.RWMutex
	badger  *badger.DB // nil once closed
}

// openDatabase must be given sound files: Badger panics on some damage, and
// silently cuts off the rest.
func openDatabase(f folder, space spaceProbe) (*database, error) {
	// Badger empties a log before deleting it, but cannot open one that is empty.
	if err := f.removeFiles(func(name string) bool { return isScratchFile(name) || isLog(name) && f.isEmpty(name) }); err != nil {
		return nil, err
	}
	files, err := f.list()
	if err != nil {
		return nil, err
	}
	d := &database{folder: f, space: space}
	d.failed, d.fail = context.WithCancelCause(context.Background())
	// What a crash has left in logs is written as tables now, which takes space.
	crashed := slices.ContainsFunc(files, isLog)
	if crashed && d.isNearlyFull() {
		defer f.lockStore()()
	}
	if err = space.require(string(f), reserve); err == nil {
		err = d.open()
	}
	if err == nil && crashed {
		err = d.writeTables()
	}
	return d, err
}

func (d *database) open() (err error) {
	d.written = 0
	if d.badger, err = badger.OpenManaged(badgerOptions(string(d.folder)).WithLogger(errorLogger{d.fail})); err != nil {
		d.badger = nil
	}
	return err
}

// writeTables has Badger write its logs as tables. To close it is the one way to wait for that.
func (d *database) writeTables() error {
	d.closing.Lock()
	defer d.closing.Unlock()
	if err := d.closeBadger(func() error { return nil }); err != nil {
		return err
	}
	return d.open()
}

func (d *database) isNearlyFull() bool { return d.space.require(string(d.folder), nearlyFull) != nil }

// commit stores one encoded chunk, durably, if there is room for the remaining
// bytes of its record.
func (d *database) commit(number uint64, value []byte, remaining int) error {
	if err := cmp.Or(d.broken, context.Cause(d.failed)); err != nil {
		return err
	}
	// Once its log is full, Badger would begin a table in the background.
	mayBeFull := d.written >= logSize
	takesTurn := (mayBeFull || len(value) > largeChunk) && d.isNearlyFull()
	if takesTurn {
		defer d.folder.lockStore()()
	}
	err := d.space.require(string(d.folder), reserve+remaining)
	if err != nil {
		return err
	}
	if takesTurn && mayBeFull {
		err = d.writeTables()
	}
	if err == nil {
		d.written += len(value) + entryOverhead
		err = putChunk(d.badger, number, value)
	}
	if err == nil {
		err = d.syncFiles()
	}
	d.broken = err
	return err
}

// syncFiles does what Badger leaves undone when it makes a file: it makes that private,
// and syncs the folder, without which a power cut could take a whole log.
func (d *database) syncFiles() error {
	info, err := os.Stat(string(d.folder))
	if err != nil {
		return err
	}
	known := d.files
	if modified := info.ModTime(); !modified.Equal(d.changed) {
		if d.changed = modified; time.Since(modified) < timeResolution(modified) {
			d.changed = time.Time{}
		}
		if d.files, err = d.folder.list(); err != nil {
			return err
		}
		if !slices.Equal(d.files, known) {
			isNew := func(name string) bool {
				_, found := slices.BinarySearch(known, name)
				return !found && isSessionFile(name)
			}
			return errors.Join(d.folder.eachFile(isNew, makePrivate), flushFiles(d.folder, isJournalFile), syncFolder(string(d.folder)))
		}
	}
	return flushFiles(d.folder, isLog)
}

// timeResolution returns more than the step of the clock that gave a file its time.
func timeResolution(modified time.Time) time.Duration {
	if modified.Nanosecond() == 0 {
		return 3 * time.Second
	}
	return 20 * time.Millisecond
}

// read returns about batchSize bytes of encoded chunks, from first to at most
// last. It returns none once the database is closed or unreadable.
func (d *database) read(first, last uint64) (chunks []byte) {
	d.closing.RLock()
	defer d.closing.RUnlock()
	if d.badger != nil && d.failed.Err() == nil {
		// The reader then turns to the files, which name any damage.
		_ = eachValue(d.badger, first, last, func(value []byte) error {
			if chunks = append(chunks, value...); len(chunks) >= batchSize {
				return errEnough
			}
			return nil
		})
	}
	return chunks
}

// close turns the last log into a table and then calls release. With no room for
// a table, it leaves the log as a crash would, which loses nothing; Badger has no
// way to close without writing, so its memory is not given back.
func (d *database) close(release func() error) error {
	d.closing.Lock()
	defer d.closing.Unlock()
	if d.isNearlyFull() {
		defer d.folder.lockStore()()
	}
	if d.badger == nil || d.space.require(string(d.folder), chunkSize+min(d.written, logSize+chunkSize)) != nil {
		d.badger = nil
		return release()
	}
	return d.closeBadger(release)
}

// closeBadger calls then once Badger has stopped writing. After a failure it returns without
// waiting for that, since Badger retries for ever.
func (d *database) closeBadger(then func() error) error {
	db, closed := d.badger, make(chan error, 1)
	go func() {
		closed <- errors.Join(db.Close(), d.folder.removeFiles(isScratchFile), d.folder.restrict(), flushFiles(d.folder, isJournalFile), then())
	}()
	select {
	case err := <-closed:
		d.badger = nil
		return err
	case <-d.failed.Done():
		return context.Cause(d.failed)
	}
}

// errorLogger makes a failure of any error that Badger logs. It has no other way to tell
// of one in its background work.
type errorLogger struct{ fail context.CancelCauseFunc }

func (l errorLogger) Errorf(format string, args ...any) {
	l.fail(fmt.Errorf("the database failed: %s", fmt.Sprintf(format, args...)))
}

func (errorLogger) Warningf(string, ...any) {}
func (errorLogger) Infof(string, ...any)    {}
func (errorLogger) Debugf(string, ...any)   {}
