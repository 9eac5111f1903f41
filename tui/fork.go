package tui

import (
	"encoding/json"
	"fmt"
	"strconv"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/rigdeck/rigdeck/core/session/journal"
	"github.com/rigdeck/rigdeck/internal/driver"
	"github.com/rigdeck/rigdeck/internal/play"
	"github.com/rigdeck/rigdeck/internal/scenario"
	"github.com/rigdeck/rigdeck/tui/internal/dialog"
	"github.com/rigdeck/rigdeck/tui/internal/host"
	"github.com/rigdeck/rigdeck/tui/internal/ink"
)

// fork goes on from the moment on screen in a new session, which starts paused.
func (m *model) fork() tea.Cmd {
	b, state := m.bench, m.bench.tape.State()
	branch := driver.Branch{From: b.host.ID, At: state.Seq}
	title := fmt.Sprintf("Fork at event %d, %s", branch.At, ink.Lapse(state.Now))
	intro := "A new session goes on from here. This one stays as it is."
	if b.status.Live {
		intro = "A new session goes on from here. This one drains, as at a quit."
	}
	return m.askLimits(title, intro, func(limits journal.Limits) tea.Cmd {
		branch.Limits = limits
		return m.open(opening{
			name: "a fork",
			open: func(env host.Env) (*host.Host, error) {
				id, _, err := driver.Fork(m.tasks, env.Store, branch)
				if err != nil {
					return nil, err
				}
				return host.Resume(m.tasks, env, play.Resumption{ID: id, Reopen: true}, true)
			},
			then: func(fresh, old *bench) {
				fresh.selected, fresh.source = old.selected, old.source
				m.say(ink.Good.Printf("Forked from %s at event %d. c compares the two.", branch.From, branch.At))
			},
		})
	})
}

func (m *model) changeLimits() tea.Cmd {
	b := m.bench
	return m.askLimits("Change limits", "All that has been used stays used.", func(limits journal.Limits) tea.Cmd {
		if limits != (journal.Limits{}) {
			b.host.Act(scenario.Step{Op: scenario.OpLimits, Limits: limits})
		}
		return nil
	})
}

// askLimits asks for limits to change. Those that are left as they are come as zero.
func (m *model) askLimits(title, intro string, then func(journal.Limits) tea.Cmd) tea.Cmd {
	var fields []*dialog.Field
	for _, limit := range m.bench.tape.State().Limits().List() {
		now := strconv.FormatInt(limit.Value, 10)
		if limit.Value == 0 {
			now = "none"
		}
		fields = append(fields, &dialog.Field{Label: limit.Key, Hint: now})
	}
	form := dialog.NewForm(title, func() (tea.Cmd, error) {
		limits, err := readLimits(fields)
		if err != nil {
			return nil, err
		}
		return then(limits), nil
	}, fields...)
	form.Intro = ink.Block{Text: intro, Tone: ink.Faint}
	return m.show(form)
}

// readLimits goes through JSON, whose keys are those of Limits.List.
func readLimits(fields []*dialog.Field) (limits journal.Limits, err error) {
	given := map[string]int64{}
	for _, field := range fields {
		if field.Value() == "" {
			continue
		}
		if given[field.Label], err = strconv.ParseInt(field.Value(), 10, 0); err != nil || given[field.Label] < 1 {
			return limits, fmt.Errorf("%s needs a whole number from 1 up, or nothing to stay as it is", field.Label)
		}
	}
	encoded, _ := json.Marshal(given) // numbers always encode
	err = json.Unmarshal(encoded, &limits)
	return limits, err
}
