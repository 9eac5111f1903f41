package persist_test

import (
	"maps"
	"math"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/rigdeck/rigdeck/core/session/journal"
	"github.com/rigdeck/rigdeck/persist"
)

// fillAfter makes the disk look full once it has been asked that many times.
func fillAfter(store persist.Store, probes int) {
	persist.SetFreeSpace(store, func(string) (uint64, error) {
		if probes--; probes < 0 {
			return 9 << 20, nil // below the reserve, with room to close
		}
		return math.MaxUint64, nil
	})
}

func TestAFullDiskLeavesNoHalfMadeSession(t *testing.T) {
	for probes := range 6 {
		dir := shortDir(t)
		store := open(t, dir)
		fillAfter(store, probes)
		_, err := store.Create(t.Context(), journal.Header{ID: id}, record(1, 2<<20))
		expectError(t, err, syscall.ENOSPC, "the disk is full")
		if left, _ := os.ReadDir(dir); len(left) != 0 {
			t.Errorf("left %v", left)
		}
	}
}

func TestARecordThatDoesNotFitIsLeftOutWhole(t *testing.T) {
	store := open(t, shortDir(t))
	writer := create(t, store, id, 2, 10)
	fillAfter(store, 4)
	expectError(t, writer.Append(record(9, 2<<20)), syscall.ENOSPC, "the disk is full")
	expectRecords(t, store, 2)
	must(t, writer.Close())
	expectRecords(t, store, 2)
	_, err := store.Open(t.Context(), id)
	expectError(t, err, syscall.ENOSPC, "the disk is full")
	fillAfter(store, math.MaxInt)
	carryOn(t, store, 2)
}

func TestClosingWithNoRoomAtAllLosesNothing(t *testing.T) {
	dir := shortDir(t)
	start(t, "close when full", dir, 3).succeed()
	carryOn(t, open(t, dir), 3)
}

func TestOnATightDiskATableIsFinishedBeforeAppendReturns(t *testing.T) {
	dir := shortDir(t)
	store := open(t, dir)
	persist.SetFreeSpace(store, func(string) (uint64, error) { return 20 << 20, nil })
	writer := create(t, store, id, 1, 10)
	for last := journal.Seq(2); last < 30; last++ {
		must(t, writer.Append(record(last, 400<<10)))
		if logs, _ := filepath.Glob(filepath.Join(dir, id, "*.mem")); len(logs) > 1 && size(logs[0]) > 0 {
			t.Fatalf("%s is still to be written as a table", logs[0])
		}
	}
}

func size(path string) int64 {
	if info, err := os.Stat(path); err == nil {
		return info.Size()
	}
	return 0
}

func TestACrashedSessionIsReadUnchangedWithOrWithoutRoomForACopy(t *testing.T) {
	v, temporary := newVictim(t, true), t.TempDir()
	t.Setenv("TMPDIR", temporary)
	before := stamps(t, v.folder)
	for _, free := range []uint64{math.MaxUint64, 0} {
		persist.SetFreeSpace(v.store, func(string) (uint64, error) { return free, nil })
		expectRecords(t, v.store, victimRecords)
		if left, _ := os.ReadDir(temporary); len(left) > 0 || !maps.Equal(before, stamps(t, v.folder)) {
			t.Errorf("with %d bytes free, reading left %v or changed a file", free, left)
		}
	}
}
