package persist

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/dgraph-io/badger/v4"
	"github.com/dgraph-io/badger/v4/options"
)

const (
	// logSize is how much Badger's log takes before it is rewritten as a table.
	logSize = 4 << 20
	// reserve is the free space below which nothing is appended: room for the table
	// that Badger may be writing, and for the one that the next commit may start.
	reserve = 2 * (logSize + 2*chunkSize)
	// With less than roomy free, sessions take turns at tables and at chunks above
	// bulky. They would otherwise all count on the same free space.
	roomy = 512 << 20
	bulky = 32 << 10
	// entryOverhead is more than Badger adds to a value, in memory or in a file.
	entryOverhead = 160
	// batchSize is about how much a reader takes from the database at once.
	batchSize = 2 << 20
)

// badgerOptions suit a journal. Keys only ascend, so tables never overlap and are
// never compacted; and chunks are small, so the value log stays empty.
func badgerOptions(path string) badger.Options {
	return badger.DefaultOptions(path).
		WithSyncWrites(true).
		WithMemTableSize(logSize).
		WithValueThreshold(chunkSize + 1<<10).
		WithValueLogFileSize(1 << 20).
		WithBaseTableSize(32 << 10). // only sizes a table builder's first buffer
		WithNumCompactors(0).
		WithNumLevelZeroTablesStall(math.MaxInt32).
		WithCompression(options.None).
		WithBlockCacheSize(0).
		WithBloomFalsePositive(0).
		WithChecksumVerificationMode(options.OnBlockRead).
		WithDetectConflicts(false).
		WithMetricsEnabled(false).
		WithBypassLockGuard(true).
		WithLogger(nil)
}

// database is a session's Badger database, open for writing. Only read may be
// called from several goroutines.
type database struct {
	folder folder
	space  spaceProbe
	// stuck ends when Badger cannot write a table. It would retry for ever.
	stuck context.Context
	fail  context.CancelCauseFunc
	// broken is why a commit failed. What the log holds since is unknown.
	broken error
	// log is the number of the log that Badger appends to.
	log     uint64
	nextLog string
	// logged is at least the size of that log, and of its table.
	logged int
	// settling waits for the previous log to become a table.
	settling sync.WaitGroup

	closing sync.RWMutex
	badger  *badger.DB // nil once closed
}

// openDatabase must be given sound files: Badger panics on some damage, and
// silently cuts off the rest.
func openDatabase(f folder, space spaceProbe) (*database, error) {
	// Badger empties a log before deleting it, but cannot open one that is empty.
	if err := f.removeFiles(func(name string) bool {
		return isScratchFile(name) || strings.HasSuffix(name, logSuffix) && f.isSpent(name)
	}); err != nil {
		return nil, err
	}
	before, err := f.listFiles()
	if err != nil {
		return nil, err
	}
	d := &database{folder: f, space: space}
	if len(before.logs) > 0 { // they become tables now
		defer d.takeTurn()()
	}
	if err := space.require(string(f), reserve); err != nil {
		return nil, err
	}
	d.stuck, d.fail = context.WithCancelCause(context.Background())
	if d.badger, err = badger.OpenManaged(badgerOptions(string(f)).WithLogger(flushWatcher{d.fail})); err != nil {
		return nil, err
	}
	for _, log := range before.logs {
		d.log = log.number
		d.awaitTable(log.name)
	}
	d.advanceLog()
	return d, nil
}

func logName(number uint64) string { return fmt.Sprintf("%05d%s", number, logSuffix) }

func (d *database) advanceLog() {
	d.log, d.logged = d.log+1, 0
	d.nextLog = logName(d.log + 1)
}

// isSpent reports whether Badger is done with a log.
func (f folder) isSpent(log string) bool {
	info, err := os.Stat(f.path(log))
	return err != nil || info.Size() == 0
}

func (d *database) awaitTable(log string) {
	for !d.folder.isSpent(log) && d.stuck.Err() == nil {
		time.Sleep(pollInterval)
	}
}

func chunkKey(number uint64) []byte { return binary.BigEndian.AppendUint64(nil, number) }

// failure returns what has stopped the database for good, if anything has.
func (d *database) failure() error { return cmp.Or(d.broken, context.Cause(d.stuck)) }

// takeTurn keeps other sessions from large writes, if the disk is nearly full,
// until end is called and the table being written is done.
func (d *database) takeTurn() (end func()) {
	if d.space.require(string(d.folder), roomy) == nil {
		return func() {}
	}
	unlock := d.folder.lockStore()
	return func() {
		d.settling.Wait()
		unlock()
	}
}

// commit stores one encoded chunk, durably, if there is room for the remaining
// bytes of its record.
func (d *database) commit(number uint64, value []byte, remaining int) error {
	if err := d.failure(); err != nil {
		return err
	}
	if len(value) > bulky || d.logged >= logSize {
		defer d.takeTurn()()
	}
	if err := d.space.require(string(d.folder), reserve+remaining); err != nil {
		return err
	}
	txn := d.badger.NewTransactionAt(number, true)
	defer txn.Discard()
	err := txn.Set(chunkKey(number), value)
	if err == nil {
		err = txn.CommitAt(number, nil)
	}
	if err == nil && d.folder.has(d.nextLog) {
		err = d.adoptLog()
	}
	d.logged, d.broken = d.logged+len(value)+entryOverhead, err
	return err
}

// adoptLog does what Badger leaves undone when it starts a new log: it syncs the
// folder, and makes the log and the coming table private.
func (d *database) adoptLog() error {
	d.settling.Wait()
	full := logName(d.log)
	d.advanceLog()
	d.settling.Go(func() {
		d.awaitTable(full)
		_ = d.folder.restrict() // close does it again, and reports
	})
	return errors.Join(os.Chmod(d.folder.path(logName(d.log)), privateFile), syncFolder(string(d.folder)))
}

// read returns about batchSize bytes of encoded chunks, from first to at most
// last. It returns none once the database is closed or unreadable.
func (d *database) read(first, last uint64) (chunks []byte) {
	d.closing.RLock()
	defer d.closing.RUnlock()
	if d.badger == nil {
		return nil
	}
	_ = recovered(func() error { // the reader turns to the files, which name the damage
		txn := d.badger.NewTransactionAt(last, false)
		defer txn.Discard()
		// SinceTs leaves out every table that ends before first.
		items := txn.NewIterator(badger.IteratorOptions{SinceTs: first - 1})
		defer items.Close()
		for items.Seek(chunkKey(first)); items.Valid() && len(chunks) < batchSize; items.Next() {
			if err := items.Item().Value(func(value []byte) error { chunks = append(chunks, value...); return nil }); err != nil {
				return err
			}
		}
		return nil
	})
	return chunks
}

// close turns the last log into a table and then calls release. With no room for
// a table, it leaves the log as a crash would, which loses nothing; Badger has no
// way to close without writing, so its memory is not given back.
func (d *database) close(release func() error) error {
	d.settling.Wait()
	d.closing.Lock()
	db := d.badger
	d.badger = nil
	d.closing.Unlock()
	defer d.takeTurn()()
	if d.stuck.Err() == nil && d.space.require(string(d.folder), chunkSize+d.logged) != nil {
		return release()
	}
	closed := make(chan error, 1)
	go func() {
		// Until Badger stops it may write, so no other writer can be let in.
		closed <- errors.Join(db.Close(), d.folder.removeFiles(isScratchFile), d.folder.restrict(), release())
	}()
	select {
	case err := <-closed:
		return err
	case <-d.stuck.Done():
		return context.Cause(d.stuck)
	}
}

// flushWatcher is a silent logger. The log is the only place where Badger tells
// that it cannot write a table.
type flushWatcher struct{ fail context.CancelCauseFunc }

func (w flushWatcher) Errorf(format string, args ...any) {
	if cause, ok := strings.CutPrefix(fmt.Sprintf(format, args...), "error flushing memtable to disk: "); ok {
		w.fail(fmt.Errorf("cannot write a table: %s", strings.TrimSuffix(cause, ", retrying")))
	}
}

func (flushWatcher) Warningf(string, ...any) {}
func (flushWatcher) Infof(string, ...any)    {}
func (flushWatcher) Debugf(string, ...any)   {}
