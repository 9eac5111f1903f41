package analysis

import (
	"math"
	"slices"

	"github.com/rigdeck/rigdeck/core/identity"
	"github.com/rigdeck/rigdeck/core/session/journal"
)

// graph is a rig with each definition known by its index in rig.Loops.
type graph struct {
	rig       *journal.Rig
	primers   []int
	delegates [][]int
	// lastLevel is the deepest level that lastLevelBy allows.
	lastLevel   int
	lastLevelBy Limit
	// asPrimer and asChild hold a shortest path to each definition, or nil.
	asPrimer, asChild []*path
}

func newGraph(rig *journal.Rig) *graph {
	g := &graph{rig: rig, delegates: make([][]int, len(rig.Loops)), lastLevel: rig.Limits.Depth, lastLevelBy: Depth}
	if rig.Limits.Total < rig.Limits.Depth-1 {
		g.lastLevel, g.lastLevelBy = rig.Limits.Total+1, Total // each level takes a child
	}
	index := make(map[identity.AgentName]int, len(rig.Loops))
	for i := range rig.Loops {
		index[rig.Loops[i].Name] = i
	}
	lookUp := func(names []identity.AgentName) []int {
		indexes := make([]int, len(names))
		for i, name := range names {
			indexes[i] = index[name]
		}
		return indexes
	}
	g.primers = lookUp(rig.Primers)
	for i := range rig.Loops {
		g.delegates[i] = lookUp(rig.Loops[i].Delegates)
	}
	g.findShortestPaths()
	return g
}

func (g *graph) findShortestPaths() {
	g.asPrimer, g.asChild = make([]*path, len(g.delegates)), make([]*path, len(g.delegates))
	var queue []*path
	for _, primer := range g.primers {
		g.asPrimer[primer] = g.extend(nil, primer)
		queue = append(queue, g.asPrimer[primer])
	}
	for ; len(queue) > 0 && queue[0].level < g.lastLevel; queue = queue[1:] {
		for _, delegate := range g.delegates[queue[0].agent] {
			if g.asChild[delegate] == nil {
				g.asChild[delegate] = g.extend(queue[0], delegate)
				queue = append(queue, g.asChild[delegate])
			}
		}
	}
}

// level returns the nearest that a definition comes to a primer, or zero if it
// can never run.
func (g *graph) level(agent int) int {
	switch {
	case g.asPrimer[agent] != nil:
		return 1
	case g.asChild[agent] != nil:
		return g.asChild[agent].level
	}
	return 0
}

func (g *graph) blocked() (blocked []Blocked) {
	for i := range g.rig.Loops {
		if d := &g.rig.Loops[i]; len(d.Delegates) > 0 && g.level(i) == g.lastLevel {
			blocked = append(blocked, Blocked{Agent: d.Name, Level: g.lastLevel, By: g.lastLevelBy, Delegates: d.Delegates})
		}
	}
	return blocked
}

// endless is the height of a definition that leads to a cycle.
const endless = math.MaxInt64

// components finds the cycles with Tarjan's algorithm, and each definition's
// height: the levels in the longest chain that starts with it.
func (g *graph) components() (cycles [][]identity.AgentName, heights []int64) {
	heights = make([]int64, len(g.delegates)) // zero until a definition's component is known
	order := make([]int, len(g.delegates))
	cycleAt := make([][]identity.AgentName, len(g.delegates))
	var stack []int
	var visit func(agent int) (low int)
	visit = func(agent int) (low int) {
		stack = append(stack, agent)
		order[agent], low = len(stack), len(stack)
		cyclic, below := false, int64(0)
		for _, delegate := range g.delegates[agent] {
			if order[delegate] == 0 {
				low = min(low, visit(delegate))
			}
			if heights[delegate] == 0 {
				low, cyclic = min(low, order[delegate]), true
			}
			below = max(below, heights[delegate])
		}
		if low < order[agent] {
			return low
		}
		members := stack[low-1:]
		stack, heights[agent] = stack[:low-1], add(below, 1)
		if cyclic {
			slices.Sort(members)
			for _, member := range members {
				heights[member] = endless
				cycleAt[members[0]] = append(cycleAt[members[0]], g.rig.Loops[member].Name)
			}
		}
		return low
	}
	for _, primer := range g.primers {
		if order[primer] == 0 {
			visit(primer)
		}
	}
	for _, cycle := range cycleAt {
		if cycle != nil {
			cycles = append(cycles, cycle)
		}
	}
	return cycles, heights
}
