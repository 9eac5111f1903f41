package pane

import (
	"maps"
	"slices"

	"github.com/rigdeck/rigdeck/core/identity"
	"github.com/rigdeck/rigdeck/core/rig/analysis"
	"github.com/rigdeck/rigdeck/core/session/journal"
	"github.com/rigdeck/rigdeck/core/session/trace"
	"github.com/rigdeck/rigdeck/core/session/view"
	"github.com/rigdeck/rigdeck/tui/internal/ink"
)

// Definitions returns the pane that shows who may start whom.
func Definitions() Pane {
	return ofRig("Definitions", func(state *view.State) []ink.Block {
		g := graph{state: state, drawn: map[identity.AgentName]bool{}}
		for _, primer := range state.Rig.Primers {
			g.draw(primer, "", "")
		}
		return append(g.blocks, ink.Block{}, ink.Block{Label: ink.Faint.Of("limits"), Indent: 7, Text: trace.Limits(state.Limits())})
	})
}

// Findings returns the pane that shows what `rigdeck check` finds in the rig.
func Findings() Pane {
	return ofRig("What check finds", func(state *view.State) []ink.Block {
		return ink.Listing(analysis.Analyze(state.Rig).Lines())
	})
}

// ofRig returns a pane that is written once for each rig.
func ofRig(title string, write func(*view.State) []ink.Block) Pane {
	var rig *journal.Rig
	var doc ink.Document
	return &reader{write: func(s Scene) (string, ink.Document) {
		if rig != s.State.Rig {
			rig, doc = s.State.Rig, ink.Blocks(write(s.State)...)
		}
		return title, doc
	}}
}

// graph draws the definitions as a tree, in which each shows its delegates once.
type graph struct {
	state  *view.State
	drawn  map[identity.AgentName]bool
	blocks []ink.Block
}

func (g *graph) add(parts ...ink.Line) {
	g.blocks = append(g.blocks, ink.Block{Head: ink.Join(parts...)})
}

func (g *graph) draw(name identity.AgentName, branch, trunk string) {
	if g.drawn[name] {
		g.add(ink.Faint.Of(branch), ink.Plain.Of(string(name)), ink.Faint.Of(" ↑ as above"))
		return
	}
	g.drawn[name] = true
	definition := g.state.Agent(name).Definition
	g.add(ink.Faint.Of(branch), ink.Strong.Of(string(name)), traits(definition), ink.Faint.Of("  "+definition.Description))
	margin := trunk + "  "
	if len(definition.Delegates) > 0 {
		margin = trunk + "│ "
	}
	for i := range definition.Modes {
		if mode := &definition.Modes[i]; mode.Name != "" {
			g.add(ink.Faint.Of(margin+"mode "), ink.Plain.Of(string(mode.Name)), ink.Faint.Of(": "+listed(toolNames(mode))))
		} else if slices.ContainsFunc(mode.Tools, func(tool journal.Tool) bool { return tool.Capability != "" }) {
			g.add(ink.Faint.Of(margin + "tools: " + listed(toolNames(mode))))
		}
	}
	for i, delegate := range definition.Delegates {
		if i < len(definition.Delegates)-1 {
			g.draw(delegate, trunk+"├→ ", trunk+"│  ")
		} else {
			g.draw(delegate, trunk+"└→ ", trunk+"   ")
		}
	}
}

func traits(definition *journal.Definition) ink.Line {
	var line ink.Line
	if len(definition.Delegates) > 0 {
		line = ink.Busy.Of("  " + styleWord(definition))
	}
	for _, capability := range slices.Sorted(maps.Keys(definition.Authority)) {
		permission := definition.Authority[capability]
		line = ink.Join(line, permissionTones[permission].Printf("  %s: %s", capability, permission))
	}
	if definition.Tokens > 0 {
		line = ink.Join(line, ink.Plain.Printf("  tokens: %d", definition.Tokens))
	}
	return line
}

func styleWord(definition *journal.Definition) string {
	if definition.Managed {
		return "managed"
	}
	return "sync_only"
}

func toolNames(mode *journal.Mode) []string {
	names := make([]string, len(mode.Tools))
	for i, tool := range mode.Tools {
		names[i] = tool.Name
	}
	return names
}
