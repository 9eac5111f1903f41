package rigfile

import (
	"maps"
	"slices"

	"go.yaml.in/yaml/v4"

	"github.com/rigdeck/rigdeck/core/scenario"
)

// vocabulary is the names that a reference may use. One that is not complete,
// because their definitions could not be read, allows any.
type vocabulary struct {
	names    []string
	has      map[string]bool
	complete bool
}

func newVocabulary(complete bool, names ...string) vocabulary {
	v := vocabulary{names: slices.Compact(slices.Sorted(slices.Values(names))), has: make(map[string]bool, len(names)), complete: complete}
	for _, name := range names {
		v.has[name] = true
	}
	return v
}

func (v vocabulary) lacks(name string) bool { return v.complete && !v.has[name] }

// rigNames is what the loops of a rig may refer to.
type rigNames struct {
	rig                                  *scenario.Rig
	models, servers, tools, capabilities vocabulary
}

func namesIn(r *scenario.Rig, f fields) rigNames {
	readable := func(key string) bool { return empty(f.get(key)) || f.get(key).Kind == yaml.MappingNode }
	servers, complete := slices.Collect(maps.Keys(r.MCP)), readable("mcp") && readable("tools")
	tools, capabilities := slices.AppendSeq(slices.Clone(servers), maps.Keys(scenario.BuiltinTools)), append([]string{"read", "write", "exec"}, servers...)
	for name, tool := range r.Tools {
		tools, capabilities = append(tools, name), append(capabilities, string(tool.Capability))
	}
	return rigNames{
		rig:     r,
		models:  newVocabulary(readable("models"), append(slices.Collect(maps.Keys(r.Models)), scenario.DefaultModel)...),
		servers: newVocabulary(readable("mcp"), servers...), tools: newVocabulary(complete, tools...), capabilities: newVocabulary(complete, capabilities...),
	}
}
