package playback

import (
	"fmt"

	"github.com/rigdeck/rigdeck/core/internal/machine"
	"github.com/rigdeck/rigdeck/core/scenario"
	"github.com/rigdeck/rigdeck/core/session/journal"
	"github.com/rigdeck/rigdeck/core/session/view"
)

// A run on the virtual clock ends, failed, once it is past scenario.MaxEvents or
// any of these bounds. Messages, refused ones too, take most of a session's memory.
const (
	maxJournalBytes = 512 << 20
	maxMessages     = 500_000
	maxLevels       = 10_000
)

// overrun returns the bound that the run is past, or nothing.
func (p *Player) overrun() string {
	switch state := p.State(); {
	case p.sim == nil:
		return ""
	case state.Seq > scenario.MaxEvents:
		return fmt.Sprint(scenario.MaxEvents, " events")
	case len(state.Messages) > maxMessages:
		return fmt.Sprint(maxMessages, " messages")
	case state.Deepest > maxLevels:
		return fmt.Sprint(maxLevels, " levels")
	case p.driver.Written() > maxJournalBytes:
		return fmt.Sprint(maxJournalBytes>>20, " MiB of journal")
	}
	return ""
}

func (p *Player) endRunaway(m *machine.Machine) {
	state := m.State()
	work := map[*view.Agent]int{}
	busiest := state.Loops[0]
	for _, l := range state.Loops {
		work[l.Agent] += l.ModelCalls + len(l.Children)
	}
	for _, l := range state.Loops {
		if work[l.Agent] > work[busiest.Agent] || l.Agent == busiest.Agent && l.ModelCalls > busiest.ModelCalls+1 {
			busiest = l
		}
	}
	reason := fmt.Sprintf("the scenario does not settle within the limit of %s: the busiest loop is %s, "+
		"whose definition has made %d model calls and starts; lower the rig's limits or mend its script",
		p.overrun(), scenario.Show(string(busiest.ID)), work[busiest.Agent])
	if state.CurrentStep() != nil {
		m.EndStep(journal.StepOutcome{Failures: []journal.StepFailure{{Reason: reason}}})
	}
	m.EndRun(journal.RunEnded{Failure: reason})
}
