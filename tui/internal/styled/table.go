package styled

// Column is one column of a Table.
type Column struct {
	Title string
	Width int
	// Grow is the column's share of the room that is left over, up to Most if set.
	Grow, Most int
	Right      bool
	// From is the narrowest table that has room for the column.
	From int
}

// Table lays out rows that start with a gutter for the cursor.
type Table []Column

// NewTable gives the columns their widths. The last takes what the others leave.
func NewTable(width int, columns ...Column) Table {
	spare, shares := width, 0
	for i := range columns {
		if c := &columns[i]; c.From > width {
			c.Width, c.Grow = 0, 0
		} else {
			spare, shares = spare-c.Width-1, shares+c.Grow
		}
	}
	for i := range columns {
		if c := &columns[i]; c.Grow > 0 && spare > 0 {
			extra := spare * c.Grow / shares
			if c.Most > 0 {
				extra = min(extra, c.Most-c.Width)
			}
			c.Width, spare, shares = c.Width+extra, spare-extra, shares-c.Grow
		}
	}
	return columns
}

// Header returns the row of titles.
func (t Table) Header() Line {
	titles := make([]Line, len(t))
	for i, column := range t {
		titles[i] = Faint.Of(column.Title)
	}
	return t.Row(Unmarked, titles...)
}

// Mark says whether a row is the selected one.
type Mark uint8

// The marks.
const (
	Unmarked Mark = iota
	Selected
	// Cursor is the selected row of the pane that has the focus.
	Cursor
)

// Gutter returns the one column that shows the mark.
func (m Mark) Gutter() Line { return [...]Line{Gap(1), Faint.Of("›"), Accent.Of("▌")}[m] }

// Name returns a row's name as the mark sets it off.
func (m Mark) Name(name string) Line { return [...]Tone{Plain, Strong, Accent}[m].Of(name) }

// Row returns a row with a cell for each column.
func (t Table) Row(mark Mark, cells ...Line) Line {
	row := mark.Gutter()
	for i, column := range t {
		switch {
		case column.Width == 0:
			continue
		case column.Right:
			row = append(row, cells[i].FitRight(column.Width)...)
		default:
			row = append(row, cells[i].Fit(column.Width)...)
		}
		row = append(row, Gap(1)...)
	}
	return row
}
