package export

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/rigdeck/rigdeck/core/loop"
	"github.com/rigdeck/rigdeck/core/session/journal"
	"github.com/rigdeck/rigdeck/internal/machine"
	"github.com/rigdeck/rigdeck/internal/play"
	"github.com/rigdeck/rigdeck/internal/scenario"
)

// fileRig is a session's rig as a file can say it.
type fileRig struct {
	scenario.Rig
	// fromProgram says that the rig was rebuilt, since a Go program made it.
	fromProgram bool
	// standIns names what stands for each of the program's own tools.
	standIns map[string]string
	// budgetsBound says that a definition's token budget has failed a turn.
	budgetsBound bool
}

// rigOf returns the rig of a session that has just started.
func rigOf(state *machine.State) (*fileRig, error) {
	rig := &fileRig{standIns: map[string]string{}}
	stored, err := play.Stored(state)
	switch {
	case errors.Is(err, play.ErrNoSource):
		rig.fromProgram, rig.Primers = true, state.Rig.Primers
		for _, definition := range state.Rig.Loops {
			rig.Loops = append(rig.Loops, rig.rebuild(definition))
		}
	case err != nil:
		return nil, err
	default:
		rig.Rig, rig.File = stored.Rig.WithoutSecrets(), ""
	}
	if limits := state.Limits(); rig.Limits.WithDefaults() != limits {
		defaults := journal.Limits{}.WithDefaults()
		defaults.Total = journal.Limits{Quota: limits.Quota}.WithDefaults().Total
		rig.Limits = changes(defaults, limits)
	}
	return rig, nil
}

// adoptBudgets takes over the definitions' token budgets from a restore. No step
// can change those, so they hold from the start, unless the old ones have bound.
func (r *fileRig) adoptBudgets(state *machine.State) {
	for i := range r.Loops {
		if agent := state.Agent(r.Loops[i].Name); agent != nil && !r.budgetsBound {
			r.Loops[i].Tokens = agent.Tokens
		}
	}
}

func (r *fileRig) rebuild(d journal.Definition) scenario.Loop {
	base := d.Modes[0]
	l := scenario.Loop{
		Name: d.Name, Description: d.Description, Instructions: base.Instructions,
		Delegates: d.Delegates, Managed: d.Managed, Tokens: d.Tokens,
	}
	if tools := r.tools(base); len(tools) > 0 {
		l.Tools = tools
	}
	for capability, permission := range d.Authority {
		if l.Authority == nil {
			l.Authority = loop.Authority{}
		}
		l.Authority[r.capability(capability)] = permission
	}
	for _, m := range d.Modes[1:] {
		mode := scenario.Mode{Name: m.Name, Description: m.Description, Instructions: changed(base.Instructions, m.Instructions)}
		if tools := r.tools(m); !slices.Equal(tools, l.Tools) {
			mode.Tools = tools
		}
		l.Modes = append(l.Modes, mode)
	}
	return l
}

func (r *fileRig) tools(mode journal.Mode) []string {
	names := []string{}
	for _, tool := range mode.Tools {
		if tool.Name == loop.SubagentTool {
			continue
		}
		name := string(r.capability(tool.Capability))
		if !tool.Server {
			name = r.standIn(tool.Name, tool.Capability)
		}
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// builtinFor gives the tool that stands for any other with the same capability.
// The rules look at nothing else.
var builtinFor = map[loop.Capability]string{
	loop.CapabilityRead: "read_file", loop.CapabilityWrite: "write_file", loop.CapabilityExec: "shell",
}

// capability returns a program's capability as a file knows it: any but the
// built-in ones is a server's name. The replay never starts that server.
func (r *fileRig) capability(own loop.Capability) loop.Capability {
	if builtinFor[own] != "" {
		return own
	}
	server := string(own)
	if _, taken := scenario.BuiltinTools[server]; taken || loop.CheckServerName(server) != nil {
		server = strings.ReplaceAll(server, "_", "-") + "-tools"
	}
	if r.MCP == nil {
		r.MCP = map[string]scenario.Server{}
	}
	r.MCP[server] = scenario.Server{Command: []string{scenario.Redacted}}
	return loop.Capability(server)
}

func (r *fileRig) standIn(tool string, capability loop.Capability) string {
	name := builtinFor[capability]
	switch {
	case scenario.BuiltinTools[tool] == capability:
		return tool
	case name == "":
		name = string(r.capability(capability)) + loop.ServerSeparator + strings.TrimPrefix(tool, string(capability)+loop.ServerSeparator)
	}
	if name != tool {
		r.standIns[tool] = name
	}
	return name
}

// toolName returns the name by which l calls a tool in the replay.
func (r *fileRig) toolName(l *machine.Loop, name string) string {
	if !r.fromProgram || name == loop.SubagentTool {
		return name
	}
	if tool := l.Spec().Tool(name); tool != nil {
		return r.standIn(name, tool.Capability)
	}
	if slices.Contains(r.tools(*l.Spec()), name) {
		return "unlisted_" + name // or a stand-in would let the call through
	}
	return name
}

// note says what stands for a program's own tools.
func (r *fileRig) note() string {
	if len(r.standIns) == 0 {
		return ""
	}
	var pairs []string
	for _, tool := range slices.Sorted(maps.Keys(r.standIns)) {
		pairs = append(pairs, r.standIns[tool]+" for "+tool)
	}
	return " Tools that stand in for the program's: " + strings.Join(pairs, ", ") + "."
}
