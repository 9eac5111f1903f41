// Package wiring gives a rig file its real models, tools and MCP servers. It is the
// one place where the adapters meet the engine.
package wiring

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rigdeck/rigdeck/adapters/anthropic"
	"github.com/rigdeck/rigdeck/adapters/mcp"
	"github.com/rigdeck/rigdeck/adapters/openai"
	"github.com/rigdeck/rigdeck/adapters/workspace"
	"github.com/rigdeck/rigdeck/core/loop"
	"github.com/rigdeck/rigdeck/internal/live"
	"github.com/rigdeck/rigdeck/internal/scenario"
	"github.com/rigdeck/rigdeck/internal/secret"
)

// Config says where a live run works, and who attends it.
type Config struct {
	// Workspace is the folder of the built-in tools. If it is empty, a session that
	// has run before goes on in its own, and a new one takes the current folder.
	Workspace string
	// Hidden lists the folders that no file tool may reach.
	Hidden []string
	// Consent is asked before any server starts, with a line for each that would run
	// a command or be given a variable. An error refuses.
	Consent func(ctx context.Context, servers []string) error
	// Unasked says that no person will judge those lines. They may end up in a log
	// then, so they leave out what may be secret.
	Unasked bool
	// Live has the approver and the watcher. Open fills in the rest.
	Live live.Config
}

// Open returns an open world for the scenario's rig. All that is missing, such as a
// key, is reported before anything starts. It notes in s where the run works.
func Open(ctx context.Context, s *scenario.Scenario, config Config) (*live.World, error) {
	if err := locate(s, config.Workspace); err != nil {
		return nil, err
	}
	b := &bindings{rig: &s.Rig, clients: map[string]loop.Client{}, servers: map[string]*mcp.Server{}, dir: s.Workspace}
	b.findSecrets()
	secrets := secret.NewSet(b.secretEnv, b.secrets)
	withhold(secrets, s)
	config.Live.Redact = secrets.Redact
	var err error
	b.workspace, err = workspace.Open(workspace.Config{
		Dir: s.Workspace, Hidden: config.Hidden, ReadOnly: []string{s.Path, s.RigPath}, Expose: s.Rig.Expose,
		SecretEnv: b.secretEnv, Secrets: b.secrets,
	})
	if err != nil {
		return nil, err
	}
	defined, err := s.Rig.Define(b)
	if len(b.faults) > 0 {
		err = fmt.Errorf("%s: %w", cmp.Or(s.Rig.File, s.File), errors.Join(b.faults...))
	}
	if servers := b.needConsent(config.Unasked); err == nil && len(servers) > 0 {
		err = config.Consent(ctx, servers)
	}
	if err != nil {
		return nil, errors.Join(err, b.workspace.Close())
	}
	config.Live.Rig, config.Live.Definitions, config.Live.Owned = defined.Describe(), defined.Definitions(), b.workspace
	world := live.New(config.Live)
	if err := world.Open(ctx); err != nil {
		return nil, err
	}
	return world, nil
}

// bindings makes only what a loop uses, so an unused model needs no key. What it
// cannot make goes in faults.
type bindings struct {
	rig       *scenario.Rig
	dir       string
	secretEnv []string
	secrets   map[string]string
	workspace *workspace.Workspace
	clients   map[string]loop.Client
	servers   map[string]*mcp.Server
	faults    []error
}

func (b *bindings) Tool(name string) loop.Tool { return b.workspace.Tool(name) }

func (b *bindings) Client(key string) loop.Client {
	client, tried := b.clients[key]
	if tried {
		return client
	}
	var err error
	switch model, defined := b.rig.Models[key]; {
	case !defined:
		err = errors.New("a live run needs it; add it under `models`, with a provider and a model")
	case model.Provider == scenario.Anthropic:
		client, err = anthropic.New(anthropic.Config{BaseURL: model.BaseURL, APIKeyEnv: model.APIKeyEnv})
	default:
		client, err = openai.New(openai.Config{BaseURL: model.BaseURL, APIKeyEnv: model.APIKeyEnv})
	}
	if err != nil {
		b.faults = append(b.faults, fmt.Errorf("model %q: %w", key, err))
	}
	b.clients[key] = client
	return client
}

func (b *bindings) Server(name string) loop.ToolServer {
	server, tried := b.servers[name]
	if !tried {
		var err error
		server, err = b.newServer(name, b.rig.MCP[name])
		if b.servers[name] = server; err != nil {
			b.faults = append(b.faults, err)
		}
	}
	if server == nil {
		return scenario.Offline{}.Server(name)
	}
	return server
}

func (b *bindings) newServer(name string, given scenario.Server) (*mcp.Server, error) {
	return mcp.New(mcp.Config{
		Name: name, Command: given.Command, Env: given.Env, Dir: b.dir, URL: given.URL, Headers: given.Headers,
		SecretEnv: b.secretEnv, Secrets: b.secrets,
	})
}

func (b *bindings) needConsent(redacted bool) []string {
	var lines []string
	for _, name := range slices.Sorted(maps.Keys(b.servers)) {
		server := b.servers[name]
		if server == nil {
			continue
		}
		line := name + ": " + server.Target()
		if redacted {
			line = name + ": " + b.storedTarget(name)
		}
		if variables := server.Variables(); len(variables) > 0 {
			lines = append(lines, line+"  (given your "+strings.Join(variables, ", ")+")")
		} else if len(b.rig.MCP[name].Command) > 0 {
			lines = append(lines, line)
		}
	}
	return lines
}
