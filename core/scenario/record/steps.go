package record

import (
	"slices"

	"github.com/rigdeck/rigdeck/core/internal/machine"
	"github.com/rigdeck/rigdeck/core/scenario"
	"github.com/rigdeck/rigdeck/core/session/journal"
	"github.com/rigdeck/rigdeck/core/session/view"
)

// stepWriter puts actions into steps, with the waits that bring each to its moment.
type stepWriter struct {
	*recording
	times *timetable
	// scheduled counts, for each moment, the jobs that are still to end as it comes.
	scheduled []int
	// reached is the moment to which the steps so far take the replay.
	reached int
	written []scenario.Step
}

func (r *recording) steps(times *timetable) []scenario.Step {
	w := stepWriter{recording: r, times: times, scheduled: r.countScheduled()}
	var moments []int
	for i, in := range r.inputs {
		if in.action != nil {
			moments = append(moments, i)
		}
	}
	moments = append(moments, len(r.inputs))
	for i, moment := range moments[:len(moments)-1] {
		w.act(moment, moments[i+1])
	}
	w.reach(len(r.inputs))
	return w.written
}

func (r *recording) countScheduled() []int {
	counts := make([]int, len(r.inputs)+2)
	span := func(first, last int) {
		counts[first+1]++
		counts[last+1]--
	}
	for _, in := range r.inputs {
		if in.ends != nil && in.fires == nil {
			span(in.ends.first, in.ends.ended)
		}
	}
	for _, t := range r.timers {
		span(t.first, r.until(t))
	}
	for i := 1; i < len(counts); i++ {
		counts[i] += counts[i-1]
	}
	return counts
}

// reach lets the replay run up to a moment. Time in which nothing is scheduled,
// such as a user's thinking, is left out.
func (w *stepWriter) reach(moment int) {
	switch at := w.times.at; {
	case w.scheduled[moment] > 0:
		w.advance(moment)
	case at[moment-1] > at[w.reached]:
		w.written = append(w.written, scenario.Step{Op: scenario.OpSettle})
	}
	w.reached = moment
}

func (w *stepWriter) advance(moment int) {
	if gap := w.times.at[moment] - w.times.at[w.reached]; gap > 0 {
		w.written = append(w.written, scenario.Step{Op: scenario.OpAdvance, Duration: gap})
	}
}

// act writes the action of one moment. next is the moment of the next.
func (w *stepWriter) act(moment, next int) {
	act := w.inputs[moment].action
	step := act.step
	if len(act.overdue) > 0 {
		w.advance(moment - 1)
		w.reached, step.Duration = moment, w.times.at[moment]-w.times.at[moment-1]
	} else {
		w.reach(moment)
	}
	switch {
	case act.refusal != nil:
		step.Expect = expectError(act.refusal)
	case act.message != nil:
		w.send(&step, act, next)
	case step.Op == scenario.OpShutdown:
		step.Duration = w.times.length(act.timer)
		step.Background = !w.waitFor(act.timer.ended, next)
	}
	w.written = append(w.written, step)
}

// waitFor lets a step wait for a moment, unless it never comes or the next action
// comes first.
func (w *stepWriter) waitFor(moment, next int) bool {
	if moment == 0 || moment >= next {
		return false
	}
	w.reached = moment
	return true
}

func (w *stepWriter) send(step *scenario.Step, act *action, next int) {
	request := new(*step.Request)
	if step.Request = request; act.timer != nil {
		request.Timeout = w.times.length(act.timer)
	}
	ended := w.ended[act.message]
	switch {
	case step.Op == scenario.OpSubmit:
		// Whether a user waits makes no difference to the session.
		request.Wait = w.scheduled[next] == 0 && w.waitFor(next-1, next)
	case request.Wait:
		step.Background = !w.waitFor(ended, next)
	}
	if request.Wait && ended != 0 && ended < next {
		step.Expect = expectOutcome(act.message)
	}
}

func expectOutcome(message *view.Message) []scenario.Expectation {
	return slices.Concat(expectError(machine.AnswerTo(message).Err), []scenario.Expectation{{Key: "response", Value: string(message.Response)}})
}

func expectError(err *journal.SessionError) []scenario.Expectation {
	if err == nil {
		return nil
	}
	expected := []scenario.Expectation{{Key: "error", Value: string(err.Kind)}}
	if err.Scope != "" {
		expected = append(expected, scenario.Expectation{Key: "scope", Value: string(err.Scope)})
	}
	return expected
}
