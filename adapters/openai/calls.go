package openai

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"
)

// noIndex is the index of a fragment that has none.
const noIndex = -1

// fragment is a part, or all, of a tool call.
type fragment struct {
	index                      int64
	id, name, arguments, extra string
}

func readFragment(part gjson.Result) fragment {
	function := part.Get("function")
	f := fragment{
		index: noIndex, id: part.Get("id").String(), name: function.Get("name").Str,
		arguments: function.Get("arguments").String(), // an object gives its JSON
	}
	if index := part.Get("index"); index.Type != gjson.Null {
		f.index = index.Int()
	}
	if extra := part.Get(extraContent); extra.IsObject() {
		f.extra = extra.Raw
	}
	return f
}

// draftCall is a tool call as far as it has come.
type draftCall struct {
	index           int64
	id, name, extra string
	arguments       strings.Builder
}

func (c *draftCall) whole() bool {
	arguments := strings.TrimSpace(c.arguments.String())
	return strings.HasSuffix(arguments, "}") && json.Valid([]byte(arguments))
}

// draftCalls sorts fragments into calls. No one field can be trusted for that:
// servers leave out, repeat and reuse both indexes and ids.
type draftCalls struct {
	list    []*draftCall
	byIndex map[int64]*draftCall
	byID    map[string]*draftCall
}

func (d *draftCalls) add(f fragment) {
	call := d.find(f)
	if call == nil && f.id == "" && f.name == "" && f.arguments == "" {
		return
	}
	if call != nil && f.restates(call) {
		call.arguments.Reset()
	} else if call == nil || f.follows(call) {
		call = &draftCall{index: f.index}
		d.list = append(d.list, call)
	}
	if f.name != call.name {
		call.name += f.name
	}
	call.id, call.extra = cmp.Or(call.id, f.id), cmp.Or(f.extra, call.extra)
	call.arguments.WriteString(f.arguments)

	if d.byID == nil {
		d.byIndex, d.byID = map[int64]*draftCall{}, map[string]*draftCall{}
	}
	d.byIndex[f.index], d.byIndex[noIndex], d.byID[call.id] = call, call, call
}

// find returns the call that f seems to belong to, if there is one.
func (d *draftCalls) find(f fragment) *draftCall {
	if known := d.byID[f.id]; f.id != "" && known != nil {
		if f.index == noIndex || f.index == known.index || f.name == "" && d.byIndex[f.index] == nil {
			return known
		}
	}
	return d.byIndex[f.index]
}

// restates reports whether f gives call's arguments afresh, as a summary of what
// was streamed or in place of an opening "{}".
func (f fragment) restates(call *draftCall) bool {
	if f.id != "" && f.id != call.id || f.name != "" && f.name != call.name || f.arguments == "" {
		return false
	}
	// A name with no id could as well open another call to the same tool.
	if f.id == "" && f.name != "" {
		return false
	}
	sofar := call.arguments.String()
	return sofar == "{}" && f.arguments[0] == '{' || f.id != "" && sofar == f.arguments && call.whole()
}

// follows reports whether f opens a call of its own though it seemed part of call.
func (f fragment) follows(call *draftCall) bool {
	otherID := f.id != "" && call.id != "" && f.id != call.id
	switch {
	case f.name == "" || call.name == "":
		return false
	case otherID:
		return true
	case f.name != call.name: // unless the name itself comes in pieces
		return call.arguments.Len() > 0 || f.index == noIndex && f.id == ""
	}
	unmarkedHeader := f.index == noIndex && f.id == "" && f.arguments == ""
	return (unmarkedHeader || strings.HasPrefix(f.arguments, "{")) && call.whole()
}
