package files

import (
	"iter"
	"slices"

	"go.yaml.in/yaml/v4"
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

// each reads a list's items, as far as their problems would still be shown. It
// returns nil if there are none.
func each[T any](d *decoder, n *yaml.Node, read func(*yaml.Node) T) []T {
	list := items(n)
	values := slices.Grow([]T(nil), len(list))
	for _, item := range list {
		if d.more && item.Line > d.kept[MaxProblems-1].Line {
			break
		}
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
