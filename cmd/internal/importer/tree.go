package importer

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

// record is a mapping that remembers which of its keys were taken.
type record struct {
	fields []*field
	byName map[string]*field
}

type field struct {
	key, value *yaml.Node
	taken      bool
}

// recordOf merges mappings, of which the earlier win. It ignores all else.
func recordOf(mappings ...*yaml.Node) *record {
	r := &record{byName: map[string]*field{}}
	for _, n := range mappings {
		if !isMapping(n) {
			continue
		}
		for pair := range slices.Chunk(n.Content, 2) {
			if key := pair[0]; r.byName[key.Value] == nil {
				r.byName[key.Value] = &field{key: key, value: pair[1]}
				r.fields = append(r.fields, r.byName[key.Value])
			}
		}
	}
	return r
}

// take returns the value of the first of names that the record has, or nil.
func (r *record) take(names ...string) *yaml.Node {
	for _, name := range names {
		if f := r.byName[name]; f != nil {
			f.taken = true
			return f.value
		}
	}
	return nil
}

// rest returns the fields that set something and were not taken.
func (r *record) rest() (rest []*field) {
	for _, f := range r.fields {
		if !f.taken && isSet(f.value) {
			rest = append(rest, f)
		}
	}
	return rest
}

func isMapping(n *yaml.Node) bool { return n != nil && n.Kind == yaml.MappingNode }

// isSet reports whether a value is there, and neither empty nor false.
func isSet(n *yaml.Node) bool {
	return n != nil && (len(n.Content) > 0 || !slices.Contains([]string{"", "false", "no", "off"}, strings.ToLower(text(n))))
}

// text returns a scalar as it was written, and nothing for any other value.
func text(n *yaml.Node) string {
	if n == nil || n.Tag == "!!null" {
		return ""
	}
	return n.Value
}

// items returns a list's items, or a lone value as a list of one.
func items(n *yaml.Node) []*yaml.Node {
	switch {
	case n == nil || n.Kind == yaml.ScalarNode && text(n) == "":
		return nil
	case n.Kind == yaml.SequenceNode:
		return n.Content
	}
	return []*yaml.Node{n}
}

func texts(n *yaml.Node) (all []string) {
	for _, item := range items(n) {
		all = append(all, text(item))
	}
	return all
}

// scalarAt makes a value that stands where another does.
func scalarAt(n *yaml.Node, value string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Value: value, Line: n.Line, Column: n.Column}
}
