package importer

import (
	"cmp"
	"slices"

	"github.com/rigdeck/rigdeck/core/identity"
	"github.com/rigdeck/rigdeck/core/rig/analysis"
	"github.com/rigdeck/rigdeck/core/scenario"
	"github.com/rigdeck/rigdeck/core/session/journal"
)

const coordinatorInstructions = "Hand each task to the agent whose description fits it best. " +
	"An agent sees only your message, so put in all that it needs. Then answer the user from the results.\n"

// assemble joins the pool and the teams into one rig.
func (im *importer) assemble(path string) (scenario.Rig, error) {
	whole := location{importer: im, file: path}
	groups := im.teams
	if len(im.pool) > 0 {
		groups = append([][]*agent{im.pool}, groups...)
	}
	byName := make([]map[string]*agent, len(groups))
	for i, group := range groups {
		byName[i] = map[string]*agent{}
		for _, a := range slices.Backward(group) {
			byName[i][string(a.Name)] = a
		}
	}
	names := nameAgents(slices.Concat(groups...))
	var rig scenario.Rig
	for i, group := range groups {
		for _, a := range group {
			a.link(byName[i])
		}
		if i == 0 && len(im.pool) > 1 {
			group = append([]*agent{whole.coordinator(names)}, group...)
		}
		rig.Primers = append(rig.Primers, primersOf(group)...)
		for _, a := range group {
			a.maskSecrets()
			rig.Loops = append(rig.Loops, a.Loop)
		}
	}
	rig.Models, rig.MCP = im.models.entries, im.servers.entries
	described, err := rig.Describe()
	if err != nil {
		return rig, err
	}
	rig.Limits = whole.limitsFor(described)
	// Only now, or agents that may start each other would raise the depth to their number.
	im.linkToAny(rig.Loops)
	return rig, nil
}

// linkToAny gives each subagent that may start any other the rest of the pool.
func (im *importer) linkToAny(loops []scenario.Loop) {
	for _, a := range im.pool {
		if a.startsAny == nil {
			continue
		}
		l := &loops[slices.IndexFunc(loops, func(l scenario.Loop) bool { return l.Name == a.Name })]
		for _, other := range im.pool {
			if other != a {
				l.Delegates = append(l.Delegates, other.Name)
			}
		}
		if len(l.Delegates) == 0 {
			a.at(a.startsAny).note("dropped Agent: no other subagent was imported")
		} else {
			a.at(a.startsAny).note("it may start any subagent, so all the others are its delegates")
		}
	}
}

// nameAgents renames only those that it must, and takes no name from another.
func nameAgents(all []*agent) namespace {
	names := namespace{}
	var misnamed []*agent
	for _, a := range all {
		if name := string(a.Name); names[name] > 0 || loopName(name) != name {
			misnamed = append(misnamed, a)
		} else {
			names.claim(name, "-")
		}
	}
	for _, a := range misnamed {
		name, why := loopName(string(a.Name)), "another agent has its name"
		if err := identity.CheckName(a.Name); err != nil {
			why = err.Error()
		}
		if file := loopName(stem(a.file)); names[name] > 0 && isYAML(a.file) {
			name = file + "-" + name
		}
		a.Name = identity.AgentName(names.claim(name, "-"))
		a.note("renamed to %s: %s", a.Name, why)
	}
	return names
}

func (a *agent) link(group map[string]*agent) {
	linked := map[*agent]bool{}
	for _, want := range a.wants {
		switch delegate := group[text(want)]; {
		case delegate == nil:
			a.at(want).note("dropped the delegate %q: it is not defined here, and nothing is fetched", withoutCredentials(text(want)))
		case !linked[delegate]:
			linked[delegate], a.Delegates = true, append(a.Delegates, delegate.Name)
		}
	}
}

func (s location) coordinator(names namespace) *agent {
	name := names.claim("coordinator", "-")
	s.note("added the primer %s, which has no tools and may start any of the %d subagents", name, len(s.pool))
	a := s.newAgent(name)
	a.Description, a.Instructions = "Hands tasks to the other agents.", coordinatorInstructions
	a.Model = s.sessionModel("")
	for _, delegate := range s.pool {
		a.Delegates = append(a.Delegates, delegate.Name)
	}
	return a
}

// primersOf returns the group's first agent, and the fewest more that reach the rest.
func primersOf(group []*agent) []identity.AgentName {
	byName, reached := map[identity.AgentName]*agent{}, map[identity.AgentName]bool{}
	for _, a := range group {
		byName[a.Name] = a
	}
	var visit func(identity.AgentName)
	visit = func(name identity.AgentName) {
		if !reached[name] {
			reached[name] = true
			for _, delegate := range byName[name].Delegates {
				visit(delegate)
			}
		}
	}
	unreached := func(candidates []*agent) (roots []*agent) {
		clear(reached)
		visit(group[0].Name)
		for _, a := range candidates {
			if !reached[a.Name] {
				roots = append(roots, a)
				visit(a.Name)
			}
		}
		slices.Reverse(roots)
		return roots
	}
	// The second pass runs backwards, and so drops each that a later one reaches.
	primers := []identity.AgentName{group[0].Name}
	for _, a := range unreached(unreached(group)) {
		a.note("made it another primer: %s does not reach it", group[0].Name)
		primers = append(primers, a.Name)
	}
	return primers
}

// limitsFor raises the defaults as far as the longest chain needs.
func (s location) limitsFor(rig *journal.Rig) (limits journal.Limits) {
	levels := longestChain(rig)
	if levels > rig.Limits.Depth {
		limits.Depth = levels
		s.note("set depth to %d, so that every chain of delegates can run", levels)
	}
	if levels-1 > rig.Limits.Total {
		limits.Total = levels - 1
		s.note("set total to %d, so that the longest chain can run", limits.Total)
	}
	return limits
}

// longestChain counts levels, allowing for one full round of each cycle.
func longestChain(rig *journal.Rig) (levels int) {
	// A cycle counts as one link, under the name of its first member.
	leader, weight := map[identity.AgentName]identity.AgentName{}, map[identity.AgentName]int{}
	for _, cycle := range analysis.Analyze(rig).Cycles {
		weight[cycle[0]] = len(cycle) + 1
		for _, member := range cycle {
			leader[member] = cycle[0]
		}
	}
	link := func(name identity.AgentName) identity.AgentName { return cmp.Or(leader[name], name) }
	delegates, heights := map[identity.AgentName][]identity.AgentName{}, map[identity.AgentName]int{}
	for _, d := range rig.Loops {
		delegates[link(d.Name)] = append(delegates[link(d.Name)], d.Delegates...)
	}
	var height func(identity.AgentName) int
	height = func(name identity.AgentName) int {
		if heights[name] == 0 {
			below := 0
			for _, delegate := range delegates[name] {
				if link(delegate) != name {
					below = max(below, height(link(delegate)))
				}
			}
			heights[name] = below + max(weight[name], 1)
		}
		return heights[name]
	}
	for _, primer := range rig.Primers {
		levels = max(levels, height(link(primer)))
	}
	return levels
}
