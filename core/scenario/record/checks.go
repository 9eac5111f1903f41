package record

import (
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/rigdeck/rigdeck/core/identity"
	"github.com/rigdeck/rigdeck/core/scenario"
	"github.com/rigdeck/rigdeck/core/session/journal"
	"github.com/rigdeck/rigdeck/core/session/report"
)

const (
	// maxChecks bounds the checks on each kind of record.
	maxChecks = 40
	// maxCheckedBytes bounds a text that a check repeats from the script.
	maxCheckedBytes = 120
)

// checks returns the steps that assert on a session's end. A run stops at the
// first that fails, so the refusals, which name a limit that now binds, go first.
func checks(want report.Report) []scenario.Step {
	all := []scenario.Check{{Want: refusalCounts(want.Refusals)}}
	for _, i := range sample(want.Messages, func(m report.Message) bool { return m.Response != journal.ResponseCompleted }) {
		wanted := expectations(scenario.MessageFields, want.Messages[i], "to", "delivery", "response", "text", "truncated", "cause")
		all = append(all, scenario.Check{Message: identity.MessageID(i + 1), Want: wanted})
	}
	for _, i := range sample(want.Tools, func(t report.Tool) bool { return t.Outcome != journal.ToolDone }) {
		all = append(all, scenario.Check{Tool: identity.ToolID(i + 1), Want: expectations(scenario.ToolFields, want.Tools[i], "name", "outcome")})
	}
	for _, i := range sample(want.Loops, func(l report.Loop) bool { return l.Level == 1 || l.State != journal.LoopIdle }) {
		wanted := expectations(scenario.LoopFields, want.Loops[i], "state", "quota_used", "queued", "tokens")
		all = append(all, scenario.Check{Loop: want.Loops[i].ID, Want: wanted})
	}
	steps := make([]scenario.Step, len(all))
	for i := range all {
		steps[i] = scenario.Step{Op: scenario.OpCheck, Check: &all[i]}
	}
	return steps
}

// refusalCounts also asks for none of the refusals that editing limits or
// authority can bring. With no refusals it is empty, which asks for none at all.
func refusalCounts(refusals map[journal.ErrorKind]int) []scenario.Expectation {
	editable := []journal.ErrorKind{
		journal.SessionLoopDepthExceeded, journal.SessionLoopQuotaExceeded, journal.SessionQueueFull, journal.SessionAuthorityExceeded,
	}
	var wanted []scenario.Expectation
	for _, kind := range journal.RefusalKinds() {
		if refusals[kind] > 0 || len(refusals) > 0 && slices.Contains(editable, kind) {
			wanted = append(wanted, scenario.Expectation{Key: string(kind), Value: strconv.Itoa(refusals[kind])})
		}
	}
	return wanted
}

// sample returns the positions of the records to check: the last, which shows
// that none is missing, then the notable ones, then the first of the rest.
func sample[Record any](records []Record, notable func(Record) bool) []int {
	if len(records) == 0 {
		return nil
	}
	last := len(records) - 1
	chosen := []int{last}
	for _, wanted := range []bool{true, false} {
		for i := 0; i < last && len(chosen) < maxChecks; i++ {
			if notable(records[i]) == wanted {
				chosen = append(chosen, i)
			}
		}
	}
	slices.Sort(chosen)
	return chosen
}

// expectations asks for those of the keys whose values are set, and short.
func expectations[Record any](fields []scenario.Field[Record], record Record, keys ...string) []scenario.Expectation {
	var wanted []scenario.Expectation
	var unset Record
	for _, field := range fields {
		value := field.Get(record)
		if slices.Contains(keys, field.Key) && value != field.Get(unset) && len(value) <= maxCheckedBytes && utf8.ValidString(value) {
			wanted = append(wanted, scenario.Expectation{Key: field.Key, Value: value})
		}
	}
	return wanted
}
