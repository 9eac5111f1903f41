package view

import (
	"context"
	"iter"

	"github.com/rigdeck/rigdeck/core/identity"
	"github.com/rigdeck/rigdeck/core/session/journal"
)

// Load returns a saved session as it stands, whether or not it is running. visit, if
// not nil, sees each event once it has been applied.
func Load(ctx context.Context, store journal.Store, id identity.SessionID, visit func(journal.Event)) (*State, error) {
	return Fold(journal.Read(ctx, store, id, 1), visit)
}

// Fold is Load for events from anywhere, which start with a session's first.
func Fold(events iter.Seq2[journal.Event, error], visit func(journal.Event)) (*State, error) {
	s := new(State)
	for event, err := range events {
		if err != nil {
			return nil, journal.StoreFailed("read the journal", err)
		}
		if err := s.Apply(event); err != nil {
			return nil, err
		}
		if visit != nil {
			visit(event)
		}
	}
	if s.Seq == 0 {
		return nil, journal.NoEvents()
	}
	return s, nil
}
