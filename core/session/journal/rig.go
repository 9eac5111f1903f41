package journal

import (
	"cmp"
	"strings"

	"github.com/rigdeck/rigdeck/core/identity"
	"github.com/rigdeck/rigdeck/core/loop"
)

// Rig is a rig as plain data: all that the rules need, and no client, key or
// address. A journal carries it, so a session opens without its source.
type Rig struct {
	Primers []identity.AgentName `json:"primers"`
	// Limits has its defaults filled in.
	Limits Limits       `json:"limits"`
	Loops  []Definition `json:"loops"`
}

// Definition is a loop.Definition as plain data.
type Definition struct {
	Name        identity.AgentName   `json:"name"`
	Description string               `json:"description,omitempty"`
	Delegates   []identity.AgentName `json:"delegates,omitempty"`
	Managed     bool                 `json:"managed,omitempty"`
	Authority   loop.Authority       `json:"authority,omitempty"`
	Tokens      int64                `json:"tokens,omitempty"`
	// Modes starts with the base mode, whose name is empty.
	Modes []Mode `json:"modes"`
}

// Mode returns the named mode, or nil.
func (d *Definition) Mode(name identity.ModeName) *Mode {
	for i := range d.Modes {
		if d.Modes[i].Name == name {
			return &d.Modes[i]
		}
	}
	return nil
}

// Style returns the delegation style.
func (d *Definition) Style() loop.DelegationStyle {
	if d.Managed {
		return loop.DelegationManaged
	}
	return loop.DelegationSyncOnly
}

// Mode is a loop.Mode as plain data.
type Mode struct {
	Name         identity.ModeName `json:"name,omitempty"`
	Description  string            `json:"description,omitempty"`
	Instructions string            `json:"instructions,omitempty"`
	Model        string            `json:"model,omitempty"`
	// Tools includes the injected Subagent tool, which needs no capability.
	Tools []Tool `json:"tools,omitempty"`
	// Ordered names the tools that later calls wait for, besides those that write.
	Ordered []string `json:"ordered,omitempty"`
}

// Tool returns the entry that lets the mode call the named tool, or nil.
func (m *Mode) Tool(name string) *Tool {
	server, tool, _ := strings.Cut(name, loop.ServerSeparator)
	for i, entry := range m.Tools {
		if entry.Server && entry.Name == server && tool != "" || !entry.Server && entry.Name == name {
			return &m.Tools[i]
		}
	}
	return nil
}

// Tool is an entry in a mode's list: one tool, or all the tools of a server.
type Tool struct {
	Name       string          `json:"name"`
	Capability loop.Capability `json:"capability,omitempty"`
	Server     bool            `json:"server,omitempty"`
}

// Limits bound a session. A zero field takes its default.
type Limits struct {
	// Depth bounds the levels of the tree, the primer's included. Default 3.
	Depth int `json:"depth,omitempty"`
	// Quota bounds the children that one parent may ever start. Default 64.
	Quota int `json:"quota,omitempty"`
	// Total bounds the children in the session. Default 256, or Quota if larger.
	Total int `json:"total,omitempty"`
	// Queue bounds the queued messages at one loop. Default 64.
	Queue int `json:"queue,omitempty"`
	// ResponseBytes bounds the response text handed to a parent. Default 65536.
	ResponseBytes int `json:"response_bytes,omitempty"`
	// Steps bounds one loop's model calls since a primer last took up a user
	// message. Default 200.
	Steps int `json:"steps,omitempty"`
	// Parallel bounds the model calls in flight. Default 16.
	Parallel int `json:"parallel,omitempty"`
	// Tokens bounds the session's tokens. By default nothing does.
	Tokens int64 `json:"tokens,omitempty"`
}

// ZeroLimitAdvice ends the error for a limit that a person has written as 0, which
// could mean "none allowed", "no limit" or "the default".
const ZeroLimitAdvice = "leave it out for the default, or set depth to 1 to forbid delegation"

// WithDefaults returns the limits with each zero field set to its default.
func (l Limits) WithDefaults() Limits {
	return l.Over(Limits{Depth: 3, Quota: 64, Total: max(256, l.Quota), Queue: 64, ResponseBytes: 65536, Steps: 200, Parallel: 16})
}

// Over returns the limits with each zero field taken from base.
func (l Limits) Over(base Limits) Limits {
	return Limits{
		Depth:         cmp.Or(l.Depth, base.Depth),
		Quota:         cmp.Or(l.Quota, base.Quota),
		Total:         cmp.Or(l.Total, base.Total),
		Queue:         cmp.Or(l.Queue, base.Queue),
		ResponseBytes: cmp.Or(l.ResponseBytes, base.ResponseBytes),
		Steps:         cmp.Or(l.Steps, base.Steps),
		Parallel:      cmp.Or(l.Parallel, base.Parallel),
		Tokens:        cmp.Or(l.Tokens, base.Tokens),
	}
}

// Limit is one of the Limits, under its key in rig files.
type Limit struct {
	Key   string
	Value int64
}

// List returns the limits in the order of their fields.
func (l Limits) List() []Limit {
	return []Limit{
		{"depth", int64(l.Depth)}, {"quota", int64(l.Quota)}, {"total", int64(l.Total)},
		{"queue", int64(l.Queue)}, {"response_bytes", int64(l.ResponseBytes)},
		{"steps", int64(l.Steps)}, {"parallel", int64(l.Parallel)}, {"tokens", l.Tokens},
	}
}
