package files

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

// jsonTree returns the tree of valid JSON, as the YAML parser would.
func jsonTree(data []byte) *yaml.Node {
	tokens := json.NewDecoder(bytes.NewReader(data))
	tokens.UseNumber()
	position := cursor{data: data, at: fileStart}
	var value func() *yaml.Node
	value = func() *yaml.Node {
		at := position.moveTo(len(data) - len(bytes.TrimLeft(data[tokens.InputOffset():], " \t\r\n,:")))
		n := &yaml.Node{Kind: yaml.ScalarNode, Line: at.Line, Column: at.Column}
		token, _ := tokens.Token() // the data is valid
		switch token := token.(type) {
		case json.Delim:
			if n.Kind = yaml.SequenceNode; token == '{' {
				n.Kind = yaml.MappingNode
			}
			for tokens.More() {
				n.Content = append(n.Content, value())
			}
			_, _ = tokens.Token() // the closing bracket
		case string:
			n.Value, n.Style = token, yaml.DoubleQuotedStyle
		case nil:
			n.Value, n.Tag = "null", nullTag
		default:
			n.Value = fmt.Sprint(token)
		}
		return n
	}
	return value()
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
