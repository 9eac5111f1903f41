package tui

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/rigdeck/rigdeck/core/loop"
	"github.com/rigdeck/rigdeck/core/scenario"
	"github.com/rigdeck/rigdeck/core/session/report"
	"github.com/rigdeck/rigdeck/core/session/trace"
	"github.com/rigdeck/rigdeck/tui/internal/dialog"
	"github.com/rigdeck/rigdeck/tui/internal/keys"
	"github.com/rigdeck/rigdeck/tui/internal/styled"
)

// approvalBanner names the oldest call that asks, or is nil if none does.
func (b *sessionView) approvalBanner() styled.Line {
	state := b.history.State()
	for call := range state.Approvals {
		return styled.Plain.Printf(" ! %s: %s asks to use %s", trace.Count(state.Asking, "approval"), call.Loop.ID, call.Name)
	}
	return nil
}

func (m *model) firstApproval() tea.Cmd { return m.approval(0) }

// approval shows the queue's nth call, counted round it, once its preview is known.
func (m *model) approval(nth int) tea.Cmd {
	b, state := m.sessionView, m.sessionView.history.State()
	passed := 0
	for call := range state.Approvals {
		if passed++; passed <= nth%state.Asking {
			continue
		}
		b.selected = call.Loop.ID
		asked, place, count := call.Approval(), passed, state.Asking
		return m.background.task(func() tea.Msg {
			asked.Preview = b.host.Preview(asked)
			return continuation(func() tea.Cmd {
				if b != m.sessionView || len(m.dialogs) > 0 {
					return nil
				}
				return m.show(m.approvalNotice(asked, place, count))
			})
		})
	}
	return nil
}

func (m *model) approvalNotice(asked report.Approval, place, count int) *dialog.Notice {
	b := m.sessionView
	notice := &dialog.Notice{Title: fmt.Sprintf("Approval %d of %d", place, count), Text: dialog.Saying(describeApproval(asked)...)}
	// The step names the call, so the answer cannot reach one that was not shown.
	answer := func(op scenario.Op) func() tea.Cmd {
		return func() tea.Cmd {
			b.host.Act(scenario.Step{Op: op, Tool: asked.Tool})
			return nil
		}
	}
	if unwritable(b) == "" && !b.history.InPast() {
		notice.Answers = []dialog.Answer{
			{Key: keys.As(keys.Yes, "approve"), Do: answer(scenario.OpApprove)}, {Key: keys.As(keys.No, "deny"), Do: answer(scenario.OpDeny)},
		}
	}
	if count > 1 {
		notice.Answers = append(notice.Answers, dialog.Answer{Key: keys.As(keys.NextField, "next"), Do: func() tea.Cmd { return m.approval(place) }})
	}
	return notice
}

func describeApproval(asked report.Approval) []styled.Block {
	fact := func(label, text string) styled.Block {
		return styled.Block{Label: styled.Faint.Of(label), Indent: 9, Text: text}
	}
	chain := strings.Split(string(asked.Loop), "/")
	through := "nobody: it is a primer"
	if len(chain) > 1 {
		through = strings.Join(chain[:len(chain)-1], " → ")
	}
	preview := styled.Block{Indent: 2, Text: asked.Preview, Diff: asked.Capability == loop.CapabilityWrite}
	if indented := new(bytes.Buffer); (asked.Preview == asked.Arguments || asked.Capability != loop.CapabilityExec) && json.Indent(indented, []byte(asked.Preview), "", "  ") == nil {
		preview.Text = indented.String()
	}
	return []styled.Block{
		fact("who", words(string(asked.Loop.Short()), when(asked.Mode != "", "in mode "+string(asked.Mode)))),
		fact("through", through),
		fact("asks to", fmt.Sprintf("use %s, which needs %s", asked.Name, asked.Capability)),
		{}, preview,
	}
}
