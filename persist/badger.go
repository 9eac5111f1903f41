package persist

import (
	"encoding/binary"
	"fmt"
	"maps"
	"math"
	"os"
	"slices"

	"github.com/dgraph-io/badger/v4"
	"github.com/dgraph-io/badger/v4/options"
	"github.com/dgraph-io/badger/v4/table"
	"github.com/dgraph-io/ristretto/v2/z"

	"github.com/rigdeck/rigdeck/core/session/journal"
)

// logSize is how much Badger's log takes before it is rewritten as a table.
const logSize = 4 << 20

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

func chunkKey(number uint64) []byte { return binary.BigEndian.AppendUint64(nil, number) }

func putChunk(db *badger.DB, number uint64, value []byte) error {
	txn := db.NewTransactionAt(number, true)
	defer txn.Discard()
	if err := txn.Set(chunkKey(number), value); err != nil {
		return err
	}
	return txn.CommitAt(number, nil)
}

// eachValue visits the encoded chunks from number first to last, in one transaction.
func eachValue(db *badger.DB, first, last uint64, visit func(value []byte) error) error {
	// SinceTs leaves out every table that ends before first.
	return iterate(db, last, badger.IteratorOptions{SinceTs: first - 1}, chunkKey(first), visit)
}

// firstChunkOf returns the number of the chunk that follows all records before a position.
// It looks from the end, so that a late read does not cost the whole journal.
func firstChunkOf(db *badger.DB, position journal.Seq) (number uint64) {
	if position > 1 {
		// After an error, the search ends at the first chunk, and the read meets that error again.
		_ = iterate(db, math.MaxUint64, badger.IteratorOptions{Reverse: true}, nil, func(value []byte) error {
			if c, _, sound := firstChunk(value); sound && c.last < position {
				number = c.number
				return errEnough
			}
			return nil
		})
	}
	return number + 1
}

// iterate ends early, with no error, at a block that does not match its checksum.
func iterate(db *badger.DB, version uint64, how badger.IteratorOptions, from []byte, visit func([]byte) error) error {
	txn := db.NewTransactionAt(version, false)
	defer txn.Discard()
	items := txn.NewIterator(how)
	defer items.Close()
	err := recovered(func() error { items.Seek(from); return nil })
	for err == nil && items.Valid() {
		if err = items.Item().Value(visit); err == nil {
			err = recovered(func() error { items.Next(); return nil })
		}
	}
	return err
}

// recovered turns a panic, which is how Badger meets some damage, into errLost.
func recovered(run func() error) (err error) {
	defer func() {
		if recover() != nil {
			err = errLost
		}
	}()
	return run()
}

// listedTables returns the names of the tables that a folder's manifest lists.
func (f folder) listedTables() (names []string, err error) {
	file, err := os.Open(f.path(badger.ManifestFilename))
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // only read
	manifest, _, err := badger.ReplayManifestFile(file, 0, badgerOptions(string(f)))
	if err != nil {
		// Badger's own words advise changing its version, which would not help.
		return nil, fmt.Errorf("%s is damaged", badger.ManifestFilename)
	}
	for _, number := range slices.Sorted(maps.Keys(manifest.Tables)) {
		names = append(names, table.IDToFilename(number))
	}
	return names, nil
}

// checkTable has Badger check a table's index and, if whole is set, its blocks. Opening the
// database would meet the damage in a goroutine of Badger's, where a panic ends the process.
func (f folder) checkTable(name string, whole bool) error {
	if !f.has(name) {
		return fmt.Errorf("%s is missing", name)
	}
	damaged := fmt.Errorf("%s is cut short or does not match its checksums", name)
	file, err := os.Open(f.path(name))
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }() // only read
	mapped, err := z.OpenMmapFileUsing(file, 0, false)
	if err != nil {
		return damaged
	}
	defer func() { _ = z.Munmap(mapped.Data) }()
	if recovered(func() error {
		opened, err := table.OpenInMemoryTable(mapped.Data, 0, &table.Options{ChkMode: options.OnBlockRead})
		if err == nil && whole {
			err = opened.VerifyChecksum()
		}
		return err
	}) != nil {
		return damaged
	}
	return nil
}
