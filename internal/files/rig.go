package files

import (
	"errors"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"go.yaml.in/yaml/v4"

	"github.com/rigdeck/rigdeck/core/identity"
	"github.com/rigdeck/rigdeck/core/loop"
	"github.com/rigdeck/rigdeck/core/rig"
	"github.com/rigdeck/rigdeck/core/session/journal"
	"github.com/rigdeck/rigdeck/internal/scenario"
)

// rigDecoder reads one rig, and notes where each name was written.
type rigDecoder struct {
	*decoder
	graph
	models, servers, tools, capabilities vocabulary
}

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

func (d *decoder) rig(n *yaml.Node) scenario.Rig {
	f := d.fields(n, &rigRecord)
	r := &rigDecoder{decoder: d, graph: graph{top: f, loops: map[identity.AgentName]*yaml.Node{}, mentions: map[mention]*yaml.Node{}}}
	result := scenario.Rig{Limits: d.limits(f.get("limits")), Models: d.models(f.get("models")), MCP: d.servers(f.get("mcp"))}
	result.Expose = d.globs(f.get("expose"))
	servers := slices.Collect(maps.Keys(result.MCP))
	r.models = newVocabulary(readable(f.get("models")), append(slices.Collect(maps.Keys(result.Models)), scenario.DefaultModel)...)
	r.servers = newVocabulary(readable(f.get("mcp")), servers...)
	r.tools = newVocabulary(r.servers.complete, slices.AppendSeq(slices.Clone(servers), maps.Keys(scenario.BuiltinTools))...)
	r.capabilities = newVocabulary(r.servers.complete,
		append(servers, string(loop.CapabilityRead), string(loop.CapabilityWrite), string(loop.CapabilityExec))...)
	result.Primers = r.references("", f.get("primers"), rig.DefinitionInvalidPrimer)
	for name, body := range d.named(f.get("loops"), `"loops"`) {
		if l := r.loop(name, body); r.goodName(name, loop.DefinitionInvalidName, "loop") {
			r.loops[l.Name], result.Loops = name, append(result.Loops, l)
		} else {
			r.unsure = true
		}
	}
	r.define(&result)
	return result
}

func (d *decoder) globs(n *yaml.Node) (globs []string) {
	for _, word := range d.words(n) {
		if !doublestar.ValidatePattern(word.Value) || !filepath.IsLocal(word.Value) {
			d.report(word, "expected a path or a glob inside the workspace, such as .env.test or certs/*.key, not %s", quote(word.Value))
		}
		globs = append(globs, word.Value)
	}
	return globs
}

func readable(mapping *yaml.Node) bool { return empty(mapping) || mapping.Kind == yaml.MappingNode }

func (d *decoder) limits(n *yaml.Node) journal.Limits {
	f := d.fields(n, &limitsRecord)
	limit := func(key string, most int64) int64 {
		return d.bound(f.get(key), most, rig.DefinitionInvalidLimits, "the limit "+key)
	}
	count := func(key string) int { return int(limit(key, math.MaxInt)) }
	return journal.Limits{
		Depth: count("depth"), Quota: count("quota"), Total: count("total"), Queue: count("queue"), ResponseBytes: count("response_bytes"),
		Steps: count("steps"), Parallel: count("parallel"), Tokens: limit("tokens", math.MaxInt64),
	}
}

// bound reads a limit or a budget.
func (d *decoder) bound(n *yaml.Node, most int64, kind error, what string) int64 {
	before := d.reports
	value := d.number(n, math.MinInt64, most)
	if value == 0 && isScalar(n) && d.reports == before {
		d.report(n, "%v: %s cannot be 0; "+journal.ZeroLimitAdvice, kind, what)
	} else if value < 0 {
		d.report(n, "%v: %s is negative; use a positive number, or leave it out for the default", kind, what)
	}
	return max(value, 0)
}

func (r *rigDecoder) loop(name, body *yaml.Node) scenario.Loop {
	f := r.fields(body, &loopRecord)
	r.unsure = r.unsure || f.flawed && f.get("delegates") == nil
	agent := identity.AgentName(name.Value)
	l := scenario.Loop{
		Name: agent, Description: r.text(f.get("description")), Instructions: r.text(f.get("instructions")),
		Model: r.modelName(f.get("model")), Tools: r.toolNames(f.get("tools")),
		Delegates: r.references(agent, f.get("delegates"), loop.DefinitionInvalidDelegate),
		Managed:   r.word(f.get("delegation"), loop.DefinitionInvalidDelegation, "delegation style", syncOnly, managed) == managed,
		Authority: r.authority(f.get("authority")),
		Tokens:    r.bound(f.get("tokens"), math.MaxInt64, loop.DefinitionInvalidBudget, "the token budget"),
	}
	for name, body := range r.named(f.get("modes"), `"modes"`) {
		if mode := r.mode(name, body); r.goodName(name, loop.DefinitionInvalidMode, "mode") {
			l.Modes = append(l.Modes, mode)
		}
	}
	return l
}

// The styles of delegation.
const (
	syncOnly = "sync_only"
	managed  = "managed"
)

// word is oneOf for a word of a definition, whose problems have a kind.
func (r *rigDecoder) word(n *yaml.Node, kind error, what string, known ...string) string {
	return r.oneOf(n, kind.Error()+": unknown "+what, known...)
}

func (r *rigDecoder) mode(name, body *yaml.Node) scenario.Mode {
	f := r.fields(body, &modeRecord)
	mode := scenario.Mode{
		Name: identity.ModeName(name.Value), Description: r.text(f.get("description")),
		Instructions: r.text(f.get("instructions")), Model: r.modelName(f.get("model")),
	}
	// A bare "tools:" is what is left when the last item is deleted. To inherit
	// there would hand the mode more than it had.
	if tools := f.get("tools"); tools != nil {
		mode.Tools = append([]string{}, r.toolNames(tools)...)
	}
	return mode
}

func (r *rigDecoder) goodName(n *yaml.Node, kind error, what string) bool {
	err := identity.CheckName(n.Value)
	if err != nil {
		r.report(n, "%v: %s %s: %v", kind, what, quote(n.Value), err)
	}
	return err == nil
}

// references reads a loop's delegates or, with no parent, the primers.
func (r *rigDecoder) references(parent identity.AgentName, n *yaml.Node, kind error) (names []identity.AgentName) {
	before := r.reports
	for _, word := range r.words(n) {
		if r.goodName(word, kind, "loop") {
			name := identity.AgentName(word.Value)
			r.mentions[mention{parent, name}], names = word, append(names, name)
		}
	}
	r.unsure = r.unsure || r.reports > before
	return names
}

func (r *rigDecoder) modelName(n *yaml.Node) string {
	name := r.text(n)
	if name != "" && r.models.lacks(name) {
		r.report(n, `model %s is not a key of "models"%s`, quote(name), choice{name, r.models.names})
	}
	return name
}

func (r *rigDecoder) toolNames(n *yaml.Node) (names []string) {
	if len(items(n)) > MaxTools {
		r.report(n, "the list is over the limit of %d tools", MaxTools)
		return nil
	}
	for _, word := range r.words(n) {
		if err := r.checkTool(word); err != nil {
			r.report(word, "%v: %v", loop.DefinitionInvalidTool, err)
		} else if server, _, _ := strings.Cut(word.Value, loop.ServerSeparator); r.tools.has[server] && loop.CheckServerName(server) == nil {
			names = append(names, word.Value)
		}
	}
	return names
}

func (r *rigDecoder) checkTool(n *yaml.Node) error {
	server, tool, single := strings.Cut(n.Value, loop.ServerSeparator)
	switch {
	case n.Value == loop.SubagentTool:
		return errors.New(`the name Subagent is reserved; a loop gets that tool by having "delegates"`)
	case !single && r.tools.lacks(server):
		return unknown{"unknown tool %s%s", choice{server, r.tools.names}}
	case single && r.servers.lacks(server) && r.servers.lacks(n.Value):
		return unknown{`%s is not a server under "mcp"%s`, choice{server, r.servers.names}}
	case single:
		return identity.CheckName(tool)
	}
	return nil
}

func (r *rigDecoder) authority(n *yaml.Node) (authority loop.Authority) {
	const kind = loop.DefinitionInvalidAuthority
	for name, value := range r.named(n, `"authority"`) {
		r.needText(value, string(kind)+": expected allow, ask or deny")
		var permission string
		if isScalar(value) {
			permission = r.word(value, kind, "permission", permissions()...)
		}
		if needs, isTool := scenario.BuiltinTools[name.Value]; isTool {
			r.report(name, "%v: %s is a tool, not a capability; did you mean %q?", kind, quote(name.Value), needs)
		} else if r.capabilities.lacks(name.Value) {
			r.report(name, "%v: unknown capability %s%s", kind, quote(name.Value), choice{name.Value, r.capabilities.names})
		} else if permission != "" && identity.CheckName(name.Value) == nil {
			put(&authority, loop.Capability(name.Value), loop.Permission(permission))
		}
	}
	return authority
}

func permissions() []string { return []string{string(loop.Allow), string(loop.Ask), string(loop.Deny)} }
