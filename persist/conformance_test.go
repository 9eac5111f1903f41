package persist_test

import (
	"context"
	"iter"
	"testing"

	"github.com/rigdeck/rigdeck/core/identity"
	"github.com/rigdeck/rigdeck/core/session/journal"
	"github.com/rigdeck/rigdeck/persist"
	"github.com/rigdeck/rigdeck/persist/storetest"
)

func TestMemoryConforms(t *testing.T) {
	storetest.Run(t, func(*testing.T) journal.Store { return persist.Memory() })
}

func TestDiskConforms(t *testing.T) {
	storetest.Run(t, func(t *testing.T) journal.Store { return open(t, shortDir(t)) })
}

// followed writes through one store and reads through another, as a second
// terminal does.
type followed struct {
	journal.Store
	follower journal.Store
}

func (f followed) Read(ctx context.Context, id identity.SessionID, from journal.Seq) iter.Seq2[journal.Record, error] {
	return f.follower.Read(ctx, id, from)
}

func TestFollowerConforms(t *testing.T) {
	storetest.Run(t, func(t *testing.T) journal.Store {
		dir := shortDir(t)
		return followed{open(t, dir), open(t, dir)}
	})
}

func TestFollowerConformsWhereThePathIsTooLongForASocket(t *testing.T) {
	storetest.Run(t, func(t *testing.T) journal.Store {
		dir := longDir(t)
		return followed{open(t, dir), open(t, dir)}
	})
}
