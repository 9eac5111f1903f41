package tui

import (
	"fmt"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/rigdeck/rigdeck/core/identity"
	"github.com/rigdeck/rigdeck/core/scenario/record"
	"github.com/rigdeck/rigdeck/core/session/journal"
	"github.com/rigdeck/rigdeck/persist"
	"github.com/rigdeck/rigdeck/tui/internal/dialog"
	"github.com/rigdeck/rigdeck/tui/internal/styled"
)

// compare asks for another session, offering first the one that this was forked from.
func (m *model) compare() tea.Cmd {
	id, events := m.sessionView.host.ID, m.sessionView.history.Events()
	return m.background.task(func() tea.Msg {
		saved, err := m.config.Store.List(m.tasks)
		if err != nil {
			return m.failing(err)
		}
		if saved = slices.DeleteFunc(saved, func(info persist.Info) bool { return info.ID == id }); len(saved) == 0 {
			return m.saying(styled.Warn.Of("There is no other session to compare this one with: f forks it."))
		}
		entries := m.sessionEntries(saved, func(other persist.Info) tea.Cmd { return m.compareWith(other.ID) })
		origin := string(forkedFrom(events))
		if i := slices.IndexFunc(entries, func(e dialog.Entry) bool { return e.Name == origin }); i >= 0 {
			entries[i].Section = "Forked from"
			entries = slices.Concat(entries[i:i+1], entries[:i], entries[i+1:])
		}
		return m.showing(dialog.NewPicker("Compare with", entries))
	})
}

func forkedFrom(events []journal.Event) identity.SessionID {
	for _, event := range slices.Backward(events) {
		if forked, ok := event.Body.(*journal.SessionForked); ok {
			return forked.From
		}
	}
	return ""
}

func (m *model) compareWith(other identity.SessionID) tea.Cmd {
	id, ours := m.sessionView.host.ID, m.sessionView.history.Events()
	return m.background.task(func() tea.Msg {
		theirs, err := journal.ReadAll(m.tasks, m.config.Store, other)
		if err != nil {
			return m.failing(err)
		}
		comparison, err := record.Compare(theirs, ours)
		if err != nil {
			return m.failing(err)
		}
		which := styled.Block{Text: fmt.Sprintf("The first is %s. The second is this session, %s.", other, id), Tone: styled.Faint}
		blocks := append([]styled.Block{which}, styled.Listing(comparison.Lines())...)
		return m.showing(&dialog.Notice{Title: "Comparison", Text: dialog.Saying(blocks...)})
	})
}
