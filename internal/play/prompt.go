package play

import (
	"context"
	"fmt"

	"github.com/rigdeck/rigdeck/core/session/journal"
	"github.com/rigdeck/rigdeck/core/session/report"
)

// Prompted reports whether the run is judged by a primer's last turn, not by steps.
func (p *Player) Prompted() bool { return p.plan.Scenario.Prompted || p.followsUp }

// FollowUp takes over, and sends the first primer a further prompt. Run then gives
// the session a new verdict.
func (p *Player) FollowUp(ctx context.Context, prompt string) error {
	result, err := p.Act(ctx, p.plan.Scenario.WithPrompt(prompt).Steps[0])
	if err == nil && result.Err != nil {
		return result.Err
	}
	p.followsUp = true
	return err
}

// promptFailure says why a run of --prompt has failed, if it has.
func (p *Player) promptFailure() string {
	if !p.Prompted() {
		return ""
	}
	last, replied := p.LastReply()
	switch {
	case !p.State().Idle() || !replied:
		return "the session is stalled: it has work that nothing will finish"
	case last.Response == journal.ResponseFailed:
		return fmt.Sprintf("the last turn of %s failed: %s", last.Loop, last.Cause)
	case last.Response != journal.ResponseCompleted:
		return fmt.Sprintf("the last turn of %s was %s", last.Loop, last.Response)
	}
	return ""
}

// LastReply returns the end of a primer's last turn, if there has been one.
func (p *Player) LastReply() (report.Reply, bool) {
	replies := p.State().Replies
	if len(replies) == 0 {
		return report.Reply{}, false
	}
	return replies[len(replies)-1], true
}
