package trace

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/rigdeck/rigdeck/core/session/journal"
	"github.com/rigdeck/rigdeck/core/session/view"
	"github.com/rigdeck/rigdeck/internal/plain"
)

// Summary returns what ends a trace: the tree, the meters and the verdict.
func Summary(state *view.State) string {
	rows := [][]string{{"loop", "state", "quota", "queued", "tokens"}}
	if showsCost(state) {
		rows[0] = append(rows[0], "cost")
	}
	for _, primer := range state.Primers() {
		rows = appendTree(rows, state, primer, "", "")
	}
	limits := state.Limits()
	totals := [][]string{
		{"depth", meter(state.Deepest, limits.Depth)},
		{"total", meter(state.Children(), limits.Total)},
		{"tokens", when(state.Spend.Estimated, "about ") + meter(state.Tokens, limits.Tokens)},
		{"delivery", tally(journal.Deliveries(), state.Messages, func(m *view.Message) journal.Delivery { return m.Delivery })},
		{"response", tally(journal.Responses(), state.Messages, func(m *view.Message) journal.Response { return m.Response })},
		{"refusals", tally(journal.RefusalKinds(), state.Refusals, func(r view.Refusal) journal.ErrorKind { return r.Error.Kind })},
		{"result", verdict(state)},
	}
	if showsCost(state) {
		totals = slices.Insert(totals, 3, []string{"cost", costMeter(state.Spend, limits.Cost)})
	}
	return "\n" + plain.Table(rows) + "\n" + plain.Table(totals)
}

func showsCost(state *view.State) bool { return state.Live || state.Spend.Dollars > 0 }

func costMeter(spend view.Spend, limit float64) string {
	return Cost(spend) + when(limit > 0, "/"+Dollars(limit))
}

func appendTree(rows [][]string, state *view.State, l *view.Loop, branch, trunk string) [][]string {
	name, quota := branch+plain.Line(l.ID.Short())+when(l.Mode != "", " ("+plain.Line(l.Mode)+")"), "-"
	if len(l.Agent.Delegates) > 0 {
		quota = meter(len(l.Children), state.Limits().Quota)
	}
	rows = append(rows, []string{name, string(l.State()), quota, strconv.Itoa(l.Queued), meter(l.Tokens, l.Agent.Tokens)})
	if showsCost(state) {
		rows[len(rows)-1] = append(rows[len(rows)-1], costMeter(l.Spend, l.Agent.Cost))
	}
	for i, child := range l.Children {
		if i < len(l.Children)-1 {
			rows = appendTree(rows, state, child, trunk+"├─ ", trunk+"│  ")
		} else {
			rows = appendTree(rows, state, child, trunk+"└─ ", trunk+"   ")
		}
	}
	return rows
}

func meter[N int | int64](used, limit N) string {
	if limit == 0 {
		return strconv.FormatInt(int64(used), 10)
	}
	return fmt.Sprintf("%d/%d", used, limit)
}

func tally[Word ~string, T any](words []Word, items []T, wordOf func(T) Word) string {
	counts := map[Word]int{}
	for _, item := range items {
		counts[wordOf(item)]++
	}
	var parts []string
	for _, word := range words {
		if counts[word] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[word], string(word)))
		}
	}
	if len(parts) == 0 {
		return "-"
	}
	return strings.Join(parts, ", ")
}

func verdict(state *view.State) string {
	at := " at " + Clock(state.Now)
	switch {
	case state.Verdict != nil && state.Verdict.Failure != "":
		return "FAILED" + at + ": " + plain.Line(state.Verdict.Failure)
	case state.Verdict == nil && (state.Phase != view.Closed || len(state.Played) > 0), state.Suspended() && !state.Idle():
		return "unfinished" + at
	}
	return "ok" + at
}
