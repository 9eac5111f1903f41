package explore

import (
	"time"

	"github.com/rigdeck/rigdeck/core/identity"
	"github.com/rigdeck/rigdeck/core/internal/machine"
	"github.com/rigdeck/rigdeck/core/internal/sim"
	"github.com/rigdeck/rigdeck/core/scenario"
	"github.com/rigdeck/rigdeck/core/session/journal"
)

// site names a model or tool call in a way that holds from one run to another,
// whatever the other loops do.
type site struct {
	loop identity.LoopID
	// nth counts the loop's model calls from zero.
	nth int
	// call is a tool call's position in that reply, or modelCall.
	call int
}

const modelCall = -1

func siteOf(job machine.Job) site {
	if job.Kind == machine.ToolJob {
		return site{job.Loop.ID, job.Loop.ModelCalls - 1, job.Call.Index}
	}
	return site{job.Loop.ID, job.Loop.ModelCalls, modelCall}
}

// Change is a way in which a run can depart from the ordinary one.
type Change string

// The changes.
const (
	Latency Change = "latency"
	Flake   Change = "flaky"
	Order   Change = "order"
	Crash   Change = "crash"
)

// departure is one way in which a run differs from the ordinary one.
type departure struct {
	change Change
	// site is set for all but a Crash.
	site
	// after is a Latency's, which was drawn from span.
	after time.Duration
	span  scenario.Range
	order int
	// seq is the event whose commit a Crash follows.
	seq journal.Seq
}

// script fixes how calls go: by its departures, and else as in the ordinary run.
type script map[site][]departure

func scriptOf(departures []departure) script {
	fixed := script{}
	for _, d := range departures {
		if d.change != Crash {
			fixed[d.site] = append(fixed[d.site], d)
		}
	}
	return fixed
}

func (s script) vary(job machine.Job, timing scenario.Timing) sim.Choice {
	return choose(timing, s[siteOf(job)])
}

func choose(timing scenario.Timing, departures []departure) sim.Choice {
	choice := sim.Choice{After: timing.After.Low, Order: timing.Order}
	for _, d := range departures {
		switch d.change {
		case Latency:
			choice.After = d.after
		case Flake:
			choice.Fail = true
		case Order:
			choice.Order = d.order
		}
	}
	return choice
}

// crashesOf returns the scenario's own crashes and those of the departures.
func crashesOf(s *scenario.Scenario, departures []departure) []journal.Seq {
	crashes := append([]journal.Seq(nil), s.Crashes...)
	for _, d := range departures {
		if d.change == Crash {
			crashes = append(crashes, d.seq)
		}
	}
	return crashes
}
