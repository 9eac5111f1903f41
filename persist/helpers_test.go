package persist_test

import (
	"os"
	"testing"

	"github.com/rigdeck/rigdeck/persist"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// shortDir is t.TempDir with a path that leaves room for a socket.
func shortDir(t testing.TB) string {
	dir, err := os.MkdirTemp("", "store")
	must(t, err)
	t.Cleanup(func() { must(t, os.RemoveAll(dir)) })
	return dir
}

func open(t testing.TB, dir string) persist.Store {
	t.Helper()
	store, err := persist.Open(dir)
	must(t, err)
	t.Cleanup(func() { must(t, store.Close()) })
	return store
}
