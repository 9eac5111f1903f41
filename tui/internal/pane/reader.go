package pane

import (
	"github.com/charmbracelet/bubbles/key"
	tea "github.com/charmbracelet/bubbletea"

	"github.com/rigdeck/rigdeck/tui/internal/ink"
)

// reader is a pane of text to scroll through.
type reader struct {
	write func(Scene) (title string, doc ink.Document)
	// fromEnd starts at the text's end, and stays there as it grows.
	fromEnd bool
	title   string
	scroll  ink.Scroll
}

// View implements Pane.
func (r *reader) View(s Scene, area Area) ink.Panel {
	title, doc := r.write(s)
	if title != r.title {
		r.title, r.scroll = title, ink.Scroll{Follow: r.fromEnd}
		if r.fromEnd {
			r.scroll.Move(ink.Far)
		}
	}
	lines, note := r.scroll.View(doc, area.Size)
	return ink.Panel{Title: title, Note: note, Lines: lines}
}

// Update implements Pane.
func (r *reader) Update(_ Scene, msg tea.Msg) Intent {
	if rows, moved := msg.(Move); moved {
		r.scroll.Move(int(rows))
	}
	return Intent{}
}

// Keys implements Pane.
func (r *reader) Keys(Scene) []key.Binding { return nil }

const labelWidth = 11

// fact is a labelled text that wraps.
func fact(label, text string) ink.Block {
	return ink.Block{Label: ink.Faint.Of(label), Indent: labelWidth, Text: text}
}

// row is a labelled line.
func row(label string, parts ...ink.Line) ink.Block {
	return ink.Block{Head: ink.Join(ink.Faint.Of(label).Fit(labelWidth), ink.Join(parts...))}
}

func nothing(text string) ink.Document { return ink.Blocks(ink.Block{Text: text, Tone: ink.Faint}) }
