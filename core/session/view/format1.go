package view

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/rigdeck/rigdeck/core/identity"
	"github.com/rigdeck/rigdeck/core/session/journal"
)

// An event says what a model was told of its request. Those of journal format 1 do not,
// so this file has the words of that time. They must never change.

type format1Result struct {
	Child     identity.LoopID    `json:"child,omitempty"`
	State     journal.LoopState  `json:"state,omitempty"`
	Children  []format1Child     `json:"children,omitzero"`
	Message   identity.MessageID `json:"message,omitempty"`
	Delivery  journal.Delivery   `json:"delivery,omitempty"`
	Response  journal.Response   `json:"response,omitempty"`
	Text      string             `json:"text,omitempty"`
	Truncated bool               `json:"truncated,omitempty"`
	Error     journal.ErrorKind  `json:"error,omitempty"`
	Scope     journal.Scope      `json:"scope,omitempty"`
	Detail    string             `json:"detail,omitempty"`
	Instead   string             `json:"instead,omitempty"`
}

type format1Child struct {
	ID     identity.LoopID   `json:"child"`
	State  journal.LoopState `json:"state"`
	Queued int               `json:"queued"`
}

var format1Advice = map[journal.ErrorKind]string{
	journal.SessionClosing:           "Finish with what you have.",
	journal.SessionLoopClosed:        "Start a new child, or do the work yourself.",
	journal.SessionInvalidRequest:    "Correct the call, keeping to the tools and schemas that you were given.",
	journal.SessionActionUnavailable: "Use start, and wait for the response.",
	journal.SessionUnknownDefinition: "Start one of your own delegates, or do the work yourself.",
	journal.SessionUnknownMode:       "Name one of its modes, or leave mode out.",
	journal.SessionLoopDepthExceeded: "Do the work yourself; no start of yours can succeed.",
	journal.SessionLoopQuotaExceeded: "Do not start again. Use what your children gave you, or do the work yourself.",
	journal.SessionLoopNotOwned:      "Name a child that you started; status lists them.",
	journal.SessionQueueFull:         "Send again once the child has answered, or interrupt it.",
	journal.SessionChildFailed:       "That child is closed. Start another, or do the work yourself.",
	journal.SessionCanceled:          "There will be no response to that message. Ask again, or go on without it.",
}

func (r format1Result) String() string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	r.Instead = format1Advice[r.Error]
	_ = encoder.Encode(&r) // plain data always encodes
	return strings.TrimSuffix(text.String(), "\n")
}

func toldOfMessage(told string, m *Message) string {
	if told != "" || m.Path == journal.PathCaller {
		return told
	}
	r := format1Result{Child: m.To.ID, Message: m.ID, Delivery: m.Delivery, Response: m.Response, Text: m.Answer, Truncated: m.Truncated}
	switch m.Response {
	case journal.ResponseFailed:
		r.Error, r.Detail = journal.SessionChildFailed, fmt.Sprintf("%s failed: %v", m.To.ID, m.Cause)
	case journal.ResponseInterrupted:
		r.Error, r.Detail = journal.SessionCanceled, fmt.Sprintf("message %d to %s was interrupted", m.ID, m.To.ID)
	case journal.ResponseTimedOut:
		r.Error, r.Detail = journal.SessionCanceled, fmt.Sprintf("message %d to %s timed out after %s", m.ID, m.To.ID, m.Timeout)
	}
	if m.Path == journal.PathHandBack && !m.Pending() {
		return "Hand-back from a child: " + r.String()
	}
	return r.String()
}

func toldOfRefusal(e *journal.RequestRefused) string {
	if e.Told != "" {
		return e.Told
	}
	r := format1Result{Message: e.Message, Error: e.Error.Kind, Scope: e.Error.Scope, Detail: e.Error.Detail}
	if e.Message != 0 {
		r.Delivery, r.Response = journal.DeliveryRejected, journal.ResponseNone
	}
	return r.String()
}

func toldOfRequest(e *journal.RequestAdmitted, parent, target *Loop) string {
	const most = 256
	switch {
	case e.Told != "":
		return e.Told
	case e.Action == journal.ActionInterrupt:
		return format1Result{Child: target.ID, State: journal.LoopIdle}.String()
	case e.Action != journal.ActionStatus:
		return format1Result{Child: target.ID, State: cmp.Or(target.closed, journal.LoopStopped)}.String()
	}
	r, listed := format1Result{Children: []format1Child{}}, []*Loop{target}
	if target == nil {
		listed, r.Truncated = parent.Children[max(0, len(parent.Children)-most):], len(parent.Children) > most
	}
	for _, child := range listed {
		r.Children = append(r.Children, format1Child{child.ID, child.State(), child.Queued})
	}
	return r.String()
}
