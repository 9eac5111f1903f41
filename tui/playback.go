package tui

import (
	"cmp"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/rigdeck/rigdeck/core/session/journal"
	"github.com/rigdeck/rigdeck/core/session/trace"
	"github.com/rigdeck/rigdeck/tui/internal/history"
	"github.com/rigdeck/rigdeck/tui/internal/styled"
)

func (b *sessionView) toPresent() { b.seek(b.history.Last()) }

func (b *sessionView) playOrPause() {
	b.seeking = false
	if b.status.Paused = !b.status.Paused; b.status.Paused {
		b.host.Pause()
		return
	}
	b.toPresent()
	b.host.Play()
}

// step goes on to the next moment: the journal's, or else the one still to be played.
func (b *sessionView) step() {
	if b.history.InPast() {
		b.seek(b.history.Later())
	} else {
		b.host.Step()
	}
}

func (b *sessionView) toTrouble() {
	b.toPresent()
	b.host.ToTrouble()
	b.seeking = true
}

// pointOutTrouble selects the loop at which a run to trouble has stopped, and says why.
func (b *sessionView) pointOutTrouble(events []journal.Event) styled.Line {
	if !b.seeking {
		return nil
	}
	for _, event := range events {
		if id, troubled := history.Troubled(event); troubled {
			b.seeking, b.selected = false, cmp.Or(id, b.selected)
			if id == "" {
				return nil // a failed step is in the status row already
			}
			told := trace.Describe(event)
			return styled.Join(styled.Strong.Of(string(id.Short())+" "), styled.Bad.Of(words(told.Word, told.Detail)))
		}
	}
	return nil
}

func (m *model) nextTrouble() tea.Cmd {
	scene := m.sessionView.scene()
	l := scene.Find(scene.NeedsAttention)
	if l == nil {
		m.say(styled.Good.Of("No loop needs attention."))
		return nil
	}
	m.sessionView.selected = l.ID
	m.say(styled.Join(styled.Strong.Of(string(l.ID.Short())+" "), scene.Concern(l)))
	return nil
}
