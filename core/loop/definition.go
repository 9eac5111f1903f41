// Package loop defines agents. A Definition is a frozen description of one: its
// model, instructions, tools, modes, authority, and whom it may delegate to.
// The package also holds the interfaces that a program implements to supply its
// own models and tools.
package loop

import (
	"maps"
	"slices"

	"github.com/rigdeck/rigdeck/core/identity"
)

// DelegationStyle says which requests a parent may make of its children.
type DelegationStyle uint8

const (
	// DelegationSyncOnly allows only a start that waits. It is the default.
	DelegationSyncOnly DelegationStyle = iota
	// DelegationManaged allows start, send, interrupt, stop and status.
	DelegationManaged
)

// String returns the style as rig files write it.
func (s DelegationStyle) String() string {
	if s == DelegationManaged {
		return "managed"
	}
	return "sync_only"
}

// Delegation says how a loop delegates.
type Delegation struct {
	Style DelegationStyle
}

// Mode is a variant of a definition, chosen by the parent that starts it. What
// is set replaces the base's; what is left zero is kept.
type Mode struct {
	Name identity.ModeName
	// Description is what a parent's model reads when it picks a mode.
	Description  string
	Instructions string
	// Tools and Servers are replaced together, if either is not nil. An empty
	// slice that is not nil thus gives a mode with no tools.
	Tools   []Tool
	Servers []ServerTools
	Client  Client
	Model   Model
}

func (m Mode) clone() Mode {
	m.Tools = slices.Clone(m.Tools)
	m.Servers = slices.Clone(m.Servers)
	for i := range m.Servers {
		m.Servers[i].Only = slices.Clone(m.Servers[i].Only)
	}
	m.Model = m.Model.Clone()
	return m
}

func (m Mode) inherit(base Mode) Mode {
	if m.Instructions == "" {
		m.Instructions = base.Instructions
	}
	if m.Tools == nil && m.Servers == nil {
		m.Tools, m.Servers = base.Tools, base.Servers
	}
	if m.Client == nil {
		m.Client = base.Client
	}
	if m.Model == (Model{}) {
		m.Model = base.Model
	}
	return m
}

// Definition is a frozen agent. Nothing changes it once Define has returned:
// its methods return copies.
type Definition struct {
	settings Settings
	base     Mode
	modes    []Mode
	// style is as it was given, which may be no style at all.
	style DelegationStyle
}

// Define checks the options and freezes them. It reports every fault, each as a
// *DefinitionError.
func Define(options ...Option) (Definition, error) {
	var d Definition
	for _, option := range options {
		if option != nil {
			option((*draft)(&d))
		}
	}
	d.base = freezeMode(d.base)
	for i, mode := range d.modes {
		d.modes[i] = freezeMode(mode)
	}
	if err := d.validate(); err != nil {
		return Definition{}, err
	}
	for i, mode := range d.modes {
		d.modes[i] = mode.inherit(d.base)
	}
	seen := map[identity.AgentName]bool{}
	d.settings.Delegates = slices.DeleteFunc(d.settings.Delegates, func(name identity.AgentName) bool {
		again := seen[name]
		seen[name] = true
		return again
	})
	return d, nil
}

func freezeMode(mode Mode) Mode {
	mode = mode.clone()
	for i, tool := range mode.Tools {
		if tool != nil {
			mode.Tools[i] = freeze(tool)
		}
	}
	return mode
}

// Settings returns the definition's plain data.
func (d Definition) Settings() Settings { return d.settings.clone() }

// Name returns the name by which rigs and parents refer to the definition.
func (d Definition) Name() identity.AgentName { return d.settings.Name }

// Description returns what a parent's model reads about the definition.
func (d Definition) Description() string { return d.settings.Description }

// Delegates returns the definitions that this one may start, in the order given.
func (d Definition) Delegates() []identity.AgentName { return slices.Clone(d.settings.Delegates) }

// Delegation returns how the definition delegates.
func (d Definition) Delegation() Delegation { return Delegation{Style: d.style} }

// Authority returns the ceiling that the definition itself sets.
func (d Definition) Authority() Authority { return maps.Clone(d.settings.Authority) }

// TokenBudget returns the tokens that one such loop may use with its subtree,
// or zero for no bound.
func (d Definition) TokenBudget() int64 { return d.settings.Tokens }

// Modes returns the base mode, whose name is empty, and then the named ones
// with all that they inherit filled in.
func (d Definition) Modes() []Mode {
	modes := []Mode{d.base.clone()}
	for _, mode := range d.modes {
		modes = append(modes, mode.clone())
	}
	return modes
}
