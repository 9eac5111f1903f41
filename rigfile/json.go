package rigfile

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/big"
	"regexp"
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

var surrogatePair = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\\\\|\\u[dD][89abAB][[:xdigit:]]{2}\\u[dD][c-fC-F][[:xdigit:]]{2}`)
})

// joinSurrogates rewrites the one thing in which programs' JSON is not YAML to the
// parser: a character, such as an emoji, that is escaped in two halves.
func joinSurrogates(data []byte) []byte {
	if !bytes.Contains(data, []byte(`\ud`)) && !bytes.Contains(data, []byte(`\uD`)) || !json.Valid(data) {
		return data
	}
	return surrogatePair().ReplaceAllFunc(data, func(escaped []byte) []byte {
		var character string
		if len(escaped) == 2 || json.Unmarshal([]byte(`"`+string(escaped)+`"`), &character) != nil {
			return escaped
		}
		return fmt.Appendf(nil, `\U%08X`, []rune(character)[0])
	})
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
