package styled

import "strings"

// Size is a number of columns and rows.
type Size struct{ Width, Height int }

// Fill returns lines clipped and padded to exactly this size.
func (s Size) Fill(lines []Line) []Line {
	filled := make([]Line, max(s.Height, 0))
	for y := range filled {
		var line Line
		if y < len(lines) {
			line = lines[y]
		}
		filled[y] = line.Fit(s.Width)
	}
	return filled
}

// Panel is what a pane or a dialog shows.
type Panel struct {
	Title string
	// Note goes at the other end of the title's row.
	Note  Line
	Lines []Line
}

// Border is how a Panel is set off from its neighbours.
type Border struct {
	// Boxed draws all four sides. Without it there is only the title's rule, which
	// leaves a small terminal more room.
	Boxed   bool
	Focused bool
}

// Inner returns the room that the border leaves for a panel's lines.
func (b Border) Inner(outer Size) Size {
	if b.Boxed {
		return Size{max(outer.Width-3, 0), max(outer.Height-2, 0)}
	}
	return Size{outer.Width, max(outer.Height-1, 0)}
}

// Draw returns the panel within its border, at exactly that size.
func (b Border) Draw(panel Panel, outer Size) []Line {
	edge, title, rule := Faint, Strong.Of(" "+panel.Title+" "), "─"
	if b.Focused {
		edge, title = Accent, title.Toned(Accent|Inverse)
	}
	left, right := rule, rule
	if b.Boxed {
		left, right = "╭"+rule, rule+"╮"
	}
	room := outer.Width - 2*edge.Of(left).Width()
	head := title.Clip(room)
	var note Line
	if len(panel.Note) > 0 && room-head.Width() > 8 {
		note = Join(Gap(1), panel.Note.Clip(room-head.Width()-3), Gap(1))
	}
	lines := []Line{Join(edge.Of(left), head, edge.Of(repeat(rule, room-head.Width()-note.Width())), note, edge.Of(right))}
	for _, line := range b.Inner(outer).Fill(panel.Lines) {
		if b.Boxed {
			line = Join(edge.Of("│"), line, edge.Of(" │"))
		}
		lines = append(lines, line)
	}
	if b.Boxed {
		lines = append(lines, edge.Of("╰"+repeat(rule, outer.Width-2)+"╯"))
	}
	return outer.Fill(lines)
}

// Rule returns a line across the screen, with a text in it unless that is nil.
func Rule(text Line, width int) Line {
	if text != nil {
		text = Join(Faint.Of("─ "), text.Clip(width-3), Gap(1))
	}
	return Join(text, Faint.Of(repeat("─", width-text.Width())))
}

func repeat(text string, times int) string { return strings.Repeat(text, max(times, 0)) }

// Bar returns a gauge that is used parts of limit full. It looks neither empty nor
// full unless it is.
func Bar(used, limit int64, width int, tone Tone) Line {
	filled := width
	if used < limit {
		filled = min(int(float64(used)/float64(limit)*float64(width)+0.5), width-1)
	}
	if used > 0 {
		filled = max(filled, 1)
	}
	return Join(tone.Of(repeat("━", filled)), Faint.Of(repeat("┄", width-filled)))
}
