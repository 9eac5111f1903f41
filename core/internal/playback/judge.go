package playback

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/rigdeck/rigdeck/core/internal/machine"
	"github.com/rigdeck/rigdeck/core/scenario"
	"github.com/rigdeck/rigdeck/core/session/journal"
	"github.com/rigdeck/rigdeck/core/session/view"
	"github.com/rigdeck/rigdeck/internal/suggest"
)

// judge returns the reasons why a step with this outcome fails.
func (p *Player) judge(step *scenario.Step, outcome journal.StepOutcome, result machine.Answer) []journal.StepFailure {
	failures := compare(step.Expect, scenario.OutcomeFields, outcome)
	if step.Check != nil {
		failures = append(failures, check(p.State(), step.Check)...)
	}
	expected := slices.ContainsFunc(step.Expect, func(e scenario.Expectation) bool { return e.Key == "error" })
	// A prompt is judged by its primer's last turn, which may be a later one.
	excused := p.plan.Scenario.Prompted && outcome.Delivery != journal.DeliveryRejected
	if result.Err != nil && !expected && !excused {
		failures = append(failures, journal.StepFailure{Key: "error", Reason: "error: wanted none, got " + result.Err.Error()})
	}
	if outcome.Response == journal.ResponsePending && step.Op != scenario.OpSubmit && step.Request.Wait && !step.Background {
		failures = append(failures, journal.StepFailure{Reason: fmt.Sprintf(
			"stalled: message %d can get no response, because %s", result.Message, Blocker(p.State().Loop(result.Child)))})
	}
	return failures
}

// Blocker says what a busy loop waits for in the end, when nothing is scheduled.
func Blocker(l *view.Loop) string {
	if call := l.OldestApproval(); call != nil {
		return fmt.Sprintf("%s waits for approval of %s", l.ID, call.Name)
	}
	switch {
	case l.HeldBack():
		return Blocker(l.Parent)
	case l.Stage == view.CallingModel:
		return fmt.Sprintf("the model call of %s hangs", l.ID)
	case l.Stage == view.AwaitingSlot:
		return fmt.Sprintf("%s waits for a model slot", l.ID)
	case l.State() == journal.LoopWaiting:
		for _, child := range l.BusyChildren() {
			if state := child.State(); !child.HeldBack() && (state == journal.LoopWorking || state == journal.LoopWaiting) {
				return Blocker(child)
			}
		}
	}
	return fmt.Sprintf("a tool call of %s hangs", l.ID)
}

func check(state *view.State, c *scenario.Check) []journal.StepFailure {
	var missing string
	switch {
	case c.Tool != 0:
		if call := state.Tool(c.Tool); call != nil {
			return compare(c.Want, scenario.ToolFields, call.Record())
		}
		missing = fmt.Sprintf("wanted tool call %d, got only %d", c.Tool, len(state.Tools))
	case c.Message != 0:
		if message := state.Message(c.Message); message != nil {
			return compare(c.Want, scenario.MessageFields, message.Record())
		}
		missing = fmt.Sprintf("wanted message %d, got only %d", c.Message, len(state.Messages))
	case c.Loop != "":
		if l := state.Loop(c.Loop); l != nil {
			return compare(c.Want, scenario.LoopFields, l.Record())
		}
		ids := make([]string, len(state.Loops))
		for i, l := range state.Loops {
			ids[i] = string(l.ID)
		}
		missing = fmt.Sprintf("wanted loop %s, got no such loop%s", c.Loop, suggest.Hint(string(c.Loop), ids))
	default:
		return checkRefusals(state, c.Want)
	}
	return []journal.StepFailure{{Reason: missing}}
}

func checkRefusals(state *view.State, wanted []scenario.Expectation) []journal.StepFailure {
	if len(wanted) == 0 && len(state.Refusals) > 0 {
		return []journal.StepFailure{{Reason: "wanted no refusals, got " + state.Refusals[0].Error.Error()}}
	}
	var failures []journal.StepFailure
	for _, want := range wanted {
		failures = appendMismatch(failures, want, strconv.Itoa(state.Refused(journal.ErrorKind(want.Key))))
	}
	return failures
}

func compare[Record any](wanted []scenario.Expectation, fields []scenario.Field[Record], record Record) []journal.StepFailure {
	var failures []journal.StepFailure
	for _, want := range wanted {
		var got string
		if i := slices.IndexFunc(fields, func(f scenario.Field[Record]) bool { return f.Key == want.Key }); i >= 0 {
			got = fields[i].Get(record)
		}
		failures = appendMismatch(failures, want, got)
	}
	return failures
}

func appendMismatch(failures []journal.StepFailure, want scenario.Expectation, got string) []journal.StepFailure {
	if got == want.Value {
		return failures
	}
	// Long texts are shown from just before where they part.
	from := 0
	for from < len(got) && from < len(want.Value) && got[from] == want.Value[from] {
		from++
	}
	excerpt := func(text string) string {
		if from < scenario.ShownBytes/2 {
			return scenario.Show(text)
		}
		return "…" + scenario.Show(strings.ToValidUTF8(text[from-scenario.ShownBytes/4:], ""))
	}
	return append(failures, journal.StepFailure{
		Key: want.Key, Reason: fmt.Sprintf("%s: wanted %s, got %s", want.Key, excerpt(want.Value), excerpt(got)),
	})
}

// Failures returns a line for each reason why the run failed, with its place in
// the scenario's file. It returns none for a run that has not failed.
func (p *Player) Failures() []string {
	s, state := p.plan.Scenario, p.State()
	var lines []string
	if number := len(state.Played); number > 0 {
		step := &s.Steps[number-1]
		for _, failure := range state.Played[number-1].Failures {
			lines = append(lines, fmt.Sprintf("%s: step %d (%s): %s", placeOf(step, failure.Key).In(s.File), number, step.Op, failure.Reason))
		}
	}
	if len(lines) == 0 && state.Verdict != nil && state.Verdict.Failure != "" {
		lines = append(lines, s.File+": "+state.Verdict.Failure)
	}
	return lines
}

func placeOf(step *scenario.Step, key string) scenario.Place {
	expectations := step.Expect
	if step.Check != nil {
		expectations = slices.Concat(step.Check.Want, expectations)
	}
	for _, expectation := range expectations {
		if expectation.Key == key {
			return expectation.Place
		}
	}
	return step.Place
}
