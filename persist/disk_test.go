package persist_test

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/rigdeck/rigdeck/core/identity"
	"github.com/rigdeck/rigdeck/core/session/journal"
	"github.com/rigdeck/rigdeck/persist"
)

func TestNothingIsMadeUntilASessionIs(t *testing.T) {
	parent := shortDir(t)
	store := open(t, filepath.Join(parent, "new", "store"))
	_, err := readFrom(t, store, 1)
	expectError(t, err, journal.SessionNotFound)
	if infos, files := list(t, store), stamps(t, parent); len(infos) != 0 || len(files) != 1 {
		t.Fatalf("found sessions %v and files %v", infos, files)
	}
	create(t, store, id, 1, 10)
	expectRecords(t, store, 1)
}

func TestAFileCannotBeAStore(t *testing.T) {
	file := filepath.Join(shortDir(t), "notes")
	must(t, os.WriteFile(file, nil, 0o600))
	for _, dir := range []string{file, filepath.Join(file, "store")} {
		_, err := persist.Open(dir)
		expectError(t, err, nil, file+" is a file")
	}
}

func TestAnIDCannotLeaveTheStore(t *testing.T) {
	parent := shortDir(t)
	must(t, create(t, open(t, parent), id, 1, 10).Close())
	before := stamps(t, parent)
	store := open(t, filepath.Join(parent, "inner"))
	for _, bad := range []identity.SessionID{"", ".", "..", "../" + id, `..\` + id, "a/b", "a\x00", "a\n", identity.SessionID(filepath.Join(parent, id))} {
		_, err := store.Create(t.Context(), journal.Header{ID: bad}, record(1, 10))
		expectError(t, err, nil, "cannot be a session id")
		_, err = store.Open(t.Context(), bad)
		expectError(t, err, journal.SessionNotFound)
		expectError(t, store.Remove(t.Context(), bad), journal.SessionNotFound)
	}
	if !maps.Equal(before, stamps(t, parent)) {
		t.Error("files changed")
	}
}

func TestForeignFilesAreIgnoredAndKept(t *testing.T) {
	dir := shortDir(t)
	store := open(t, dir)
	must(t, create(t, store, id, 1, 10).Close())
	must(t, os.Mkdir(filepath.Join(dir, "photos"), 0o700))
	foreign := []string{"notes", "photos/session.json", id + "/notes.txt"}
	for _, name := range foreign {
		must(t, os.WriteFile(filepath.Join(dir, name), []byte("{}"), 0o600))
	}
	carryOn(t, store, 1)
	must(t, store.Remove(t.Context(), id))
	for _, name := range []identity.SessionID{"notes", "photos", id} {
		expectError(t, store.Remove(t.Context(), name), journal.SessionNotFound)
	}
	if infos := list(t, store); len(infos) != 0 {
		t.Errorf("listed %+v", infos)
	}
	for _, name := range foreign {
		_, err := os.Stat(filepath.Join(dir, name))
		must(t, err)
	}
}

func TestAClosedSessionIsSmallAndReadingChangesNothing(t *testing.T) {
	dir := shortDir(t)
	store := open(t, dir)
	must(t, create(t, store, id, 4, 200).Close())
	var size int64
	walk(t, dir, func(_ string, info fs.FileInfo) {
		if !info.IsDir() {
			size += info.Size()
		}
	})
	before := stamps(t, dir)
	expectRecords(t, store, 4)
	list(t, store)
	if after := stamps(t, dir); size > 2000 || !maps.Equal(before, after) {
		t.Errorf("%d bytes in %v, and after reading %v", size, before, after)
	}
}

func TestANewerFormatIsRefusedUntouched(t *testing.T) {
	dir := shortDir(t)
	store := open(t, dir)
	must(t, create(t, store, id, 2, 10).Close())
	must(t, os.WriteFile(filepath.Join(dir, id, "session.json"), []byte(`{"format": 99, "title": ["new"]}`), 0o600))
	before := stamps(t, dir)
	_, err := store.Open(t.Context(), id)
	expectError(t, err, journal.SessionFormatTooNew, "99")
	_, err = readFrom(t, store, 1)
	expectError(t, err, journal.SessionFormatTooNew, "99")
	if infos := list(t, store); len(infos) != 1 || infos[0].Problem != err.Error() {
		t.Errorf("listed %+v", infos)
	}
	if !maps.Equal(before, stamps(t, dir)) {
		t.Error("files changed")
	}
}

func TestReadersAndListsNeverMakeAWriterFail(t *testing.T) {
	dir := shortDir(t)
	store, other := open(t, dir), open(t, dir)
	must(t, create(t, store, id, 1, 10).Close())
	done := make(chan struct{})
	var readers sync.WaitGroup
	defer readers.Wait()
	defer close(done)
	for range 2 {
		readers.Go(func() {
			for {
				infos, _ := other.List(t.Context())
				if _, err := readFrom(t, other, 1); err != nil || len(infos) != 1 || infos[0].Problem != "" {
					t.Errorf("listed %+v, and read with error %v", infos, err)
					return
				}
				select {
				case <-done:
					return
				default:
				}
			}
		})
	}
	for count := range journal.Seq(20) {
		carryOn(t, store, count+1)
	}
}

func TestALateReadOfALongJournalStartsInTheRightTable(t *testing.T) {
	store := open(t, shortDir(t))
	const count = 20
	must(t, create(t, store, id, count, 700<<10).Close())
	for from := journal.Seq(2); from <= count+1; from++ {
		if last, err := readFrom(t, store, from); last != count || err != nil {
			t.Fatalf("from %d, read up to %d with error %v", from, last, err)
		}
	}
}
