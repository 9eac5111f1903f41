package pane

import (
	"github.com/rigdeck/rigdeck/core/session/view"
	"github.com/rigdeck/rigdeck/tui/internal/ink"
)

// Tree shows who started whom, and what each loop is doing.
type Tree struct{ outline }

// View implements Pane.
func (t *Tree) View(s Scene, area Area) ink.Panel {
	quota := s.State.Limits().Quota
	table := ink.NewTable(area.Width,
		ink.Column{Title: "loop", Width: 16, Grow: 1, Most: 40},
		ink.Column{Title: "state", Width: 9},
		ink.Column{Title: "quota", Width: max(5, 2*len(ink.Count(quota))+1), Right: true, From: 36},
		ink.Column{Title: "queue", Width: 5, Right: true, From: 72},
		ink.Column{Title: "own", Width: 5, Right: true, From: 78},
		ink.Column{Title: "tokens", Width: 6, Right: true, From: 44},
		ink.Column{Title: " waits on", Width: 18, Grow: 1, From: 66},
	)
	t.found.first = 1
	lines := []ink.Line{table.Header()}
	for _, l := range t.window(s, area.Height-1) {
		mark, started, queued := area.mark(l == s.Selected), ink.Faint.Of("-"), ink.Faint.Of("-")
		if len(l.Agent.Delegates) > 0 {
			started = ratio(len(l.Children), quota)
		}
		if l.Queued > 0 {
			queued = ink.Warn.Of(ink.Count(l.Queued))
		}
		lines = append(lines, table.Row(mark,
			ink.Join(t.name(s, l, mark, table[0].Width), troubleSign(s, l)), stateWords[l.State()], started, queued,
			ink.Faint.Of(ink.Count(l.OwnTokens)), ink.Plain.Of(ink.Count(l.Tokens)), ink.Join(ink.Gap(1), s.waitsOn(l))))
	}
	return ink.Panel{Title: "Tree", Note: t.found.note(len(s.State.Loops), "loop"), Lines: lines}
}

func troubleSign(s Scene, l *view.Loop) ink.Line {
	if s.troubles(l) == 0 {
		return nil
	}
	return ink.Bad.Of(" ✗")
}
