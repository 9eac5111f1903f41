package pane

import (
	"cmp"
	"slices"

	"github.com/charmbracelet/bubbles/key"
	tea "github.com/charmbracelet/bubbletea"

	"github.com/rigdeck/rigdeck/core/session/view"
	"github.com/rigdeck/rigdeck/tui/internal/styled"
)

// Meters shows how much of each limit is used.
type Meters struct{}

const nameWidth = 8

type meter struct {
	name        string
	used, limit int64
}

// View implements Pane.
func (Meters) View(s Scene, area Area) styled.Panel {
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
	lines := make([]styled.Line, min(max(area.Height, 1), len(meters)))
	stacks := slices.Collect(slices.Chunk(meters, len(lines)))
	// The bars share what the names and figures leave.
	figures, bars := make([]int, len(stacks)), area.Width
	for i, stack := range stacks {
		figures[i] = len("0/0 full")
		for _, m := range stack {
			figures[i] = max(figures[i], m.figures().Width())
		}
		bars -= nameWidth + figures[i] + 2
	}
	for i, stack := range stacks {
		for row, m := range stack {
			lines[row] = styled.Join(lines[row], styled.Plain.Of(" "+m.name).Fit(nameWidth), m.bar(bars/len(stacks)), styled.Gap(1), m.figures().Fit(figures[i]+1))
		}
	}
	whose := "quota and queue of " + string(l.ID.Short())
	if parent != l {
		whose = "quota of " + string(parent.ID.Short()) + ", queue of " + string(l.ID.Short())
	}
	return styled.Panel{Title: "Meters", Note: styled.Faint.Of(whose), Lines: lines}
}

// tightestBudget returns the session's tokens or, if less of it is left, a budget
// that a definition sets for l.
func tightestBudget(state *view.State, l *view.Loop) meter {
	tightest := meter{"tokens", state.Tokens, state.Limits().Tokens}
	for ; l != nil; l = l.Parent {
		if budget := l.Agent.Tokens; budget > 0 && (tightest.limit == 0 || budget-l.Tokens < tightest.limit-tightest.used) {
			tightest = meter{"budget", l.Tokens, budget}
		}
	}
	return tightest
}

func (m meter) figures() styled.Line {
	if tone, word := fill(m.used, m.limit); word != "" {
		return styled.Join(ratio(m.used, m.limit), tone.Of(" "+word))
	}
	return ratio(m.used, m.limit)
}

func (m meter) bar(width int) styled.Line {
	if m.limit == 0 || width <= 0 {
		return styled.Faint.Of("no limit").Fit(width)
	}
	tone, _ := fill(m.used, m.limit)
	return styled.Bar(m.used, m.limit, width, cmp.Or(tone, styled.Good))
}

// Update implements Pane.
func (Meters) Update(Scene, tea.Msg) Intent { return Intent{} }

// Keys implements Pane.
func (Meters) Keys(Scene) []key.Binding { return nil }
