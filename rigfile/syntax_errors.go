package rigfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"unicode"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"

	"github.com/rigdeck/rigdeck/core/scenario"
)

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
	before := data[:max(offset, 0)]
	return scenario.Place{Line: 1 + bytes.Count(before, []byte("\n")), Column: 1 + utf8.RuneCount(before[bytes.LastIndexByte(before, '\n')+1:])}
}

func markPlace(mark yaml.Mark) scenario.Place {
	return scenario.Place{Line: max(mark.Line, 1), Column: max(mark.Column, 1)}
}

// explain words the parser's commonest complaints by their usual cause.
func explain(data []byte, failure *yaml.LoadError) (scenario.Place, string) {
	at, opened, message := markPlace(failure.Mark), markPlace(failure.ContextMark), failure.Message
	if odd, found := oddSpace(data, at.Line); found {
		return odd, "this is a no-break space, as pasted from a web page; type an ordinary space"
	}
	line := lineOf(data, at.Line)
	indent := line[:len(line)-len(bytes.TrimLeft(line, " \t-"))]
	says := func(part string) bool { return strings.Contains(message, part) }
	switch tab := bytes.IndexByte(indent, '\t'); {
	case tab >= 0 && !strings.Contains(failure.ContextMsg, "flow") && !strings.Contains(failure.ContextMsg, "quoted"):
		return scenario.Place{Line: at.Line, Column: tab + 1}, "this line is indented with a tab; use spaces"
	case bytes.HasPrefix(line, []byte("```")):
		return at, "this line is a Markdown code fence; remove it, and the one that closes it"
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

// oddSpace finds a no-break space where YAML needs a space. The parser notices
// on that line or the next.
func oddSpace(data []byte, noticed int) (scenario.Place, bool) {
	for number := noticed - 1; number <= noticed; number++ {
		before, _, found := bytes.Cut(lineOf(data, number), []byte("\u00a0"))
		if found && (len(bytes.Trim(before, " -")) == 0 || bytes.IndexByte(before, ':') == len(before)-1) {
			return scenario.Place{Line: number, Column: utf8.RuneCount(before) + 1}, true
		}
	}
	return scenario.Place{}, false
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
	if zero := bytes.IndexByte(data, 0); zero >= 0 {
		f.reportAt(placeAt(data, zero), "this is not a text file, or not UTF-8: it holds a zero byte")
		return
	}
	for offset := 0; offset < len(data); {
		r, size := utf8.DecodeRune(data[offset:])
		var fault string
		switch {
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
