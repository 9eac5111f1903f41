package pane

import (
	"github.com/rigdeck/rigdeck/core/loop"
	"github.com/rigdeck/rigdeck/core/session/journal"
	"github.com/rigdeck/rigdeck/core/session/view"
	"github.com/rigdeck/rigdeck/tui/internal/ink"
)

// Every state is told by its word and a sign. Colour only repeats them.
var (
	stateWords = map[journal.LoopState]ink.Line{
		journal.LoopIdle:    ink.Faint.Of("○ idle"),
		journal.LoopWorking: ink.Busy.Of("● working"),
		journal.LoopWaiting: ink.Warn.Of("◐ waiting"),
		journal.LoopStopped: ink.Faint.Of("■ stopped"),
		journal.LoopFailed:  ink.Bad.Of("✗ failed"),
	}
	responseWords = map[journal.Response]ink.Line{
		journal.ResponsePending:     ink.Warn.Of("… pending"),
		journal.ResponseCompleted:   ink.Good.Of("✓ completed"),
		journal.ResponseFailed:      ink.Bad.Of("✗ failed"),
		journal.ResponseInterrupted: ink.Past.Of("■ interrupted"),
		journal.ResponseTimedOut:    ink.Bad.Of("✗ timed_out"),
		journal.ResponseNone:        ink.Faint.Of("- none"),
	}
	deliveryTones = map[journal.Delivery]ink.Tone{
		journal.DeliveryAccepted:  ink.Busy,
		journal.DeliveryQueued:    ink.Warn,
		journal.DeliveryWithdrawn: ink.Past,
		journal.DeliveryRejected:  ink.Bad,
	}
	permissionTones = map[loop.Permission]ink.Tone{loop.Allow: ink.Good, loop.Ask: ink.Warn, loop.Deny: ink.Bad}
)

func deliveryWord(delivery journal.Delivery) ink.Line {
	return deliveryTones[delivery].Of(string(delivery))
}

// shortName returns a loop's name among its siblings, with its mode.
func shortName(l *view.Loop) string {
	if l.Mode != "" {
		return string(l.ID.Short()) + " (" + string(l.Mode) + ")"
	}
	return string(l.ID.Short())
}

// fill says how near a limit is: by a tone, and by a word for those who see none.
func fill(used, limit int64) (ink.Tone, string) {
	switch {
	case limit == 0 || used == 0:
	case used >= limit:
		return ink.Bad, "full"
	case used >= limit-limit/4 || used == limit-1 && used > 1:
		return ink.Warn, "near"
	}
	return ink.Plain, ""
}

// ratio returns "2/3", or only what is used if there is no limit.
func ratio[N int | int64](used, limit N) ink.Line {
	if limit == 0 {
		return ink.Plain.Of(ink.Count(used))
	}
	tone, _ := fill(int64(used), int64(limit))
	return tone.Of(ink.Count(used) + "/" + ink.Count(limit))
}
