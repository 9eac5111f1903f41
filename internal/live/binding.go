package live

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rigdeck/rigdeck/core/identity"
	"github.com/rigdeck/rigdeck/core/loop"
	"github.com/rigdeck/rigdeck/core/session/journal"
	"github.com/rigdeck/rigdeck/internal/machine"
	"github.com/rigdeck/rigdeck/internal/subagent"
)

type modeKey struct {
	agent identity.AgentName
	mode  identity.ModeName
}

// binding is a mode with its servers' tools resolved. It never changes.
type binding struct {
	loop.Mode
	specs []loop.ToolSpec
	tools map[string]loop.Tool
}

func (b *binding) add(spec loop.ToolSpec, tool loop.Tool) {
	b.specs, b.tools[spec.Name] = append(b.specs, spec), tool
}

// offer returns the tools that l's authority does not deny.
func (b *binding) offer(l *machine.Loop) []loop.ToolSpec {
	denied := func(spec loop.ToolSpec) bool {
		return spec.Capability != "" && l.Authority(spec.Capability).Permission == loop.Deny
	}
	if !slices.ContainsFunc(b.specs, denied) {
		return slices.Clip(b.specs)
	}
	return slices.DeleteFunc(slices.Clone(b.specs), denied)
}

// Open starts the rig's tool servers and binds every mode. It comes before any
// job. If it fails, it leaves nothing running.
func (w *World) Open(ctx context.Context) error {
	w.ctx, w.bindings = context.WithoutCancel(ctx), map[modeKey]*binding{}
	data := map[identity.AgentName]*journal.Definition{}
	for i := range w.config.Rig.Loops {
		data[w.config.Rig.Loops[i].Name] = &w.config.Rig.Loops[i]
	}
	served := map[string][]loop.Tool{}
	for _, definition := range w.config.Definitions {
		var delegates []*journal.Definition
		for _, name := range definition.Delegates() {
			delegates = append(delegates, data[name])
		}
		for _, mode := range definition.Modes() {
			bound, err := w.bind(ctx, mode, served)
			if err != nil {
				return errors.Join(err, w.Close())
			}
			// Only a server that is open can say which of its tools are ordered.
			for _, spec := range bound.specs[len(mode.Tools):] {
				if described := data[definition.Name()].Mode(mode.Name); spec.Ordered {
					described.Ordered = append(described.Ordered, spec.Name)
				}
			}
			if len(delegates) > 0 {
				bound.specs = append(bound.specs, subagent.Spec(data[definition.Name()], delegates))
			}
			w.bindings[modeKey{definition.Name(), mode.Name}] = bound
		}
	}
	return nil
}

func (w *World) bind(ctx context.Context, mode loop.Mode, served map[string][]loop.Tool) (*binding, error) {
	bound := &binding{Mode: mode, tools: map[string]loop.Tool{}}
	for _, tool := range mode.Tools {
		bound.add(tool.Spec(), tool)
	}
	for _, use := range mode.Servers {
		server := use.Server.Name()
		if _, open := served[server]; !open {
			toolset, err := use.Server.Open(ctx)
			if err != nil {
				return nil, fmt.Errorf("tool server %s: %w", server, err)
			}
			w.toolsets, served[server] = append(w.toolsets, toolset), toolset.Tools()
		}
		var names []string
		for _, tool := range served[server] {
			spec := tool.Spec()
			if names = append(names, spec.Name); len(use.Only) == 0 || slices.Contains(use.Only, spec.Name) {
				spec.Name, spec.Capability = server+loop.ServerSeparator+spec.Name, loop.Capability(server)
				bound.add(spec, tool)
			}
		}
		for _, wanted := range use.Only {
			if !slices.Contains(names, wanted) {
				return nil, fmt.Errorf("tool server %s has no tool %q; it has %s", server, wanted, strings.Join(names, ", "))
			}
		}
	}
	return bound, nil
}

// patience bounds the wait for cancelled calls, so that one which ignores its
// context cannot hold a shutdown up for ever.
const patience = 3 * time.Second

// Close cancels every call, waits for them, and then closes the tool servers.
func (w *World) Close() error {
	w.dropAll()
	returned := make(chan struct{})
	go func() {
		w.running.Wait()
		close(returned)
	}()
	select {
	case <-returned:
	case <-time.After(patience):
	}
	var failures []error
	for _, toolset := range w.toolsets {
		failures = append(failures, toolset.Close())
	}
	if w.config.Owned != nil {
		failures = append(failures, w.config.Owned.Close())
	}
	w.toolsets, w.config.Owned = nil, nil
	return errors.Join(failures...)
}
