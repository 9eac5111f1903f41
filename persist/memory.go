package persist

import (
	"cmp"
	"context"
	"iter"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/rigdeck/rigdeck/core/identity"
	"github.com/rigdeck/rigdeck/core/session/journal"
)

// Memory returns a store that lasts as long as the process.
func Memory() Store { return &memory{sessions: map[identity.SessionID]*memorySession{}} }

type memory struct {
	mutex    sync.Mutex
	sessions map[identity.SessionID]*memorySession
}

type memorySession struct {
	info    Info
	records []journal.Record
}

type memoryWriter struct {
	store   *memory
	session *memorySession // nil once closed
}

func (m *memory) Create(_ context.Context, header journal.Header, first journal.Record) (journal.Writer, error) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.sessions[header.ID] != nil {
		return nil, exists(header.ID)
	}
	now := time.Now()
	session := &memorySession{info: Info{ID: header.ID, Title: header.Title, Created: now, Updated: now}}
	session.append(first)
	m.sessions[header.ID] = session
	return m.claim(session), nil
}

func (m *memory) Open(_ context.Context, id identity.SessionID) (journal.Writer, error) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	session, err := m.unclaimed(id)
	if err != nil {
		return nil, err
	}
	return m.claim(session), nil
}

func (m *memory) claim(session *memorySession) journal.Writer {
	session.info.Running, session.info.PID = true, os.Getpid()
	return &memoryWriter{store: m, session: session}
}

func (m *memory) unclaimed(id identity.SessionID) (*memorySession, error) {
	session := m.sessions[id]
	switch {
	case session == nil:
		return nil, notFound(id)
	case session.info.Running:
		return nil, inUse(id, session.info.PID)
	}
	return session, nil
}

func (m *memory) Read(ctx context.Context, id identity.SessionID, from journal.Seq) iter.Seq2[journal.Record, error] {
	return func(yield func(journal.Record, error) bool) {
		records, err := m.records(id)
		if err != nil {
			yield(journal.Record{}, err)
			return
		}
		start, _ := slices.BinarySearchFunc(records, from, func(r journal.Record, seq journal.Seq) int { return cmp.Compare(r.Last, seq) })
		for _, record := range records[start:] {
			if err := ctx.Err(); !yield(record, err) || err != nil {
				return
			}
		}
	}
}

func (m *memory) records(id identity.SessionID) ([]journal.Record, error) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if session := m.sessions[id]; session != nil {
		return session.records, nil
	}
	return nil, notFound(id)
}

func (m *memory) List(context.Context) ([]Info, error) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	infos := make([]Info, 0, len(m.sessions))
	for _, session := range m.sessions {
		infos = append(infos, session.info)
	}
	slices.SortFunc(infos, newestFirst)
	return infos, nil
}

func (m *memory) Remove(_ context.Context, id identity.SessionID) error {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	_, err := m.unclaimed(id)
	if err == nil {
		delete(m.sessions, id)
	}
	return err
}

func (m *memory) Close() error { return nil }

func (s *memorySession) append(record journal.Record) {
	record.Data = slices.Clone(record.Data)
	s.records, s.info.Events, s.info.Standing = append(s.records, record), record.Last, record.Standing
}

func (w *memoryWriter) Append(record journal.Record) error {
	w.store.mutex.Lock()
	defer w.store.mutex.Unlock()
	if w.session == nil {
		return errClosed
	}
	w.session.append(record)
	return nil
}

func (w *memoryWriter) Close() error {
	w.store.mutex.Lock()
	defer w.store.mutex.Unlock()
	if w.session != nil {
		w.session.info.Running, w.session.info.PID, w.session.info.Updated = false, 0, time.Now()
		w.session = nil
	}
	return nil
}
