package rigfile

import (
	"cmp"
	"fmt"
	"path/filepath"

	"github.com/rigdeck/rigdeck/core/loop"
	"github.com/rigdeck/rigdeck/core/rig"
	"github.com/rigdeck/rigdeck/core/scenario"
)

// Bindings give a rig file the things that it only names.
type Bindings struct {
	// Tools are found by their specs' names. Each tool that the file declares needs one.
	// One with a built-in tool's name takes that tool's place.
	Tools []loop.Tool
	// Clients has a client for each key of the file's `models`. A loop that names no
	// model takes "default", whether or not the file describes it.
	Clients map[string]loop.Client
	// Rest, if set, supplies the built-in tools, servers and clients that are not given
	// here. Package connect sets it to the real ones.
	Rest scenario.Supplier
}

// Load reads a rig file, or a scenario's rig, and binds it. The options add what no file
// says, such as rig.WithSessionStore. Whatever is missing is reported at once.
func Load(path string, bindings Bindings, options ...rig.Option) (*rig.Rig, error) {
	s, err := Read(path)
	if err != nil {
		return nil, err
	}
	return Bind(s, bindings, options...)
}

// Bind is Load for a file that has been read.
func Bind(s *scenario.Scenario, bindings Bindings, options ...rig.Option) (*rig.Rig, error) {
	file := cmp.Or(s.Rig.File, s.File)
	source := scenario.Scenario{File: file, RigOnly: true, Name: s.Name, Rig: s.Rig, Path: s.Path, Workspace: s.Workspace, RigPath: s.RigPath}
	if source.RigPath == "" {
		source.RigPath, _ = filepath.Abs(file) // without it, a resume asks for --rig
	}
	bound, err := s.Rig.Define(supplier{bindings}, append([]rig.Option{rig.WithTitle(s.Name), rig.WithSource(source.Source())}, options...)...)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	return bound, nil
}

type supplier struct{ Bindings }

const useConnect = "load the file with package connect, which has the real ones"

func (s supplier) Client(model string) (loop.Client, error) {
	if client := s.Clients[model]; client != nil {
		return client, nil
	} else if s.Rest == nil {
		return nil, fmt.Errorf("model %q has no client; give it one in Bindings.Clients, or %s", model, useConnect)
	}
	return s.Rest.Client(model)
}

func (s supplier) Tool(name string) (loop.Tool, error) {
	for _, tool := range s.Tools {
		if tool != nil && tool.Spec().Name == name {
			return tool, nil
		}
	}
	if scenario.BuiltinTools[name] == "" {
		return nil, fmt.Errorf("tool %q is declared, but nobody supplies it; a live run needs a Go program that binds it", name)
	} else if s.Rest == nil {
		return nil, fmt.Errorf("tool %q is not supplied; give it in Bindings.Tools, or %s", name, useConnect)
	}
	return s.Rest.Tool(name)
}

func (s supplier) Server(name string) (loop.ToolServer, error) {
	if s.Rest == nil {
		return nil, fmt.Errorf("MCP server %q is not supplied; %s", name, useConnect)
	}
	return s.Rest.Server(name)
}
