package rigfile

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"go.yaml.in/yaml/v4"

	"github.com/rigdeck/rigdeck/core/scenario"
	"github.com/rigdeck/rigdeck/core/session/journal"
)

var expect = unlessEmpty((&record[[]scenario.Expectation]{what: `"expect"`, keys: func(v *visit, want *[]scenario.Expectation) {
	expectationKeys(v, want, scenario.OutcomeFields)
}}).form())

// checkRecords has a record for each thing that can be checked. The first key selects
// it. A tool's comes first, because "loop" beside "tool" selects nothing.
var checkRecords = []*record[scenario.Check]{
	{what: "a check of a tool call", refine: requiring("tool"), keys: func(v *visit, c *scenario.Check) {
		key(v, "tool", (*int)(&c.Tool), ordinal, "The number of the tool call to check.")
		expectationKeys(v, &c.Want, scenario.ToolFields)
	}},
	{what: "a check of a message", refine: requiring("message"), keys: func(v *visit, c *scenario.Check) {
		key(v, "message", (*int)(&c.Message), ordinal, "The number of the message to check.")
		expectationKeys(v, &c.Want, scenario.MessageFields)
	}},
	{what: "a check of a loop", refine: requiring("loop"), keys: func(v *visit, c *scenario.Check) {
		key(v, "loop", (*string)(&c.Loop), checkedLoop, "The id of the loop to check.")
		expectationKeys(v, &c.Want, scenario.LoopFields)
	}},
	{what: "a check of the refusals", refine: requiring("refusals"), keys: func(v *visit, c *scenario.Check) {
		key(v, "refusals", &c.Want, refusals, "A count for each kind. With no kinds, nothing was refused.")
	}},
}

var (
	checkedLoop = textNeeded(`"loop" needs a loop's id`)
	refusals    = (&record[[]scenario.Expectation]{what: "the refusals", keys: func(v *visit, want *[]scenario.Expectation) {
		var counts []scenario.Field[struct{}]
		for _, kind := range journal.RefusalKinds() {
			counts = append(counts, scenario.Field[struct{}]{Key: string(kind), Shape: scenario.Count})
		}
		expectationKeys(v, want, counts)
	}}).form()
)

var check = &form[*scenario.Check]{
	read: func(d *decoder, n *yaml.Node, into **scenario.Check) {
		if *into = new(scenario.Check); !empty(n) && !d.isMapping(n, `"check"`) {
			return
		}
		for _, exact := range []bool{true, false} {
			for _, r := range checkRecords {
				for key := range pairs(n) {
					if selector := r.names()[0]; key.Value == selector || !exact && nearly([]string{key.Value}, selector) {
						r.read(d, n, *into)
						return
					}
				}
			}
		}
		d.report(n, `a check needs "loop", "message", "tool" or "refusals"`)
	},
	write: func(w *writer, held **scenario.Check) *yaml.Node {
		c := *held
		return checkRecords[slices.Index([]bool{c.Tool != 0, c.Message != 0, c.Loop != "", true}, true)].write(w, c)
	},
	schema: func() *schema {
		s := anyOf()
		for _, r := range checkRecords {
			s.AnyOf = append(s.AnyOf, r.schema())
		}
		return s
	},
}

// expectationKeys declares a key for each field of a report's record. Unlike other keys,
// these keep the order in which they are written, since failures are listed in it.
func expectationKeys[R any](v *visit, want *[]scenario.Expectation, table []scenario.Field[R]) {
	find := func(name string) int {
		return slices.IndexFunc(table, func(f scenario.Field[R]) bool { return f.Key == name })
	}
	switch {
	case v.decoder != nil:
		for _, given := range v.given.given {
			if i := find(given.name); i >= 0 {
				value := v.decoder.expected(given, table[i].Shape, table[i].Words)
				*want = append(*want, scenario.Expectation{Place: placeOf(given.key), Key: given.name, Value: value})
			}
		}
	case v.writer != nil:
		for _, e := range *want {
			value := plainNode(cmp.Or(e.Value, "null"))
			if table[find(e.Key)].Shape == scenario.Text {
				value = textNode(e.Value)
			}
			v.written.Content = append(v.written.Content, textNode(e.Key), value)
		}
	default:
		for _, f := range table {
			shape := map[scenario.Shape]func() *schema{scenario.Text: text.schema, scenario.Count: whole[int](0, math.MaxInt).schema, scenario.Flag: flag.schema}[f.Shape]
			if f.Words != nil {
				shape = func() *schema { return anyOf(enum(f.Words...), enum(""), ofType("null")) }
			}
			v.described(f.Key, "What the report must have as "+f.Key+".", shape)
		}
	}
}

func (d *decoder) expected(given field, shape scenario.Shape, words []string) string {
	switch {
	case shape == scenario.Count:
		return strconv.FormatInt(d.number(given.value, 0, math.MaxInt64), 10)
	case shape == scenario.Flag:
		return strconv.FormatBool(d.flagOr(given.value, false))
	case words != nil:
		return d.oneOf(given.value, "unknown "+given.name, words...)
	}
	return d.text(given.value)
}
