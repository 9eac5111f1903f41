package files

import (
	"encoding/base64"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// The YAML library's emitter is not used: it cannot choose flow or block style
// by a line's width, and needs the whole file as a tree of large nodes.

const (
	lineWidth = 110
	// longestKey is well within the 1024 characters that YAML allows a key with no "?".
	longestKey = 100
)

type form uint8

const (
	absent form = iota
	// literalForm is written as it is: a number, a flag or a duration.
	literalForm
	textForm
	listForm
	mapForm
)

// value is something to write. The zero value is left out.
type value struct {
	// key is its key, if it is in a mapping.
	key   string
	text  string
	parts []value
	form  form
	// block keeps it from going on one line, however short it is.
	block bool
}

type emitter struct{ out []byte }

// block writes the parts of v one a line. The first goes on the line that is open.
func (e *emitter) block(v value, indent int) {
	for i, part := range v.parts {
		if i > 0 {
			e.indent(indent)
		}
		if v.form == listForm {
			e.item(part, indent)
		} else {
			e.pair(part, indent)
		}
	}
}

func (e *emitter) item(v value, indent int) {
	e.write("-")
	bare := v.form == mapForm && len(v.parts) == 1 // "- say: Hi" needs no braces
	if bare || !e.inline(v, indent+1, indent+2) {
		e.write(" ")
		e.block(v, indent+2)
	}
}

func (e *emitter) pair(v value, indent int) {
	start := len(e.out)
	if len(v.key) > longestKey {
		e.write("? ")
		e.scalar(v.key, true)
		e.write("\n")
		start = len(e.out)
		e.indent(indent)
	} else {
		e.scalar(v.key, true)
	}
	e.write(":")
	if !e.inline(v, indent+len(e.out)-start, indent+2) {
		e.write("\n")
		e.indent(indent + 2)
		e.block(v, indent+2)
	}
}

// inline ends the open line with v, unless v needs a block of its own.
func (e *emitter) inline(v value, column, indent int) bool {
	start := len(e.out)
	e.write(" ")
	switch {
	case v.form == textForm && suitsLiteral(v.text):
		e.literal(v.text, indent)
		return true
	case v.form == textForm:
		e.scalar(v.text, false)
	case len(v.parts) == 0:
		e.flow(v, 0)
	case !e.flow(v, start+lineWidth-column):
		e.out = e.out[:start]
		return false
	}
	e.write("\n")
	return true
}

// flow writes v on one line. It gives up once the output would pass end.
func (e *emitter) flow(v value, end int) bool {
	switch v.form {
	case literalForm:
		e.write(v.text)
	case textForm:
		if len(e.out)+len(v.text) > end || suitsLiteral(v.text) {
			return false
		}
		e.scalar(v.text, true)
	default:
		if v.block && len(v.parts) > 0 || !e.flowParts(v, end) {
			return false
		}
	}
	return len(e.out) <= end
}

func (e *emitter) flowParts(v value, end int) bool {
	opening, closing := "[", "]"
	if v.form == mapForm {
		opening, closing = "{", "}"
	}
	e.write(opening)
	for i, part := range v.parts {
		if i > 0 {
			e.write(", ")
		}
		if v.form == mapForm {
			e.scalar(part.key, true)
			e.write(": ")
		}
		if !e.flow(part, end) {
			return false
		}
	}
	e.write(closing)
	return true
}

func (e *emitter) scalar(text string, inFlow bool) {
	switch {
	case !utf8.ValidString(text):
		e.write("!!binary ")
		e.out = base64.StdEncoding.AppendEncode(e.out, []byte(text))
	case !printable(text, ""):
		e.out = strconv.AppendQuote(e.out, text) // Go's escapes are all YAML's too
	case suitsPlain(text, inFlow):
		e.write(text)
	case strings.ContainsAny(text, `"\`):
		e.write("'", strings.ReplaceAll(text, "'", "''"), "'")
	default:
		e.write(`"`, text, `"`)
	}
}

func (e *emitter) literal(text string, indent int) {
	switch {
	case !strings.HasSuffix(text, "\n"):
		e.write("|-\n")
	case strings.HasSuffix(text, "\n\n"):
		e.write("|+\n")
	default:
		e.write("|\n")
	}
	for line := range strings.SplitSeq(strings.TrimSuffix(text, "\n"), "\n") {
		if line != "" {
			e.indent(indent)
		}
		e.write(line, "\n")
	}
}

func (e *emitter) write(parts ...string) {
	for _, part := range parts {
		e.out = append(e.out, part...)
	}
}

func (e *emitter) indent(spaces int) {
	for range spaces {
		e.out = append(e.out, ' ')
	}
}

// printable allows the joiners that Persian words and many emoji hold.
func printable(text, also string) bool {
	also += "\u200c\u200d"
	return !strings.ContainsFunc(text, func(r rune) bool { return !strconv.IsPrint(r) && !strings.ContainsRune(also, r) })
}

// suitsPlain reports whether any YAML reader takes printable text as that text
// with no quotes around it.
func suitsPlain(text string, inFlow bool) bool {
	first, _ := utf8.DecodeRuneInString(text)
	if !unicode.IsLetter(first) && first != '/' || strings.HasSuffix(text, " ") || strings.HasSuffix(text, ":") {
		return false
	}
	if len(text) <= len("false") {
		if _, isFlag := parseFlag(text); isFlag || strings.EqualFold(text, "null") {
			return false
		}
	}
	return !strings.Contains(text, ": ") && !strings.Contains(text, " #") && (!inFlow || !strings.ContainsAny(text, ",[]{}?:"))
}

// suitsLiteral reports whether text has several lines and can be a "|" block.
// Text that is mostly line breaks would grow manyfold by the indentation.
func suitsLiteral(text string) bool {
	lines := strings.Count(text, "\n")
	return lines > 0 && (lines < 1000 || len(text)/lines > 8) && !strings.ContainsAny(text[:1], " \t\n") &&
		utf8.ValidString(text) && printable(text, "\n\t")
}
