package machine

import (
	"time"

	"github.com/rigdeck/rigdeck/core/identity"
	"github.com/rigdeck/rigdeck/core/loop"
	"github.com/rigdeck/rigdeck/core/session/journal"
)

// Agent is a definition as the session's loops share it. A restore may swap the
// Definition for one with the same fingerprint.
type Agent struct {
	*journal.Definition
	// delegates gives each delegate's index in Loop.started.
	delegates map[identity.AgentName]int
}

// Stage says where a loop is within its turn.
type Stage uint8

// The stages of a turn. stageReady and stageEnding never outlast an input.
const (
	NoTurn Stage = iota
	stageReady
	AwaitingSlot
	CallingModel
	RunningCalls
	stageEnding
)

// Loop is a running definition.
type Loop struct {
	ID         identity.LoopID
	Agent      *Agent
	Mode       identity.ModeName
	Parent     *Loop
	Provenance loop.Provenance
	Level      int
	// Index is the loop's position among its parent's children, or the primers.
	Index     int
	Children  []*Loop
	StartedAt time.Duration

	// Transcript only grows. A closed loop's is freed, except in a History.
	Transcript []loop.Message
	// Current is the message that the loop has taken up, or holds.
	Current *Message
	// Queued counts the messages in state queued.
	Queued int
	// Outstanding counts the hand-backs still to come.
	Outstanding int
	// HandBacks have come, and wait for the next turn.
	HandBacks []*Message
	// Calls are those of the last reply, until all have their results.
	Calls []Call

	OwnTokens int64
	Tokens    int64 // with the subtree
	Turn      int   // turns begun
	// ModelCalls counts the calls that have ended or been cancelled, ever.
	ModelCalls int
	// Lost counts the crashes that the current model call has been through.
	Lost  int
	Stage Stage

	wakes     bool // a waiting hand-back is to start a turn
	truncated bool // the last reply ran into the model's output limit
	busy      busyLinks
	closed    journal.LoopState
	queue     []*Message // the head is never one that has ended
	grants    map[loop.Capability]Grant
	started   []int // children of each delegate
	step      int   // model calls within this turn
	steps     int   // model calls within this round
	round     int
	decided   int // Calls that have been admitted or refused
	open      int // Calls with no result
	running   int // Calls that are running tools
	writing   int // Calls that later ones wait for, and that are neither held nor ended
	held      []*Call
	// ticket and since belong to the event that began the wait for a slot, or
	// the model call.
	ticket journal.Seq
	since  time.Duration
}

// State returns the loop's state as users see it.
func (l *Loop) State() journal.LoopState {
	switch {
	case l.Closed():
		return l.closed
	case l.Stage == RunningCalls && l.running == 0, l.holding(), l.HeldBack():
		return journal.LoopWaiting
	case l.Stage != NoTurn, len(l.queue) > 0:
		return journal.LoopWorking
	}
	return journal.LoopIdle
}

// Closed reports whether the loop is stopped or failed.
func (l *Loop) Closed() bool { return l.closed != "" }

// Spec returns the instructions and tools of the loop's mode.
func (l *Loop) Spec() *journal.Mode { return l.Agent.Mode(l.Mode) }

// OldestApproval returns the first of the loop's calls that is asking, or nil.
func (l *Loop) OldestApproval() *Call {
	for i := range l.Calls {
		if l.Calls[i].Outcome == journal.ToolAsking {
			return &l.Calls[i]
		}
	}
	return nil
}

// Steps returns the model calls that count against l's step limit.
func (s *State) Steps(l *Loop) int {
	if l.round != s.round {
		return 0
	}
	return l.steps
}

func (l *Loop) holding() bool { return l.Stage == NoTurn && l.Current != nil }

// mustHold reports whether a turn that ends now leaves the response for later.
func (l *Loop) mustHold() bool {
	return l.Parent != nil && l.Current != nil && (l.Outstanding > 0 || l.wakes)
}

// nextMessage returns the message that a turn starting now would take up.
func (l *Loop) nextMessage() *Message {
	if l.Current != nil || len(l.queue) == 0 || l.queue[0].held {
		return nil
	}
	return l.queue[0]
}

// wantsTurn reports whether the loop is between turns and has cause for one.
func (l *Loop) wantsTurn() bool {
	return !l.Closed() && l.Stage == NoTurn && (l.wakes || l.nextMessage() != nil)
}

// arrival returns the delivery of a message admitted now.
func (l *Loop) arrival() journal.Delivery {
	if l.State() == journal.LoopIdle {
		return journal.DeliveryAccepted
	}
	return journal.DeliveryQueued
}

// undelivered returns the number of the message that the next model call
// delivers, or zero.
func (l *Loop) undelivered() identity.MessageID {
	if l.Current == nil || l.Current.Delivery == journal.DeliveryDelivered {
		return 0
	}
	return l.Current.ID
}

// nextCall returns the first call of the last reply that is undecided, or nil.
func (l *Loop) nextCall() *Call {
	if l.decided >= len(l.Calls) {
		return nil
	}
	return &l.Calls[l.decided]
}

func (l *Loop) nextChild(agent identity.AgentName) identity.LoopID {
	before := 0
	if l.started != nil {
		before = l.started[l.Agent.delegates[agent]]
	}
	return l.ID.Child(agent, before+1)
}

// Call is one call of a model's reply.
type Call struct {
	*loop.ToolCall
	Loop *Loop
	// Index is the call's position in its reply.
	Index int
	// Tool and Outcome are zero for a Subagent call.
	Tool    identity.ToolID
	Outcome journal.ToolOutcome
	// Result is what the model is told.
	Result string
	// Waits is the message that a Subagent call waits for.
	Waits *Message
	// Since is when the call got its Outcome, or was released.
	Since time.Duration
	// Lost counts the crashes after which the call was made again.
	Lost int

	job     journal.Seq
	isError bool
	ordered bool
	held    bool
	sent    *Message // of a Subagent call that was held
}

// Capability returns what the call needs, or nothing if the mode lacks its tool.
func (c *Call) Capability() loop.Capability {
	if tool := c.Loop.Spec().Tool(c.Name); tool != nil {
		return tool.Capability
	}
	return ""
}

func (c *Call) unfinished() bool {
	return c.Outcome == journal.ToolAsking || c.Outcome == journal.ToolRunning
}
