package pane

import (
	"github.com/charmbracelet/bubbles/key"
	tea "github.com/charmbracelet/bubbletea"

	"github.com/rigdeck/rigdeck/internal/machine"
	"github.com/rigdeck/rigdeck/tui/internal/ink"
)

// Meters shows how much of each limit is used.
type Meters struct{}

type meter struct {
	name        string
	used, limit int64
}

// View implements Pane.
func (Meters) View(s Scene, area Area) ink.Panel {
	l, limits := s.Selected, s.State.Limits()
	parent := l
	if len(l.Agent.Delegates) == 0 && l.Parent != nil {
		parent = l.Parent
	}
	meters := []meter{
		{"quota", int64(len(parent.Children)), int64(limits.Quota)},
		{"total", int64(s.State.Children()), int64(limits.Total)},
		{"depth", int64(s.State.Deepest), int64(limits.Depth)},
		{"queue", int64(l.Queued), int64(limits.Queue)},
		{"slots", int64(s.State.InFlight), int64(limits.Parallel)},
		tightestBudget(s.State, l),
	}
	lines := make([]ink.Line, min(max(area.Height, 1), len(meters)))
	columns := (len(meters) + len(lines) - 1) / len(lines)
	for column := range columns {
		stack := meters[min(column*len(lines), len(meters)):min((column+1)*len(lines), len(meters))]
		figures := 0
		for _, m := range stack {
			figures = max(figures, ratio(m.used, m.limit).Width())
		}
		for row, m := range stack {
			width := area.Width / columns
			if columns == 3 { // the last column has the longest name and figures
				width += []int{-3, -3, 6}[column]
			}
			lines[row] = ink.Join(lines[row], m.draw(width, figures))
		}
	}
	return ink.Panel{Title: "Meters", Note: ink.Faint.Printf("quota of %s, queue of %s", parent.ID.Short(), l.ID.Short()), Lines: lines}
}

// tightestBudget returns the session's tokens or, if less of it is left, a budget
// that a definition sets for l.
func tightestBudget(state *machine.State, l *machine.Loop) meter {
	tightest := meter{"tokens", state.Tokens, state.Limits().Tokens}
	for ; l != nil; l = l.Parent {
		if budget := l.Agent.Tokens; budget > 0 && (tightest.limit == 0 || budget-l.Tokens < tightest.limit-tightest.used) {
			tightest = meter{"budget", l.Tokens, budget}
		}
	}
	return tightest
}

func (m meter) draw(width, figures int) ink.Line {
	tone, word := fill(m.used, m.limit)
	length := max(width-figures-14, 0)
	bar := ink.Faint.Of("no limit").Fit(length)
	if m.limit > 0 && length > 0 && tone == ink.Plain {
		bar = ink.Bar(m.used, m.limit, length, ink.Good)
	} else if m.limit > 0 && length > 0 {
		bar = ink.Bar(m.used, m.limit, length, tone)
	}
	return ink.Join(ink.Plain.Of(" "+m.name).Fit(8), bar, ratio(m.used, m.limit).FitRight(figures+1), tone.Of(" "+word)).Fit(width)
}

// Update implements Pane.
func (Meters) Update(Scene, tea.Msg) Intent { return Intent{} }

// Keys implements Pane.
func (Meters) Keys(Scene) []key.Binding { return nil }
