package session

import (
	"context"
	"errors"
	"iter"
	"sync"

	"github.com/rigdeck/rigdeck/core/session/journal"
)

// Events yields the session's events from position from (the first is 1), and
// then each new one as it is committed. It reads them from the journal, so a slow
// subscriber misses nothing and holds nobody up. It ends after the last event of
// a session that has shut down, or else with one error: ctx's, or the store's.
func (s *Session) Events(ctx context.Context, from journal.Seq) iter.Seq2[Event, error] {
	return func(yield func(Event, error) bool) {
		for next := max(from, 1); ; {
			last, err := s.awaitCommit(ctx, next)
			if err != nil {
				yield(Event{}, err)
			}
			if last < next || err != nil {
				return
			}
			for event, err := range journal.Read(ctx, s.store, s.ID(), next) {
				if !yield(event, err) || err != nil {
					return
				}
				// What lies beyond may be readable before it is durable.
				if next++; next > last {
					break
				}
			}
			if next <= last {
				yield(Event{}, journal.Damaged(next, errors.New("the store has lost a committed record")))
				return
			}
		}
	}
}

// awaitCommit returns the last durable position once it has reached wanted, or
// the session has stopped.
func (s *Session) awaitCommit(ctx context.Context, wanted journal.Seq) (journal.Seq, error) {
	for ctx.Err() == nil {
		last, moved := s.commits.watch()
		if last >= wanted {
			return last, nil
		}
		select {
		case <-moved:
		case <-ctx.Done():
		case <-s.stopped:
			if last, _ = s.commits.watch(); last >= wanted {
				return last, nil
			}
			return last, s.failure
		}
	}
	return 0, ctx.Err()
}

// commits tells subscribers how far the journal is durable.
type commits struct {
	mutex sync.Mutex
	last  journal.Seq
	moved chan struct{} // nil while nobody watches
}

func (c *commits) publish(last journal.Seq) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.last = last; c.moved != nil {
		close(c.moved)
		c.moved = nil
	}
}

func (c *commits) watch() (journal.Seq, <-chan struct{}) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.moved == nil {
		c.moved = make(chan struct{})
	}
	return c.last, c.moved
}
