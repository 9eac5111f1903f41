package explore

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sebdah/goldie/v2"

	"github.com/rigdeck/rigdeck/core/internal/playback"
)

const slowReviewer, mended = "explore-slow-reviewer.yaml", "explore-slow-reviewer-mended.yaml"

func TestThePlantedFailureShrinksToItsTwoConditionsFromAnySeed(t *testing.T) {
	s := shipped(t, slowReviewer)
	for seed := range uint64(25) {
		f := find(t, s, Options{Seed: seed})
		requireDepartures(t, f,
			"planner/reviewer.1: model call 1 takes 25s (of 6s..26s)", "planner/auditor.1: model call 1 takes 25s (of 1s..26s)")
		requireSavedFailsAlike(t, f)
	}
}

func TestThePlantedFailureIsOneUniformRunInFiveHundred(t *testing.T) {
	const runs = 20_000
	e, failures := &explorer{plan: must(playback.Prepare(shipped(t, slowReviewer)))(t), ordinaryEvents: 1}, 0
	for number := range runs {
		d := e.newDrawer(seedOf(1, number+1))
		d.latency, d.order = latencyStyle{departs: 1}, 0
		if d.play(t.Context(), d.vary); d.fault != nil {
			failures++
		}
	}
	if failures < runs/800 || failures > runs/330 {
		t.Errorf("%d of %d runs fail", failures, runs)
	}
}

func TestTheMendedScenarioIsSummedUp(t *testing.T) {
	goldie.New(t).Assert(t, "mended", []byte(findNothing(t, shipped(t, mended), 2000).Text()))
}

// midRange fails only if two calls each end within 4.5% of their range, in its
// middle: the probe then finds both model slots taken.
const midRange = `
rig:
  primers: [a, b]
  limits: {parallel: 2}
  loops: {a: {delegates: [worker], delegation: managed, tools: [read_file]}, b: {tools: [read_file]}, worker: {}}
script:
  a: [{calls: [{tool: read_file, after: 0s..100s}]}, {say: done, after: 4500ms}]
  b: [{calls: [{tool: read_file, after: 0s..100s}]}, {say: done, after: 4500ms}]
steps:
  - submit: {message: go, to: a, wait: false}
  - submit: {message: go, to: b, wait: false}
  - advance: 47s
  - start: {agent: worker, message: probe, wait: false}
  - check: {message: 3, delivery: delivered}
`

func TestRareConditionsInTheMiddleOfRangesAreFound(t *testing.T) {
	for seed := range uint64(5) {
		f := find(t, parse(t, midRange), Options{Seed: seed})
		requireDepartures(t, f,
			"a: tool call 1 of reply 1 (read_file) takes 42.501s (of 0s..1m40s)", "b: tool call 1 of reply 1 (read_file) takes 42.501s (of 0s..1m40s)")
		requireSavedFailsAlike(t, f)
	}
}

func TestAFailureThatNeedsNineFlakyCallsIsFound(t *testing.T) {
	// The boss answers at once only if every worker fails.
	f := find(t, parse(t, `
rig:
  primers: [boss]
  loops: {boss: {delegates: [worker]}, worker: {}}
script:
  boss: [{calls: [{start: {agent: worker, message: go}, times: 9}]}, {say: done}]
  worker: [{calls: [{tool: none}], flaky: true}, {say: done, after: 2s}]
steps:
  - submit: {message: go, wait: false}
  - check: {message: 1, response: pending}
`), Options{})
	if len(f.Departures) != 9 || f.Departures[8].Change != Flake {
		t.Errorf("got %+v", f.Departures)
	}
	requireSavedFailsAlike(t, f)
}

func TestTheOrderOfSimultaneousWorkVaries(t *testing.T) {
	f := find(t, parse(t, team+`
script:
  boss: [{calls: [{start: {agent: worker, message: go, timeout: 2s}}]}, done]
  worker: [{say: done, after: 2s}]
steps: [submit: go, check: {message: 2, response: timed_out}]
`), Options{})
	requireDepartures(t, f, "boss/worker.1: model call 1 ends ahead of other work due at the same instant")
	requireSavedFailsAlike(t, f)
}

func TestACrashIsFoundAndTheOtherDeparturesGo(t *testing.T) {
	s := parse(t, team+`
explore: {restarts: 3}
script:
  boss:
    - {calls: [{start: {agent: worker, message: go}, times: 3}], after: 1s..5s}
    - {calls: [{tool: write_file, after: 1s..2s}], after: 1s..5s}
  worker: [{say: done, after: 1s..9s, flaky: true}]
steps: [submit: go, check: {tool: 1, outcome: done}]
`)
	for seed := range uint64(20) {
		f := find(t, s, Options{Seed: seed})
		if len(f.Departures) != 1 || f.Departures[0].Change != Crash || !strings.Contains(f.Failures[0], "got unknown") {
			t.Fatalf("seed %d: got %+v", seed, f)
		}
		requireSavedFailsAlike(t, f)
	}
}

func TestACrashDuringAShutdownIsFoundAndTheShutdownGoesOn(t *testing.T) {
	const closing = team + `
explore: {restarts: 2}
script: {boss: [{calls: [{tool: write_file, after: 1s}], after: 1s}]}
steps: [submit: {message: go, wait: false}, shutdown: 5s, {submit: late, expect: {error: SessionClosing}}, check: {tool: 1, outcome: done}]
`
	for seed := range uint64(10) {
		f := find(t, parse(t, closing), Options{Seed: seed})
		if len(f.Departures) != 1 || f.Departures[0].Change != Crash || !strings.Contains(f.Failures[0], "got unknown") {
			t.Fatalf("seed %d: got %+v", seed, f)
		}
		requireSavedFailsAlike(t, f)
	}
}

func TestOneSlowCallIsPreferredToSeveralThatAddUp(t *testing.T) {
	s := parse(t, team+`
script:
  boss: [{calls: [{start: {agent: worker, message: go, timeout: 12s}}]}, done]
  worker: [{calls: [{tool: read_file}], after: 1s..10s, repeat: 3}, done]
steps: [submit: go, check: {message: 2, response: completed}]
`)
	for seed := range uint64(20) {
		f := find(t, s, Options{Seed: seed})
		if len(f.Departures) != 1 {
			t.Fatalf("seed %d: got %+v", seed, f.Departures)
		}
		requireSavedFailsAlike(t, f)
	}
}

func TestAFailureInTheLastMillisecondBeforeATimeoutIsFound(t *testing.T) {
	// Only then does the timeout catch the second model call, and use its entry up.
	f := find(t, parse(t, team+`
script:
  worker: [{calls: [{tool: read_file}], after: 1s..1h}, {say: done, after: 1ms, tokens: 1}, {say: again}]
steps:
  - start: {agent: worker, message: one, timeout: 1234s, wait: false}
  - send: {child: worker.1, message: two}
  - check: {loop: boss/worker.1, tokens: 1}
`), Options{Runs: 200})
	requireDepartures(t, f, "boss/worker.1: model call 1 takes 20m33.999s (of 1s..1h0m0s)")
	requireSavedFailsAlike(t, f)
}

func TestAPrimersDepartureDoesNotReachChildrenOfItsDefinition(t *testing.T) {
	f := find(t, parse(t, team+`
script: {boss: [{say: done, after: 1s..9s}]}
steps:
  - start: {agent: boss, message: go, timeout: 10s}
  - submit: {message: go, wait: false}
  - advance: 5s
  - check: {message: 2, response: completed}
`), Options{})
	requireDepartures(t, f, "boss: model call 1 takes 5.001s (of 1s..9s)")
	if child := f.run.pin().Script["boss/boss.1"]; len(child) != 1 || child[0].After.Low != time.Second {
		t.Errorf("the child's script is %+v", child)
	}
}

func TestAStallIsFoundAndSavedWithACheckThatFails(t *testing.T) {
	// The cancel ends the boss's hanging call, unless the worker is slow: the boss
	// then makes that call only for the user's second message.
	f := find(t, parse(t, team+`
script:
  boss: [{calls: [{start: {agent: worker, message: go}}]}, {hang: true}, done]
  worker: [{say: done, after: 1s..10s}]
steps: [submit: {message: one, wait: false}, advance: 5s, cancel: boss, submit: two]
`), Options{})
	requireDepartures(t, f, "boss/worker.1: model call 1 takes 5.001s (of 1s..10s)")
	if f.Kind != Stall || !strings.Contains(f.Failures[0], "the model call of boss hangs") {
		t.Errorf("got %+v", f)
	}
	if got := runSaved(t, f); got != "step 6 (check): state: wanted idle, got working" {
		t.Errorf("the saved scenario fails with %q", got)
	}
}

func TestWorkThatTheOrdinaryRunLeavesIsNoStall(t *testing.T) {
	for ending, waits := range map[string][]string{
		"{hang: true}":                             {"a model call of worker hangs"},
		"{calls: [{tool: write_file}]}":            {"worker waits for approval of write_file"},
		"{calls: [{tool: read_file, hang: true}]}": {"a call of worker to read_file hangs"},
		"{say: done, after: 1h}":                   nil,
	} {
		result := findNothing(t, parse(t, team+`
explore: {restarts: 1}
script:
  boss: [{calls: [{start: {agent: worker, message: go}, times: 2}], after: 1s..9s}, done]
  worker: [{calls: [{tool: read_file}], after: 1s..9s, flaky: true}, `+ending+`]
steps: [submit: {message: go, wait: false}, advance: 5s]
`), 300)
		if !slices.Equal(result.Summary.Intended, waits) {
			t.Errorf("%s: got %q", ending, result.Summary.Intended)
		}
	}
}

func TestAFailingOrdinaryRunIsTheFinding(t *testing.T) {
	f := find(t, parse(t, team+"steps: [{submit: go, expect: {text: other}}]"), Options{})
	if f.Run != 0 || len(f.Departures) != 0 {
		t.Errorf("got %+v", f)
	}
	requireSavedFailsAlike(t, f)
}

func TestAPanicOfTheMachineIsAFinding(t *testing.T) {
	e := &explorer{plan: must(playback.Prepare(shipped(t, mended)))(t), ordinaryEvents: 1}
	e.plan.Rig.Primers = nil
	f := e.search(t.Context(), Options{Runs: 10}).Finding
	if f == nil || f.Kind != Rule || !strings.HasPrefix(f.Failures[0], "panic: ") {
		t.Errorf("got %+v", f)
	}
}

func TestAResultIsTheSameOnAnyNumberOfCores(t *testing.T) {
	for _, text := range []string{midRange, strings.Replace(midRange, "parallel: 2", "parallel: 3", 1) + "explore: {restarts: 2}"} {
		var results []string
		for _, workers := range []int{1, 2, 7} {
			result := must(Search(t.Context(), parse(t, text), Options{Runs: 1000, Seed: 3, Workers: workers}))(t)
			results = append(results, string(must(json.Marshal(result))(t)))
		}
		if len(slices.Compact(results)) != 1 {
			t.Errorf("got\n%s", strings.Join(results, "\n"))
		}
	}
}

func TestARunsOwnSeedRepeatsItAndOneShardHasIt(t *testing.T) {
	s := parse(t, midRange)
	whole := find(t, s, Options{Seed: 9})
	if alone := find(t, s, Options{Seed: whole.Seed, Runs: 1}); !slices.Equal(alone.Departures, whole.Departures) || alone.Drawn != whole.Drawn {
		t.Errorf("alone it gives %+v, not %+v", alone, whole)
	}
	first := math.MaxInt
	for shard := range 3 {
		first = min(first, find(t, s, Options{Seed: 9, Shard: shard + 1, Shards: 3}).Run)
	}
	if first != whole.Run {
		t.Errorf("the shards first fail in run %d, not %d", first, whole.Run)
	}
}

func TestShardsShareTheRunsOut(t *testing.T) {
	for shard, want := range []int{4, 3, 3} {
		if got := must(Search(t.Context(), shipped(t, mended), Options{Runs: 10, Shard: shard + 1, Shards: 3}))(t).Runs; got != want {
			t.Errorf("shard %d made %d runs, not %d", shard+1, got, want)
		}
	}
}

func TestAnInterruptedSearchIsNoSuccess(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	e := &explorer{plan: must(playback.Prepare(shipped(t, mended)))(t), ordinaryEvents: 1}
	if result := e.search(ctx, Options{For: time.Hour}); result.OK || !result.Interrupted || result.Runs != 0 {
		t.Errorf("got %+v", result)
	}
}

func TestTheExamplesInTheDocsPassInEverySchedule(t *testing.T) {
	for _, page := range []string{"explore.md", "record-and-replay.md"} {
		_, block, _ := strings.Cut(string(must(os.ReadFile("../../../docs/"+page))(t)), "```yaml")
		text, _, _ := strings.Cut(block, "```")
		findNothing(t, parse(t, text), 500)
	}
}

func BenchmarkSearch(b *testing.B) {
	for _, children := range []int{3, 100, 10_000} {
		b.Run(fmt.Sprint(children), func(b *testing.B) {
			s := parse(b, team+fmt.Sprintf(`
script:
  boss: [{calls: [{start: {agent: worker, message: go, timeout: 100h}, times: %d}]}, done]
  worker: [{say: done, after: 1s..9s}]
steps: [submit: go]`, children))
			runs := 200_000 / children
			for b.Loop() {
				must(Search(b.Context(), s, Options{Runs: runs, Workers: 1}))(b)
			}
			b.ReportMetric(float64(b.N*runs*children)/b.Elapsed().Seconds(), "delegations/s")
		})
	}
}
