package importer

import (
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/rigdeck/rigdeck/rigfile"
)

var (
	frontMatterStart = regexp.MustCompile(`^\s*---[ \t]*\n`)
	frontMatterEnd   = regexp.MustCompile(`(?m)^---[ \t]*(\n|\z)`)
	keyLine          = regexp.MustCompile(`^([ \t]*)["']?([A-Za-z][\w-]*)["']?[ \t]*:[ \t]*`)
	blockHeader      = regexp.MustCompile(`^[|>][-+\d]*\s*\n`)
)

// The keys of front matter, folded.
var (
	limitingKeys = []string{"tools", "allowedtools", "disallowedtools", "permissionmode", "readonly", "isolation"}
	nestingKeys  = []string{"hooks", "mcpservers"}
	knownKeys    = slices.Concat(limitingKeys, nestingKeys, []string{
		"name", "description", "model", "color", "skills", "memory", "maxturns", "background", "effort", "initialprompt",
	})
)

// frontMatter reads the lines that follow the first skipped ones of a file. It
// also returns any key that limits tools and is given twice.
func (s location) frontMatter(lines string, skipped int) (front *record, twice *yaml.Node) {
	root, problems := rigfile.Tree([]byte(strings.Repeat("\n", skipped) + lines))
	fields := recordOf(root).fields
	if problems != nil || isSet(root) && !isMapping(root) || slices.ContainsFunc(fields, misread) {
		s.line, s.column = skipped, 1
		s.note("the front matter is not valid YAML; read it key by key")
		fields = splitKeys(lines, skipped)
	}
	front = recordOf()
	for _, f := range fields {
		if key := fold(f.key.Value); front.byName[key] == nil {
			front.byName[key], front.fields = f, append(front.fields, f)
		} else if key == "hooks" || slices.Contains(limitingKeys, key) {
			twice = f.key
		} else {
			s.at(f.key).note("dropped the second %s", f.key.Value)
		}
	}
	return front, twice
}

func isProse(key string) bool { return fold(key) == "name" || fold(key) == "description" }

// misread reports whether YAML made a list or a mapping of what is meant as text.
func misread(f *field) bool { return isProse(f.key.Value) && f.value.Kind != yaml.ScalarNode }

// rawField is a key with all the text up to the next one.
type rawField struct {
	key  *yaml.Node
	text []byte
}

// splitKeys reads front matter that is not YAML as a whole.
func splitKeys(lines string, skipped int) (fields []*field) {
	var raw []*rawField
	current := &rawField{key: &yaml.Node{}}
	offset, lastClose, inExample := 0, strings.LastIndex(lines, "</example>"), false
	for line := range strings.Lines(lines) {
		skipped, offset = skipped+1, offset+len(line)
		if match := keyLine.FindStringSubmatch(line); match != nil && current.endsAt(fold(match[2]), match[1] != "", inExample && offset <= lastClose) {
			current = &rawField{key: &yaml.Node{Value: match[2], Line: skipped, Column: len(match[1]) + 1}}
			raw, line, inExample = append(raw, current), line[len(match[0]):], false
		}
		if opened, closed := strings.LastIndex(line, "<example>"), strings.LastIndex(line, "</example>"); opened != closed {
			inExample = opened > closed
		}
		current.text = append(current.text, line...)
	}
	for _, r := range raw {
		fields = append(fields, &field{key: r.key, value: r.value()})
	}
	return fields
}

// endsAt reports whether a line that looks like a key is one. A description often
// goes on with lines such as "user: ...". To miss a limit would grant every tool.
// inExample says that the line is inside an <example> block that does end.
func (r *rawField) endsAt(key string, indented, inExample bool) bool {
	current := fold(r.key.Value)
	if indented {
		return slices.Contains(limitingKeys, key) && !slices.Contains(nestingKeys, current) && !blockHeader.Match(r.text)
	}
	if current != "description" {
		return true
	}
	return slices.Contains(knownKeys, key) && (!inExample || key == "hooks" || slices.Contains(limitingKeys, key))
}

// value reads the text as YAML if it is that, and else as it stands.
func (r *rawField) value() *yaml.Node {
	root, problems := rigfile.Tree([]byte(r.key.Value + ": " + string(r.text)))
	if fields := recordOf(root).fields; problems == nil && len(fields) == 1 && !misread(fields[0]) {
		shift(fields[0].value, r.key.Line-1)
		return fields[0].value
	}
	value := strings.TrimSpace(blockHeader.ReplaceAllString(string(r.text), ""))
	if last := len(value) - 1; last > 0 && value[0] == value[last] && strings.ContainsAny(value[:1], `"'`) {
		value = value[1:last]
	}
	return scalarAt(r.key, value)
}

func shift(n *yaml.Node, lines int) {
	n.Line += lines
	for _, child := range n.Content {
		shift(child, lines)
	}
}
