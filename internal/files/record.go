package files

import (
	"iter"
	"slices"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"

	"github.com/rigdeck/rigdeck/internal/suggest"
)

// record is a mapping with fixed keys. The loader and the schema both read it.
type record struct {
	// what names it in messages, with its article.
	what string
	keys []key
}

type key struct {
	name  string
	shape shape
	doc   string
}

func (r *record) index(name string) int {
	return slices.IndexFunc(r.keys, func(k key) bool { return k.name == name })
}

func (r *record) names() []string {
	names := make([]string, len(r.keys))
	for i, k := range r.keys {
		names[i] = k.name
	}
	return names
}

// fields is a mapping that has been read as a record.
type fields struct {
	*record
	node *yaml.Node
	// given holds the known keys, in the order written.
	given []field
	// flawed says that a problem was reported which may explain a missing key.
	flawed bool
}

type field struct {
	name       string
	key, value *yaml.Node
}

func (f fields) find(name string) field {
	for _, given := range f.given {
		if given.name == name {
			return given
		}
	}
	return field{}
}

// get returns a key's value, or nil if the key is absent.
func (f fields) get(name string) *yaml.Node { return f.find(name).value }

// fields reads n as r. A mistyped key is reported and then read as the key that
// was meant, so that one slip makes one problem.
func (d *decoder) fields(n *yaml.Node, r *record) fields {
	f := fields{record: r, node: n}
	if !d.isMapping(n, r.what) {
		f.flawed = !empty(n)
		return f
	}
	f.given = make([]field, 0, min(len(n.Content)/2, len(r.keys)))
	for key, value := range pairs(n) {
		name := key.Value
		if r.index(name) < 0 {
			f.flawed = true
			if name = d.unknownKey(f, key, value); name == "" {
				continue
			}
		}
		f.given = append(f.given, field{name, key, value})
	}
	return f
}

// unknownKey reports a key, and returns the one that was meant if that is absent.
func (d *decoder) unknownKey(f fields, key, value *yaml.Node) (meant string) {
	const unknown = "unknown key %s in %s%s"
	known := f.names()
	meant, near := suggest.Closest(key.Value, known)
	switch home := homeOf(key.Value, f.record); {
	case home != "":
		d.report(key, unknown, quote(key.Value), f.what, "; it belongs "+home)
		return ""
	case lacksColon(key, value):
		d.report(key, unknown, quote(key.Value), f.what, "; "+commaAdvice)
		return ""
	default:
		d.report(key, unknown, quote(key.Value), f.what, choice{key.Value, known})
	}
	if !near || d.more || f.get(meant) != nil {
		return ""
	}
	for other := range pairs(f.node) {
		if other.Value == meant {
			return ""
		}
	}
	return meant
}

// homeOf says where a key goes that is often written one level off.
func homeOf(name string, in *record) string {
	inAction := name == "to" || startStepRecord.index(name) >= 0 || sendStepRecord.index(name) >= 0
	switch in {
	case &scenarioRecord:
		if rigRecord.index(name) >= 0 {
			return `under "rig"`
		}
	case &entryRecord:
		if slices.Contains(callKinds, name) {
			return `in a list under "calls"`
		}
	case &stepRecord, &callRecord:
		if inAction {
			return "one level further in, under the action"
		}
	case &startCallRecord, &sendCallRecord, &childCallRecord:
		if name == "times" {
			return "one level further out, beside the action"
		}
	case &submitRecord, &startStepRecord, &sendStepRecord, &childStepRecord:
		if name == "expect" {
			return "one level further out, beside the action"
		}
	}
	return ""
}

const (
	commaAdvice = `inside {...} put text that holds a comma in quotes, and a space after each ":"`
	noColon     = "this is read as a key with no value; " + commaAdvice
)

// lacksColon spots the "world" of {say: Hello, world}, which YAML takes for a
// key with no value: that value starts just where the key ends.
func lacksColon(key, value *yaml.Node) bool {
	return empty(value) && key.Style == 0 && value.Line == key.Line && value.Column == key.Column+utf8.RuneCountInString(key.Value)
}

// checkColons reports such keys where any key is allowed, or text would be cut unnoticed.
func (d *decoder) checkColons(n *yaml.Node) {
	for i, child := range n.Content {
		if n.Kind == yaml.MappingNode && i%2 == 0 && lacksColon(child, n.Content[i+1]) {
			d.report(child, noColon)
		}
		d.checkColons(child)
	}
}

// missing reports what a record lacks, unless an earlier problem may be why.
func (d *decoder) missing(f fields, what string) {
	if !f.flawed {
		d.report(f.node, "%s needs "+what, f.what)
	}
}

// isMapping reports a value that is neither a mapping nor empty.
func (d *decoder) isMapping(n *yaml.Node, what string) bool {
	if empty(n) {
		return false
	}
	if n.Kind != yaml.MappingNode {
		d.report(n, `%s must be a mapping of "key: value", not %s`, what, describe(n))
	}
	return n.Kind == yaml.MappingNode
}

// named walks a mapping whose keys the writer chose.
func (d *decoder) named(n *yaml.Node, what string) iter.Seq2[*yaml.Node, *yaml.Node] {
	if !d.isMapping(n, what) {
		n = new(yaml.Node)
	}
	return pairs(n)
}

func pairs(mapping *yaml.Node) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, value *yaml.Node) bool) {
		for rest := mapping.Content; len(rest) > 1 && yield(rest[0], rest[1]); {
			rest = rest[2:]
		}
	}
}

// items returns a list's items. A single value is a list of one.
func items(n *yaml.Node) []*yaml.Node {
	switch {
	case empty(n):
		return nil
	case n.Kind == yaml.SequenceNode:
		return n.Content
	}
	return []*yaml.Node{n}
}

// each reads a list's items. It returns nil if there are none.
func each[T any](n *yaml.Node, read func(*yaml.Node) T) []T {
	list := items(n)
	values := slices.Grow([]T(nil), len(list))
	for _, item := range list {
		values = append(values, read(item))
	}
	return values
}

// put sets a key in a map that may still be nil.
func put[M ~map[K]V, K comparable, V any](m *M, key K, value V) {
	if *m == nil {
		*m = M{}
	}
	(*m)[key] = value
}

func empty(n *yaml.Node) bool { return n == nil || n.Kind == yaml.ScalarNode && n.Tag == nullTag }

func isScalar(n *yaml.Node) bool { return !empty(n) && n.Kind == yaml.ScalarNode }

// describe names a value's form. It never shows the value, which may be a secret.
func describe(n *yaml.Node) string {
	switch {
	case n.Kind == yaml.MappingNode:
		return "a mapping"
	case n.Kind == yaml.SequenceNode:
		return "a list"
	case empty(n):
		return "nothing"
	}
	return "a single value"
}
