package machine

import (
	"fmt"
	"time"

	"github.com/rigdeck/rigdeck/core/identity"
	"github.com/rigdeck/rigdeck/core/session/journal"
	"github.com/rigdeck/rigdeck/internal/subagent"
)

// Message is a start, a send or a user's message, admitted or not.
type Message struct {
	ID identity.MessageID
	// Request is what was asked. Its Text is the message itself.
	*journal.Request
	// From is nil for the user. To is nil if the message was rejected.
	From, To *Loop
	Path     journal.Path
	Delivery journal.Delivery
	Response journal.Response
	// Answer is the response's text, as it was handed over.
	Answer    string
	Truncated bool
	// Cause is the refusal, or the failure of the turn.
	Cause           *journal.SessionError
	SentAt, EndedAt time.Duration

	seq  journal.Seq
	call *Call // while a model waits for it
	held bool  // the call that sent it is
}

// Pending reports whether the message still lacks its outcome.
func (m *Message) Pending() bool { return m.Response == journal.ResponsePending }

// Err returns the error that a caller who waited for the message gets, or nil.
// The error is the caller's own.
func (m *Message) Err() *journal.SessionError {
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

// result is the message as it stands, for its sender's model.
func (m *Message) result() subagent.Result {
	result := subagent.Result{Message: m.ID, Delivery: m.Delivery, Response: m.Response, Text: m.Answer, Truncated: m.Truncated}
	if m.To != nil {
		result.Child = m.To.ID
	}
	return result.WithError(m.Err())
}

// endedDelivery returns the delivery that the message has if it ends now.
func (m *Message) endedDelivery() journal.Delivery {
	if m.Delivery == journal.DeliveryDelivered {
		return m.Delivery
	}
	return journal.DeliveryWithdrawn
}

func pathOf(request *journal.Request) journal.Path {
	switch {
	case request.By != journal.ByUser && !request.Wait:
		return journal.PathHandBack
	case request.By == journal.ByModel:
		return journal.PathCall
	}
	return journal.PathCaller
}
