package pane

import (
	"github.com/rigdeck/rigdeck/core/session/trace"
	"github.com/rigdeck/rigdeck/core/session/view"
	"github.com/rigdeck/rigdeck/tui/internal/ink"
	"github.com/rigdeck/rigdeck/tui/internal/tape"
)

// waitsOn says what a loop waits for, and since how long.
func (s Scene) waitsOn(l *view.Loop) ink.Line {
	doing := s.Tape.Lane(l).Doing(s.State.Seq)
	if l.HeldBack() {
		return ink.Plain.Of("its parent's write")
	}
	var what ink.Line
	switch doing.Activity {
	case tape.Approval:
		what = ink.Warn.Of("your approval")
	case tape.Model:
		what = s.modelCall(l)
	case tape.Slot:
		what = ink.Warn.Of("a model slot")
	case tape.Tool, tape.Children:
		what = awaited(l, doing)
	case tape.Idle:
		if doing.Awaited > 0 {
			return ink.Faint.Of(trace.Count(doing.Awaited, "response") + " to come")
		}
		fallthrough
	default:
		return nil
	}
	return ink.Join(what, ink.Faint.Of(" "+ink.Lapse(s.Now-doing.Since)))
}

func (s Scene) modelCall(l *view.Loop) ink.Line {
	switch draft := s.Drafts[l.ID]; {
	case draft.Retry != "":
		return ink.Warn.Of("↻ " + draft.Retry)
	case draft.Text != "":
		return ink.Busy.Of("model, streaming")
	case s.ByHand:
		return ink.Warn.Of("you, as model")
	case s.Stalled:
		return ink.Bad.Of("a hung model")
	}
	return ink.Plain.Of("model")
}

func awaited(l *view.Loop, doing tape.Stretch) ink.Line {
	if doing.Call >= len(l.Calls) {
		return ink.Plain.Of(trace.Count(doing.Awaited, "hand-back"))
	}
	switch call := &l.Calls[doing.Call]; {
	case call.Waits == nil:
		return ink.Plain.Of(call.Name)
	case doing.Awaited > 1:
		return ink.Plain.Printf("%s +%d", call.Waits.To.ID.Short(), doing.Awaited-1)
	default:
		return ink.Plain.Of(string(call.Waits.To.ID.Short()))
	}
}

// troubles counts a loop's refusals, failures and timeouts so far.
func (s Scene) troubles(l *view.Loop) int { return len(s.Tape.Lane(l).TroublesUpTo(s.State.Seq)) }

// NeedsAttention reports whether a loop has had trouble, or cannot go on as it is.
func (s Scene) NeedsAttention(l *view.Loop) bool { return s.stuck(l) || s.troubles(l) > 0 }

func (s Scene) stuck(l *view.Loop) bool {
	activity := s.Tape.Lane(l).Doing(s.State.Seq).Activity
	return activity == tape.Approval || s.Stalled && (activity == tape.Model || activity == tape.Tool) || s.Drafts[l.ID].Retry != ""
}

// Concern says why a loop needs attention.
func (s Scene) Concern(l *view.Loop) ink.Line {
	if s.stuck(l) {
		return ink.Join(ink.Plain.Of("waits on "), s.waitsOn(l))
	}
	troubles := s.Tape.Lane(l).TroublesUpTo(s.State.Seq)
	last := troubles[len(troubles)-1]
	told := s.Tape.Describe(s.Tape.Telling(last.Seq))
	return ink.Bad.Printf("at %s: %s %s", ink.Lapse(last.At), told.Word, told.Detail)
}

// Find returns the next loop after the selected one that is wanted, going round the
// tree and ending with the selected loop itself. It returns nil if there is none.
func (s Scene) Find(wanted func(*view.Loop) bool) *view.Loop {
	var whole outline
	for l := s.Selected; ; {
		if l = whole.next(s, l); l == nil {
			l = s.State.Primers()[0]
		}
		if wanted(l) {
			return l
		} else if l == s.Selected {
			return nil
		}
	}
}

// Neighbour returns the loop that many rows below the selected one.
func (s Scene) Neighbour(rows int) *view.Loop { return new(outline).move(s, rows) }
