package machine

import (
	"unicode/utf8"

	"github.com/rigdeck/rigdeck/core/identity"
	"github.com/rigdeck/rigdeck/core/internal/subagent"
	"github.com/rigdeck/rigdeck/core/session/journal"
	"github.com/rigdeck/rigdeck/core/session/report"
	"github.com/rigdeck/rigdeck/core/session/view"
	"github.com/rigdeck/rigdeck/internal/plain"
)

// MaxStatus bounds the children that a status lists.
const MaxStatus = 256

// Request is the input for an operator's or the user's request. It returns the
// result at admission. If the response is pending, the outcome comes in
// Output.Answered or as a hand-back.
func (m *Machine) Request(request journal.Request) Answer {
	result := m.admit(request, nil)
	m.settle()
	return result
}

// admit is the one way in for every request, and the only maker of children.
func (m *Machine) admit(r journal.Request, malformed error) Answer {
	s := m.state
	parent, refusal := checkAsker(s, &r, malformed)
	var target *view.Loop
	if refusal == nil && r.Action == journal.ActionStart {
		refusal = checkStart(s, parent, r.Agent, r.Mode)
	} else if refusal == nil {
		target, refusal = checkTarget(s, parent, &r)
	}
	if refusal != nil {
		return m.refuse(r, refusal)
	}
	if r.Action == journal.ActionStart {
		m.emit(&journal.LoopStarted{Loop: parent.NextChild(r.Agent), Parent: parent.ID, Agent: r.Agent, Mode: r.Mode, By: r.By})
		target = s.Loops[len(s.Loops)-1]
	}
	if target != nil {
		r.Target = target.ID
	}
	if r.Action.CarriesMessage() {
		return m.post(r, target)
	}
	return m.control(r, parent, target)
}

func (m *Machine) refuse(r journal.Request, refusal *journal.SessionError) Answer {
	result := Answer{Err: new(*refusal)}
	if isMessage(&r) {
		result.Delivery, result.Response = journal.DeliveryRejected, journal.ResponseNone
	}
	if m.state.Phase == view.Closed {
		return result
	}
	told := subagent.Outcome{}.WithError(refusal)
	if takesNumber(&r, refusal) {
		result.Message = m.nextMessageID()
		told = result.forModel()
	}
	// Keep enough of an oversized message for a replay to be refused too.
	r.Text = plain.Prefix(r.Text, MaxMessageBytes+utf8.UTFMax)
	m.emit(&journal.RequestRefused{Message: result.Message, Request: r, Error: refusal, Told: tell(&r, told)})
	return result
}

// tell words the result of a request's call, if a model made it.
func tell(r *journal.Request, outcome subagent.Outcome) string {
	if r.By != journal.ByModel {
		return ""
	}
	return outcome.String()
}

func (m *Machine) nextMessageID() identity.MessageID {
	return identity.MessageID(len(m.state.Messages) + 1)
}

// arrival returns the delivery of a message that is admitted to l now.
func arrival(l *view.Loop) journal.Delivery {
	if l.State() == journal.LoopIdle || l.Closed() {
		return journal.DeliveryAccepted
	}
	return journal.DeliveryQueued
}

func (m *Machine) post(r journal.Request, target *view.Loop) Answer {
	admitted := &journal.MessageAdmitted{Message: m.nextMessageID(), Request: r, Delivery: arrival(target)}
	if !r.Wait {
		admitted.Told = tell(&r, subagent.Outcome{Child: target.ID, Message: admitted.Message, Delivery: admitted.Delivery, Response: journal.ResponsePending})
	}
	m.emit(admitted)
	message := m.state.Message(admitted.Message)
	if r.Timeout > 0 {
		m.begin(deadlineOf(message))
	}
	m.affect(target)
	return AnswerTo(message)
}

func (m *Machine) control(r journal.Request, parent, target *view.Loop) Answer {
	var result Answer
	if parent != nil {
		result.Child = r.Target
	}
	told := subagent.Outcome{Child: r.Target, State: journal.LoopIdle}
	switch r.Action {
	case journal.ActionStatus:
		result.Children, result.Truncated = status(parent, target)
		told = subagent.Outcome{Children: result.Children, Truncated: result.Truncated}
	case journal.ActionStop:
		told.State = journal.LoopStopped
	}
	m.emit(&journal.RequestAdmitted{Request: journal.Request{Action: r.Action, By: r.By, Parent: r.Parent, Target: r.Target}, Told: tell(&r, told)})
	switch {
	case r.Action == journal.ActionStop && target.State() == journal.LoopFailed:
		m.emit(&journal.LoopClosed{Loop: target.ID, State: journal.LoopStopped})
	case r.Action == journal.ActionStop:
		m.stop(target)
	case r.Action != journal.ActionStatus:
		m.interrupt(target)
	}
	return result
}

// status lists one child, or else the newest of parent's children.
func status(parent, only *view.Loop) (children []report.Child, truncated bool) {
	listed := parent.Children[max(0, len(parent.Children)-MaxStatus):]
	if only != nil {
		listed = []*view.Loop{only}
	}
	answered := map[*view.Loop]bool{}
	for _, handBack := range parent.HandBacks {
		answered[handBack.To] = true
	}
	children = make([]report.Child, len(listed))
	for i, child := range listed {
		children[i] = report.Child{ID: child.ID, State: child.State(), Queued: child.Queued, AnswerWaiting: answered[child]}
	}
	return children, only == nil && len(parent.Children) > MaxStatus
}
