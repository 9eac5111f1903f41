package analysis

import (
	"math/bits"
	"slices"

	"github.com/rigdeck/rigdeck/core/identity"
	"github.com/rigdeck/rigdeck/core/loop"
	"github.com/rigdeck/rigdeck/core/session/view"
)

// path is a chain of starts from a primer, known by its last definition.
type path struct {
	agent, level int
	// imagined is the loop at the path's end, which knows its own authority.
	imagined *view.Loop
	// longer keeps the paths made from this one: most searches take the same ones.
	longer map[int]*path
}

// extend returns the path that goes on to agent, or starts there if p is nil.
func (g *graph) extend(p *path, agent int) *path {
	definition := &g.rig.Loops[agent]
	if p == nil {
		return &path{agent: agent, level: 1, imagined: view.Imagine(nil, definition)}
	}
	if p.longer == nil {
		p.longer = map[int]*path{}
	}
	if p.longer[agent] == nil {
		p.longer[agent] = &path{agent: agent, level: p.level + 1, imagined: view.Imagine(p.imagined, definition)}
	}
	return p.longer[agent]
}

func (p *path) names() []identity.AgentName {
	names := make([]identity.AgentName, p.level)
	for l, i := p.imagined, p.level-1; l != nil; l, i = l.Parent, i-1 {
		names[i] = l.Agent.Name
	}
	return names
}

func (p *path) permission(capability loop.Capability) loop.Permission {
	return p.imagined.Authority(capability).Permission
}

// looser returns the path that permits more, and first on a tie. Either may be nil.
func looser(capability loop.Capability, first, second *path) *path {
	if first == nil || second != nil && first.permission(capability).StricterThan(second.permission(capability)) {
		return second
	}
	return first
}

// block is up to 64 delegates as bits, so that a search passes over those that it
// has tried a word at a time. A dense rig with many servers needs that.
type block struct {
	word int
	bits uint64
}

func blocksOf(delegates []int) (blocks []block) {
	for _, delegate := range slices.Sorted(slices.Values(delegates)) {
		if len(blocks) == 0 || blocks[len(blocks)-1].word != delegate/64 {
			blocks = append(blocks, block{word: delegate / 64})
		}
		blocks[len(blocks)-1].bits |= 1 << (delegate % 64)
	}
	return blocks
}

// loosestAsChild returns, for each definition that can be started, a shortest one
// of the paths that permit most. A child's permission follows from its parent's
// and its own definition, so a breadth-first search tries each such pair once.
func (g *graph) loosestAsChild(capability loop.Capability, delegates [][]block) []*path {
	best := slices.Clone(g.asChild)
	words := len(best)/64 + 1
	triedUnder := map[loop.Permission][]uint64{loop.Allow: make([]uint64, words), loop.Ask: make([]uint64, words)}
	var queue []*path
	for _, primer := range g.primers {
		queue = append(queue, g.asPrimer[primer])
	}
	for next := 0; next < len(queue); next++ {
		parent := queue[next]
		if parent.level == g.lastLevel {
			break
		}
		tried, permitted := triedUnder[parent.permission(capability)]
		if !permitted {
			continue
		}
		for _, b := range delegates[parent.agent] {
			for fresh := b.bits &^ tried[b.word]; fresh != 0; fresh &= fresh - 1 {
				child := g.extend(parent, b.word*64+bits.TrailingZeros64(fresh))
				best[child.agent], queue = looser(capability, best[child.agent], child), append(queue, child)
			}
			tried[b.word] |= b.bits
		}
	}
	return best
}

// candidate is a Use with the path that permits it most, if there is any path.
type candidate struct {
	Use
	agent int
	best  *path
}

func (g *graph) candidates() (all []*candidate) {
	for agent := range g.rig.Loops {
		definition := &g.rig.Loops[agent]
		for _, mode := range definition.Modes {
			ofMode := map[loop.Capability]*candidate{}
			for _, tool := range mode.Tools {
				if tool.Name == loop.SubagentTool {
					continue
				}
				c := ofMode[tool.Capability]
				if c == nil {
					c = &candidate{Use: Use{Agent: definition.Name, Mode: mode.Name, Capability: tool.Capability}, agent: agent}
					ofMode[tool.Capability], all = c, append(all, c)
				}
				c.Tools = append(c.Tools, tool.Name)
			}
		}
	}
	return all
}

// findBestPaths searches once for each capability.
func (g *graph) findBestPaths(all []*candidate) {
	delegates := make([][]block, len(g.delegates))
	for agent := range delegates {
		delegates[agent] = blocksOf(g.delegates[agent])
	}
	needing := map[loop.Capability][]*candidate{}
	for _, c := range all {
		needing[c.Capability] = append(needing[c.Capability], c)
	}
	for capability, candidates := range needing {
		asChild := g.loosestAsChild(capability, delegates)
		for _, c := range candidates {
			// Only a parent picks a mode, so a primer runs in its base mode.
			if c.best = asChild[c.agent]; c.Mode == "" {
				c.best = looser(capability, g.asPrimer[c.agent], c.best)
			}
		}
	}
}

func (g *graph) uses() (reach []Reach, unusable []Unusable) {
	all := g.candidates()
	g.findBestPaths(all)
	for _, c := range all {
		if c.best == nil {
			cause := TooDeep
			if g.asPrimer[c.agent] != nil {
				cause = NeverChild
			}
			unusable = append(unusable, Unusable{Use: c.Use, Cause: cause})
		} else if grant := c.best.imagined.Authority(c.Capability); grant.Permission == loop.Deny {
			unusable = append(unusable, Unusable{Use: c.Use, Cause: Denied, DeniedBy: grant.SetBy.Agent.Name, Through: grant.Through})
		} else if c.Capability != loop.CapabilityRead {
			reach = append(reach, Reach{Use: c.Use, Permission: grant.Permission, Path: c.best.names()})
		}
	}
	return reach, unusable
}
