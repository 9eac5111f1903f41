package pane

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/charmbracelet/bubbles/key"
	tea "github.com/charmbracelet/bubbletea"

	"github.com/rigdeck/rigdeck/core/identity"
	"github.com/rigdeck/rigdeck/core/session/journal"
	"github.com/rigdeck/rigdeck/core/session/view"
	"github.com/rigdeck/rigdeck/tui/internal/ink"
	"github.com/rigdeck/rigdeck/tui/internal/keys"
)

// Messages shows whether each message has arrived and, apart from that, what came of it.
type Messages struct{ list list }

func (p *Messages) rows(s Scene) rows {
	if delivery, response := journal.Delivery(p.list.query), journal.Response(p.list.query); responseWords[response] != nil || slices.Contains(journal.Deliveries(), delivery) {
		return p.list.siftAt(s.State.Seq, len(s.State.Messages), func(i int) bool {
			return s.State.Messages[i].Delivery == delivery || s.State.Messages[i].Response == response
		})
	}
	return p.list.sift(len(s.State.Messages), func(i int) []string {
		record := s.State.Messages[i].Record()
		return []string{record.From, record.To, record.Message}
	})
}

func (p *Messages) selected(s Scene) *view.Message {
	if i, found := p.list.current(p.rows(s)); found {
		return s.State.Messages[i]
	}
	return nil
}

// View implements Pane.
func (p *Messages) View(s Scene, area Area) ink.Panel {
	all := s.State.Messages
	table := ink.NewTable(area.Width,
		ink.Column{Title: "#", Width: max(2, len(strconv.Itoa(len(all)))), Right: true},
		ink.Column{Title: "from → to", Width: 17, Grow: 1, Most: 32},
		ink.Column{Title: "delivery", Width: 10},
		ink.Column{Title: "response", Width: 13},
		ink.Column{Title: "age", Width: 5, Right: true, From: 60},
		ink.Column{Title: "took", Width: 5, Right: true, From: 54},
		ink.Column{Title: " text", Width: 13, Grow: 1, From: 74},
	)
	lines := p.list.lines([]ink.Line{table.Header()}, p.rows(s), area, func(i int, mark ink.Mark) ink.Line {
		m, took := all[i], ink.Faint.Of("-")
		if m.To != nil && !m.Pending() {
			took = ink.Plain.Of(ink.Lapse(m.EndedAt - m.SentAt))
		}
		record := m.Record()
		route := mark.Name(string(identity.LoopID(record.From).Short()) + " → " + string(identity.LoopID(head(record.To)).Short()))
		return table.Row(mark, ink.Faint.Of(strconv.Itoa(i+1)), route, deliveryWord(m.Delivery), responseWords[m.Response],
			ink.Faint.Of(ink.Lapse(s.Now-m.SentAt)), took, gist(m))
	})
	note := p.list.note(len(all), "message")
	if s.State.Pending > 0 {
		note = ink.Join(ink.Warn.Printf("%d pending", s.State.Pending), ink.Faint.Of(" · "), note)
	}
	if len(all) == 0 {
		lines = empty("No message yet.")
	}
	return ink.Panel{Title: "Messages", Note: note, Lines: lines}
}

// head returns enough for one row of a name that a model made up.
func head(name string) string { return name[:min(len(name), 512)] }

// gist is the answer once there is one, and until then the message.
func gist(m *view.Message) ink.Line {
	switch {
	case m.Truncated:
		return ink.Join(ink.Warn.Of(" ← [cut] "), ink.Plain.Of(m.Answer))
	case m.Response == journal.ResponseCompleted:
		return ink.Join(ink.Faint.Of(" ← "), ink.Plain.Of(m.Answer))
	}
	return ink.Join(ink.Gap(1), ink.Faint.Of(m.Text))
}

// Update implements Pane.
func (p *Messages) Update(s Scene, msg tea.Msg) Intent {
	if !p.list.update(msg) {
		return Intent{}
	}
	if m := p.selected(s); m != nil {
		if l := cmp.Or(m.To, m.From); l != nil {
			return Intent{Open: true, Select: l.ID}
		}
	}
	return Intent{Open: true}
}

// Keys implements Pane.
func (p *Messages) Keys(Scene) []key.Binding { return []key.Binding{keys.Open, keys.Filter} }

// Detail returns the pane that shows the selected message whole.
func (p *Messages) Detail() Pane {
	return &reader{write: func(s Scene) (string, ink.Document) {
		m := p.selected(s)
		if m == nil {
			return "Message", nothing("No message is selected.")
		}
		return fmt.Sprintf("Message %d", m.ID), ink.Blocks(describeMessage(m)...)
	}}
}

var pathWords = map[journal.Path]string{
	journal.PathCall: ", as a waiting call", journal.PathCaller: "", journal.PathHandBack: ", to be handed back",
}

func describeMessage(m *view.Message) []ink.Block {
	record := m.Record()
	terms := fmt.Sprintf("%s by the %s at %s%s", m.Action, m.By, ink.Lapse(m.SentAt), pathWords[m.Path])
	if m.Timeout > 0 {
		terms += ", timeout " + m.Timeout.String()
	}
	blocks := []ink.Block{
		fact("route", record.From+" → "+head(record.To)),
		fact("asked", terms),
		row("delivery", deliveryWord(m.Delivery).Fit(12), ink.Faint.Of("response  "), responseWords[m.Response]),
		fact("message", m.Text),
	}
	if m.Cause != nil {
		blocks = append(blocks, fact("cause", m.Cause.Error()))
	}
	if m.Truncated {
		blocks = append(blocks, row("truncated", ink.Warn.Printf("enter shows all that %s said", m.To.ID.Short())))
	}
	if m.Response == journal.ResponseCompleted {
		blocks = append(blocks, fact("answer", m.Answer))
	}
	return blocks
}
