package view

import (
	"testing"

	"github.com/rigdeck/rigdeck/core/identity"
	"github.com/rigdeck/rigdeck/core/loop"
	"github.com/rigdeck/rigdeck/core/session/journal"
)

func TestHistoryReachesPositionsBeyondItsUndoWindow(t *testing.T) {
	var history History
	history.Append(journal.Event{Seq: 1, Body: &journal.SessionStarted{Rig: &journal.Rig{
		Primers: []identity.AgentName{"solo"}, Loops: []journal.Definition{{Settings: loop.Settings{Name: "solo"}, Modes: []journal.Mode{{}}}},
	}}})
	for range 3 * undoWindow {
		history.Append(journal.Event{Seq: history.Last() + 1, Body: &journal.RequestRefused{Error: &journal.SessionError{Kind: journal.SessionInvalidRequest}}})
	}
	const window = journal.Seq(undoWindow)
	for _, target := range []journal.Seq{window, 2 * window, 3 * window, 2*window + 1, 2 * window, 2*window - 1, 1, 3 * window, 3*window - 1} {
		if err := history.Seek(target); err != nil {
			t.Fatal(err)
		}
		if s := history.State(); s.Seq != target || s.Refused(journal.SessionInvalidRequest) != int(target-1) || len(history.marks) > 2*undoWindow {
			t.Fatalf("sought %d: at %d, with %d refusals and %d undoable events", target, s.Seq, len(s.Refusals), len(history.marks))
		}
	}
}
