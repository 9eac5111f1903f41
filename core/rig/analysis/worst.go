package analysis

import (
	"cmp"
	"math"

	"github.com/rigdeck/rigdeck/core/session/journal"
)

// worstCase rests on one fact: a parent does most by spending its whole quota on
// its tallest delegate. So each primer's largest tree is a full one.
func (g *graph) worstCase(heights []int64) WorstCase {
	limits := g.rig.Limits
	depth, total := int64(limits.Depth), int64(limits.Total)
	var children, tallest int64
	for _, primer := range g.primers {
		tallest = max(tallest, heights[primer])
		children = add(children, descendants(int64(limits.Quota), min(heights[primer], depth)))
	}
	loops := Bound{Most: add(int64(len(g.primers)), min(children, total))}
	if children <= total && tallest > depth {
		loops.By = append(loops.By, Depth)
	}
	if children <= total && children > 0 {
		loops.By = append(loops.By, Quota)
	}
	if children >= total {
		loops.By = append(loops.By, Total)
	}
	levels := Bound{Most: min(tallest, int64(g.lastLevel))}
	if tallest > levels.Most {
		levels.By = []Limit{g.lastLevelBy}
	}
	calls := Bound{Most: multiply(loops.Most, int64(mostSteps(g.rig))), By: append([]Limit{Steps}, loops.By...)}
	return WorstCase{Loops: loops, Levels: levels, ModelCalls: calls}
}

// mostSteps returns the highest limit on steps that any definition is under.
func mostSteps(rig *journal.Rig) (most int) {
	for _, definition := range rig.Loops {
		most = max(most, min(rig.Limits.Steps, cmp.Or(definition.Steps, math.MaxInt)))
	}
	return most
}

// descendants counts the loops below the root of a full tree.
func descendants(quota, levels int64) int64 {
	if quota == 1 {
		return levels - 1
	}
	var count int64
	for ; levels > 1 && count < math.MaxInt64; levels-- { // at most 63 rounds
		count = multiply(add(count, 1), quota)
	}
	return count
}

func add(a, b int64) int64 { return a + min(b, math.MaxInt64-a) }

func multiply(a, b int64) int64 {
	if b > 0 && a > math.MaxInt64/b {
		return math.MaxInt64
	}
	return a * b
}
