package play

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/rigdeck/rigdeck/core/session/journal"
	"github.com/rigdeck/rigdeck/internal/machine"
	"github.com/rigdeck/rigdeck/internal/scenario"
)

// begin starts the next step, and ends it too unless it has to wait.
func (p *Player) begin(m *machine.Machine) {
	step := &p.plan.Scenario.Steps[len(m.State().Played)]
	m.BeginStep(string(step.Op), Summary(step))
	result := perform(m, step)
	switch step.Op {
	case scenario.OpAdvance, scenario.OpSettle, scenario.OpRestart:
		return
	case scenario.OpShutdown:
		if !step.Background {
			return
		}
	}
	if result.Response != journal.ResponsePending || !step.Request.Wait || step.Background {
		p.end(m, result)
	}
}

// perform gives the machine a step's input, if the step is one.
func perform(m *machine.Machine, step *scenario.Step) machine.Result {
	switch step.Op {
	case scenario.OpApprove, scenario.OpDeny:
		return machine.Result{Err: answer(m, step)}
	case scenario.OpLimits:
		return machine.Result{Err: m.SetLimits(step.Limits)}
	case scenario.OpShutdown:
		m.Shutdown(step.Duration)
	case scenario.OpAbandon:
		message := m.State().Message(step.Message)
		if message == nil || !message.Pending() || message.Path != journal.PathCaller {
			return machine.Result{Err: invalid("no caller waits for message %d", step.Message)}
		}
		m.Abandon(message)
	}
	if step.Request != nil {
		return m.Request(*step.Request)
	}
	return machine.Result{}
}

func answer(m *machine.Machine, step *scenario.Step) *journal.SessionError {
	if m.State().Phase == machine.Closed {
		return machine.ErrClosing()
	}
	call := m.State().Tool(step.Tool)
	if l := m.State().Loop(step.Loop); l != nil && step.Tool == 0 {
		call = l.OldestApproval()
	}
	if call == nil || call.Outcome != journal.ToolAsking || step.Loop != "" && call.Loop.ID != step.Loop {
		return invalid("there is no open approval for %s", Summary(step))
	}
	if step.Op == scenario.OpApprove {
		m.Approve(call.Job())
	} else {
		m.Deny(call.Job(), step.Reason)
	}
	return nil
}

func invalid(format string, values ...any) *journal.SessionError {
	return &journal.SessionError{Kind: journal.SessionInvalidRequest, Detail: fmt.Sprintf(format, values...)}
}

// carryOn is one beat of a step that waits.
func (p *Player) carryOn(ctx context.Context, until time.Duration, step *scenario.Step, begun *machine.Step) (bool, error) {
	state, working := p.State(), p.Busy()
	var message *machine.Message
	switch step.Op {
	case scenario.OpAdvance:
		target := machine.After(begun.Began, step.Duration)
		if happened, err := p.driver.Await(ctx, min(until, target)); happened || err != nil || p.Now() < target {
			return happened, err
		}
		working = false
	case scenario.OpRestart:
		if state.Restored < begun.Seq {
			return true, p.restart(ctx, step)
		}
		working = false
	case scenario.OpShutdown:
		working = state.Phase == machine.Closing
	case scenario.OpSubmit:
		message = state.Message(begun.Message)
	case scenario.OpStart, scenario.OpSend:
		message = state.Message(begun.Message)
		working = working && message.Pending()
	}
	if working {
		return p.driver.Await(ctx, until)
	}
	return true, p.driver.Do(func(m *machine.Machine) {
		var result machine.Result
		if message != nil {
			result = message.Result()
		}
		p.end(m, result)
	})
}

// restart crashes and restores the session. With step.Background, the operators
// who wait in the background outlive the crash, as they do a pinned one.
func (p *Player) restart(ctx context.Context, step *scenario.Step) error {
	rig := *p.State().Rig
	rig.Limits = step.Limits.Over(rig.Limits)
	return p.driver.Crash(ctx, machine.Restoration{Rig: &rig, CallersWait: step.Background}, step.Duration)
}

// end judges the current step by its result.
func (p *Player) end(m *machine.Machine, result machine.Result) {
	outcome := journal.StepOutcome{
		Child: result.Child, Delivery: result.Delivery, Response: result.Response, Text: result.Text, Truncated: result.Truncated,
	}
	if result.Err != nil {
		outcome.Error, outcome.Scope = result.Err.Kind, result.Err.Scope
	}
	if result.Children != nil {
		outcome.Text = StatusText(result)
	}
	outcome.Failures = p.judge(p.step(), outcome, result)
	m.EndStep(outcome)
}

// StatusText returns the children that a status listed, on one line.
func StatusText(result machine.Result) string {
	lines := make([]string, len(result.Children))
	for i, child := range result.Children {
		if lines[i] = fmt.Sprintf("%s %s", child.ID.Short(), child.State); child.Queued > 0 {
			lines[i] += fmt.Sprintf(" (%d queued)", child.Queued)
		}
	}
	return strings.Join(lines, ", ")
}

// Summary says in a few words what a step's op is applied to.
func Summary(step *scenario.Step) string {
	switch request, check := step.Request, step.Check; {
	case request != nil && request.Action == journal.ActionStart:
		return string(request.Agent)
	case request != nil:
		return string(request.Target)
	case check != nil:
		return checkSummary(check)
	case step.Tool != 0:
		return fmt.Sprintf("tool %d", step.Tool)
	case step.Message != 0:
		return fmt.Sprintf("message %d", step.Message)
	case step.Duration != 0:
		return step.Duration.String()
	}
	return string(step.Loop)
}

func checkSummary(check *scenario.Check) string {
	subject := "refusals"
	switch {
	case check.Tool != 0:
		subject = fmt.Sprintf("tool %d", check.Tool)
	case check.Message != 0:
		subject = fmt.Sprintf("message %d", check.Message)
	case check.Loop != "":
		subject = string(check.Loop)
	case len(check.Want) == 0:
		return "no refusals"
	}
	for _, want := range check.Want {
		subject += fmt.Sprintf(" %s=%s", want.Key, show(want.Value))
	}
	return subject
}
