package files

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"unicode"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"
	"go.yaml.in/yaml/v4/plugin/loaderlimits"
	encodings "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/rigdeck/rigdeck/internal/scenario"
)

var (
	fileStart  = scenario.Place{Line: 1, Column: 1}
	errTooDeep = fmt.Errorf("lists and mappings nest deeper than the limit of %d", MaxNesting)
)

// tree returns a file's one document with no alias, merge key or duplicate key
// left in it, or nil if it cannot be read at all.
func (f *findings) tree(data []byte) *yaml.Node {
	if len(data) > MaxFileBytes {
		f.reportAt(scenario.Place{}, "%v", errTooLarge)
		return nil
	}
	var root *yaml.Node
	// The YAML parser refuses some JSON, such as a character escaped in two halves.
	if data = asUTF8(data); json.Valid(data) && utf8.Valid(data) {
		root = jsonTree(data)
	} else {
		root = f.yamlTree(data)
	}
	if root == nil || !f.expand(root) {
		return nil
	}
	return root
}

func asUTF8(data []byte) []byte {
	text, _, _ := transform.Bytes(encodings.BOMOverride(transform.Nop), data) // it replaces what it cannot decode
	return text
}

func (f *findings) yamlTree(data []byte) (root *yaml.Node) {
	depth := loaderlimits.DepthFunc(func(depth int, _ *yaml.DepthContext) error {
		if depth > MaxNesting {
			return errTooDeep
		}
		return nil
	})
	loader, err := yaml.NewLoader(bytes.NewReader(data), yaml.WithPlugin(loaderlimits.New(depth)))
	for err == nil {
		var document yaml.Node
		switch err = loader.Load(&document); {
		case err != nil, empty(document.Content[0]):
		case root != nil:
			f.report(&document, `a second document starts here; remove the "---", or move what follows to a file of its own`)
			return root
		default:
			root = document.Content[0]
		}
	}
	if !errors.Is(err, io.EOF) {
		f.syntaxError(data, err)
		return nil
	}
	if root == nil {
		f.reportAt(fileStart, `the file is empty; a rig file needs "primers" and "loops", and a scenario needs "rig"`)
	}
	return root
}

func (f *findings) syntaxError(data []byte, err error) {
	failure, ok := errors.AsType[*yaml.LoadError](err)
	switch {
	case !ok:
		f.reportAt(fileStart, "invalid YAML: %v", err)
	case failure.Stage == yaml.ReaderStage:
		f.notText(data)
	case failure.Message == errTooDeep.Error():
		f.reportAt(markPlace(failure.Mark), "%v", errTooDeep)
	case strings.EqualFold(filepath.Ext(f.file), ".json") && f.jsonError(data):
	default:
		at, advice := explain(data, failure)
		f.reportAt(at, "invalid YAML: %s", advice)
	}
}

// jsonError reports where data stops being JSON, if it does.
func (f *findings) jsonError(data []byte) bool {
	failure, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(data, new(json.RawMessage)))
	if ok {
		f.reportAt(placeAt(data, int(failure.Offset)-1), "invalid JSON: %v", failure)
	}
	return ok
}

func placeAt(data []byte, offset int) scenario.Place {
	return (&cursor{data: data, at: fileStart}).moveTo(offset)
}

func markPlace(mark yaml.Mark) scenario.Place {
	return scenario.Place{Line: max(mark.Line, 1), Column: max(mark.Column, 1)}
}

// explain words the parser's commonest complaints by their usual cause.
func explain(data []byte, failure *yaml.LoadError) (scenario.Place, string) {
	at, opened, message := markPlace(failure.Mark), markPlace(failure.ContextMark), failure.Message
	line := lineOf(data, at.Line)
	indent := line[:len(line)-len(bytes.TrimLeft(line, " \t-"))]
	says := func(part string) bool { return strings.Contains(message, part) }
	switch tab := bytes.IndexByte(indent, '\t'); {
	case tab >= 0 && !strings.Contains(failure.ContextMsg, "flow") && !strings.Contains(failure.ContextMsg, "quoted"):
		return scenario.Place{Line: at.Line, Column: tab + 1}, "this line is indented with a tab; use spaces"
	case says("tab character"):
		return at, "a line is indented with a tab; use spaces"
	case says("mapping values are not allowed"):
		return at, `a ":" is not expected here; put text that holds ": " in quotes, or check the indentation and the line above`
	case says("expected ':'"):
		return opened, `this line needs a ": " after its key, or more indentation if it goes on from the line above`
	case says("expected ',' or"):
		return at, fmt.Sprintf("%s in the brackets that open at line %d, column %d", message, opened.Line, opened.Column)
	case says("unexpected end of stream"), says("unexpected document indicator"):
		return opened, "the quote that opens here is never closed"
	case says("expected key"), says("expected '-'"):
		return at, message + "; check the indentation, and put quotes around the whole of a text, not a part"
	case says("escape"), says("hexadecimal"):
		return at, message + `; inside double quotes write a backslash as \\, or use single quotes`
	case says("cannot start any token"), says("unknown anchor"), says("alphabetic or numeric"):
		return at, message + "; put text that starts with a symbol in quotes"
	}
	return at, message
}

func lineOf(data []byte, number int) []byte {
	for line := range bytes.Lines(data) {
		if number--; number == 0 {
			return line
		}
	}
	return nil
}

// notText finds the character that the parser's reader refused, of which it
// gives no line.
func (f *findings) notText(data []byte) {
	for offset := 0; offset < len(data); {
		r, size := utf8.DecodeRune(data[offset:])
		var fault string
		switch {
		case r == 0:
			fault = "this is not a text file, or not UTF-8: it holds a zero byte"
		case r == utf8.RuneError && size == 1:
			fault = fmt.Sprintf("the byte 0x%02X is not UTF-8; save the file as UTF-8 text", data[offset])
		case unicode.IsControl(r) && !strings.ContainsRune("\t\n\r\u0085", r), r == 0xFFFE, r == 0xFFFF:
			fault = fmt.Sprintf(`the control character %U is not allowed; inside double quotes write it as \u%04X`, r, r)
		default:
			offset += size
			continue
		}
		f.reportAt(placeAt(data, offset), "%s", fault)
		return
	}
	f.reportAt(fileStart, "this is not a UTF-8 text file")
}

// cursor turns rising offsets into places.
type cursor struct {
	data   []byte
	offset int
	at     scenario.Place
}

func (c *cursor) moveTo(offset int) scenario.Place {
	for ; c.offset < offset; c.offset++ {
		if b := c.data[c.offset]; b == '\n' {
			c.at = scenario.Place{Line: c.at.Line + 1, Column: 1}
		} else if utf8.RuneStart(b) {
			c.at.Column++
		}
	}
	return c.at
}
