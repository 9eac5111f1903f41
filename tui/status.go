package tui

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/rigdeck/rigdeck/core/session/trace"
	"github.com/rigdeck/rigdeck/core/session/view"
	"github.com/rigdeck/rigdeck/internal/plain"
	"github.com/rigdeck/rigdeck/tui/internal/ink"
	"github.com/rigdeck/rigdeck/tui/internal/pane"
)

// transport returns the right end of the header: how the session is going, its
// clock and its id.
func (b *bench) transport() ink.Line {
	line := ink.Join(ink.Gap(1), b.badge())
	if b.status.Live || !b.status.Watched.IsZero() && b.tape.State().Live {
		line = ink.Join(ink.Gap(1), (ink.Bad | ink.Inverse).Of(" LIVE "), line)
	}
	return ink.Join(line, ink.Plain.Of(ink.Lapse(b.scene().Now)).FitRight(7), ink.Faint.Of("  "+string(b.host.ID)+" "))
}

func (b *bench) badge() ink.Line {
	switch state, status := b.tape.State(), b.status; {
	case b.tape.Rewound():
		return (ink.Past | ink.Inverse).Printf(" ◀ PAST %d/%d ", state.Seq, b.tape.Last())
	case status.Err != nil:
		return ink.Bad.Of("✗ stopped")
	case status.Closing:
		return ink.Warn.Of("◐ draining")
	case status.ReadOnly != "":
		return ink.Past.Of("○ read-only")
	case status.Paused:
		return (ink.Warn | ink.Inverse).Of(" ‖ paused ")
	case status.Rushing:
		return ink.Busy.Of("▶▶ to trouble")
	case !status.Settled && status.Live:
		return ink.Busy.Of("▶ running")
	case !status.Settled:
		return ink.Busy.Of("▶ playing " + status.Speed.String())
	case state.Verdict != nil && state.Verdict.Failure != "":
		return ink.Bad.Of("✗ failed")
	case state.Verdict != nil && !state.Verdict.TakenOver && len(state.Played) > 0:
		return ink.Good.Of("✓ passed")
	}
	return ink.Plain.Of("● by hand")
}

// statusLine says where the session stands, or what it needs of the user.
func (b *bench) statusLine() ink.Line {
	scene := b.scene()
	switch state := scene.State; {
	case b.tape.Rewound():
		told := b.tape.Describe(b.tape.Telling(state.Seq))
		return ink.Past.Printf("◀ %s  %s", trace.Clock(state.Now), words(told.Loop, told.Word, told.Detail))
	case b.status.ReadOnly != "":
		return ink.Past.Of("Read-only: " + b.status.ReadOnly)
	case scene.ByHand && state.InFlight > 0:
		return ink.Warn.Printf("You are the model. Press m to answer (%s open).", trace.Count(state.InFlight, "call"))
	case len(scene.Drafts) > 0:
		return draftLine(scene)
	case len(state.Played) > 0 && scene.Scenario != nil && (state.Verdict == nil || state.Verdict.Failure != ""):
		return ink.Join(ink.Faint.Printf("step %d/%d ", len(state.Played), len(scene.Scenario.Steps)), scene.StepLine(len(state.Played)-1))
	case len(state.Replies) > 0:
		return lastReply(state)
	case len(state.Messages) == 0 && state.Verdict != nil:
		return ink.Faint.Of("Press t to talk to " + string(state.Primers()[0].ID) + ", or s to start a child for it.")
	}
	return nil
}

// draftLine shows the newest words of one model call: the selected loop's, if it has any.
func draftLine(scene pane.Scene) ink.Line {
	id := scene.Selected.ID
	if _, drafting := scene.Drafts[id]; !drafting {
		id = slices.Min(slices.Collect(maps.Keys(scene.Drafts)))
	}
	draft := scene.Drafts[id]
	if draft.Retry != "" {
		return ink.Warn.Printf("↻ %s: %s", id.Short(), draft.Retry)
	}
	const shown = 48
	tail := []rune(strings.ToValidUTF8(draft.Text[max(len(draft.Text)-4*shown, 0):], ""))
	return ink.Join(ink.Warn.Printf("%s, provisional: ", id.Short()), ink.Faint.Of("…"+string(tail[max(len(tail)-shown, 0):])))
}

func lastReply(state *view.State) ink.Line {
	reply := state.Replies[len(state.Replies)-1]
	if reply.Text == "" {
		return ink.Faint.Of(words(string(reply.Loop)+":", string(reply.Response), reply.Cause))
	}
	return ink.Join(ink.Faint.Of(string(reply.Loop)+": "), ink.Plain.Of(words(strings.Fields(beginning(reply.Text))...)))
}

func (b *bench) drainLine(grace time.Duration) ink.Line {
	if state := b.tape.State(); b.status.Live && !state.Idle() {
		return ink.Warn.Printf("Draining for up to %s: %s at work, %s pending.",
			grace, trace.Count(state.Turns, "loop"), trace.Count(state.Pending, "message"))
	}
	return ink.Faint.Of("Closing…")
}

// beginning returns more of a text than any few rows can show.
func beginning(text string) string { return plain.Prefix(text, 4<<10) }

// words joins those of its arguments that are not empty.
func words(all ...string) string {
	return strings.Join(slices.DeleteFunc(all, func(word string) bool { return word == "" }), " ")
}
