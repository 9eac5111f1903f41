// Package analysis says what a rig allows, without running it: how large a
// session can grow, and who can come to use which tools.
package analysis

import (
	"github.com/rigdeck/rigdeck/core/identity"
	"github.com/rigdeck/rigdeck/core/loop"
	"github.com/rigdeck/rigdeck/core/session/journal"
)

// Findings is all that Analyze finds. Its lists are in the rig's order.
type Findings struct {
	Limits    journal.Limits `json:"limits"`
	mostSteps int
	Worst     WorstCase `json:"worst_case"`
	// Cycles holds the groups of definitions that can all lead to one another.
	Cycles   [][]identity.AgentName `json:"cycles,omitempty"`
	Blocked  []Blocked              `json:"blocked,omitempty"`
	Unusable []Unusable             `json:"unusable,omitempty"`
	Reach    []Reach                `json:"reach,omitempty"`
}

// WorstCase is the most that any models can make of the rig. One run can reach
// all three figures. Token budgets are left out, as a call's size is unknown.
type WorstCase struct {
	// Loops counts a session's loops, the primers included.
	Loops  Bound `json:"loops"`
	Levels Bound `json:"levels"`
	// ModelCalls counts the calls that end, in the whole session, between a primer
	// taking up a user message and the next time that one does.
	ModelCalls Bound `json:"model_calls"`
}

// Bound is a figure of the worst case.
type Bound struct {
	// Most stops at math.MaxInt64.
	Most int64 `json:"most"`
	// By lists the limits that hold the figure down. If there is none, the rig has
	// no delegates that could take it further.
	By []Limit `json:"bound_by,omitempty"`
}

// Limit is the key of a limit in rig files.
type Limit string

// The limits that bound a session's size.
const (
	Depth Limit = "depth"
	Quota Limit = "quota"
	Total Limit = "total"
	Steps Limit = "steps"
)

// Blocked is a definition that can run, but never start a delegate.
type Blocked struct {
	Agent identity.AgentName `json:"agent"`
	// Level is the nearest that it comes to a primer.
	Level     int                  `json:"level"`
	By        Limit                `json:"blocked_by"`
	Delegates []identity.AgentName `json:"delegates"`
}

// Use is those of a mode's tools that need one capability.
type Use struct {
	Agent identity.AgentName `json:"agent"`
	// Mode is empty for the base mode.
	Mode       identity.ModeName `json:"mode,omitempty"`
	Capability loop.Capability   `json:"capability"`
	Tools      []string          `json:"tools"`
}

// Reach is a Use, of any capability but read, that some path permits.
type Reach struct {
	Use
	// Permission is the loosest that any path gives: allow or ask.
	Permission loop.Permission `json:"permission"`
	// Path is a shortest one that gives it, from a primer to Agent.
	Path []identity.AgentName `json:"path"`
}

// Unusable is a Use that no path permits.
type Unusable struct {
	Use
	Cause Cause `json:"cause"`
	// DeniedBy is the definition that denies it on a shortest path, and Through the
	// capability that it denies. Both are set only for Denied.
	DeniedBy identity.AgentName `json:"denied_by,omitempty"`
	Through  loop.Capability    `json:"through,omitempty"`
}

// Cause says why tools cannot be used.
type Cause string

// The causes.
const (
	// Denied is for authority that denies the capability on every path.
	Denied Cause = "denied"
	// TooDeep is for a definition that lies below the last level on every path.
	TooDeep Cause = "too_deep"
	// NeverChild is for a mode of a primer that no parent can start.
	NeverChild Cause = "never_a_child"
)

// Analyze examines a rig that rig.Define has accepted.
func Analyze(rig *journal.Rig) Findings { return newGraph(rig).analyze() }

func (g *graph) analyze() Findings {
	cycles, heights := g.components()
	findings := Findings{Limits: g.rig.Limits, mostSteps: mostSteps(g.rig), Worst: g.worstCase(heights), Cycles: cycles, Blocked: g.blocked()}
	findings.Reach, findings.Unusable = g.uses()
	return findings
}
