package tui

import (
	"cmp"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/rigdeck/rigdeck/core/session/journal"
	"github.com/rigdeck/rigdeck/core/session/trace"
	"github.com/rigdeck/rigdeck/tui/internal/ink"
	"github.com/rigdeck/rigdeck/tui/internal/tape"
)

func (b *bench) toPresent() { b.seek(b.tape.Last()) }

func (b *bench) playOrPause() {
	b.seeking = false
	if b.status.Paused = !b.status.Paused; b.status.Paused {
		b.host.Pause()
		return
	}
	b.toPresent()
	b.host.Play()
}

// step goes on to the next moment: the journal's, or else the one still to be played.
func (b *bench) step() {
	if b.tape.Rewound() {
		b.seek(b.tape.Later())
	} else {
		b.host.Step()
	}
}

func (b *bench) toTrouble() {
	b.toPresent()
	b.host.ToTrouble()
	b.seeking = true
}

// pointOutTrouble selects the loop at which a run to trouble has stopped, and says why.
func (b *bench) pointOutTrouble(events []journal.Event) ink.Line {
	if !b.seeking {
		return nil
	}
	for _, event := range events {
		if id, troubled := tape.Troubled(event); troubled {
			b.seeking, b.selected = false, cmp.Or(id, b.selected)
			if id == "" {
				return nil // a failed step is in the status row already
			}
			told := trace.Describe(event)
			return ink.Join(ink.Strong.Of(string(id.Short())+" "), ink.Bad.Of(words(told.Word, told.Detail)))
		}
	}
	return nil
}

func (m *model) nextTrouble() tea.Cmd {
	scene := m.bench.scene()
	l := scene.Find(scene.NeedsAttention)
	if l == nil {
		m.say(ink.Good.Of("No loop needs attention."))
		return nil
	}
	m.bench.selected = l.ID
	m.say(ink.Join(ink.Strong.Of(string(l.ID.Short())+" "), scene.Concern(l)))
	return nil
}
