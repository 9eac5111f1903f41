package machine

import (
	"errors"
	"fmt"

	"github.com/rigdeck/rigdeck/core/identity"
	"github.com/rigdeck/rigdeck/core/loop"
	"github.com/rigdeck/rigdeck/core/session/journal"
	"github.com/rigdeck/rigdeck/internal/subagent"
)

func (s *State) nextMessageID() identity.MessageID { return identity.MessageID(len(s.Messages) + 1) }

// askingCall returns the Subagent call behind a model's request, and nil for
// anyone else's.
func askingCall(parent *Loop, by journal.Actor) (*Call, error) {
	if by != journal.ByModel {
		return nil, nil
	}
	if parent != nil {
		if call := parent.nextCall(); call != nil && call.Name == loop.SubagentTool {
			return call, nil
		}
	}
	return nil, errors.New("no Subagent call asked for it")
}

// takeCall is askingCall for the event that decides the call.
func (s *State) takeCall(parent *Loop, by journal.Actor) (*Call, error) {
	call, err := askingCall(parent, by)
	if call != nil {
		set(s, &parent.decided, parent.decided+1)
	}
	return call, err
}

func (s *State) loopStarted(e *journal.LoopStarted) error {
	parent := s.Loop(e.Parent)
	if parent == nil || parent.Closed() || s.Phase != Open {
		return fmt.Errorf("%s can start no child", quote(e.Parent))
	}
	if refusal := s.checkStart(parent, e.Agent, e.Mode); refusal != nil {
		return refusal
	}
	if e.Loop != parent.nextChild(e.Agent) {
		return fmt.Errorf("%s is not the next id", quote(e.Loop))
	}
	call, err := askingCall(parent, e.By)
	if err != nil {
		return err
	}
	child := &Loop{
		ID: e.Loop, Agent: s.agents[e.Agent], Mode: e.Mode, Parent: parent, Level: parent.Level + 1, Index: len(parent.Children),
		Provenance: loop.Provenance{Parent: parent.ID, Turn: parent.Turn, Step: parent.step},
	}
	if call != nil {
		child.Provenance.CallID = call.ID
	}
	if parent.started == nil {
		set(s, &parent.started, make([]int, len(parent.Agent.Delegates)))
	}
	count := &parent.started[parent.Agent.delegates[e.Agent]]
	set(s, count, *count+1)
	push(s, &parent.Children, child)
	s.addLoop(child)
	return nil
}

func (s *State) addLoop(l *Loop) {
	l.StartedAt = s.Now
	l.inheritAuthority()
	push(s, &s.Loops, l)
	insert(s, s.byID, l.ID, l)
	set(s, &s.Deepest, max(s.Deepest, l.Level))
}

// recheck runs an admitted request's checks again, and finds its loops.
func (s *State) recheck(r *journal.Request) (parent, target *Loop, err error) {
	parent, refusal := s.checkAsker(r, nil)
	if refusal == nil && r.Action == journal.ActionStart {
		target = s.Loops[len(s.Loops)-1]
		if target.ID != r.Target || target.Parent != parent || target.Turn > 0 || target.State() != journal.LoopIdle {
			return nil, nil, fmt.Errorf("%s was not just started", quote(r.Target))
		}
	} else if refusal == nil {
		target, refusal = s.checkTarget(parent, r)
	}
	if refusal != nil {
		return nil, nil, refusal
	}
	return parent, target, nil
}

func (s *State) messageAdmitted(e *journal.MessageAdmitted) error {
	parent, target, err := s.recheck(&e.Request)
	if err != nil {
		return err
	}
	if !isMessage(&e.Request) || e.Message != s.nextMessageID() || e.Delivery != target.arrival() {
		return fmt.Errorf("message %d has the wrong action, number or delivery", e.Message)
	}
	call, err := s.takeCall(parent, e.By)
	if err != nil {
		return err
	}
	message := &Message{
		ID: e.Message, Request: &e.Request, From: parent, To: target, Path: pathOf(&e.Request),
		Delivery: e.Delivery, Response: journal.ResponsePending, SentAt: s.Now, seq: s.Seq,
	}
	push(s, &s.Messages, message)
	push(s, &target.queue, message)
	set(s, &s.Pending, s.Pending+1)
	s.relist(target)
	if e.Delivery == journal.DeliveryQueued {
		set(s, &target.Queued, target.Queued+1)
	}
	if call != nil && call.held {
		message.held = true
		set(s, &call.sent, message)
	}
	switch message.Path {
	case journal.PathCall:
		message.call = call
		set(s, &call.Waits, message)
	case journal.PathHandBack:
		set(s, &parent.Outstanding, parent.Outstanding+1)
		if call != nil {
			s.resolve(call, message.result().String(), false)
		}
	}
	return nil
}

func (s *State) requestAdmitted(e *journal.RequestAdmitted) error {
	if e.Action.CarriesMessage() {
		return fmt.Errorf("%s is a message", e.Action)
	}
	parent, target, err := s.recheck(&e.Request)
	if err != nil {
		return err
	}
	call, err := s.takeCall(parent, e.By)
	if call == nil {
		return err
	}
	var result subagent.Result
	switch {
	case e.Action == journal.ActionStatus:
		result.Children, result.Truncated = status(parent, target)
	case e.Action == journal.ActionInterrupt:
		result.Child, result.State = target.ID, journal.LoopIdle
	case target.Closed():
		result.Child, result.State = target.ID, target.closed
	default:
		result.Child, result.State = target.ID, journal.LoopStopped
	}
	s.resolve(call, result.String(), false)
	return nil
}

func (s *State) requestRefused(e *journal.RequestRefused) error {
	if e.Error == nil || s.Phase == Closed {
		return errors.New("it gives no reason, or the session is closed")
	}
	parent := s.Loop(e.Parent)
	result := subagent.Result{}.WithError(e.Error)
	if takesNumber(&e.Request, e.Error) {
		if e.Message != s.nextMessageID() {
			return fmt.Errorf("message %d is not next", e.Message)
		}
		message := &Message{
			ID: e.Message, Request: &e.Request, From: parent, Delivery: journal.DeliveryRejected,
			Response: journal.ResponseNone, Cause: e.Error, SentAt: s.Now, EndedAt: s.Now,
		}
		push(s, &s.Messages, message)
		result = message.result()
	}
	s.addRefusal(Refusal{Request: &e.Request, Error: e.Error})
	call, err := s.takeCall(parent, e.By)
	if call != nil {
		s.resolve(call, result.String(), true)
	}
	return err
}

func (s *State) addRefusal(refusal Refusal) {
	refusal.Seq, refusal.At = s.Seq, s.Now
	push(s, &s.Refusals, refusal)
	kind := refusal.Error.Kind
	if s.refused[kind] == nil {
		insert(s, s.refused, kind, new(int))
	}
	set(s, s.refused[kind], s.Refused(kind)+1)
}
