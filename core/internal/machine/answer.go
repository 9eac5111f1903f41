package machine

import (
	"fmt"

	"github.com/rigdeck/rigdeck/core/identity"
	"github.com/rigdeck/rigdeck/core/internal/subagent"
	"github.com/rigdeck/rigdeck/core/session/journal"
	"github.com/rigdeck/rigdeck/core/session/report"
	"github.com/rigdeck/rigdeck/core/session/view"
)

// Answer is what a request has given its asker so far.
type Answer struct {
	// Message is the request's number, if it took one.
	Message identity.MessageID
	// Child is the full id of the child that an admitted request was about.
	Child     identity.LoopID
	Delivery  journal.Delivery
	Response  journal.Response
	Text      string
	Partial   string
	Truncated bool
	Children  []report.Child
	// Err is the refusal, or why a message that has ended did not complete. It is the
	// asker's own copy.
	Err *journal.SessionError
}

// AnswerTo returns the message as it stands.
func AnswerTo(m *view.Message) Answer {
	answer := Answer{Message: m.ID, Delivery: m.Delivery, Response: m.Response, Text: m.Answer, Partial: m.Partial, Truncated: m.Truncated, Err: errorOf(m)}
	if m.From != nil && m.To != nil {
		answer.Child = m.To.ID
	}
	return answer
}

func errorOf(m *view.Message) *journal.SessionError {
	switch m.Response {
	case journal.ResponseNone:
		return new(*m.Cause)
	case journal.ResponseFailed:
		kind := journal.SessionChildFailed
		if m.From == nil {
			kind = journal.SessionTurnFailed
		}
		return &journal.SessionError{Kind: kind, Detail: fmt.Sprintf("%s failed", m.To.ID), Cause: new(*m.Cause)}
	case journal.ResponseInterrupted:
		return refuse(journal.SessionCanceled, "message %d to %s was interrupted", m.ID, m.To.ID)
	case journal.ResponseTimedOut:
		return refuse(journal.SessionCanceled, "message %d to %s timed out after %s", m.ID, m.To.ID, m.Timeout)
	}
	return nil
}

func (a Answer) forModel() subagent.Outcome {
	return subagent.Outcome{Child: a.Child, Message: a.Message, Delivery: a.Delivery, Response: a.Response, Text: a.Text, Unfinished: a.Partial, Truncated: a.Truncated}.WithError(a.Err)
}
