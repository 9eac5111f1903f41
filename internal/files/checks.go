package files

import (
	"math"
	"slices"
	"strconv"
	"sync"

	"go.yaml.in/yaml/v4"

	"github.com/rigdeck/rigdeck/core/identity"
	"github.com/rigdeck/rigdeck/core/session/journal"
	"github.com/rigdeck/rigdeck/internal/scenario"
)

// The first key of a check's record selects what is checked.
var (
	expectRecord = sync.OnceValue(func() *record { return recordOfFields(`"expect"`, scenario.OutcomeFields) })
	loopCheck    = sync.OnceValue(func() *record {
		return recordOfFields("a check of a loop", scenario.LoopFields, key{"loop", textShape, "The id of the loop to check."})
	})
	messageCheck = sync.OnceValue(func() *record {
		return recordOfFields("a check of a message", scenario.MessageFields, key{"message", ordinalShape, "The number of the message to check."})
	})
	toolCheck = sync.OnceValue(func() *record {
		return recordOfFields("a check of a tool call", scenario.ToolFields, key{"tool", ordinalShape, "The number of the tool call to check."})
	})
	refusalsCheck = sync.OnceValue(func() *record {
		return &record{"a check of the refusals", []key{{"refusals", refusalsShape, "A count for each kind. With no kinds, nothing was refused."}}}
	})
	refusalsRecord = sync.OnceValue(func() *record {
		r := &record{what: "the refusals"}
		for _, kind := range journal.RefusalKinds() {
			r.keys = append(r.keys, key{string(kind), countShape, "How many requests were refused with this kind."})
		}
		return r
	})
)

const refusalsShape shape = "refusals"

// checkRecords lists a tool's first, because "loop" beside "tool" selects nothing.
func checkRecords() []*record {
	return []*record{toolCheck(), messageCheck(), loopCheck(), refusalsCheck()}
}

func recordOfFields[R any](what string, table []scenario.Field[R], selector ...key) *record {
	shapes := map[scenario.Shape]shape{scenario.Text: textShape, scenario.Count: countShape, scenario.Flag: flagShape}
	r := &record{what, selector}
	for _, field := range table {
		r.keys = append(r.keys, key{field.Key, shapes[field.Shape], "What the report must have as " + field.Key + "."})
	}
	return r
}

func (d *decoder) check(n *yaml.Node) *scenario.Check {
	check := new(scenario.Check)
	r := d.checkRecord(n)
	if r == nil {
		return check
	}
	f := d.fields(n, r)
	switch selected := f.get(r.keys[0].name); r {
	case toolCheck():
		check.Tool, check.Want = identity.ToolID(d.ordinal(selected)), expectations(d, f, scenario.ToolFields)
	case messageCheck():
		check.Message, check.Want = identity.MessageID(d.ordinal(selected)), expectations(d, f, scenario.MessageFields)
	case loopCheck():
		check.Loop = identity.LoopID(d.needText(selected, `"loop" needs a loop's id`))
		check.Want = expectations(d, f, scenario.LoopFields)
	default:
		for _, kind := range d.fields(selected, refusalsRecord()).given {
			check.Want = append(check.Want, d.expectation(kind, scenario.Count, nil))
		}
	}
	return check
}

// checkRecord picks a check's record by its selector, or else a mistyped one.
func (d *decoder) checkRecord(n *yaml.Node) *record {
	if !empty(n) && !d.isMapping(n, `"check"`) {
		return nil
	}
	exact := func(written, name string) bool { return written == name }
	for _, matches := range []func(written, name string) bool{exact, resembles} {
		for _, r := range checkRecords() {
			for key := range pairs(n) {
				if matches(key.Value, r.keys[0].name) {
					return r
				}
			}
		}
	}
	d.report(n, `a check needs "loop", "message", "tool" or "refusals"`)
	return nil
}

func expectations[R any](d *decoder, f fields, table []scenario.Field[R]) (want []scenario.Expectation) {
	for _, given := range f.given {
		if i := slices.IndexFunc(table, func(field scenario.Field[R]) bool { return field.Key == given.name }); i >= 0 {
			want = append(want, d.expectation(given, table[i].Shape, table[i].Words))
		}
	}
	return want
}

func (d *decoder) expectation(given field, shape scenario.Shape, words []string) scenario.Expectation {
	want := scenario.Expectation{Place: placeOf(given.key), Key: given.name}
	switch {
	case shape == scenario.Count:
		want.Value = strconv.FormatInt(d.number(given.value, 0, math.MaxInt64), 10)
	case shape == scenario.Flag:
		want.Value = strconv.FormatBool(d.flag(given.value))
	case words != nil:
		want.Value = d.oneOf(given.value, "unknown "+given.name, words...)
	default:
		want.Value = d.text(given.value)
	}
	return want
}
