package journal

import "github.com/rigdeck/rigdeck/core/loop"

// This file is the stored layout of format 1: each event's tag, and the order of
// its fields. A change to either needs a new Format and a migration.

type tag int

const (
	tagSessionStarted tag = iota
	tagSessionRestored
	tagSessionForked
	tagLimitsChanged
	tagShutdownBegan
	tagSessionClosed
	tagLoopStarted
	tagMessageAdmitted
	tagRequestAdmitted
	tagRequestRefused
	tagMessageEnded
	tagCallerLost
	tagHandBacksMuted
	tagLoopClosed
	tagTurnStarted
	tagTurnEnded
	tagModelQueued
	tagModelCalled
	tagModelReplied
	tagModelFailed
	tagToolChanged
	tagStepBegan
	tagStepEnded
	tagRunEnded
	tagCallHeld
	tagCallReleased
)

var kinds = [...]struct {
	name  string
	blank func() Body
}{
	tagSessionStarted:  {"session_started", func() Body { return new(SessionStarted) }},
	tagSessionRestored: {"session_restored", func() Body { return new(SessionRestored) }},
	tagSessionForked:   {"session_forked", func() Body { return new(SessionForked) }},
	tagLimitsChanged:   {"limits_changed", func() Body { return new(LimitsChanged) }},
	tagShutdownBegan:   {"shutdown_began", func() Body { return new(ShutdownBegan) }},
	tagSessionClosed:   {"session_closed", func() Body { return new(SessionClosed) }},
	tagLoopStarted:     {"loop_started", func() Body { return new(LoopStarted) }},
	tagMessageAdmitted: {"message_admitted", func() Body { return new(MessageAdmitted) }},
	tagRequestAdmitted: {"request_admitted", func() Body { return new(RequestAdmitted) }},
	tagRequestRefused:  {"request_refused", func() Body { return new(RequestRefused) }},
	tagMessageEnded:    {"message_ended", func() Body { return new(MessageEnded) }},
	tagCallerLost:      {"caller_lost", func() Body { return new(CallerLost) }},
	tagHandBacksMuted:  {"hand_backs_muted", func() Body { return new(HandBacksMuted) }},
	tagLoopClosed:      {"loop_closed", func() Body { return new(LoopClosed) }},
	tagTurnStarted:     {"turn_started", func() Body { return new(TurnStarted) }},
	tagTurnEnded:       {"turn_ended", func() Body { return new(TurnEnded) }},
	tagModelQueued:     {"model_queued", func() Body { return new(ModelQueued) }},
	tagModelCalled:     {"model_called", func() Body { return new(ModelCalled) }},
	tagModelReplied:    {"model_replied", func() Body { return new(ModelReplied) }},
	tagModelFailed:     {"model_failed", func() Body { return new(ModelFailed) }},
	tagToolChanged:     {"tool_changed", func() Body { return new(ToolChanged) }},
	tagStepBegan:       {"step_began", func() Body { return new(StepBegan) }},
	tagStepEnded:       {"step_ended", func() Body { return new(StepEnded) }},
	tagRunEnded:        {"run_ended", func() Body { return new(RunEnded) }},
	tagCallHeld:        {"call_held", func() Body { return new(CallHeld) }},
	tagCallReleased:    {"call_released", func() Body { return new(CallReleased) }},
}

func (*SessionStarted) tag() tag  { return tagSessionStarted }
func (*SessionRestored) tag() tag { return tagSessionRestored }
func (*SessionForked) tag() tag   { return tagSessionForked }
func (*LimitsChanged) tag() tag   { return tagLimitsChanged }
func (*ShutdownBegan) tag() tag   { return tagShutdownBegan }
func (*SessionClosed) tag() tag   { return tagSessionClosed }
func (*LoopStarted) tag() tag     { return tagLoopStarted }
func (*MessageAdmitted) tag() tag { return tagMessageAdmitted }
func (*RequestAdmitted) tag() tag { return tagRequestAdmitted }
func (*RequestRefused) tag() tag  { return tagRequestRefused }
func (*MessageEnded) tag() tag    { return tagMessageEnded }
func (*CallerLost) tag() tag      { return tagCallerLost }
func (*HandBacksMuted) tag() tag  { return tagHandBacksMuted }
func (*LoopClosed) tag() tag      { return tagLoopClosed }
func (*TurnStarted) tag() tag     { return tagTurnStarted }
func (*TurnEnded) tag() tag       { return tagTurnEnded }
func (*ModelQueued) tag() tag     { return tagModelQueued }
func (*ModelCalled) tag() tag     { return tagModelCalled }
func (*ModelReplied) tag() tag    { return tagModelReplied }
func (*ModelFailed) tag() tag     { return tagModelFailed }
func (*ToolChanged) tag() tag     { return tagToolChanged }
func (*StepBegan) tag() tag       { return tagStepBegan }
func (*StepEnded) tag() tag       { return tagStepEnded }
func (*RunEnded) tag() tag        { return tagRunEnded }

func (*CallHeld) tag() tag     { return tagCallHeld }
func (*CallReleased) tag() tag { return tagCallReleased }

func (e *CallHeld) code(c *coder) { loopID(c, &e.Loop) }

func (e *CallReleased) code(c *coder) {
	loopID(c, &e.Loop)
	number(c, &e.Tool)
	number(c, &e.Message)
	number(c, &e.Waited)
}

func (e *SessionStarted) code(c *coder) {
	text(c, &e.Title)
	document(c, &e.Rig)
	instant(c, &e.Epoch)
	blob(c, &e.Source)
}

func (e *SessionRestored) code(c *coder) {
	document(c, &e.Rig)
	instant(c, &e.Epoch)
}

func (e *SessionForked) code(c *coder) {
	text(c, &e.From)
}

func (e *LimitsChanged) code(c *coder) {
	document(c, &e.Limits)
}

func (e *ShutdownBegan) code(c *coder) {
	number(c, &e.Grace)
}

func (*SessionClosed) code(*coder) {}

func (e *LoopStarted) code(c *coder) {
	loopID(c, &e.Loop)
	loopID(c, &e.Parent)
	text(c, &e.Agent)
	text(c, &e.Mode)
	word(c, &e.By, actors)
}

func (e *MessageAdmitted) code(c *coder) {
	number(c, &e.Message)
	codeRequest(c, &e.Request)
	word(c, &e.Delivery, deliveries)
}

func (e *RequestAdmitted) code(c *coder) {
	codeRequest(c, &e.Request)
}

func (e *RequestRefused) code(c *coder) {
	number(c, &e.Message)
	codeRequest(c, &e.Request)
	codeError(c, &e.Error)
}

func (e *MessageEnded) code(c *coder) {
	number(c, &e.Message)
	loopID(c, &e.Loop)
	word(c, &e.Delivery, deliveries)
	word(c, &e.Response, responses)
	word(c, &e.Path, paths)
	text(c, &e.Text)
	flag(c, &e.Truncated)
	codeError(c, &e.Error)
}

func (e *CallerLost) code(c *coder) {
	number(c, &e.Message)
}

func (e *HandBacksMuted) code(c *coder) {
	loopID(c, &e.Loop)
}

func (e *LoopClosed) code(c *coder) {
	loopID(c, &e.Loop)
	word(c, &e.State, loopStates)
}

func (e *TurnStarted) code(c *coder) {
	loopID(c, &e.Loop)
	number(c, &e.Message)
	number(c, &e.HandBacks)
}

func (e *TurnEnded) code(c *coder) {
	loopID(c, &e.Loop)
	word(c, &e.Response, responses)
	flag(c, &e.Holding)
	codeError(c, &e.Error)
}

func (e *ModelQueued) code(c *coder) {
	loopID(c, &e.Loop)
}

func (e *ModelCalled) code(c *coder) {
	loopID(c, &e.Loop)
	number(c, &e.Delivers)
}

func (e *ModelReplied) code(c *coder) {
	loopID(c, &e.Loop)
	text(c, &e.Text)
	list(c, &e.Calls, codeCall)
	codeUsage(c, &e.Usage)
	blob(c, &e.Reasoning)
	flag(c, &e.Truncated)
}

func (e *ModelFailed) code(c *coder) {
	loopID(c, &e.Loop)
	text(c, &e.Cause)
	codeUsage(c, &e.Usage)
}

func (e *ToolChanged) code(c *coder) {
	number(c, &e.Tool)
	loopID(c, &e.Loop)
	text(c, &e.Name)
	word(c, &e.Outcome, outcomes)
	text(c, &e.Result)
	codeError(c, &e.Error)
}

func (e *StepBegan) code(c *coder) {
	number(c, &e.Step)
	text(c, &e.Op)
	text(c, &e.Summary)
}

func (e *StepEnded) code(c *coder) {
	number(c, &e.Step)
	text(c, &e.Error)
	text(c, &e.Scope)
	loopID(c, &e.Child)
	word(c, &e.Delivery, deliveries)
	word(c, &e.Response, responses)
	text(c, &e.Text)
	flag(c, &e.Truncated)
	list(c, &e.Failures, codeFailure)
}

func (e *RunEnded) code(c *coder) {
	text(c, &e.Failure)
	flag(c, &e.TakenOver)
}

func codeRequest(c *coder, r *Request) {
	text(c, &r.Action)
	word(c, &r.By, actors)
	loopID(c, &r.Parent)
	text(c, &r.Agent)
	text(c, &r.Mode)
	loopID(c, &r.Target)
	text(c, &r.Text)
	flag(c, &r.Wait)
	number(c, &r.Timeout)
}

func codeError(c *coder, field **SessionError) {
	present := *field != nil
	if flag(c, &present); !present {
		return
	}
	if c.reading {
		*field = new(SessionError)
	}
	e := *field
	text(c, &e.Kind)
	text(c, &e.Scope)
	number(c, &e.Used)
	number(c, &e.Limit)
	text(c, &e.Detail)
}

func codeCall(c *coder, call *loop.ToolCall) {
	text(c, &call.ID)
	text(c, &call.Name)
	blob(c, &call.Arguments)
}

func codeUsage(c *coder, usage *loop.Usage) {
	number(c, &usage.Input)
	number(c, &usage.Output)
	number(c, &usage.Cached)
}

func codeFailure(c *coder, failure *StepFailure) {
	text(c, &failure.Key)
	text(c, &failure.Reason)
}
