package analysis_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/rigdeck/rigdeck/core/identity"
	"github.com/rigdeck/rigdeck/core/internal/playback"
	"github.com/rigdeck/rigdeck/core/loop"
	"github.com/rigdeck/rigdeck/core/rig/analysis"
	"github.com/rigdeck/rigdeck/core/scenario"
	"github.com/rigdeck/rigdeck/core/session/journal"
	"github.com/rigdeck/rigdeck/core/session/view"
	"github.com/rigdeck/rigdeck/persist"
)

// sample is a small random rig with its findings.
type sample struct {
	*rand.Rand
	source   scenario.Rig
	rig      *journal.Rig
	findings analysis.Findings
}

func forRandomRigs(t *testing.T, count uint64, check func(*testing.T, sample)) {
	for seed := range count {
		s := sample{Rand: rand.New(rand.NewPCG(seed, 0))}
		s.source = randomRig(s.Rand)
		s.rig = describe(t, s.source)
		s.findings = analysis.Analyze(s.rig)
		if check(t, s); t.Failed() {
			t.Fatalf("seed %d: %+v", seed, s.source)
		}
	}
}

func pick[T any](r *rand.Rand, items ...T) T { return items[r.IntN(len(items))] }

func randomRig(r *rand.Rand) scenario.Rig {
	someTools := func() []string {
		return slices.DeleteFunc([]string{"read_file", "write_file", "shell", "docs__find"}, func(string) bool { return r.IntN(2) == 0 })
	}
	rig := scenario.Rig{Limits: journal.Limits{
		Depth: 1 + r.IntN(5), Quota: 1 + r.IntN(3), Total: pick(r, 1, 2, 3, 6, 14, 40), Steps: 1 + r.IntN(3), Parallel: 1 + r.IntN(4),
	}}
	size, density := 1+r.IntN(6), pick(r, 0, 0.1, 0.4)
	for i := range size {
		l := scenario.Loop{Settings: loop.Settings{Name: agent(i), Managed: r.IntN(2) == 0, Authority: loop.Authority{}}, Tools: someTools()}
		for _, capability := range []loop.Capability{"read", "write", "exec", "docs"} {
			if permission := pick(r, "", "", "", loop.Allow, loop.Allow, loop.Allow, loop.Ask, loop.Deny); permission != "" {
				l.Authority[capability] = permission
			}
		}
		if r.IntN(3) == 0 {
			l.Modes = []scenario.Mode{{Name: "other", Tools: someTools()}}
		}
		for j := range size {
			if r.Float64() < density {
				l.Delegates = append(l.Delegates, agent(j))
			}
		}
		if i == 0 || r.IntN(5) == 0 {
			rig.Primers = append(rig.Primers, l.Name)
		} else {
			parent := &rig.Loops[r.IntN(i)]
			parent.Delegates = append(parent.Delegates, l.Name)
		}
		rig.Loops = append(rig.Loops, l)
	}
	return rig
}

func (s sample) definition(name identity.AgentName) *journal.Definition {
	return &s.rig.Loops[slices.IndexFunc(s.rig.Loops, func(d journal.Definition) bool { return d.Name == name })]
}

// figures are a run's loops, levels, and most model calls for one user message.
type figures [3]int64

func (s sample) worst() figures {
	return figures{s.findings.Worst.Loops.Most, s.findings.Worst.Levels.Most, s.findings.Worst.ModelCalls.Most}
}

func (s sample) run(t *testing.T, script map[string][]scenario.Entry, steps []scenario.Step) figures {
	var events []journal.Event
	options := playback.Options{Store: persist.Memory(), OnCommit: func(batch []journal.Event) { events = append(events, batch...) }}
	steps = append(steps, scenario.Step{Op: scenario.OpSettle})
	player, err := playback.Start(t.Context(), &scenario.Scenario{Rig: s.source, Script: script, Steps: steps}, options)
	if err != nil {
		t.Fatal(err)
	}
	defer player.Close() //nolint:errcheck // it is in memory
	if err := player.Run(t.Context()); err != nil {
		t.Fatal(err)
	}
	state := player.State()
	var calls, most int64
	for _, event := range events {
		switch e := event.Body.(type) {
		case *journal.TurnStarted:
			if message := state.Message(e.Message); message != nil && message.From == nil {
				calls = 0
			}
		case *journal.ModelReplied, *journal.ModelFailed:
			calls++
			most = max(most, calls)
		default:
		}
	}
	return figures{int64(len(state.Loops)), int64(state.Deepest), most}
}

func submit(to identity.AgentName, wait bool) scenario.Step {
	return scenario.Step{Op: scenario.OpSubmit, Request: &journal.Request{
		Action: journal.ActionSubmit, By: journal.ByUser, Target: identity.LoopID(to), Text: "go", Wait: wait,
	}}
}

func start(name identity.AgentName, wait bool) scenario.Call {
	return scenario.Call{Request: &journal.Request{Action: journal.ActionStart, Agent: name, Text: "go", Wait: wait}}
}

// tallest returns the one of names that heads the longest chain, up to most levels.
func (s sample) tallest(names []identity.AgentName, most int) (tallest identity.AgentName, height int) {
	for _, name := range names {
		if most == 0 {
			break
		}
		if _, below := s.tallest(s.definition(name).Delegates, most-1); below >= height {
			tallest, height = name, below+1
		}
	}
	return tallest, height
}

// greedyScript spends the session's children depth first, on the tallest
// delegates, and then has every loop call its model until it may not.
func (s sample) greedyScript() map[string][]scenario.Entry {
	limits, script := s.rig.Limits, map[string][]scenario.Entry{}
	left := limits.Total
	var grow func(id identity.LoopID, name identity.AgentName, level int)
	grow = func(id identity.LoopID, name identity.AgentName, level int) {
		more := scenario.Entry{Calls: []scenario.Call{{Tool: "missing"}}, Repeat: limits.Steps + 1}
		first := scenario.Entry{Calls: slices.Clone(more.Calls), Timing: scenario.Timing{After: scenario.Range{Low: time.Second}}}
		child, height := s.tallest(s.definition(name).Delegates, limits.Depth-level)
		for nth := 1; height > 0 && nth <= limits.Quota && left > 0; nth++ {
			left--
			first.Calls = append(first.Calls, start(child, true))
			grow(id.Child(child, nth), child, level+1)
		}
		script[string(id)] = []scenario.Entry{first, more}
	}
	first, _ := s.tallest(s.rig.Primers, limits.Depth)
	grow(identity.LoopID(first), first, 1)
	for _, primer := range s.rig.Primers {
		if primer != first {
			grow(identity.LoopID(primer), primer, 1)
		}
	}
	return script
}

func TestAGreedyScriptReachesTheWorstCase(t *testing.T) {
	forRandomRigs(t, 400, func(t *testing.T, s sample) {
		var steps []scenario.Step
		for _, primer := range s.rig.Primers {
			steps = append(steps, submit(primer, false))
		}
		if got := s.run(t, s.greedyScript(), steps); got != s.worst() {
			t.Errorf("the run gave %v, and the worst case is %v", got, s.worst())
		}
	})
}

func (s sample) randomEntry(d journal.Definition) scenario.Entry {
	entry := scenario.Entry{Say: "ok", Timing: scenario.Timing{After: scenario.Range{Low: time.Duration(s.IntN(3)) * time.Second}}}
	for _, delegate := range append(slices.Clone(d.Delegates), pick(s.Rand, s.rig.Loops...).Name) {
		call := start(delegate, !d.Managed || s.IntN(2) == 0)
		call.Times = 1 + s.IntN(4)
		send := &journal.Request{Action: journal.ActionSend, Target: identity.LoopID(delegate + ".1"), Text: "more"}
		entry.Calls = append(entry.Calls, pick(s.Rand, nil, []scenario.Call{call}, []scenario.Call{call, {Request: send}})...)
	}
	return entry
}

func TestNoRunExceedsTheWorstCase(t *testing.T) {
	forRandomRigs(t, 400, func(t *testing.T, s sample) {
		script := map[string][]scenario.Entry{}
		for _, d := range s.rig.Loops {
			for range 8 {
				script[string(d.Name)] = append(script[string(d.Name)], s.randomEntry(d))
			}
		}
		var steps []scenario.Step
		for range 4 {
			steps = append(steps, submit(pick(s.Rand, s.rig.Primers...), false),
				scenario.Step{Op: scenario.OpAdvance, Duration: time.Duration(1+s.IntN(4)) * time.Second})
		}
		got := s.run(t, script, steps)
		for i, most := range s.worst() {
			if got[i] > most {
				t.Errorf("the run gave %v, and the worst case is %v", got, s.worst())
			}
		}
	})
}

// ending is the end of one path.
type ending struct {
	loop *view.Loop
	path []identity.AgentName
}

// everyPath returns all the paths that the limits allow, the shortest first.
func (s sample) everyPath() (all []ending) {
	for _, primer := range s.rig.Primers {
		all = append(all, ending{view.Imagine(nil, s.definition(primer)), []identity.AgentName{primer}})
	}
	for i := 0; i < len(all) && len(all[i].path) < s.rig.Limits.Depth && len(all[i].path) <= s.rig.Limits.Total; i++ {
		for _, delegate := range all[i].loop.Agent.Delegates {
			all = append(all, ending{view.Imagine(all[i].loop, s.definition(delegate)), append(slices.Clone(all[i].path), delegate)})
		}
	}
	return all
}

func TestReachAgreesWithTryingEveryPath(t *testing.T) {
	forRandomRigs(t, 1500, func(t *testing.T, s sample) {
		paths := s.everyPath()
		got, want := map[string]string{}, map[string]string{}
		for _, u := range s.findings.Unusable {
			got[fmt.Sprint(u.Agent, "/", u.Mode, u.Tools)] = "never"
		}
		for _, r := range s.findings.Reach {
			got[fmt.Sprint(r.Agent, "/", r.Mode, r.Tools)] = fmt.Sprint(r.Permission, len(r.Path))
			i := slices.IndexFunc(paths, func(e ending) bool { return slices.Equal(e.path, r.Path) })
			if i < 0 || paths[i].loop.Agent.Name != r.Agent || paths[i].loop.Authority(r.Capability).Permission != r.Permission {
				t.Errorf("the path does not bear out %+v", r)
			}
		}
		for _, d := range s.rig.Loops {
			for _, mode := range d.Modes {
				for _, tool := range mode.Tools {
					verdict := loosest(paths, d.Name, mode.Name, tool.Capability)
					if tool.Name != loop.SubagentTool && (verdict == "never" || tool.Capability != loop.CapabilityRead) {
						want[fmt.Sprint(d.Name, "/", mode.Name, []string{tool.Name})] = verdict
					}
				}
			}
		}
		equal(t, got, want)
	})
}

func loosest(paths []ending, name identity.AgentName, mode identity.ModeName, capability loop.Capability) string {
	best, verdict := loop.Deny, "never"
	for _, e := range paths {
		permission := e.loop.Authority(capability).Permission
		if e.loop.Agent.Name == name && (mode == "" || len(e.path) > 1) && best.StricterThan(permission) {
			best, verdict = permission, fmt.Sprint(permission, len(e.path))
		}
	}
	return verdict
}

func TestBlockedAgreesWithTryingEveryPath(t *testing.T) {
	forRandomRigs(t, 500, func(t *testing.T, s sample) {
		runs, starts := map[identity.AgentName]bool{}, map[identity.AgentName]bool{}
		for _, e := range s.everyPath() {
			if runs[e.loop.Agent.Name] = true; e.loop.Parent != nil {
				starts[e.loop.Parent.Agent.Name] = true
			}
		}
		var got, want []identity.AgentName
		for _, blocked := range s.findings.Blocked {
			got = append(got, blocked.Agent)
		}
		for _, d := range s.rig.Loops {
			if runs[d.Name] && !starts[d.Name] && len(d.Delegates) > 0 {
				want = append(want, d.Name)
			}
		}
		equal(t, got, want)
	})
}

func (s sample) leads(from, to identity.AgentName, within int) bool {
	return within > 0 && slices.ContainsFunc(s.definition(from).Delegates, func(next identity.AgentName) bool {
		return next == to || s.leads(next, to, within-1)
	})
}

func TestACycleHoldsAllThatLeadToOneAnother(t *testing.T) {
	forRandomRigs(t, 500, func(t *testing.T, s sample) {
		var want [][]identity.AgentName
		for _, a := range s.rig.Loops {
			var cycle []identity.AgentName
			for _, b := range s.rig.Loops {
				if s.leads(a.Name, b.Name, len(s.rig.Loops)) && s.leads(b.Name, a.Name, len(s.rig.Loops)) {
					cycle = append(cycle, b.Name)
				}
			}
			if len(cycle) > 0 && cycle[0] == a.Name {
				want = append(want, cycle)
			}
		}
		equal(t, s.findings.Cycles, want)
	})
}
