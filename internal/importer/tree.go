package importer

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

// fault is why a text is not usable YAML.
type fault struct {
	line, column int
	cause        string
}

// parseYAML returns the one document, or nil if there is none. No alias is left
// in it, and it is safe to walk.
func parseYAML(text string) (*yaml.Node, *fault) {
	var document, second yaml.Node
	decoder := yaml.NewDecoder(strings.NewReader(text))
	err := decoder.Decode(&document)
	if err == nil {
		if err = decoder.Decode(&second); err == nil && isSet(second.Content[0]) {
			return nil, &fault{second.Line, second.Column, "a second document starts here"}
		} else if errors.Is(err, io.EOF) {
			err = nil
		}
	}
	if failure, ok := errors.AsType[*yaml.LoadError](err); ok {
		return nil, &fault{failure.Mark.Line, failure.Mark.Column, failure.Message}
	} else if errors.Is(err, io.EOF) {
		return nil, nil
	} else if err != nil {
		return nil, &fault{cause: err.Error()}
	}
	e := expander{sizes: map[*yaml.Node]int{}}
	e.expand(&document)
	return document.Content[0], e.fault
}

// expander replaces aliases, and finds the faults that the parser leaves to us.
type expander struct {
	sizes map[*yaml.Node]int
	fault *fault
}

func (e *expander) refuse(n *yaml.Node, format string, values ...any) {
	e.fault = cmp.Or(e.fault, &fault{n.Line, n.Column, fmt.Sprintf(format, values...)})
}

// expand returns about how many bytes n would take with its aliases written out.
func (e *expander) expand(n *yaml.Node) int {
	size, keys := len(n.Value)+1, map[string]bool{}
	for i, child := range n.Content {
		if child.Kind != yaml.AliasNode {
			size += e.expand(child)
		} else if n.Content[i] = child.Alias; e.sizes[child.Alias] == 0 {
			e.refuse(child, "the alias *%s is inside the value that it stands for", child.Value)
		} else {
			size += e.sizes[child.Alias]
		}
		if key := n.Content[i]; n.Kind == yaml.MappingNode && i%2 == 0 && key.Tag != mergeTag {
			if keys[key.Value] {
				e.refuse(child, "the key %q is given twice", key.Value)
			}
			keys[key.Value] = true
		}
		if size > maxFileBytes {
			e.refuse(child, "aliases expand to more than the limit of %d MiB", maxFileBytes>>20)
			break
		}
	}
	if n.Anchor != "" {
		e.sizes[n] = size
	}
	return size
}

const mergeTag = "!!merge"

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
		r.merge(n)
	}
	return r
}

func (r *record) merge(n *yaml.Node) {
	if !isMapping(n) {
		return
	}
	var merged []*yaml.Node
	for pair := range slices.Chunk(n.Content, 2) {
		if key, value := pair[0], pair[1]; key.Tag == mergeTag {
			merged = append(merged, items(value)...)
		} else if r.byName[key.Value] == nil {
			r.byName[key.Value] = &field{key: key, value: value}
			r.fields = append(r.fields, r.byName[key.Value])
		}
	}
	for _, source := range merged {
		r.merge(source)
	}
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
