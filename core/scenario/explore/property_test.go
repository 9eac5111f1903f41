package explore

import (
	"context"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/rigdeck/rigdeck/core/internal/playback"
	"github.com/rigdeck/rigdeck/core/scenario"
	"github.com/rigdeck/rigdeck/core/scenario/randomrig"
)

// varying draws a scenario that lets much vary, and whose ordinary run passes.
func varying(t *rapid.T) *scenario.Scenario {
	s := randomrig.Scenario(t)
	loosen := func(timing *scenario.Timing) {
		timing.After.High = timing.After.Low + time.Duration(rapid.IntRange(0, 3).Draw(t, "range"))*time.Second
		timing.Flaky = rapid.IntRange(0, 4).Draw(t, "flaky") == 4
	}
	for _, l := range s.Rig.Loops {
		for i := range s.Script[string(l.Name)] {
			entry := &s.Script[string(l.Name)][i]
			loosen(&entry.Timing)
			entry.Repeat = rapid.IntRange(0, 2).Draw(t, "repeat")
			for j := range entry.Calls {
				if entry.Calls[j].Times = rapid.IntRange(0, 2).Draw(t, "times"); entry.Calls[j].Request == nil {
					loosen(&entry.Calls[j].Timing)
				}
			}
		}
	}
	s.Restarts = rapid.IntRange(0, 2).Draw(t, "restarts")
	for {
		ordinary := (&explorer{plan: must(playback.Prepare(s))(t)}).trace(context.Background(), nil)
		if ordinary.fault == nil || ordinary.fault.kind != Expectation {
			return s
		}
		played := ordinary.player.State().Played
		s.Steps[len(played)-1].Expect = []scenario.Expectation{{Key: "error", Value: string(played[len(played)-1].Error)}}
	}
}

func TestRandomScenariosBreakNoRuleAndTheirFindingsAreMinimalAndSaved(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		ctx := context.Background()
		result := must(Search(ctx, varying(t), Options{Runs: 40, Workers: 1}))(t)
		switch f := result.Finding; {
		case f == nil:
			return
		case f.Kind == Rule:
			t.Fatalf("%s", result.Text())
		case f.Kind == Stall:
			runSaved(t, f)
		default:
			requireSavedFailsAlike(t, f)
		}
		shrunk := result.Finding.run
		for i := range shrunk.departures {
			if shrunk.fault.same(shrunk.trace(ctx, slices.Delete(slices.Clone(shrunk.departures), i, i+1)).fault) {
				t.Fatalf("departure %d is not needed:\n%s", i+1, result.Text())
			}
		}
	})
}
