package tui

import (
	tea "github.com/charmbracelet/bubbletea"

	"github.com/rigdeck/rigdeck/tui/internal/ink"
)

func (b *bench) toPresent() { b.seek(b.tape.Last()) }

func (b *bench) playOrPause() {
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
