package files

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v4"

	"github.com/rigdeck/rigdeck/core/session/journal"
	"github.com/rigdeck/rigdeck/internal/scenario"
)

// Write returns s as a scenario file with its rig inline or, if s is RigOnly, as
// a rig file. Parse reads it back as s, but for places, paths and Prompted,
// which no file says.
func Write(s *scenario.Scenario) []byte {
	root := rigValue(&s.Rig)
	if !s.RigOnly {
		root = mapping(
			text(s.Name).as("name"), optional(s.Description).as("description"), root.as("rig"),
			sorted(s.Script, entriesValue).tall().as("script"), stepsValue(s).as("steps"),
			mapping(number(s.Restarts).as("restarts")).ifAny().as("explore"), list(s.Crashes, number).ifAny().as("crashes"),
		)
	}
	var e emitter
	e.block(root, 0)
	return e.out
}

func rigValue(r *scenario.Rig) value {
	loops := list(r.Loops, loopValue)
	loops.form = mapForm
	return mapping(
		list(r.Primers, text).as("primers"), limitsValue(r.Limits).ifAny().as("limits"),
		sorted(r.Models, modelValue).tall().as("models"), sorted(r.MCP, serverValue).tall().as("mcp"),
		list(r.Expose, text).ifAny().as("expose"), loops.tall().as("loops"),
	).tall()
}

func limitsValue(limits journal.Limits) value {
	var parts []value
	for _, limit := range limits.List() {
		parts = append(parts, number(limit.Value).as(limit.Key))
	}
	return mapping(parts...)
}

func modelValue(m scenario.Model) value {
	var temperature value
	if m.Temperature != nil {
		temperature = literal(strconv.FormatFloat(*m.Temperature, 'g', -1, 64))
	}
	return mapping(
		optional(m.Provider).as("provider"), optional(m.Model).as("model"), optional(m.BaseURL).as("base_url"),
		optional(m.APIKeyEnv).as("api_key_env"), number(m.MaxTokens).as("max_tokens"), temperature.as("temperature"),
		optional(m.ReasoningEffort).as("reasoning_effort"),
	)
}

func serverValue(s scenario.Server) value {
	return mapping(
		list(s.Command, text).ifAny().as("command"), sorted(s.Env, text).as("env"),
		optional(s.URL).as("url"), sorted(s.Headers, text).as("headers"),
	)
}

func loopValue(l scenario.Loop) value {
	modes := list(l.Modes, modeValue)
	modes.form = mapForm
	return mapping(
		optional(l.Description).as("description"), optional(l.Instructions).as("instructions"), optional(l.Model).as("model"),
		list(l.Tools, text).ifAny().as("tools"), list(l.Delegates, text).ifAny().as("delegates"),
		text(managed).when(l.Managed).as("delegation"), sorted(l.Authority, text).as("authority"),
		number(l.Tokens).as("tokens"), modes.ifAny().as("modes"),
	).as(string(l.Name))
}

func modeValue(m scenario.Mode) value {
	return mapping(
		optional(m.Description).as("description"), optional(m.Instructions).as("instructions"), optional(m.Model).as("model"),
		list(m.Tools, text).when(m.Tools != nil).as("tools"),
	).as(string(m.Name))
}

// argsValue is a mapping if that reads back as the very same JSON, and else text.
func argsValue(args string) value {
	if args == noArgs {
		return value{}
	}
	if data := []byte(args); strings.HasPrefix(args, "{") && json.Valid(data) {
		if tree := jsonTree(data); new(findings).expand(tree) && toJSON(tree) == args && depthOf(tree) <= MaxNesting/2 {
			return treeValue(tree)
		}
	}
	return text(args)
}

func depthOf(n *yaml.Node) (depth int) {
	for _, child := range n.Content {
		depth = max(depth, depthOf(child)+1)
	}
	return depth
}

func treeValue(n *yaml.Node) value {
	switch {
	case n.Kind == yaml.SequenceNode:
		return list(n.Content, treeValue)
	case n.Kind == yaml.MappingNode:
		v := mapping()
		for key, part := range pairs(n) {
			v.parts = append(v.parts, treeValue(part).as(key.Value))
		}
		return v
	case n.Style == yaml.DoubleQuotedStyle:
		return text(n.Value)
	}
	return literal(n.Value)
}

func literal(word string) value { return value{form: literalForm, text: word} }

func text[T ~string](t T) value { return value{form: textForm, text: string(t)} }

// optional, number, flag and duration are left out when zero.
func optional[T ~string](t T) value { return text(t).when(t != "") }

func number[N ~int | ~int64 | ~uint64](n N) value {
	return literal(strconv.FormatInt(int64(n), 10)).when(n != 0)
}

func flag(on bool) value { return literal("true").when(on) }

func duration(d time.Duration) value { return literal(durationText(d)).when(d != 0) }

// durationText is exact, and writes 1m for 1m0s.
func durationText(d time.Duration) string {
	written := strings.Replace(d.String(), "µ", "u", 1)
	return strings.Replace(strings.Replace(written, "m0s", "m", 1), "h0m", "h", 1)
}

func mapping(parts ...value) value {
	return value{form: mapForm, parts: slices.Clone(slices.DeleteFunc(parts, func(v value) bool { return v.form == absent }))}
}

func list[T any](items []T, write func(T) value) value {
	v := value{form: listForm, parts: make([]value, len(items))}
	for i, item := range items {
		v.parts[i] = write(item)
	}
	return v
}

// sorted writes a map in the order of its keys. An empty one is left out.
func sorted[M ~map[K]V, K ~string, V any](m M, write func(V) value) value {
	v := list(slices.Sorted(maps.Keys(m)), func(key K) value { return write(m[key]).as(string(key)) })
	v.form = mapForm
	return v.ifAny()
}

func (v value) as(key string) value {
	v.key = key
	return v
}

func (v value) tall() value {
	v.block = true
	return v
}

func (v value) when(wanted bool) value {
	if !wanted {
		return value{}
	}
	return v
}

func (v value) ifAny() value { return v.when(len(v.parts) > 0) }
