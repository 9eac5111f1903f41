package play

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/rigdeck/rigdeck/core/identity"
	"github.com/rigdeck/rigdeck/core/session/journal"
	"github.com/rigdeck/rigdeck/core/session/report"
	"github.com/rigdeck/rigdeck/internal/driver"
	"github.com/rigdeck/rigdeck/internal/live"
	"github.com/rigdeck/rigdeck/internal/machine"
	"github.com/rigdeck/rigdeck/internal/scenario"
	"github.com/rigdeck/rigdeck/internal/sim"
)

// Player is one session of a scenario. It is for one goroutine at a time.
type Player struct {
	plan   *Plan
	driver *driver.Driver
	// One of these is set.
	sim  *sim.World
	live *live.World
}

// ID returns the session's id.
func (p *Player) ID() identity.SessionID { return p.driver.ID() }

// Plan returns what is being played.
func (p *Player) Plan() *Plan { return p.plan }

// State returns the session's state. A restart replaces it.
func (p *Player) State() *machine.State { return p.driver.State() }

// Live returns the real world of a live run, and nil on the virtual clock.
func (p *Player) Live() *live.World { return p.live }

// Now returns the session's time, which can be later than its last event's.
func (p *Player) Now() time.Duration { return p.driver.World().Now() }

// Busy reports whether any work will end without an operator's help.
func (p *Player) Busy() bool { return p.driver.World().Busy() }

// Ended reports whether the scenario has no more steps to play.
func (p *Player) Ended() bool { return p.State().Verdict != nil }

// Report returns the session's report.
func (p *Player) Report() report.Report { return p.State().Report() }

// Run plays the scenario to its end, which is durable when Run returns. A session
// that was operated by hand goes on until nothing more is scheduled. If ctx ends
// first, the session is left where it is.
func (p *Player) Run(ctx context.Context) error {
	for !p.Ended() || p.byHand() && p.Busy() {
		if _, err := p.Beat(ctx, machine.Forever); err != nil {
			return err
		}
	}
	return p.driver.Flush()
}

// Flush commits the events that Options.Batch has let wait.
func (p *Player) Flush() error { return p.driver.Flush() }

// Unflushed returns those of them that come after a position. They are not to be shown.
func (p *Player) Unflushed(after journal.Seq) []journal.Event {
	waiting := p.driver.Unwritten()
	return waiting[max(0, len(waiting)-int(p.State().Seq-after)):]
}

// byHand reports whether a run that has ended has work that was not its steps'.
func (p *Player) byHand() bool {
	state := p.State()
	return state.Verdict.TakenOver || state.Seq > state.Verdict.Seq || len(state.Played) == 0
}

// Beat does the next one thing: a step begins or ends, the world gives an input,
// or the run ends. After the run's end only the world has things to do. Beat does
// not let the clock pass until, and reports whether anything happened. In a live
// run it blocks until something does, or until ctx ends.
func (p *Player) Beat(ctx context.Context, until time.Duration) (bool, error) {
	if err := ctx.Err(); err != nil {
		return false, err
	}
	state := p.State()
	current := state.CurrentStep()
	switch {
	case p.Ended():
		return p.workIfBusy(ctx, until)
	case p.overrun() != "":
		return true, p.driver.Do(p.endRunaway)
	case p.crashDue():
		return true, p.driver.Crash(ctx, machine.Restoration{CallersWait: true}, 0)
	case current != nil:
		return p.carryOn(ctx, until, p.step(), current)
	}
	// All that is due at this instant runs before the next step.
	if happened, err := p.driver.Await(ctx, p.Now()); happened || err != nil {
		return happened, err
	}
	if played := len(state.Played); played > 0 && len(state.Played[played-1].Failures) > 0 {
		return true, p.endRun(fmt.Sprintf("step %d failed", played))
	} else if played >= len(p.plan.Scenario.Steps) {
		return true, p.endRun(p.promptFailure())
	}
	return true, p.driver.Do(p.begin)
}

func (p *Player) workIfBusy(ctx context.Context, until time.Duration) (bool, error) {
	if !p.Busy() {
		return false, p.driver.Err()
	}
	return p.driver.Await(ctx, until)
}

// step returns the step that began last.
func (p *Player) step() *scenario.Step { return &p.plan.Scenario.Steps[len(p.State().Played)-1] }

// crashDue reports whether the journal has reached a pinned crash. A shutdown and
// a restart are steps that a crash would undo, so they run through.
func (p *Player) crashDue() bool {
	state := p.State()
	next, _ := slices.BinarySearch(p.plan.crashes, state.Restored+1)
	return next < len(p.plan.crashes) && p.plan.crashes[next] <= state.Seq && state.Phase == machine.Open &&
		(state.CurrentStep() == nil || p.step().Op != scenario.OpRestart)
}

func (p *Player) endRun(failure string) error {
	return p.driver.Do(func(m *machine.Machine) { m.EndRun(journal.RunEnded{Failure: failure}) })
}

// promptFailure says why a run of --prompt has failed, if it has.
func (p *Player) promptFailure() string {
	if !p.plan.Scenario.Prompted {
		return ""
	}
	last, replied := p.LastReply()
	switch {
	case !p.State().Idle() || !replied:
		return "the session is stalled: it has work that nothing will finish"
	case last.Response == journal.ResponseFailed:
		return fmt.Sprintf("the last turn of %s failed: %s", last.Loop, last.Cause)
	case last.Response != journal.ResponseCompleted:
		return fmt.Sprintf("the last turn of %s was %s", last.Loop, last.Response)
	}
	return ""
}

// LastReply returns the end of a primer's last turn, if there has been one.
func (p *Player) LastReply() (report.Reply, bool) {
	replies := p.State().Replies
	if len(replies) == 0 {
		return report.Reply{}, false
	}
	return replies[len(replies)-1], true
}

// Shutdown gives accepted work the grace to finish, and interrupts what is left
// then, or when ctx ends.
func (p *Player) Shutdown(ctx context.Context, grace time.Duration) error {
	err := p.driver.Do(func(m *machine.Machine) { m.Shutdown(grace) })
	for err == nil && p.State().Phase == machine.Closing {
		if ctx.Err() != nil {
			return p.driver.Do(func(m *machine.Machine) { m.Shutdown(0) })
		}
		_, err = p.driver.Await(ctx, machine.Forever)
	}
	return err
}

// Close lets go of the session. One that was not shut down keeps its work in
// flight, for Resume.
func (p *Player) Close() error { return errors.Join(p.closeWorld(), p.driver.Close()) }

func (p *Player) closeWorld() error {
	if p.live == nil {
		return nil
	}
	return p.live.Close()
}
