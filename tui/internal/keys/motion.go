package keys

import (
	"github.com/charmbracelet/bubbles/key"
	tea "github.com/charmbracelet/bubbletea"

	"github.com/rigdeck/rigdeck/tui/internal/styled"
)

// Motion returns the rows by which a key or the wheel moves down a list that shows
// that many, or zero if it does not.
func Motion(msg tea.Msg, shown int) int {
	page := max(shown-1, 1)
	switch msg := msg.(type) {
	case tea.MouseMsg:
		return map[tea.MouseButton]int{tea.MouseButtonWheelUp: -1, tea.MouseButtonWheelDown: 1}[msg.Button]
	case tea.KeyMsg:
		for binding, rows := range map[*key.Binding]int{&Up: -1, &Down: 1, &PageUp: -page, &PageDown: page, &Top: -styled.Far, &Bottom: styled.Far} {
			if key.Matches(msg, *binding) {
				return rows
			}
		}
	}
	return 0
}

// Clicked reports whether the event is a press of the left button.
func Clicked(msg tea.MouseMsg) bool {
	return msg.Button == tea.MouseButtonLeft && msg.Action == tea.MouseActionPress
}
