package view

import (
	"time"

	"github.com/rigdeck/rigdeck/core/identity"
	"github.com/rigdeck/rigdeck/core/session/journal"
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
	// Partial is what a child had said, if it gave no answer.
	Partial string
	// Cause is the refusal, or the failure of the turn.
	Cause           *journal.SessionError
	SentAt, EndedAt time.Duration

	// Seq is the position of its admission.
	Seq journal.Seq
	// Call is set while a model waits for it.
	Call *Call

	held bool   // the call that sent it is
	told string // its hand-back, until the sender takes that up
}

// Pending reports whether the message still lacks its outcome.
func (m *Message) Pending() bool { return m.Response == journal.ResponsePending }

// EndedDelivery returns the delivery that the message has if it ends now.
func (m *Message) EndedDelivery() journal.Delivery {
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
