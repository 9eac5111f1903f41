package host

import (
	"context"
	"errors"
	"time"

	"github.com/rigdeck/rigdeck/core/session/journal"
)

// follow is the place of a read-only host in a journal that another process writes.
type follow struct {
	on   bool
	last journal.Seq
	// wait is the time until the next look.
	wait time.Duration
}

const pollEvery = 250 * time.Millisecond

func (h *Host) catchUp(wall time.Duration) {
	if h.follow.wait -= wall; !h.follow.on || h.follow.wait > 0 {
		return
	}
	began, last := time.Now(), h.follow.last
	h.read(h.waiting)
	// A journal with no owner to ask takes longer to read, so it is looked at less often.
	if h.follow.wait = pollEvery; h.follow.last == last {
		h.follow.wait = max(pollEvery, 20*time.Since(began))
	}
}

func (h *Host) read(ctx context.Context) {
	var events []journal.Event
	h.status.Err = nil
	for event, err := range journal.Read(ctx, h.env.Store, h.ID, h.follow.last+1) {
		if h.status.Err = err; err == nil {
			events, h.follow.last = append(events, event), event.Seq
		}
	}
	h.follow.on = h.follow.on && !errors.Is(h.status.Err, journal.SessionJournalDamaged)
	h.updates.commit(events)
}
