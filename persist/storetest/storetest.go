// Package storetest checks that a journal.Store keeps the promises that sessions
// rely on.
package storetest

import (
	"bytes"
	"context"
	"errors"
	"iter"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/rigdeck/rigdeck/core/identity"
	"github.com/rigdeck/rigdeck/core/session/journal"
)

// Run tests a store. It calls open for an empty store in each subtest; use
// t.Cleanup there to close it.
func Run(t *testing.T, open func(t *testing.T) journal.Store) {
	for _, test := range []struct {
		name string
		run  func(subject)
	}{
		{"records come back in order from any position", readsFromAnyPosition},
		{"a reopened journal carries on", reopens},
		{"a record may be of any size", keepsAnySize},
		{"the caller may reuse its buffer", copiesData},
		{"sessions are kept apart", separatesSessions},
		{"an unknown session is not found", reportsUnknown},
		{"an id is created only once", refusesDuplicate},
		{"a second writer is refused", refusesSecondWriter},
		{"of racing writers one wins", admitsOneOfMany},
		{"a closed writer appends nothing", refusesAfterClose},
		{"a reader may stop early", stopsEarly},
		{"a canceled read ends with the context's error", honoursCancel},
		{"a slow reader holds nobody up and loses nothing", outlastsWriter},
		{"readers see every record appended before they began", followsWriter},
	} {
		t.Run(test.name, func(t *testing.T) { test.run(subject{T: t, store: open(t), id: identity.NewSessionID()}) })
	}
}

// subject is one session of the store under test.
type subject struct {
	*testing.T
	store journal.Store
	id    identity.SessionID
}

// record returns a record whose bytes depend on its position.
func record(last journal.Seq, size int) journal.Record {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{byte(last), byte(last >> 8)}).Read(data) // never fails
	return journal.Record{Last: last, Data: data}
}

// series returns small records of three events each.
func series(count int) []journal.Record {
	records := make([]journal.Record, count)
	for i := range records {
		records[i] = record(journal.Seq(3*i+3), 100+i)
	}
	return records
}

func (s subject) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s subject) create(records ...journal.Record) journal.Writer {
	s.Helper()
	writer, err := s.store.Create(s.Context(), journal.Header{ID: s.id, Title: s.Name()}, records[0])
	s.must(err)
	s.Cleanup(func() { _ = writer.Close() })
	s.append(writer, records[1:]...)
	return writer
}

func (s subject) append(writer journal.Writer, records ...journal.Record) {
	s.Helper()
	for _, record := range records {
		s.must(writer.Append(record))
	}
}

func (s subject) read(ctx context.Context, from journal.Seq) (records []journal.Record, err error) {
	for record, err := range s.store.Read(ctx, s.id, from) {
		if err != nil {
			return records, err
		}
		records = append(records, journal.Record{Last: record.Last, Data: bytes.Clone(record.Data)})
	}
	return records, nil
}

func (s subject) expect(from journal.Seq, want ...journal.Record) {
	s.Helper()
	got, err := s.read(s.Context(), from)
	s.must(err)
	s.compare(got, want)
}

func (s subject) compare(got, want []journal.Record) {
	s.Helper()
	if len(got) != len(want) {
		s.Errorf("read %d records, want %d", len(got), len(want))
		return
	}
	for i := range got {
		if got[i].Last != want[i].Last || !bytes.Equal(got[i].Data, want[i].Data) {
			s.Errorf("the record that ends at %d came back changed: it ends at %d and has %d of %d bytes",
				want[i].Last, got[i].Last, len(got[i].Data), len(want[i].Data))
		}
	}
}

func (s subject) expectError(got, want error) {
	s.Helper()
	if !errors.Is(got, want) {
		s.Errorf("got error %v, want %v", got, want)
	}
}

func readsFromAnyPosition(s subject) {
	records := series(5)
	check := func() {
		s.expect(0, records...)
		for from := range journal.Seq(15) {
			s.expect(from+1, records[from/3:]...)
		}
		s.expect(16)
		s.expect(1000)
	}
	writer := s.create(records...)
	check()
	s.must(writer.Close())
	check()
}

func reopens(s subject) {
	records := series(4)
	s.must(s.create(records[0]).Close())
	for i := 1; i < len(records); i++ {
		writer, err := s.store.Open(s.Context(), s.id)
		s.must(err)
		s.expect(1, records[:i]...)
		s.append(writer, records[i])
		s.expect(records[i].Last, records[i])
		s.must(writer.Close())
	}
	s.expect(1, records...)
}

func keepsAnySize(s subject) {
	records := []journal.Record{record(1, 5<<20), record(2, 1), record(3, 1<<20), record(4, 20<<20+1), record(5, 10)}
	writer := s.create(records...)
	s.expect(1, records...)
	s.must(writer.Close())
	s.expect(1, records...)
	s.expect(4, records[3:]...)
	s.expect(5, records[4])
}

func copiesData(s subject) {
	first, second := record(1, 100), record(2, 100)
	s.create(first, second)
	clear(first.Data)
	clear(second.Data)
	s.expect(1, record(1, 100), record(2, 100))
}

func separatesSessions(s subject) {
	other := subject{T: s.T, store: s.store, id: identity.NewSessionID()}
	writer := s.create(record(1, 10))
	other.create(record(2, 20), record(3, 30))
	s.append(writer, record(4, 40))
	s.expect(1, record(1, 10), record(4, 40))
	other.expect(1, record(2, 20), record(3, 30))
}

func reportsUnknown(s subject) {
	_, err := s.store.Open(s.Context(), s.id)
	s.expectError(err, journal.SessionNotFound)
	_, err = s.read(s.Context(), 1)
	s.expectError(err, journal.SessionNotFound)
}

func refusesDuplicate(s subject) {
	check := func() {
		if writer, err := s.store.Create(s.Context(), journal.Header{ID: s.id}, record(2, 20)); err == nil {
			s.Error("created the same session twice")
			s.must(writer.Close())
		}
		s.expect(1, record(1, 10))
	}
	writer := s.create(record(1, 10))
	check()
	s.must(writer.Close())
	check()
}

func refusesSecondWriter(s subject) {
	writer := s.create(record(1, 10))
	_, err := s.store.Open(s.Context(), s.id)
	s.expectError(err, journal.SessionInUse)
	s.append(writer, record(2, 20))
	s.expect(2, record(2, 20))
}

func admitsOneOfMany(s subject) {
	s.must(s.create(record(1, 10)).Close())
	winners := make(chan journal.Writer, 8)
	var racers sync.WaitGroup
	for range cap(winners) {
		racers.Go(func() {
			if writer, err := s.store.Open(s.Context(), s.id); err == nil {
				winners <- writer
			} else {
				s.expectError(err, journal.SessionInUse)
			}
		})
	}
	racers.Wait()
	close(winners)
	if len(winners) != 1 {
		s.Errorf("%d writers were open at once, want 1", len(winners))
	}
	for writer := range winners {
		s.must(writer.Close())
	}
}

func refusesAfterClose(s subject) {
	writer := s.create(record(1, 10))
	s.must(writer.Close())
	if writer.Append(record(2, 20)) == nil {
		s.Error("a closed writer took a record")
	}
	s.expect(1, record(1, 10))
}

func stopsEarly(s subject) {
	writer := s.create(series(3)...)
	for range 2 {
		calls := 0
		s.store.Read(s.Context(), s.id, 1)(func(journal.Record, error) bool { calls++; return false })
		if calls != 1 {
			s.Errorf("yield was called %d times though it returned false", calls)
		}
		_ = writer.Close()
	}
}

func honoursCancel(s subject) {
	s.create(series(3)...)
	ctx, cancel := context.WithCancel(s.Context())
	cancel()
	_, err := s.read(ctx, 1)
	s.expectError(err, context.Canceled)
}

func outlastsWriter(s subject) {
	records := []journal.Record{record(1, 2<<20), record(2, 2<<20), record(3, 2<<20)}
	writer := s.create(records...)
	next, stop := iter.Pull2(s.store.Read(s.Context(), s.id, 1))
	defer stop()
	for _, want := range records {
		got, err, _ := next()
		s.must(err)
		s.compare([]journal.Record{got}, []journal.Record{want})
		// With the reader stuck in yield, the journal grows and changes hands.
		s.append(writer, record(want.Last+10, 10))
		s.must(writer.Close())
		writer, err = s.store.Open(s.Context(), s.id)
		s.must(err)
	}
	s.must(writer.Close())
}

func followsWriter(s subject) {
	records := series(100)
	writer := s.create(records[0])
	var appended atomic.Int64
	appended.Store(1)
	var readers sync.WaitGroup
	defer readers.Wait()
	ctx, stop := context.WithCancel(s.Context())
	defer stop()
	for range 2 {
		readers.Go(func() {
			for have := 0; ctx.Err() == nil; {
				least := int(appended.Load())
				got, err := s.read(s.Context(), journal.Seq(3*have+1))
				if err != nil || have+len(got) < least || have+len(got) > len(records) {
					s.Errorf("read up to record %d when %d had been appended: error %v", have+len(got), least, err)
					return
				}
				s.compare(got, records[have:have+len(got)])
				have += len(got)
			}
		})
	}
	for _, record := range records[1:] {
		s.append(writer, record)
		appended.Add(1)
	}
	s.must(writer.Close())
}
