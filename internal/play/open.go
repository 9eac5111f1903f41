// Package play runs scenarios: it takes their steps through the driver, on the
// virtual clock or live, and judges their expectations. Its place in a scenario
// is in the journal, so a run that was killed goes on at its step.
package play

import (
	"context"
	"errors"
	"slices"

	"github.com/rigdeck/rigdeck/core/identity"
	"github.com/rigdeck/rigdeck/core/session/journal"
	"github.com/rigdeck/rigdeck/internal/driver"
	"github.com/rigdeck/rigdeck/internal/live"
	"github.com/rigdeck/rigdeck/internal/machine"
	"github.com/rigdeck/rigdeck/internal/scenario"
	"github.com/rigdeck/rigdeck/internal/sim"
)

// Options say where and how a scenario runs.
type Options struct {
	Store journal.Store
	// OnCommit, if set, is given events once they are durable. It must copy the
	// slice to keep it.
	OnCommit func([]journal.Event)
	// Batch lets a virtual run put thousands of events in one commit. The player's
	// State is then ahead of the journal until the run ends.
	Batch bool
	// Sim changes a virtual run.
	Sim sim.Config
	// Live, if set, makes the run live. It returns a world that is open, and that
	// the player closes. What it notes in the scenario is saved with the session.
	Live func(context.Context, *scenario.Scenario) (*live.World, error)
}

const batchEvents = 4096

// Plan is a scenario made ready to run, any number of times at once.
type Plan struct {
	Scenario *scenario.Scenario
	Rig      *journal.Rig
	Script   *sim.Script
	source   []byte
	crashes  []journal.Seq
}

// Prepare readies a scenario, which must not change afterwards.
func Prepare(s *scenario.Scenario) (*Plan, error) {
	defined, err := s.Rig.Define(scenario.Offline{})
	if err != nil {
		return nil, err
	}
	plan := &Plan{Scenario: s, Rig: defined.Describe(), Script: sim.Compile(s.Script), source: s.Source()}
	return plan.WithCrashes(s.Crashes), nil
}

// WithCrashes returns the plan with other crashes than its scenario's.
func (p *Plan) WithCrashes(crashes []journal.Seq) *Plan {
	changed := *p
	changed.crashes = slices.Sorted(slices.Values(crashes))
	return &changed
}

// Start makes a session that stands before the scenario's first step.
func (p *Plan) Start(ctx context.Context, options Options) (*Player, error) {
	player := &Player{plan: p}
	world, err := player.openWorld(ctx, options)
	if err != nil {
		return nil, err
	}
	config := options.driverConfig()
	config.World = world
	start := journal.SessionStarted{Title: p.Scenario.Name, Rig: p.Rig, Source: p.source}
	if player.live != nil {
		start.Rig, start.Source = player.live.Rig(), p.Scenario.Source()
	}
	if player.driver, err = driver.Create(ctx, config, start); err != nil {
		return nil, errors.Join(err, player.closeWorld())
	}
	return player, nil
}

// Start prepares a scenario and starts it.
func Start(ctx context.Context, s *scenario.Scenario, options Options) (*Player, error) {
	plan, err := Prepare(s)
	if err != nil {
		return nil, err
	}
	return plan.Start(ctx, options)
}

func (o Options) driverConfig() driver.Config {
	config := driver.Config{Store: o.Store, OnCommit: o.OnCommit}
	if o.Batch && o.Live == nil {
		config.Lag = batchEvents
	}
	return config
}

func (p *Player) openWorld(ctx context.Context, options Options) (driver.World, error) {
	if options.Live == nil {
		options.Sim.Unattended = options.Sim.Unattended || p.plan.Scenario.Prompted
		p.sim = sim.New(p.plan.Script, options.Sim)
		return p.sim, nil
	}
	var err error
	p.live, err = options.Live(ctx, p.plan.Scenario)
	return p.live, err
}

// Why a saved session cannot go on as asked.
var (
	ErrNeedsLive = errors.New("the session ran on real models and tools; give --live to go on with them")
	ErrNoSource  = errors.New("a Go program made the session, so only that program, or a rig file given with --rig, has its models and tools")
)

// Resumption says how a saved session goes on.
type Resumption struct {
	ID identity.SessionID
	// Past, if set, is given each event that the journal already holds.
	Past func(journal.Event)
	// Rig, if set, takes the place of the session's rig, and must have its
	// fingerprint.
	Rig *scenario.Rig
	// Limits holds limits to change; its zero fields stay as they are.
	Limits journal.Limits
	// Reopen restores a session whose run has ended and shut down, so that an
	// operator can go on by hand. Without it, such a session is left untouched.
	Reopen bool
}

// Resume takes over a saved session. On the virtual clock nothing real was in
// flight, so the run goes on exactly as if it had not stopped. A live one is
// restored.
func Resume(ctx context.Context, how Resumption, options Options) (*Player, error) {
	d, err := driver.Open(ctx, options.driverConfig(), how.ID, how.Past)
	if err != nil {
		return nil, err
	}
	player := &Player{driver: d}
	if err := player.resume(ctx, how, options); err != nil {
		return nil, errors.Join(err, player.Close())
	}
	return player, nil
}

func (p *Player) resume(ctx context.Context, how Resumption, options Options) error {
	state := p.State()
	if err := p.replan(how); err != nil {
		return err
	}
	p.followsUp = p.Prompted() && p.Ended() && !state.Idle()
	changed := how.Rig != nil || how.Limits != journal.Limits{}
	finished := state.Phase == machine.Closed && state.Verdict != nil
	switch {
	case finished && !how.Reopen && !changed:
		options.Live = nil
	case state.Live && options.Live == nil:
		return ErrNeedsLive
	}
	world, err := p.openWorld(ctx, options)
	if err != nil {
		return err
	}
	p.driver.SetWorld(world)
	rig := p.plan.Rig
	if p.live != nil {
		rig = p.live.Rig()
	}
	if p.live != nil || how.Rig != nil || finished && (how.Reopen || changed) {
		return p.driver.Restore(machine.Restoration{Rig: rig, CallersWait: state.Verdict == nil && len(state.Played) > 0})
	}
	if err := p.driver.Continue(); err != nil || !changed {
		return err
	}
	return p.driver.Do(func(m *machine.Machine) { _ = m.SetLimits(how.Limits) }) // replan has checked them
}

// replan rebuilds the plan from the journal, under the limits now in force.
func (p *Player) replan(how Resumption) error {
	state := p.State()
	s, err := Stored(state)
	if errors.Is(err, ErrNoSource) && how.Rig != nil {
		s, err = &scenario.Scenario{Name: state.Title, RigOnly: true}, nil
	}
	if err != nil {
		return err
	}
	if s.Rig.Limits = state.Limits(); how.Rig != nil {
		s.Rig, s.RigPath = *how.Rig, ""
	}
	s.Rig.Limits = how.Limits.Over(s.Rig.Limits)
	if p.plan, err = Prepare(s); err != nil {
		return err
	}
	return state.CheckRig(p.plan.Rig)
}

// Stored returns the scenario that a session's journal holds, or ErrNoSource.
func Stored(state *machine.State) (*scenario.Scenario, error) {
	if len(state.Source) == 0 {
		return nil, ErrNoSource
	}
	return scenario.FromSource(state.Source)
}
