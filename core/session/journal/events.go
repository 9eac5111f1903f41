package journal

import (
	"time"

	"github.com/rigdeck/rigdeck/core/identity"
	"github.com/rigdeck/rigdeck/core/loop"
)

// SessionStarted is every journal's first event. It starts the primers.
type SessionStarted struct {
	Title string `json:"title,omitempty"`
	Rig   *Rig   `json:"rig"`
	// Epoch is the wall time of At zero. It is zero on a virtual clock.
	Epoch time.Time `json:"epoch,omitzero"`
	// Source is the scenario or rig file that the session runs, without secrets.
	Source []byte `json:"-"`
}

// SessionRestored says that the session goes on after a crash or a shutdown.
// The model calls that were in flight wait for their slots again.
type SessionRestored struct {
	// Rig is set if the limits, instructions or models have changed.
	Rig   *Rig      `json:"rig,omitempty"`
	Epoch time.Time `json:"epoch,omitzero"`
}

// SessionForked says that the events so far were copied from another session.
type SessionForked struct {
	From identity.SessionID `json:"from"`
}

// LimitsChanged gives the limits from here on. All that was used stays used.
type LimitsChanged struct {
	Limits Limits `json:"limits"`
}

// ShutdownBegan says that new messages are refused from here on.
type ShutdownBegan struct {
	Grace time.Duration `json:"grace_ns"`
}

// SessionClosed says that a shutdown has ended, with no work left.
type SessionClosed struct{}

// Request is what a model, an operator or the user asked for.
type Request struct {
	Action Action `json:"action"`
	By     Actor  `json:"by"`
	// Parent is the loop that asks. The user's requests have none.
	Parent identity.LoopID    `json:"parent,omitempty"`
	Agent  identity.AgentName `json:"agent,omitempty"`
	Mode   identity.ModeName  `json:"mode,omitempty"`
	// Target is the child or, for the user, the primer. It is a full id once
	// the request is admitted.
	Target  identity.LoopID `json:"loop,omitempty"`
	Text    string          `json:"text,omitempty"`
	Wait    bool            `json:"wait,omitempty"`
	Timeout time.Duration   `json:"timeout_ns,omitempty"`
}

// LoopStarted says that a child was admitted. Its first message follows.
type LoopStarted struct {
	Loop   identity.LoopID    `json:"loop"`
	Parent identity.LoopID    `json:"parent"`
	Agent  identity.AgentName `json:"agent"`
	Mode   identity.ModeName  `json:"mode,omitempty"`
	By     Actor              `json:"by"`
}

// MessageAdmitted says that a start, a send or a user's message was taken on.
type MessageAdmitted struct {
	Message identity.MessageID `json:"message"`
	Request
	Delivery Delivery `json:"delivery"`
}

// RequestAdmitted says that an interrupt, stop, status or cancel passed its
// checks. What it ends follows.
type RequestAdmitted struct {
	Request
}

// RequestRefused says that a request failed a check.
type RequestRefused struct {
	// Message is the number that the request took, or zero if it took none.
	Message identity.MessageID `json:"message,omitempty"`
	Request
	Error *SessionError `json:"error"`
}

// MessageEnded is a message's one outcome.
type MessageEnded struct {
	Message   identity.MessageID `json:"message"`
	Loop      identity.LoopID    `json:"loop"`
	Delivery  Delivery           `json:"delivery"`
	Response  Response           `json:"response"`
	Path      Path               `json:"path"`
	Text      string             `json:"text,omitempty"`
	Truncated bool               `json:"truncated,omitempty"`
	Error     *SessionError      `json:"error,omitempty"`
}

// CallerLost says that the operator who waited for a message did not outlive a
// crash, so its outcome will be a hand-back.
type CallerLost struct {
	Message identity.MessageID `json:"message"`
}

// HandBacksMuted says that the hand-backs waiting at a loop no longer wake it.
type HandBacksMuted struct {
	Loop identity.LoopID `json:"loop"`
}

// LoopClosed says that a child is stopped or failed, for good.
type LoopClosed struct {
	Loop  identity.LoopID `json:"loop"`
	State LoopState       `json:"state"`
}

// TurnStarted says that a loop took up its waiting hand-backs and, if Message
// is not zero, its oldest message.
type TurnStarted struct {
	Loop      identity.LoopID    `json:"loop"`
	Message   identity.MessageID `json:"message,omitempty"`
	HandBacks int                `json:"hand_backs,omitempty"`
}

// TurnEnded says that a turn is over. It cancels a model call still in flight.
type TurnEnded struct {
	Loop     identity.LoopID `json:"loop"`
	Response Response        `json:"response"`
	// Holding says that a child keeps its message until its own children answer.
	Holding bool          `json:"holding,omitempty"`
	Error   *SessionError `json:"error,omitempty"`
}

// ModelQueued says that a loop waits for a model slot.
type ModelQueued struct {
	Loop identity.LoopID `json:"loop"`
}

// ModelCalled says that a model call began.
type ModelCalled struct {
	Loop identity.LoopID `json:"loop"`
	// Delivers is the message that the model sees for the first time, if any.
	Delivers identity.MessageID `json:"delivers,omitempty"`
}

// ModelReplied is the end of a model call. One event for each of the reply's
// calls follows, in their order.
type ModelReplied struct {
	Loop identity.LoopID `json:"loop"`
	loop.Reply
}

// ModelFailed is the end of a model call that gave no reply.
type ModelFailed struct {
	Loop  identity.LoopID `json:"loop"`
	Cause string          `json:"cause"`
	Usage loop.Usage      `json:"usage,omitzero"`
}

// ToolChanged says that a call to a tool other than Subagent was made, or has a
// new outcome. Running twice in a row is a read made again after a crash.
type ToolChanged struct {
	Tool    identity.ToolID `json:"tool"`
	Loop    identity.LoopID `json:"loop"`
	Name    string          `json:"name"`
	Outcome ToolOutcome     `json:"outcome"`
	// Result is what the model is told, once the call has ended.
	Result string `json:"result,omitempty"`
	// Error is set if a check refused the call, but not if an operator did.
	Error *SessionError `json:"error,omitempty"`
}

// CallHeld says that a loop's next undecided call must wait for the writes before
// it. The call is decided now, but its tool does not run, and its message is not
// taken up, until CallReleased.
type CallHeld struct {
	Loop identity.LoopID `json:"loop"`
}

// CallReleased says that a loop's oldest held call may go on.
type CallReleased struct {
	Loop identity.LoopID `json:"loop"`
	// Tool is set if that call now runs, and Message if its child may now take it up.
	Tool    identity.ToolID    `json:"tool,omitempty"`
	Message identity.MessageID `json:"message,omitempty"`
	Waited  time.Duration      `json:"waited_ns,omitempty"`
}

// StepBegan says that a scenario's next step began.
type StepBegan struct {
	Step    int    `json:"step"`
	Op      string `json:"op"`
	Summary string `json:"summary,omitempty"`
}

// StepEnded is the outcome of a scenario's step.
type StepEnded struct {
	Step int `json:"step"`
	StepOutcome
}

// StepOutcome is what a scenario's step gave, and its verdict.
type StepOutcome struct {
	Error     ErrorKind       `json:"error,omitempty"`
	Scope     Scope           `json:"scope,omitempty"`
	Child     identity.LoopID `json:"child,omitempty"`
	Delivery  Delivery        `json:"delivery,omitempty"`
	Response  Response        `json:"response,omitempty"`
	Text      string          `json:"text,omitempty"`
	Truncated bool            `json:"truncated,omitempty"`
	// Failures lists the expectations that did not hold.
	Failures []StepFailure `json:"failures,omitempty"`
}

// StepFailure is one reason why a step failed.
type StepFailure struct {
	// Key is the expectation's key, if the failure has one.
	Key    string `json:"key,omitempty"`
	Reason string `json:"reason"`
}

// RunEnded says that no further step of the scenario will be played.
type RunEnded struct {
	// Failure says why the run failed. It is empty if the run did not.
	Failure string `json:"failure,omitempty"`
	// TakenOver says that an operator ended the run early, to go on by hand.
	TakenOver bool `json:"taken_over,omitempty"`
}
