package rigfile

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"go.yaml.in/yaml/v4"
)

// fromJSON returns the mapping that reads back as the very same JSON, if there is one.
func fromJSON(text string) *yaml.Node {
	if !strings.HasPrefix(text, "{") {
		return nil
	}
	tree, _ := Tree([]byte(text))
	if tree == nil || toJSON(tree) != text || restyle(tree) > MaxNesting/2 {
		return nil
	}
	return tree
}

// restyle drops the quotes that only JSON needs, and returns how deep the tree is.
func restyle(n *yaml.Node) (depth int) {
	if n.Style == yaml.DoubleQuotedStyle {
		*n = *textNode(n.Value)
	} else if n.Kind == yaml.ScalarNode {
		*n = *plainNode(n.Value)
	}
	for _, part := range n.Content {
		depth = max(depth, restyle(part)+1)
	}
	return depth
}

// notYAML matches what may stand in JSON's strings but not in YAML's: a character that is
// escaped in halves, and a raw one that YAML forbids or takes for a line end. It matches an
// escaped backslash too, so that this cannot pass for the start of an escape.
var notYAML = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\\\\|(?:\\u[dD][89a-fA-F][[:xdigit:]]{2})+|[\x7f-\x9f\x{2028}\x{2029}\x{fffe}\x{ffff}]`)
})

// jsonAsYAML respells those, so that one parser reads both. Other data stays as it is.
func jsonAsYAML(data []byte) (respelled []byte, isJSON bool) {
	if isJSON = json.Valid(data); !isJSON || !bytes.Contains(data, []byte(`\ud`)) && !bytes.Contains(data, []byte(`\uD`)) && !bytes.ContainsFunc(data, func(r rune) bool { return r > '~' }) {
		return data, isJSON
	}
	return notYAML().ReplaceAllFunc(data, func(found []byte) []byte {
		var text string
		_ = json.Unmarshal(fmt.Appendf(nil, `"%s"`, found), &text) // it is part of a valid string
		quoted := strconv.QuoteToASCII(text)
		return []byte(quoted[1 : len(quoted)-1])
	}), true
}

// toJSON returns a tree as compact JSON, with its keys in the order written.
func toJSON(n *yaml.Node) string {
	w := new(jsonWriter)
	w.strings = json.NewEncoder(&w.out)
	w.strings.SetEscapeHTML(false)
	w.value(n)
	return w.out.String()
}

type jsonWriter struct {
	out     bytes.Buffer
	strings *json.Encoder
}

func (w *jsonWriter) value(n *yaml.Node) {
	switch n.Kind {
	case yaml.MappingNode:
		w.out.WriteByte('{')
		for i := 0; i < len(n.Content); i += 2 {
			w.separate(i)
			w.text(n.Content[i].Value)
			w.out.WriteByte(':')
			w.value(n.Content[i+1])
		}
		w.out.WriteByte('}')
	case yaml.SequenceNode:
		w.out.WriteByte('[')
		for i, item := range n.Content {
			w.separate(i)
			w.value(item)
		}
		w.out.WriteByte(']')
	default:
		if literal := jsonLiteral(n); literal != "" {
			w.out.WriteString(literal)
		} else {
			w.text(n.Value)
		}
	}
}

func (w *jsonWriter) separate(index int) {
	if index > 0 {
		w.out.WriteByte(',')
	}
}

func (w *jsonWriter) text(text string) {
	_ = w.strings.Encode(text)      // a string always encodes
	w.out.Truncate(w.out.Len() - 1) // the encoder's newline
}

// The numbers of YAML 1.2's core schema. The parser's own reading is not used:
// it takes 010 for 8 and a date for a time.
var (
	decimalNumber = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:\+|(-))?0*([0-9]*)(\.[0-9]*)?([eE][-+]?[0-9]+)?$`)
	})
	basedNumber = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^0(o[0-7]{1,64}|x[0-9a-fA-F]{1,64})$`) })
)

// jsonLiteral returns a scalar's JSON, with a number's digits kept, or "" if
// the scalar is text.
func jsonLiteral(n *yaml.Node) string {
	if n.Tag == nullTag {
		return "null"
	}
	if n.Style != 0 && (n.Style&yaml.TaggedStyle == 0 || n.Tag == textTag) {
		return ""
	}
	switch n.Value {
	case "true", "True", "TRUE", "false", "False", "FALSE":
		return strings.ToLower(n.Value)
	}
	if digits := strings.TrimLeft(n.Value, "+-."); digits == "" || digits[0] < '0' || digits[0] > '9' {
		return ""
	}
	if basedNumber().MatchString(n.Value) {
		number, _ := new(big.Int).SetString(n.Value, 0)
		return number.String()
	}
	parts := decimalNumber().FindStringSubmatch(n.Value)
	if parts == nil {
		return ""
	}
	sign, whole, fraction, exponent := parts[1], parts[2], parts[3], parts[4]
	if whole == "" {
		whole = "0"
	}
	if fraction == "." {
		fraction = ".0"
	}
	return sign + whole + fraction + exponent
}
