package tui

import (
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/rigdeck/rigdeck/tui/internal/dialog"
	"github.com/rigdeck/rigdeck/tui/internal/keys"
	"github.com/rigdeck/rigdeck/tui/internal/styled"
)

func (m *model) help() tea.Cmd { return m.show(&dialog.Notice{Title: "Keys", Text: helpText}) }

// helpText sets the key map's groups side by side, as many as fit.
func helpText(width int) styled.Document {
	const groupWidth, keyWidth = 25, 10
	var blocks []styled.Block
	for band := range slices.Chunk(keys.Groups(), max(width/groupWidth, 1)) {
		height := 0
		for _, group := range band {
			height = max(height, 1+len(group.Keys))
		}
		rows := make([]styled.Block, height)
		for _, group := range band {
			lines := []styled.Line{styled.Strong.Of(group.Title)}
			for _, binding := range group.Keys {
				lines = append(lines, styled.Join(styled.Accent.Of(binding.Help().Key).Fit(keyWidth), styled.Plain.Of(binding.Help().Desc)))
			}
			for y, line := range (styled.Size{Width: groupWidth, Height: height}).Fill(lines) {
				rows[y].Head = styled.Join(rows[y].Head, line)
			}
		}
		blocks = append(blocks, rows...)
	}
	return styled.Blocks(blocks...)
}
