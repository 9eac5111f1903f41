// Package scenario is what rig and scenario files say, as data. Package rigfile
// reads and writes it as YAML, and package play runs it.
//
// A session's journal holds its Scenario as JSON, so the JSON keys here are part
// of the journal's format: add to them, but do not rename or drop one.
package scenario

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/rigdeck/rigdeck/core/identity"
	"github.com/rigdeck/rigdeck/core/session/journal"
)

// MaxEvents bounds a run on the virtual clock. A child that answers at once takes
// about 8 events.
const MaxEvents = 4_000_000

// Scenario is a scenario file, or a rig file as a scenario with nothing but a rig.
type Scenario struct {
	// File is the path that it was read from, as given, for messages.
	File string `json:"file,omitempty"`
	// RigOnly says that File is a rig file.
	RigOnly     bool   `json:"rig_only,omitempty"`
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	Rig         Rig    `json:"rig"`
	// Script stands in for the models. A key is a definition's name, or a loop's
	// id, which wins.
	Script map[string][]Entry `json:"script,omitempty"`
	Steps  []Step             `json:"steps,omitempty"`
	// Restarts is how many crashes explore may add: `explore: {restarts: N}`.
	Restarts int `json:"restarts,omitempty"`
	// Crashes pins crashes down: one follows the commit of each of these events.
	Crashes []journal.Seq `json:"crashes,omitempty"`
	// Prompted marks the run of `--prompt`, which fails if its last turn does.
	Prompted bool `json:"prompted,omitempty"`
	// Workspace is the folder that a live run's tools work in, RigPath the file that
	// has its rig's secrets, and Path is File. All are absolute, for a resume from
	// elsewhere.
	Path      string `json:"path,omitempty"`
	Workspace string `json:"workspace,omitempty"`
	RigPath   string `json:"rig_path,omitempty"`
}

// Place is a position in the scenario's file. It is zero for what no file gave.
type Place struct {
	Line   int `json:"line"`
	Column int `json:"column"`
}

// In returns "file:line:column".
func (p Place) In(file string) string {
	if p.Line == 0 {
		return file
	}
	return fmt.Sprintf("%s:%d:%d", file, p.Line, p.Column)
}

// Range is a duration that explore may vary. A plain run takes Low. High is not
// above Low unless the file gave a range.
type Range struct {
	Low  time.Duration `json:"low,omitempty"`
	High time.Duration `json:"high,omitempty"`
}

// Timing says when a scripted model or tool call ends.
type Timing struct {
	After Range `json:"after,omitzero"`
	// Hang says that the call never ends by itself.
	Hang bool `json:"hang,omitempty"`
	// Flaky lets explore fail the call instead.
	Flaky bool `json:"flaky,omitempty"`
	// Order breaks a tie between things due at the same instant: the lower goes
	// first, then what began first. A timeout's is zero.
	Order int `json:"order,omitempty"`
	// Lost is how many times the call hangs until a crash before it takes After.
	Lost int `json:"lost,omitempty"`
}

// Entry stands in for one model call or, with Repeat, several in a row.
type Entry struct {
	Place Place  `json:"place,omitzero"`
	Say   string `json:"say,omitempty"`
	Calls []Call `json:"calls,omitempty"`
	// Fail is the cause with which the call fails, if it does.
	Fail   string `json:"fail,omitempty"`
	Tokens int64  `json:"tokens,omitempty"`
	// Cost is in US dollars.
	Cost        float64   `json:"cost,omitempty"`
	Truncated   bool      `json:"truncated,omitempty"`
	IfCancelled Cancelled `json:"if_cancelled,omitzero"`
	// Unordered says that the calls do not wait for the writes before them.
	Unordered bool `json:"unordered,omitempty"`
	// Repeat is as 1 when zero.
	Repeat int `json:"repeat,omitempty"`
	Timing
}

// Call is one of an entry's calls or, with Times, several alike.
type Call struct {
	Place Place `json:"place,omitzero"`
	// Request is set for one of the five actions, with By and Parent left empty.
	// The other fields but Times are for a tool.
	Request *journal.Request `json:"request,omitempty"`
	Tool    string           `json:"tool,omitempty"`
	// Args is the JSON that the model writes, which need not be well-formed.
	Args   string `json:"args,omitempty"`
	Result string `json:"result,omitempty"`
	// Error is the text with which the tool fails, if it does.
	Error string `json:"error,omitempty"`
	// Times is as 1 when zero.
	Times int `json:"times,omitempty"`
	Timing
}

// Op is what a step does, under its key in the file.
type Op string

// The steps.
const (
	OpSubmit    = Op(journal.ActionSubmit)
	OpCancel    = Op(journal.ActionCancel)
	OpStart     = Op(journal.ActionStart)
	OpSend      = Op(journal.ActionSend)
	OpInterrupt = Op(journal.ActionInterrupt)
	OpStop      = Op(journal.ActionStop)
	OpStatus    = Op(journal.ActionStatus)

	OpApprove  Op = "approve"
	OpDeny     Op = "deny"
	OpAbandon  Op = "abandon"
	OpAdvance  Op = "advance"
	OpSettle   Op = "settle"
	OpRestart  Op = "restart"
	OpShutdown Op = "shutdown"
	OpLimits   Op = "limits"
	OpCheck    Op = "check"
)

// Step is one thing that the scenario does or checks.
type Step struct {
	Op    Op    `json:"op"`
	Place Place `json:"place,omitzero"`
	// Request is set for submit, cancel and the five actions, complete with By,
	// and with the first primer as Parent or Target where the file named none.
	Request *journal.Request `json:"request,omitempty"`
	// Background makes a start or send that waits, but goes on to the next step
	// while it does, as a second operator could. A shutdown does the same with it.
	// On a restart it says that such waiting operators outlive the crash.
	Background bool `json:"background,omitempty"`
	// Suspend makes a shutdown leave its work for a restart.
	Suspend bool `json:"suspend,omitempty"`
	// Loop is whose oldest approval an approve or deny answers, unless Tool names
	// the call. A deny may give a Reason.
	Loop   identity.LoopID `json:"loop,omitempty"`
	Tool   identity.ToolID `json:"tool,omitempty"`
	Reason string          `json:"reason,omitempty"`
	// Message is the one whose waiting caller gives up, in an abandon.
	Message identity.MessageID `json:"message,omitempty"`
	// Duration is an advance's length, a shutdown's grace or a restart's time down.
	Duration time.Duration `json:"duration,omitempty"`
	// Limits are those that a limits step or a restart changes.
	Limits journal.Limits `json:"limits,omitzero"`
	Check  *Check         `json:"check,omitempty"`
	// Expect asserts on the step's outcome, with the keys of OutcomeFields.
	Expect []Expectation `json:"expect,omitempty"`
}

// AnswersApproval reports whether the step is an approve or a deny.
func (s Step) AnswersApproval() bool { return s.Op == OpApprove || s.Op == OpDeny }

// AnswersApprovals reports whether any step does. In a live run of a scenario that
// answers none, a person does.
func (s *Scenario) AnswersApprovals() bool { return slices.ContainsFunc(s.Steps, Step.AnswersApproval) }

// Check asserts on one loop, message or tool call, with the keys of its Fields.
// If it names none, it asserts on the refusals: a key is a kind, and its value a
// count. With no keys either, it asserts that nothing was refused.
type Check struct {
	Loop    identity.LoopID    `json:"loop,omitempty"`
	Message identity.MessageID `json:"message,omitempty"`
	Tool    identity.ToolID    `json:"tool,omitempty"`
	Want    []Expectation      `json:"want,omitempty"`
}

// Expectation is one key that must have a value.
type Expectation struct {
	Place Place  `json:"place,omitzero"`
	Key   string `json:"key"`
	// Value is in the form that the key's Field gives.
	Value string `json:"value"`
}

// Source returns the scenario as a journal holds it, without secrets.
func (s *Scenario) Source() []byte {
	stored := *s
	stored.Rig = s.Rig.WithoutSecrets()
	source, _ := json.Marshal(&stored) // plain data, and the loader admits no NaN
	return source
}

// FromSource is the inverse of Source.
func FromSource(source []byte) (*Scenario, error) {
	s := new(Scenario)
	if err := journal.Unmarshal(source, s); errors.Is(err, journal.SessionFormatTooNew) {
		return nil, err
	} else if err != nil {
		return nil, journal.Damaged(1, fmt.Errorf("its scenario: %w", err))
	}
	return s, nil
}

// WithPrompt returns a scenario of the same rig and script whose one step is a
// user's message to the first primer.
func (s *Scenario) WithPrompt(text string) *Scenario {
	prompted := *s
	prompted.Prompted, prompted.Crashes = true, nil
	prompted.Steps = []Step{{Op: OpSubmit, Request: &journal.Request{
		Action: journal.ActionSubmit, By: journal.ByUser, Target: identity.LoopID(s.Rig.Primers[0]), Text: text, Wait: true,
	}}}
	return &prompted
}

// Reread returns a scenario as it would read back from a file: rigfile.Reread is one.
// Those who make a scenario play that, to be sure of what the user will get.
type Reread func(*Scenario) (*Scenario, error)

// Cancelled is what a model call has said and used by the time that it is cancelled, if it is.
type Cancelled struct {
	Say    string  `json:"say,omitempty"`
	Tokens int64   `json:"tokens,omitempty"`
	Cost   float64 `json:"cost,omitempty"`
}
