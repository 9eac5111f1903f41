// Package subagent is the Subagent tool as a model meets it: the schema that it
// is offered, the arguments that it writes and the results that it reads.
// Whether a request is admitted is the machine's business.
package subagent

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/rigdeck/rigdeck/core/loop"
	"github.com/rigdeck/rigdeck/core/session/journal"
	"github.com/rigdeck/rigdeck/internal/plain"
)

type schema struct {
	Type                 string            `json:"type"`
	Description          string            `json:"description,omitempty"`
	Enum                 []string          `json:"enum,omitempty"`
	Properties           map[string]schema `json:"properties,omitempty"`
	Required             []string          `json:"required,omitempty"`
	AdditionalProperties *bool             `json:"additionalProperties,omitempty"`
}

const (
	syncHelp = "Start a child agent on a task and wait for its response. The child sees only your message. " +
		"Several calls in one reply run side by side."
	managedHelp = "Start child agents and manage them. A child sees only your messages. " +
		"Several calls in one reply run side by side. If you do not wait, the outcome comes later, " +
		"unasked, as a hand-back: end your turn rather than poll for it."
	managedActions = "start: a new child (agent, message). send: a further message (child, message). " +
		"interrupt: end a child's work and keep it (child). stop: close it for good (child). " +
		"status: list your children (child is optional)."
)

// Spec returns the tool as it is offered to parent, whose delegates are given.
func Spec(parent *journal.Definition, delegates []*journal.Definition) loop.ToolSpec {
	names, modes, catalog := describe(delegates)
	arguments := schema{
		Type: "object",
		Properties: map[string]schema{
			"action":  {Type: "string", Enum: []string{string(journal.ActionStart)}},
			"agent":   {Type: "string", Enum: names, Description: "The agent to start:" + catalog},
			"message": {Type: "string", Description: "All that the child needs to know."},
			"timeout": {Type: "string", Description: `How long the response may take, such as "90s" or "5m". Optional.`},
		},
		Required:             []string{"action", "agent", "message"},
		AdditionalProperties: new(false),
	}
	if len(modes) > 0 {
		arguments.Properties["mode"] = schema{Type: "string", Enum: modes, Description: "One of that agent's modes. Optional."}
	}
	help := syncHelp
	if parent.Managed {
		help, arguments.Required = managedHelp, []string{"action"}
		arguments.Properties["action"] = schema{
			Type: "string", Enum: []string{"start", "send", "interrupt", "stop", "status"}, Description: managedActions,
		}
		arguments.Properties["child"] = schema{Type: "string", Description: "The id of a child that you started."}
		arguments.Properties["wait"] = schema{Type: "boolean", Description: "Whether to wait for the response. Default true."}
	}
	return loop.ToolSpec{Name: loop.SubagentTool, Description: help, Schema: json.RawMessage(encode(arguments))}
}

// catalogBytes is shared by the descriptions of a loop's delegates and their modes, which
// are sent with every one of its model calls.
const catalogBytes = 16 << 10

func describe(delegates []*journal.Definition) (names, modes []string, catalog string) {
	var lines strings.Builder
	var lengths []int
	for _, delegate := range delegates {
		lengths = append(lengths, len(delegate.Description))
		for _, mode := range delegate.Modes[1:] {
			lengths = append(lengths, len(mode.Description))
		}
	}
	most := longestThatFits(lengths, catalogBytes)
	entry := func(label, description string) {
		lines.WriteString(label)
		if len(description) > most {
			description = plain.Prefix(description, most) + "…"
		}
		if description != "" {
			lines.WriteString(": " + description)
		}
	}
	for _, delegate := range delegates {
		names = append(names, string(delegate.Name))
		entry(fmt.Sprintf("\n- %s", delegate.Name), delegate.Description)
		for _, mode := range delegate.Modes[1:] {
			modes = append(modes, string(mode.Name))
			entry(fmt.Sprintf("\n  - mode %s", mode.Name), mode.Description)
		}
	}
	slices.Sort(modes)
	return names, slices.Compact(modes), lines.String()
}

// longestThatFits returns the length to which texts must be cut to take that much room together.
func longestThatFits(lengths []int, room int) int {
	slices.Sort(lengths)
	for i, length := range lengths {
		if share := room / (len(lengths) - i); length > share {
			return share
		}
		room -= length
	}
	return math.MaxInt
}

// ChildNote follows the instructions of every child.
const ChildNote = "You work for another agent, which sees only your last reply. Put all that it needs to know in that one reply."
