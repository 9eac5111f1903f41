package driver

import (
	"context"
	"errors"
	"iter"
	"slices"

	"github.com/rigdeck/rigdeck/core/identity"
	"github.com/rigdeck/rigdeck/core/session/journal"
)

// Scratch is the store of one session that nobody keeps. It holds the records only so
// that a restart in a scenario can read them back. It is for one goroutine.
type Scratch struct{ records []journal.Record }

// Create implements journal.Store.
func (s *Scratch) Create(_ context.Context, _ journal.Header, first journal.Record) (journal.Writer, error) {
	return s, s.Append(first)
}

// Open implements journal.Store.
func (s *Scratch) Open(context.Context, identity.SessionID) (journal.Writer, error) {
	return nil, errors.New("the session was not saved")
}

// Read implements journal.Store.
func (s *Scratch) Read(_ context.Context, _ identity.SessionID, from journal.Seq) iter.Seq2[journal.Record, error] {
	return func(yield func(journal.Record, error) bool) {
		for _, record := range s.records {
			if record.Last >= from && !yield(record, nil) {
				return
			}
		}
	}
}

// Append implements journal.Writer.
func (s *Scratch) Append(record journal.Record) error {
	s.records = append(s.records, journal.Record{Last: record.Last, Data: slices.Clone(record.Data)})
	return nil
}

// Close implements journal.Writer.
func (s *Scratch) Close() error { return nil }
