package pane

import (
	"sort"
	"strings"
	"time"

	"github.com/rigdeck/rigdeck/core/scenario/play"
	"github.com/rigdeck/rigdeck/core/session/view"
	"github.com/rigdeck/rigdeck/tui/internal/ink"
	"github.com/rigdeck/rigdeck/tui/internal/tape"
)

// Timeline shows a lane for each loop, from the session's start to the moment on screen.
type Timeline struct{ outline }

var strokes = [...]struct {
	ink.Span
	name string
}{
	tape.Idle:     {ink.Span{Text: "·", Tone: ink.Faint}, "idle"},
	tape.Model:    {ink.Span{Text: "▆", Tone: ink.Busy}, "model"},
	tape.Tool:     {ink.Span{Text: "▃", Tone: ink.Good}, "tool"},
	tape.Slot:     {ink.Span{Text: "░", Tone: ink.Warn}, "slot"},
	tape.Children: {ink.Span{Text: "─", Tone: ink.Warn}, "children"},
	tape.Approval: {ink.Span{Text: "?", Tone: ink.Past}, "approval"},
	tape.Closed:   {Span: ink.Span{Text: " "}},
}

// View implements Pane.
func (t *Timeline) View(s Scene, area Area) ink.Panel {
	names := min(max(area.Width/5, 16), 32)
	columns := max(area.Width-names-3, 1)
	step := columnTime(s.Now, columns)
	t.found.first = 1
	lines := []ink.Line{ink.Join(ink.Gap(names+2), axis(step, columns))}
	for _, l := range t.window(s, area.Height-1) {
		mark := area.mark(l == s.Selected)
		lines = append(lines, ink.Join(mark.Gutter(), t.name(s, l, mark, names).Fit(names), ink.Gap(1), lane(s, l, step, columns)))
	}
	var note ink.Line
	for _, stroke := range strokes[tape.Model:tape.Closed] {
		note = ink.Join(note, ink.Line{stroke.Span}, ink.Faint.Of(" "+stroke.name+" "))
	}
	if note = ink.Join(note, ink.Bad.Of("✗"), ink.Faint.Of(" trouble")); t.found.query != "" {
		note = t.found.note(len(s.State.Loops), "loop")
	}
	return ink.Panel{Title: "Timeline", Note: note, Lines: lines}
}

// columnTime returns a round time for a column, so that the scale seldom changes.
func columnTime(now time.Duration, columns int) time.Duration {
	const most = play.Forever / 1000
	for decade := 10 * time.Millisecond; decade < most; decade *= 10 {
		for _, tenths := range []time.Duration{10, 15, 20, 25, 30, 40, 50, 60, 80} {
			if step := decade * tenths / 10; now/step < time.Duration(columns) {
				return step
			}
		}
	}
	return play.Forever / time.Duration(columns)
}

func axis(step time.Duration, columns int) ink.Line {
	const every = 10
	var line ink.Line
	for column := 0; column+len("|00.0s") <= columns; column += every {
		line = ink.Join(line.Fit(column), ink.Faint.Of("╷"+ink.Lapse(step*time.Duration(column))))
	}
	return line
}

func lane(s Scene, l *view.Loop, step time.Duration, columns int) ink.Line {
	life := s.Tape.Lane(l)
	stretches, troubles := life.StretchesUpTo(s.State.Seq), life.TroublesUpTo(s.State.Seq)
	var line ink.Line
	var run ink.Span
	length := 0
	for column := range min(columns, int(s.Now/step)+1) {
		from := step * time.Duration(column)
		cell := strokes[tape.Closed].Span
		if i := sort.Search(len(troubles), func(i int) bool { return troubles[i].At >= from }); i < len(troubles) && troubles[i].At-from < step {
			cell = ink.Span{Text: "✗", Tone: ink.Bad}
		} else if l.StartedAt-from < step {
			cell = strokes[during(stretches, from, step)].Span
		}
		if cell != run {
			line, run, length = append(line, run.Tone.Of(strings.Repeat(run.Text, length))...), cell, 0
		}
		length++
	}
	return append(line, run.Tone.Of(strings.Repeat(run.Text, length))...)
}

// during returns what a loop did in a column. Work too brief to last to the column's
// end still shows.
func during(stretches []tape.Stretch, from, step time.Duration) tape.Activity {
	n := sort.Search(len(stretches), func(i int) bool { return stretches[i].At-from >= step })
	if n == 0 {
		return tape.Idle
	}
	last := stretches[n-1]
	if resting := last.Activity == tape.Idle || last.Activity == tape.Closed; resting && n > 1 && stretches[n-2].At >= from {
		return stretches[n-2].Activity
	}
	return last.Activity
}
