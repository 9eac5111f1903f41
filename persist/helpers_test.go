package persist_test

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rigdeck/rigdeck/core/identity"
	"github.com/rigdeck/rigdeck/core/session/journal"
	"github.com/rigdeck/rigdeck/persist"
)

// id is the session of a test that needs only one.
const id = "abc123"

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func expectError(t testing.TB, got, want error, words ...string) {
	t.Helper()
	if got == nil || want != nil && !errors.Is(got, want) {
		t.Fatalf("got error %v, want %v", got, want)
	}
	for _, word := range words {
		if !strings.Contains(got.Error(), word) {
			t.Fatalf("error %q does not say %q", got, word)
		}
	}
}

// shortDir is t.TempDir with a path that leaves room for a socket.
func shortDir(t testing.TB) string {
	dir, err := os.MkdirTemp("", "store")
	must(t, err)
	t.Cleanup(func() { must(t, os.RemoveAll(dir)) })
	return dir
}

func longDir(t testing.TB) string {
	return filepath.Join(shortDir(t), strings.Repeat("long ", 25)+"path")
}

func open(t testing.TB, dir string) persist.Store {
	t.Helper()
	store, err := persist.Open(dir)
	must(t, err)
	t.Cleanup(func() { must(t, store.Close()) })
	return store
}

// record returns a record of one event, whose bytes depend on its position.
func record(last journal.Seq, size int) journal.Record {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{byte(last), byte(last >> 8)}).Read(data)
	return journal.Record{Last: last, Data: data}
}

// create starts a session with count records of one size.
func create(t testing.TB, store persist.Store, id identity.SessionID, count journal.Seq, size int) journal.Writer {
	t.Helper()
	writer, err := store.Create(t.Context(), journal.Header{ID: id, Title: "about " + string(id)}, record(1, size))
	must(t, err)
	for last := journal.Seq(2); last <= count; last++ {
		must(t, writer.Append(record(last, size)))
	}
	return writer
}

// readFrom checks each record of the session, and returns the last sound position.
func readFrom(t testing.TB, store persist.Store, from journal.Seq) (journal.Seq, error) {
	t.Helper()
	last := from - 1
	for got, err := range store.Read(t.Context(), id, from) {
		if err != nil {
			return last, err
		}
		if last++; got.Last != last || !bytes.Equal(got.Data, record(last, len(got.Data)).Data) {
			return last, fmt.Errorf("record %d came back changed, as record %d", last, got.Last)
		}
	}
	return last, nil
}

func expectRecords(t testing.TB, store persist.Store, want journal.Seq) {
	t.Helper()
	if got, err := readFrom(t, store, 1); got != want || err != nil {
		t.Fatalf("read %d records and error %v, want %d records", got, err, want)
	}
}

// carryOn reopens a session of count records, and checks that it can grow.
func carryOn(t testing.TB, store persist.Store, count journal.Seq) {
	t.Helper()
	writer, err := store.Open(t.Context(), id)
	must(t, err)
	must(t, writer.Append(record(count+1, 50)))
	expectRecords(t, store, count+1)
	must(t, writer.Close())
	expectRecords(t, store, count+1)
}

func list(t testing.TB, store persist.Store) []persist.Info {
	t.Helper()
	infos, err := store.List(t.Context())
	must(t, err)
	return infos
}

// stamps returns the size and time of every file under dir.
func stamps(t testing.TB, dir string) map[string]string {
	t.Helper()
	found := map[string]string{}
	walk(t, dir, func(path string, info fs.FileInfo) { found[path] = fmt.Sprint(info.Size(), info.ModTime()) })
	return found
}

func walk(t testing.TB, dir string, visit func(path string, info fs.FileInfo)) {
	t.Helper()
	must(t, filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err == nil {
			visit(path, info)
		}
		return err
	}))
}
