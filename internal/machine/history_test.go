package machine

import (
	"testing"

	"github.com/rigdeck/rigdeck/core/identity"
	"github.com/rigdeck/rigdeck/core/session/journal"
)

// The rules are tested through whole sessions, in package play and in scenarios/.

func TestHistoryReachesPositionsBeyondItsUndoWindow(t *testing.T) {
	m := New(new(State))
	m.Start(journal.SessionStarted{Rig: &journal.Rig{
		Primers: []identity.AgentName{"solo"}, Limits: journal.Limits{}.WithDefaults(),
		Loops: []journal.Definition{{Name: "solo", Modes: []journal.Mode{{}}}},
	}})
	for range 3 * undoWindow {
		m.Request(journal.Request{Action: journal.ActionSubmit, By: journal.ByUser, Target: "solo"}) // blank, so one refusal
	}
	var history History
	history.Append(m.Take().Events...)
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
