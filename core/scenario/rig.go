package scenario

import (
	"time"

	"github.com/rigdeck/rigdeck/core/identity"
	"github.com/rigdeck/rigdeck/core/loop"
	"github.com/rigdeck/rigdeck/core/session/journal"
)

// DefaultModel is the key in Rig.Models for a loop that names no model.
const DefaultModel = "default"

// Rig is a rig file, or a scenario's inline rig.
type Rig struct {
	// File is the path of the rig's own file, if it has one.
	File    string               `json:"file,omitempty"`
	Primers []identity.AgentName `json:"primers"`
	Limits  journal.Limits       `json:"limits,omitzero"`
	Models  map[string]Model     `json:"models,omitempty"`
	MCP     map[string]Server    `json:"mcp,omitempty"`
	Tools   map[string]Tool      `json:"tools,omitempty"`
	// Expose lists the files with credentials that the file tools may use.
	Expose []string `json:"expose,omitempty"`
	Loops  []Loop   `json:"loops"`
}

// Loop is a definition.
type Loop struct {
	loop.Settings
	Instructions string `json:"instructions,omitempty"`
	// Model is a key of Rig.Models, or empty for DefaultModel.
	Model string `json:"model,omitempty"`
	// Tools names built-in and declared tools, servers, and single tools as "server__tool".
	Tools []string `json:"tools,omitempty"`
	Modes []Mode   `json:"modes,omitempty"`
}

// Tool declares a tool that a Go program supplies. What it leaves empty, but for the
// capability, is as the program's tool says.
type Tool struct {
	Capability  loop.Capability `json:"capability"`
	Description string          `json:"description,omitempty"`
	// Schema is the JSON Schema of the arguments.
	Schema  string `json:"schema,omitempty"`
	Ordered bool   `json:"ordered,omitempty"`
}

// Mode replaces what it sets of its loop. Tools is nil unless it is set.
type Mode struct {
	Name         identity.ModeName `json:"name"`
	Description  string            `json:"description,omitempty"`
	Instructions string            `json:"instructions,omitempty"`
	Model        string            `json:"model,omitempty"`
	Tools        []string          `json:"tools,omitzero"`
}

// Provider is the API that a model speaks.
type Provider string

// The providers.
const (
	OpenAI    Provider = "openai"
	Anthropic Provider = "anthropic"
)

// Model is a real model, used only in live runs.
type Model struct {
	Provider Provider `json:"provider"`
	loop.Model
	BaseURL   string `json:"base_url,omitempty"`
	APIKeyEnv string `json:"api_key_env,omitempty"`
	// API is "chat" or "responses", for OpenAI's protocols.
	API      string        `json:"api,omitempty"`
	RetryFor time.Duration `json:"retry_for,omitempty"`
}

// Server is an MCP server, started only in live runs: a command, or a URL. A
// value of Env or Headers may refer to the user's environment as ${NAME}.
type Server struct {
	Command []string          `json:"command,omitempty"`
	Env     map[string]string `json:"env,omitempty"`
	URL     string            `json:"url,omitempty"`
	Headers map[string]string `json:"headers,omitempty"`
}

// BuiltinTools gives the capability that each built-in tool needs.
var BuiltinTools = map[string]loop.Capability{
	"read_file":    loop.CapabilityRead,
	"list_files":   loop.CapabilityRead,
	"search_files": loop.CapabilityRead,
	"write_file":   loop.CapabilityWrite,
	"edit_file":    loop.CapabilityWrite,
	"shell":        loop.CapabilityExec,
}
