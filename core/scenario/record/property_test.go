package record_test

import (
	"context"
	"flag"
	"os"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/rigdeck/rigdeck/core/internal/machine"
	"github.com/rigdeck/rigdeck/core/internal/playback"
	"github.com/rigdeck/rigdeck/core/internal/sim"
	"github.com/rigdeck/rigdeck/core/scenario"
	"github.com/rigdeck/rigdeck/core/scenario/randomrig"
	"github.com/rigdeck/rigdeck/core/session"
	"github.com/rigdeck/rigdeck/core/session/journal"
	"github.com/rigdeck/rigdeck/core/session/view"
	"github.com/rigdeck/rigdeck/persist"
)

func TestMain(m *testing.M) {
	// The command line is parsed later, and wins.
	_, _, _ = flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "300"), flag.Set("rapid.nofailfile", "true")
	os.Exit(m.Run())
}

// operator works on a session by hand, and may fork it.
type operator struct {
	t       *rapid.T
	options playback.Options
	player  *playback.Player
}

func (o *operator) chance(label string, n int) bool {
	return rapid.IntRange(1, n).Draw(o.t, label) == n
}

// beat lets a few things happen, so that the next act can fall within an instant.
func (o *operator) beat(until time.Duration) {
	for range rapid.IntRange(0, 12).Draw(o.t, "beats") {
		_, err := o.player.Advance(context.Background(), until)
		must(o.t, err)
	}
}

func (o *operator) answer(entries []scenario.Entry) {
	for _, l := range o.player.State().Loops {
		if l.Stage == view.CallingModel {
			// The call may have timed out by the time that the answer comes.
			_ = o.player.Answer(context.Background(), l.ID, rapid.SampledFrom(entries).Draw(o.t, "answer"))
			return
		}
	}
}

func (o *operator) fork() {
	ctx := context.Background()
	branch := session.Branch{From: o.player.ID(), At: max(1, o.player.State().Seq-journal.Seq(rapid.IntRange(0, 20).Draw(o.t, "back")))}
	if o.chance("other limits", 2) {
		branch.Limits = journal.Limits{Quota: rapid.IntRange(1, 5).Draw(o.t, "quota"), Parallel: rapid.IntRange(1, 3).Draw(o.t, "parallel")}
	}
	must(o.t, o.player.Close())
	id, _, err := session.Fork(ctx, o.options.Store, branch)
	must(o.t, err)
	o.player, err = playback.Resume(ctx, playback.Resumption{ID: id, Reopen: true}, o.options)
	must(o.t, err)
}

func TestSessionsOperatedByHandReplayAlike(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		ctx, s := context.Background(), randomrig.Scenario(t)
		o := &operator{t: t, options: playback.Options{Store: persist.Memory(), Sim: sim.Config{ByHand: true}}}
		steps, answers := s.Steps, s.Script["a"]
		if s.Steps = nil; o.chance("unscripted", 3) {
			delete(s.Script, "a")
		}
		var err error
		o.player, err = playback.Start(ctx, s, o.options)
		must(t, err)
		for _, step := range steps {
			_, err := o.player.Act(ctx, step)
			must(t, err)
			o.beat(o.player.Now() + step.Duration)
			if o.chance("answer", 3) {
				o.answer(answers)
			}
			if o.chance("fork", 8) {
				o.fork()
			}
		}
		events := journalOf(t, o.options.Store, o.player.ID())
		requireReplay(t, events)
		// A journal can end after any decision.
		requireReplay(t, events[:rapid.IntRange(1, len(events)).Draw(t, "cut")])
	})
}

func TestScriptedRunsWithCrashesAndAnyOrderReplayAlike(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		ctx, s := context.Background(), randomrig.Scenario(t)
		for _, seq := range rapid.SliceOfN(rapid.IntRange(2, 90), 0, 4).Draw(t, "crashes") {
			s.Crashes = append(s.Crashes, journal.Seq(seq))
		}
		vary := func(job machine.Job, timing scenario.Timing) sim.Choice {
			return sim.Choice{After: timing.After.Low, Order: int(job.ID*7%5) - 2}
		}
		options := playback.Options{Store: persist.Memory(), Sim: sim.Config{Vary: vary, Unattended: rapid.Bool().Draw(t, "unattended")}}
		// An error ends a run, so play again until each step expects its own.
		for {
			player, err := playback.Start(ctx, s, options)
			must(t, err)
			must(t, player.Run(ctx))
			played := player.State().Played
			last, step := played[len(played)-1], &s.Steps[len(played)-1]
			if last.Error == "" || step.Expect != nil {
				requireReplay(t, journalOf(t, options.Store, player.ID()))
				return
			}
			step.Expect = []scenario.Expectation{{Key: "error", Value: string(last.Error)}}
		}
	})
}
