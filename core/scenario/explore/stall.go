package explore

import (
	"fmt"
	"iter"

	"github.com/rigdeck/rigdeck/core/identity"
	"github.com/rigdeck/rigdeck/core/internal/machine"
	"github.com/rigdeck/rigdeck/core/internal/playback"
	"github.com/rigdeck/rigdeck/core/session/journal"
	"github.com/rigdeck/rigdeck/core/session/view"
)

// wait is something that a settled session waits for: a call that hangs, or an
// approval. It names a definition, since which of its loops waits may vary.
type wait struct {
	agent identity.AgentName
	// tool is empty for a model call.
	tool     string
	approval bool
}

func (w wait) String() string {
	switch {
	case w.approval:
		return fmt.Sprintf("%s waits for approval of %s", w.agent, w.tool)
	case w.tool != "":
		return fmt.Sprintf("a call of %s to %s hangs", w.agent, w.tool)
	}
	return fmt.Sprintf("a model call of %s hangs", w.agent)
}

// waits yields what a session with nothing scheduled waits for, and who does.
func waits(state *view.State) iter.Seq2[wait, *view.Loop] {
	return func(yield func(wait, *view.Loop) bool) {
		for _, job := range machine.Jobs(state) {
			w := wait{agent: job.Loop.Agent.Name, approval: job.Kind == machine.ApprovalJob}
			if job.Call != nil {
				w.tool = job.Call.Name
			}
			if !yield(w, job.Loop) {
				return
			}
		}
	}
}

// stall judges a session that has work left and nothing scheduled.
func (r *run) stall(state *view.State) *fault {
	if state.Suspended() && state.Phase == view.Closed {
		return nil // its work is left for a restore
	}
	for _, job := range machine.Jobs(state) {
		if job.Kind == machine.DeadlineJob || job.Kind == machine.GraceJob {
			reason := fmt.Sprintf("session: broken rule: the timer that event %d set is scheduled until it ends", job.ID)
			return &fault{kind: Rule, identity: "timer", reasons: []string{reason}}
		}
	}
	explained := false
	for w, l := range waits(state) {
		if explained = true; !r.intended[w] {
			reason := fmt.Sprintf("stalled: %s is left %s with nothing scheduled, because %s", l.ID, l.State(), playback.Blocker(l))
			return &fault{kind: Stall, identity: w.String(), reasons: []string{reason}, stuck: l}
		}
	}
	if explained {
		return nil
	}
	f := &fault{kind: Rule, identity: "stall"}
	for _, l := range state.Loops {
		if state := l.State(); state == journal.LoopWorking || state == journal.LoopWaiting {
			f.reasons = []string{fmt.Sprintf("%s: broken rule: it is %s, but no call or approval is open", l.ID, state)}
		}
	}
	return f
}
