package tui

import (
	"cmp"
	"slices"

	"github.com/charmbracelet/bubbles/key"

	"github.com/rigdeck/rigdeck/tui/internal/dialog"
	"github.com/rigdeck/rigdeck/tui/internal/ink"
	"github.com/rigdeck/rigdeck/tui/internal/keys"
)

// View implements tea.Model.
func (m *model) View() string {
	const footer = 2
	above := m.above()
	room := ink.Size{Width: m.size.Width, Height: max(m.size.Height-len(above)-footer, 0)}
	body := make([]ink.Line, room.Height)
	if m.home != nil {
		m.dock(m.home, body, len(above), true)
	} else if m.bench != nil {
		body = m.bench.draw(len(above), room, len(m.dialogs) == 0)
	}
	var front dialog.Dialog
	if len(m.dialogs) > 0 {
		front = m.dialogs[len(m.dialogs)-1]
		m.dock(front, body, len(above), false)
	}
	if front != m.drawn {
		m.drawn, m.drawnAt = front, m.around.Now()
	}
	status := m.statusLine(m.showsBench() && len(m.dialogs) == 0 && !fits(boxedRoom, room))
	frame := ink.Render(slices.Concat(above, body, []ink.Line{status, m.hints()}), m.size)
	if m.colourless {
		return ink.Colourless(frame)
	}
	return frame
}

// dock draws a dialog over the foot of the body, or over the whole of it.
func (m *model) dock(d dialog.Dialog, body []ink.Line, top int, whole bool) {
	border, room := ink.Border{Boxed: true, Focused: true}, ink.Size{Width: m.size.Width, Height: len(body)}
	panel := d.View(border.Inner(room))
	if !whole {
		room.Height = min(room.Height, len(panel.Lines)+2)
	}
	copy(body[len(body)-room.Height:], border.Draw(panel, room))
	m.dialogTop = top + len(body) - room.Height + 1
}

func (m *model) showsBench() bool { return m.bench != nil && m.home == nil }

// above returns the header, the tabs, and the banners that must not be missed.
func (m *model) above() []ink.Line {
	brand := ink.Accent.Of(" rigdeck ")
	lines, problem := []ink.Line{ink.Join(brand, ink.Faint.Of(" see, test and trust a team of agents"))}, m.problem
	if b := m.bench; m.showsBench() {
		title := ink.Join(brand, ink.Strong.Of(" "+b.tape.State().Title))
		lines = []ink.Line{ink.Spread(title, b.transport(), m.size.Width), tabs(b.page)}
		if banner := b.approvalBanner(); banner != nil {
			lines = append(lines, ink.Spread(banner, ink.Plain.Of(when(!m.quitting, " a answers ")), m.size.Width).Toned(ink.Warn|ink.Inverse))
		}
		problem = cmp.Or(problem, b.status.Err, b.tape.Damage())
	}
	if problem == nil {
		return lines
	}
	rows := ink.Wrap(problem.Error(), ink.Bad, m.size.Width-3)
	if most := max(m.size.Height/4, 2); len(rows) > most {
		rows = append(rows[:most-1], ink.Faint.Printf("and %d more lines", len(rows)-most+1))
	}
	for _, row := range rows {
		lines = append(lines, ink.Join((ink.Bad|ink.Inverse).Of("!"), ink.Gap(1), row))
	}
	return lines
}

// statusLine is ruled where no box sets it off from the panes.
func (m *model) statusLine(ruled bool) ink.Line {
	var line ink.Line
	switch b := m.bench; {
	case m.quitting && b != nil:
		line = b.drainLine(m.config.Grace)
	case m.opening != "":
		line = ink.Busy.Of("Opening " + m.opening + "…")
	case m.showsBench() && b.typing != nil:
		line = ink.Join(ink.Accent.Of("/"), b.typing.View(m.size.Width-2))
	case m.remark != nil:
		line = m.remark
	case m.showsBench() && len(m.dialogs) == 0:
		line = b.statusLine()
	}
	if !ruled {
		return ink.Join(ink.Gap(1), line)
	}
	return ink.Rule(line, m.size.Width)
}

// hints returns as many of the keys that work now as fit.
func (m *model) hints() ink.Line {
	bindings, always := []key.Binding(nil), []key.Binding{keys.Abort}
	switch {
	case m.quitting:
		bindings, always = []key.Binding{keys.As(keys.Abort, "interrupt what is left and leave now")}, nil
	case len(m.dialogs) > 0:
		bindings, always = m.dialogs[len(m.dialogs)-1].Keys(), nil
	case m.home != nil:
		bindings = m.home.Keys()
	case m.bench != nil && m.bench.typing != nil:
		bindings, always = []key.Binding{keys.As(keys.Submit, "keep the filter"), keys.As(keys.Cancel, "clear it")}, nil
	case m.bench != nil:
		bindings, always = m.benchKeys(), []key.Binding{keys.Help, keys.Quit}
	}
	if m.problem != nil && len(m.dialogs) == 0 && !m.quitting {
		bindings = slices.DeleteFunc(bindings, func(b key.Binding) bool { return slices.Equal(b.Keys(), keys.Back.Keys()) })
		bindings = slices.Insert(bindings, 0, keys.As(keys.Back, "dismiss"))
	}
	var left, right ink.Line
	for _, binding := range always {
		right = ink.Join(right, hint(binding))
	}
	room := m.size.Width - right.Width()
	for _, binding := range bindings {
		if room -= hint(binding).Width(); room < 0 {
			break
		}
		left = ink.Join(left, hint(binding))
	}
	return ink.Spread(left, right, m.size.Width)
}

func hint(binding key.Binding) ink.Line {
	return ink.Join(ink.Accent.Of(" "+binding.Help().Key), ink.Faint.Of(" "+binding.Help().Desc+" "))
}
