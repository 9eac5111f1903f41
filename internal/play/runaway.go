package play

import (
	"fmt"

	"github.com/rigdeck/rigdeck/core/session/journal"
	"github.com/rigdeck/rigdeck/internal/machine"
)

// A run on the virtual clock ends, failed, once its journal is past either bound.
// A child that answers at once takes about 8 events and 400 bytes.
const (
	MaxEvents       = 4_000_000
	MaxJournalBytes = 512 << 20
)

func (p *Player) runaway() bool {
	return p.sim != nil && (p.State().Seq > MaxEvents || p.driver.Written() > MaxJournalBytes)
}

func (p *Player) endRunaway(m *machine.Machine) {
	state := m.State()
	work := map[*machine.Agent]int{}
	busiest := state.Loops[0]
	for _, l := range state.Loops {
		work[l.Agent] += l.ModelCalls + len(l.Children)
	}
	for _, l := range state.Loops {
		if work[l.Agent] > work[busiest.Agent] || l.Agent == busiest.Agent && l.ModelCalls > busiest.ModelCalls+1 {
			busiest = l
		}
	}
	reason := fmt.Sprintf("the scenario does not settle within %d events and %d MiB of journal: "+
		"the busiest loop is %s (%d model calls), of %d loops in %d levels; lower the rig's limits or mend its script",
		MaxEvents, MaxJournalBytes>>20, show(string(busiest.ID)), busiest.ModelCalls, len(state.Loops), state.Deepest)
	if state.CurrentStep() != nil {
		m.EndStep(journal.StepOutcome{Failures: []journal.StepFailure{{Reason: reason}}})
	}
	m.EndRun(journal.RunEnded{Failure: reason})
}
