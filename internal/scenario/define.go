package scenario

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/rigdeck/rigdeck/core/loop"
	"github.com/rigdeck/rigdeck/core/rig"
)

// Bindings supply what a rig file only names.
type Bindings interface {
	// Client returns the client for a key of Rig.Models.
	Client(model string) loop.Client
	// Tool returns one of BuiltinTools.
	Tool(name string) loop.Tool
	// Server returns the server for a key of Rig.MCP, the same one each time.
	Server(name string) loop.ToolServer
}

// Define builds the rig through loop.Define and rig.Define, so files obey the
// same rules as Go programs.
func (r *Rig) Define(bindings Bindings) (*rig.Rig, error) {
	definitions := make([]loop.Definition, len(r.Loops))
	var faults []error
	for i, l := range r.Loops {
		var err error
		if definitions[i], err = loop.Define(r.options(l, bindings)...); err != nil {
			faults = append(faults, err)
		}
	}
	if len(faults) > 0 {
		return nil, errors.Join(faults...)
	}
	return rig.Define(rig.WithLoops(definitions...), rig.WithPrimers(r.Primers...), rig.WithDelegationLimits(r.Limits))
}

func (r *Rig) options(l Loop, bindings Bindings) []loop.Option {
	tools, servers := bindTools(l.Tools, bindings)
	options := []loop.Option{
		loop.WithName(l.Name), loop.WithDescription(l.Description), loop.WithInstructions(l.Instructions),
		loop.WithInference(r.bindModel(cmp.Or(l.Model, DefaultModel), bindings)), loop.WithTools(tools...),
		loop.WithDelegates(l.Delegates...), loop.WithAuthority(l.Authority), loop.WithTokenBudget(l.Tokens),
	}
	for _, use := range servers {
		options = append(options, loop.WithToolServer(use.Server, use.Only...))
	}
	if l.Managed {
		options = append(options, loop.WithDelegation(loop.Delegation{Style: loop.DelegationManaged}))
	}
	for _, m := range l.Modes {
		mode := loop.Mode{Name: m.Name, Description: m.Description, Instructions: m.Instructions}
		if m.Tools != nil {
			mode.Tools, mode.Servers = bindTools(m.Tools, bindings)
		}
		if m.Model != "" {
			mode.Client, mode.Model = r.bindModel(m.Model, bindings)
		}
		options = append(options, loop.WithModes(mode))
	}
	return options
}

func (r *Rig) bindModel(key string, bindings Bindings) (loop.Client, loop.Model) {
	model := r.Models[key]
	return bindings.Client(key), loop.Model{
		Name: model.Model, MaxTokens: model.MaxTokens, Temperature: model.Temperature, ReasoningEffort: model.ReasoningEffort,
	}
}

// bindTools never returns nil tools, which in a mode would mean "inherit".
func bindTools(names []string, bindings Bindings) ([]loop.Tool, []loop.ServerTools) {
	tools := []loop.Tool{}
	var servers []loop.ServerTools
	position := map[string]int{}
	for i, name := range names {
		if slices.Contains(names[:i], name) {
			continue
		}
		if _, builtin := BuiltinTools[name]; builtin {
			tools = append(tools, bindings.Tool(name))
			continue
		}
		server, tool, _ := strings.Cut(name, loop.ServerSeparator)
		if _, listed := position[server]; !listed {
			position[server], servers = len(servers), append(servers, loop.ServerTools{Server: bindings.Server(server)})
		}
		if use := &servers[position[server]]; !slices.Contains(names, server) {
			use.Only = append(use.Only, tool)
		}
	}
	return tools, servers
}

// Offline binds a rig that is only checked, or run on its script. Nothing that it
// returns is ever called.
type Offline struct{}

// Client implements Bindings.
func (Offline) Client(string) loop.Client { return unbound("") }

// Tool implements Bindings.
func (Offline) Tool(name string) loop.Tool { return unbound(name) }

// Server implements Bindings.
func (Offline) Server(name string) loop.ToolServer { return unbound(name) }

type unbound string

var errOffline = errors.New("the rig is not live")

func (u unbound) Name() string { return string(u) }

func (u unbound) Spec() loop.ToolSpec {
	return loop.ToolSpec{Name: string(u), Capability: BuiltinTools[string(u)]}
}

func (unbound) Infer(context.Context, loop.Request) (loop.Reply, error) {
	return loop.Reply{}, errOffline
}

func (unbound) Call(context.Context, loop.ToolRequest) (string, error) { return "", errOffline }

func (unbound) Open(context.Context) (loop.Toolset, error) { return nil, errOffline }
