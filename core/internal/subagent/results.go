package subagent

import (
	"encoding/json"
	"strings"

	"github.com/rigdeck/rigdeck/core/identity"
	"github.com/rigdeck/rigdeck/core/session/journal"
	"github.com/rigdeck/rigdeck/core/session/report"
)

// Outcome is what a parent's model reads of a request. It is written as JSON so
// that a child's text cannot pass for anything but a child's text.
type Outcome struct {
	Child    identity.LoopID    `json:"child,omitempty"`
	State    journal.LoopState  `json:"state,omitempty"`
	Children []report.Child     `json:"children,omitzero"`
	Message  identity.MessageID `json:"message,omitempty"`
	Delivery journal.Delivery   `json:"delivery,omitempty"`
	Response journal.Response   `json:"response,omitempty"`
	Text     string             `json:"text,omitempty"`
	// Unfinished is a message's partial, under a name that tells a model what it is.
	Unfinished string            `json:"unfinished_work,omitempty"`
	Truncated  bool              `json:"truncated,omitempty"`
	Error      journal.ErrorKind `json:"error,omitempty"`
	Scope      journal.Scope     `json:"scope,omitempty"`
	Detail     string            `json:"detail,omitempty"`
	Instead    string            `json:"instead,omitempty"`
}

// WithError adds a refusal or failure, and what the model can do instead.
func (o Outcome) WithError(err *journal.SessionError) Outcome {
	if err != nil {
		o.Error, o.Scope, o.Instead = err.Kind, err.Scope, advice[err.Kind]
		o.Detail = strings.TrimPrefix(err.Error(), string(err.Kind)+": ")
	}
	return o
}

// String returns the text of the tool result.
func (o Outcome) String() string { return encode(o) }

// Told returns the text that carries a message's outcome by that path.
func (o Outcome) Told(path journal.Path) string {
	if path == journal.PathHandBack {
		return "Hand-back from a child: " + encode(o)
	}
	return encode(o)
}

var advice = map[journal.ErrorKind]string{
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
	journal.SessionAuthorityExceeded: "Do without this tool, and say what you could not do.",
	journal.SessionChildFailed:       "Use what that child had, if anything. Start another, or do the work yourself.",
	journal.SessionCanceled:          "There will be no response to that message. Ask again, or go on without it.",
}

// encode leaves <, > and & alone: models read this, not browsers.
func encode[T Outcome | arguments | schema](value T) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(&value) // these types always encode
	return strings.TrimSuffix(text.String(), "\n")
}
