package persist_test

import (
	"encoding/binary"
	"fmt"
	"testing"
	"time"

	"github.com/dgraph-io/badger/v4"

	"github.com/rigdeck/rigdeck/core/identity"
	"github.com/rigdeck/rigdeck/core/session/journal"
	"github.com/rigdeck/rigdeck/persist"
)

// BenchmarkAppend takes turns with a bare synced commit, so that both meet the
// same disk. of-bare is Append's share of the bare rate.
func BenchmarkAppend(b *testing.B) {
	db, err := badger.Open(persist.BadgerOptions(b.TempDir()))
	must(b, err)
	defer func() { must(b, db.Close()) }()
	writer, next := create(b, open(b, shortDir(b)), id, 1, 10), record(1, 500)
	var ours, bare time.Duration
	for b.Loop() {
		next.Last++
		start := time.Now()
		must(b, writer.Append(next))
		between := time.Now()
		must(b, db.Update(func(txn *badger.Txn) error {
			return txn.Set(binary.BigEndian.AppendUint64(nil, uint64(next.Last)), next.Data)
		}))
		ours, bare = ours+between.Sub(start), bare+time.Since(between)
	}
	b.ReportMetric(float64(ours)/float64(b.N), "ns/op")
	b.ReportMetric(float64(bare)/float64(ours), "of-bare")
}

func BenchmarkSmallSession(b *testing.B) {
	store := open(b, shortDir(b))
	for b.Loop() {
		must(b, create(b, store, identity.NewSessionID(), 4, 500).Close())
	}
}

func BenchmarkLargeRecord(b *testing.B) {
	for _, megabytes := range []int{20, 200} {
		store, large := open(b, shortDir(b)), record(1, megabytes<<20)
		b.Run(fmt.Sprintf("write/%dMB", megabytes), func(b *testing.B) {
			for b.Loop() {
				_ = store.Remove(b.Context(), id)
				writer, err := store.Create(b.Context(), journal.Header{ID: id}, large)
				must(b, err)
				must(b, writer.Close())
			}
		})
		b.Run(fmt.Sprintf("read/%dMB", megabytes), func(b *testing.B) { benchmarkRead(b, store, 1) })
	}
}

func BenchmarkReadLastRecord(b *testing.B) {
	for _, count := range []journal.Seq{200, 2000} {
		dir := shortDir(b)
		store := open(b, dir)
		writer := create(b, store, id, count, 100<<10)
		must(b, writer.Append(record(count+1, 500)))
		run := func(who string, store persist.Store) {
			b.Run(fmt.Sprintf("%s/%dMB", who, count/10), func(b *testing.B) { benchmarkRead(b, store, count+1) })
		}
		run("owner", store)
		run("follower", open(b, dir))
		must(b, writer.Close())
		run("closed", store)
	}
}

func benchmarkRead(b *testing.B, store persist.Store, from journal.Seq) {
	for b.Loop() {
		for _, err := range store.Read(b.Context(), id, from) {
			must(b, err)
		}
	}
}

func BenchmarkListThousand(b *testing.B) {
	store := open(b, shortDir(b))
	for range 1000 {
		must(b, create(b, store, identity.NewSessionID(), 1, 500).Close())
	}
	for b.Loop() {
		list(b, store)
	}
}
