package session

import (
	"context"
	"fmt"

	"github.com/rigdeck/rigdeck/core/identity"
	"github.com/rigdeck/rigdeck/core/internal/driver"
	"github.com/rigdeck/rigdeck/core/internal/machine"
	"github.com/rigdeck/rigdeck/core/session/journal"
	"github.com/rigdeck/rigdeck/core/session/view"
)

// Verify checks a saved session more strictly than loading it does: each event against
// the rules, and then the state that they end in. It returns the position up to which
// the journal is sound, which after SessionJournalDamaged is where to Fork it, or zero.
func Verify(ctx context.Context, store Store, id identity.SessionID) (sound journal.Seq, err error) {
	state := new(view.State)
	for event, err := range journal.Read(ctx, store, id, 1) {
		if err == nil {
			err = machine.Verify(state, event)
		}
		if err != nil {
			return sound, journal.StoreFailed("read the journal", err)
		}
		if event.Final {
			sound = event.Seq
		}
	}
	if sound == 0 {
		return 0, journal.NoEvents()
	}
	if err := driver.Audit(state); err != nil {
		return 0, err
	}
	return sound, nil
}

// Branch says where a fork leaves its session, and how it differs.
type Branch struct {
	From identity.SessionID
	// At is the last event to keep, or zero for all. The rest of the decision that
	// it is part of is kept too, since a session cannot go on from half of one.
	At journal.Seq
	// Limits holds the limits to change; its zero fields stay as they were.
	Limits journal.Limits
}

// Fork saves the first part of a journal as a new session, all or nothing, and
// returns its id and the position of the last event kept. It reads no further
// than that, so it also rescues the sound part of a damaged journal.
func Fork(ctx context.Context, store Store, branch Branch) (identity.SessionID, journal.Seq, error) {
	var events []journal.Event
	state, err := view.Fold(func(yield func(Event, error) bool) {
		for event, err := range journal.Read(ctx, store, branch.From, 1) {
			if !yield(event, err) || branch.At != 0 && event.Seq >= branch.At && event.Final {
				return
			}
		}
	}, func(event Event) { events = append(events, event) })
	if err != nil {
		return "", 0, err
	}
	kept := state.Seq
	if branch.At < 0 || branch.At > kept {
		return "", 0, &journal.SessionError{
			Kind: journal.SessionInvalidRequest, Detail: fmt.Sprintf("session %s has events 1 to %d, not %d", branch.From, kept, branch.At),
		}
	}
	m := machine.New(state, nil) // a fork cancels nothing
	if refusal := m.Fork(branch.From, branch.Limits); refusal != nil {
		return "", 0, refusal
	}
	header := journal.Header{ID: identity.NewSessionID(), Title: state.Title}
	writer, err := driver.Save(ctx, store, header, append(events, m.Take().Events...), state)
	if err != nil {
		return "", 0, err
	}
	return header.ID, kept, journal.StoreFailed("close the journal", writer.Close())
}
