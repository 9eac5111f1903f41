package machine

import (
	"unicode/utf8"

	"github.com/rigdeck/rigdeck/core/identity"
	"github.com/rigdeck/rigdeck/core/session/journal"
	"github.com/rigdeck/rigdeck/core/session/report"
)

// MaxStatus bounds the children that a status lists.
const MaxStatus = 256

// Result is what a request has given its asker.
type Result struct {
	// Message is the request's number, if it took one.
	Message identity.MessageID
	// Child is the full id of the child that an admitted request was about.
	Child     identity.LoopID
	Delivery  journal.Delivery
	Response  journal.Response
	Text      string
	Truncated bool
	Children  []report.Child
	// Err is the refusal, or why a message that has ended did not complete.
	Err *journal.SessionError
}

// Result returns the message as it stands.
func (m *Message) Result() Result {
	result := Result{Message: m.ID, Delivery: m.Delivery, Response: m.Response, Text: m.Answer, Truncated: m.Truncated, Err: m.Err()}
	if m.From != nil && m.To != nil {
		result.Child = m.To.ID
	}
	return result
}

// Request is the input for an operator's or the user's request. It returns the
// result at admission. If the response is pending, the outcome comes in
// Output.Answered or as a hand-back.
func (m *Machine) Request(request journal.Request) Result {
	result := m.admit(request, nil)
	m.settle()
	return result
}

// admit is the one way in for every request, and the only maker of children.
func (m *Machine) admit(r journal.Request, malformed error) Result {
	s := m.state
	parent, refusal := s.checkAsker(&r, malformed)
	var target *Loop
	if refusal == nil && r.Action == journal.ActionStart {
		refusal = s.checkStart(parent, r.Agent, r.Mode)
	} else if refusal == nil {
		target, refusal = s.checkTarget(parent, &r)
	}
	if refusal != nil {
		return m.refuse(r, refusal)
	}
	if r.Action == journal.ActionStart {
		m.emit(&journal.LoopStarted{Loop: parent.nextChild(r.Agent), Parent: parent.ID, Agent: r.Agent, Mode: r.Mode, By: r.By})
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

func (m *Machine) refuse(r journal.Request, refusal *journal.SessionError) Result {
	result := Result{Err: new(*refusal)}
	if isMessage(&r) {
		result.Delivery, result.Response = journal.DeliveryRejected, journal.ResponseNone
	}
	if m.state.Phase == Closed {
		return result
	}
	if takesNumber(&r, refusal) {
		result.Message = m.state.nextMessageID()
	}
	// Keep enough of an oversized message for a replay to be refused too.
	r.Text = cut(r.Text, MaxMessageBytes+utf8.UTFMax)
	m.emit(&journal.RequestRefused{Message: result.Message, Request: r, Error: refusal})
	return result
}

func (m *Machine) post(r journal.Request, target *Loop) Result {
	id := m.state.nextMessageID()
	m.emit(&journal.MessageAdmitted{Message: id, Request: r, Delivery: target.arrival()})
	message := m.state.Message(id)
	if r.Timeout > 0 {
		m.begin(message.deadline())
	}
	m.stir(target)
	return message.Result()
}

func (m *Machine) control(r journal.Request, parent, target *Loop) Result {
	m.emit(&journal.RequestAdmitted{Request: journal.Request{Action: r.Action, By: r.By, Parent: r.Parent, Target: r.Target}})
	var result Result
	if parent != nil {
		result.Child = r.Target
	}
	switch r.Action {
	case journal.ActionStatus:
		result.Children, result.Truncated = status(parent, target)
	case journal.ActionStop:
		m.stop(target)
	default:
		m.interrupt(target)
	}
	return result
}

// status lists one child, or else the newest of parent's children.
func status(parent, only *Loop) (children []report.Child, truncated bool) {
	listed := parent.Children[max(0, len(parent.Children)-MaxStatus):]
	if only != nil {
		listed = []*Loop{only}
	}
	children = make([]report.Child, len(listed))
	for i, child := range listed {
		children[i] = report.Child{ID: child.ID, State: child.State(), Queued: child.Queued}
	}
	return children, only == nil && len(parent.Children) > MaxStatus
}
