package tui

import (
	"github.com/rigdeck/rigdeck/tui/internal/pane"
	"github.com/rigdeck/rigdeck/tui/internal/styled"
)

// page is a set of panes that show together.
type page int

const (
	overviewPage page = iota
	loopPage
	messagesPage
	refusalsPage
	timelinePage
	logPage
	rigPage
	stepsPage
)

var pageNames = [...]string{"Overview", "Loop", "Messages", "Refusals", "Timeline", "Log", "Rig", "Steps"}

type panes struct {
	tree, meters, inspector, transcript, timeline, definitions, findings pane.Pane
	messages, message, refusals, checks, log, event, steps, step         pane.Pane
}

func newPanes() panes {
	messages, refusals, log, steps := new(pane.Messages), new(pane.Refusals), new(pane.Log), new(pane.Steps)
	return panes{
		tree: new(pane.Tree), meters: pane.Meters{}, inspector: pane.Inspector(), transcript: pane.Transcript(),
		timeline: new(pane.Timeline), definitions: pane.Definitions(), findings: pane.Findings(),
		messages: messages, message: messages.Detail(), refusals: refusals, checks: refusals.Detail(),
		log: log, event: log.Detail(), steps: steps, step: steps.Detail(),
	}
}

// pageOf returns the page that tells more of a pane's selected row.
func (p *panes) pageOf(of pane.Pane) page {
	switch of {
	case p.messages:
		return messagesPage
	case p.refusals:
		return refusalsPage
	}
	return loopPage
}

// lead returns the pane that has the focus when a page opens.
func (p *panes) lead(of page) pane.Pane {
	return [...]pane.Pane{p.tree, p.transcript, p.messages, p.refusals, p.timeline, p.log, p.definitions, p.steps}[of]
}

// narrow returns a page as one column.
func (p *panes) narrow(of page) []column {
	return []column{{100, [...][]cell{
		overviewPage: {{pane: p.meters, rows: 2}, {pane: p.tree, share: 7}, {pane: p.messages, share: 6}, {pane: p.refusals, share: 1}},
		loopPage:     {{pane: p.inspector, rows: 9}, {pane: p.transcript, share: 1}},
		messagesPage: {{pane: p.messages, share: 5}, {pane: p.message, share: 3}},
		refusalsPage: {{pane: p.refusals, share: 1}, {pane: p.checks, rows: 13}},
		timelinePage: {{pane: p.timeline, share: 1}},
		logPage:      {{pane: p.log, share: 5}, {pane: p.event, share: 1}},
		rigPage:      {{pane: p.definitions, share: 1}, {pane: p.findings, share: 1}},
		stepsPage:    {{pane: p.steps, share: 2}, {pane: p.step, share: 1}},
	}[of]}}
}

// wide returns a page for a large screen.
func (p *panes) wide(of page) []column {
	beside := func(left, right []cell) []column { return []column{{60, left}, {40, right}} }
	switch of {
	case overviewPage:
		return beside(
			[]cell{{pane: p.tree, share: 5}, {pane: p.timeline, share: 5}, {pane: p.messages, share: 6}, {pane: p.refusals, share: 2}},
			[]cell{{pane: p.meters, rows: 6}, {pane: p.inspector, rows: 9}, {pane: p.transcript, share: 4}, {pane: p.steps, share: 1}})
	case loopPage:
		return []column{{44, []cell{{pane: p.tree, share: 1}, {pane: p.inspector, rows: 14}}}, {56, []cell{{pane: p.transcript, share: 1}}}}
	case messagesPage:
		return beside([]cell{{pane: p.messages, share: 1}}, []cell{{pane: p.message, share: 1}})
	case refusalsPage:
		return beside([]cell{{pane: p.refusals, share: 1}, {pane: p.tree, share: 1}}, []cell{{pane: p.checks, share: 1}, {pane: p.meters, rows: 6}})
	case rigPage:
		return beside([]cell{{pane: p.definitions, share: 1}}, []cell{{pane: p.findings, share: 1}})
	case stepsPage:
		return beside([]cell{{pane: p.steps, share: 1}}, []cell{{pane: p.step, share: 1}})
	}
	return p.narrow(of)
}

func (b *sessionView) turnTo(to page) {
	b.page, b.focus, b.zoomed, b.typing = to, b.panes.lead(to), false, nil
}

// tabsRow is the row of the screen that names the pages.
const tabsRow = 1

func tab(of page, current bool) styled.Line {
	number := string(rune('1' + of))
	if current {
		return styled.Join(styled.Accent.Of("["+number), styled.Strong.Of(" "+pageNames[of]), styled.Accent.Of("]"))
	}
	return styled.Join(styled.Accent.Of(" "+number), styled.Faint.Of(" "+pageNames[of]+" "))
}

func tabs(current page) styled.Line {
	var line styled.Line
	for of := range page(len(pageNames)) {
		line = styled.Join(line, tab(of, of == current))
	}
	return line
}

func tabAt(x int) (page, bool) {
	for of := range page(len(pageNames)) {
		if x -= tab(of, false).Width(); x < 0 {
			return of, true
		}
	}
	return 0, false
}
