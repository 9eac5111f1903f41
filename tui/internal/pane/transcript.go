package pane

import (
	"bytes"
	"encoding/json"
	"strings"

	"github.com/rigdeck/rigdeck/core/loop"
	"github.com/rigdeck/rigdeck/core/session/view"
	"github.com/rigdeck/rigdeck/tui/internal/ink"
)

// Transcript returns the pane that shows all that the selected loop's model has been
// told and has said, uncut.
func Transcript() Pane {
	return &reader{fromEnd: true, write: func(s Scene) (string, ink.Document) {
		l := s.Selected
		// The history lies between the instructions and what is going on now.
		said := func(item int) *loop.Message {
			if item < 1 || item > len(l.Transcript) {
				return nil
			}
			return &l.Transcript[item-1]
		}
		doc := ink.Document{Items: len(l.Transcript) + 2}
		doc.Blocks = func(item int) int {
			if message := said(item); message != nil {
				return 1 + len(message.Calls)
			}
			return 1
		}
		doc.Block = func(item, block int) ink.Block {
			switch message := said(item); {
			case item == 0:
				return instructions(l)
			case message == nil:
				return underWay(s, l)
			case block > 0:
				call := &message.Calls[block-1]
				return spaced(ink.Block{
					Head:   ink.Join(ink.Busy.Of("  → "+head(call.Name)), ink.Faint.Of(" "+head(call.ID))),
					Indent: 4, Bytes: call.Arguments, Tone: ink.Faint,
				})
			case message.Role == loop.RoleTool:
				return spaced(ink.Block{Head: speaker(l, message), Indent: 2, Text: message.Text})
			default:
				return ink.Block{Head: speaker(l, message), Indent: 2, Text: message.Text}
			}
		}
		return "Transcript of " + string(l.ID), doc
	}}
}

var oneLine = strings.NewReplacer(",\n", ", ", "\n", "")

// spaced gives a short line of JSON spaces at which to wrap.
func spaced(block ink.Block) ink.Block {
	if len(block.Text)+len(block.Bytes) > 4096 {
		return block
	}
	text := append([]byte(block.Text), block.Bytes...)
	if indented := new(bytes.Buffer); !bytes.ContainsRune(text, '\n') && json.Indent(indented, text, "", "") == nil {
		block.Text, block.Bytes = oneLine.Replace(indented.String()), nil
	}
	return block
}

func instructions(l *view.Loop) ink.Block {
	if l.Spec().Instructions == "" {
		return ink.Block{Head: ink.Faint.Of("no instructions")}
	}
	return ink.Block{Head: ink.Faint.Of("instructions"), Indent: 2, Text: l.Spec().Instructions, Tone: ink.Faint}
}

func speaker(l *view.Loop, message *loop.Message) ink.Line {
	switch {
	case message.Role == loop.RoleAssistant:
		return ink.Accent.Of(string(l.ID.Short()))
	case message.IsError:
		return ink.Join(ink.Bad.Of("✗ error"), ink.Faint.Of(" of "+head(message.CallID)))
	case message.Role == loop.RoleTool:
		return ink.Join(ink.Good.Of("← result"), ink.Faint.Of(" of "+head(message.CallID)))
	case message.HandBack:
		return ink.Strong.Of("hand-back")
	case l.Parent != nil:
		return ink.Strong.Of(string(l.Parent.ID.Short()))
	}
	return ink.Strong.Of("user")
}

func underWay(s Scene, l *view.Loop) ink.Block {
	draft := s.Drafts[l.ID]
	switch waits := s.waitsOn(l); {
	case l.Stage == view.CallingModel && draft.Text != "":
		return ink.Block{Head: ink.Warn.Of("… provisional, not yet committed"), Indent: 2, Text: draft.Text, Tone: ink.Faint}
	case l.Stage == view.CallingModel && draft.Retry != "":
		return ink.Block{Head: ink.Warn.Of("↻ retrying; i interrupts"), Indent: 2, Text: draft.Retry}
	case waits != nil:
		return ink.Block{Head: ink.Join(ink.Faint.Of("… waits on "), waits)}
	}
	return ink.Block{Head: stateWords[l.State()]}
}
