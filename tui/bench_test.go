package tui

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/rigdeck/rigdeck/core/scenario/play"
	"github.com/rigdeck/rigdeck/persist"
	"github.com/rigdeck/rigdeck/rigfile"
)

// after opens, at 160x48, a session in which a planner has started that many workers
// in one reply, and each has given that answer.
func after(b *testing.B, workers int, answer string) *user {
	b.Helper()
	s, err := rigfile.Parse("many.yaml", fmt.Appendf(nil, `
name: Many
rig:
  primers: [planner]
  limits: {quota: %[1]d}
  loops: {planner: {delegates: [worker]}, worker: {}}
script:
  planner: [{calls: [{start: {agent: worker, message: part}, times: %[1]d}]}, {say: done}]
  worker: [{say: %[2]s, after: 1s}]
steps: [{submit: go}]
`, workers, answer))
	if err != nil {
		b.Fatal(err)
	}
	store := persist.Memory()
	player, err := play.Start(b.Context(), s, play.Options{Store: store, Batch: true})
	if err != nil {
		b.Fatal(err)
	}
	if err := errors.Join(player.Run(b.Context()), player.Close()); err != nil {
		b.Fatal(err)
	}
	u := sit(b, "", Config{Store: store, Resume: &play.Resumption{ID: player.Status().ID}})
	u.Send(tea.WindowSizeMsg{Width: 160, Height: 48})
	return u
}

// toFrame times one key, from its press to the finished frame. Another key takes its
// effect back, off the clock.
func toFrame(b *testing.B, u *user, press, undo rune) {
	for b.Loop() {
		u.model.Update(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune{press}})
		u.model.View()
		b.StopTimer()
		u.model.Update(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune{undo}})
		b.StartTimer()
	}
}

func BenchmarkFrame(b *testing.B) {
	for _, loops := range []int{100, 100_000} {
		u := after(b, loops, "done")
		for page, name := range pageNames {
			u.Press(fmt.Sprint(page+1), "G")
			b.Run(fmt.Sprintf("loops=%d/key/%s", loops, name), func(b *testing.B) { toFrame(b, u, 'k', 'j') })
		}
		// Go back to where the workers answer one by one.
		u.Press("1", strings.Repeat("[", 10))
		b.Run(fmt.Sprintf("loops=%d/step-back", loops), func(b *testing.B) { toFrame(b, u, '[', ']') })
	}
}

func BenchmarkTranscript(b *testing.B) {
	for _, size := range []int{20 << 10, 20 << 20} {
		u := after(b, 1, strings.Repeat("word ", size/5))
		u.Press("j", "2")
		b.Run(fmt.Sprintf("bytes=%d", size), func(b *testing.B) { toFrame(b, u, 'k', 'j') })
	}
}

// BenchmarkWholeSession times what has to go through every event.
func BenchmarkWholeSession(b *testing.B) {
	for _, loops := range []int{10_000, 100_000} {
		u := after(b, loops, "done")
		u.Press("{")
		b.Run(fmt.Sprintf("loops=%d/start-to-present", loops), func(b *testing.B) { toFrame(b, u, '}', '{') })
		if err := u.Close(); err != nil {
			b.Fatal(err)
		}
		b.Run(fmt.Sprintf("loops=%d/open", loops), func(b *testing.B) {
			for b.Loop() {
				if err := NewHeadless(b.Context(), u.model.config, u.model.env, 160, 48).Close(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
