package pane

import (
	"github.com/rigdeck/rigdeck/core/session/view"
	"github.com/rigdeck/rigdeck/tui/internal/styled"
)

// Tree shows who started whom, and what each loop is doing.
type Tree struct{ outline }

// View implements Pane.
func (t *Tree) View(s Scene, area Area) styled.Panel {
	quota := s.State.Limits().Quota
	table := styled.NewTable(area.Width,
		styled.Column{Title: "loop", Width: 16, Grow: 1, Most: 40},
		styled.Column{Title: "state", Width: 9},
		styled.Column{Title: "quota", Width: max(5, 2*len(styled.Count(quota))+1), Right: true, From: 36},
		styled.Column{Title: "queue", Width: 5, Right: true, From: 72},
		styled.Column{Title: "own", Width: 5, Right: true, From: 78},
		styled.Column{Title: "tokens", Width: 6, Right: true, From: 44},
		styled.Column{Title: " waits on", Width: 18, Grow: 1, From: 66},
	)
	t.found.first = 1
	lines := []styled.Line{table.Header()}
	for _, l := range t.window(s, area.Height-1) {
		mark, started, queued := area.mark(l == s.Selected), styled.Faint.Of("-"), styled.Faint.Of("-")
		if len(l.Agent.Delegates) > 0 {
			started = ratio(len(l.Children), quota)
		}
		if l.Queued > 0 {
			queued = styled.Warn.Of(styled.Count(l.Queued))
		}
		lines = append(lines, table.Row(mark,
			styled.Join(t.name(s, l, mark, table[0].Width), troubleSign(s, l)), stateWords[l.State()], started, queued,
			styled.Faint.Of(styled.Count(l.OwnTokens)), styled.Plain.Of(styled.Count(l.Tokens)), styled.Join(styled.Gap(1), s.waitsOn(l))))
	}
	return styled.Panel{Title: "Tree", Note: t.found.note(len(s.State.Loops), "loop"), Lines: lines}
}

func troubleSign(s Scene, l *view.Loop) styled.Line {
	if s.troubles(l) == 0 {
		return nil
	}
	return styled.Bad.Of(" ✗")
}
