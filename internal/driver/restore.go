package driver

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"time"

	"github.com/rigdeck/rigdeck/core/identity"
	"github.com/rigdeck/rigdeck/core/session/journal"
	"github.com/rigdeck/rigdeck/internal/machine"
)

// Load folds a saved session's journal. visit, if not nil, sees each event once
// it has been applied.
func Load(ctx context.Context, store journal.Store, id identity.SessionID, visit func(journal.Event)) (*machine.State, error) {
	return fold(journal.Read(ctx, store, id, 1), func(event journal.Event) bool {
		if visit != nil {
			visit(event)
		}
		return true
	})
}

func fold(events iter.Seq2[journal.Event, error], more func(journal.Event) bool) (*machine.State, error) {
	state := new(machine.State)
	for event, err := range events {
		if err != nil {
			return nil, storeFailed("read the journal", err)
		}
		if err := state.Apply(event); err != nil {
			return nil, err
		}
		if !more(event) {
			break
		}
	}
	if state.Seq == 0 {
		return nil, journal.Damaged(1, errors.New("it has no events"))
	}
	return state, nil
}

// Verify refuses a journal whose events each follow from the last, but which ends
// in a state that no input leaves.
func Verify(state *machine.State) error {
	if broken := state.Audit(); broken != nil {
		return journal.Damaged(state.Seq, broken)
	}
	return nil
}

// Open takes over a saved session, and loads and verifies its journal. It writes
// and starts nothing: Restore or Continue comes next. config.World may wait for
// SetWorld, since which world suits a session depends on its journal.
func Open(ctx context.Context, config Config, id identity.SessionID, visit func(journal.Event)) (*Driver, error) {
	writer, err := config.Store.Open(ctx, id)
	if err != nil {
		return nil, storeFailed("open the session", err)
	}
	state, err := Load(ctx, config.Store, id, visit)
	if err == nil {
		err = Verify(state)
	}
	if err != nil {
		_ = writer.Close() // nothing was written, and err says more
		return nil, err
	}
	return &Driver{config: config, id: id, machine: machine.New(state), writer: writer}, nil
}

// SetWorld gives a session that was just opened its world.
func (d *Driver) SetWorld(world World) { d.config.World = world }

// Restore carries on a session whose jobs were lost. It sets how.Epoch.
func (d *Driver) Restore(how machine.Restoration) error { return d.restore(how, 0) }

func (d *Driver) restore(how machine.Restoration, down time.Duration) error {
	how.Epoch = d.config.World.Attach(d.State(), down)
	var refused error
	if err := d.Do(func(m *machine.Machine) { refused = m.Restore(how) }); err != nil {
		return err
	}
	return refused
}

// Continue carries on a session on a virtual clock as if it had never stopped.
func (d *Driver) Continue() error {
	d.config.World.Attach(d.State(), 0)
	return d.Do((*machine.Machine).Continue)
}

// Crash throws away the state and every job, and after the session has been down
// for that long, restores it from what the store gives back.
func (d *Driver) Crash(ctx context.Context, how machine.Restoration, down time.Duration) error {
	if err := d.Flush(); err != nil {
		return err
	}
	d.config.World.Attach(d.State(), 0)
	// A restart that has begun is finished, so that ctx cannot leave it half done.
	state, err := Load(context.WithoutCancel(ctx), d.config.Store, d.id, nil)
	if err != nil {
		d.err = err
		return err
	}
	d.machine = machine.New(state)
	return d.restore(how, down)
}

// Branch says where a fork leaves its session, and how it differs.
type Branch struct {
	From identity.SessionID
	// At is the last event to keep, or zero for all. The rest of the decision that
	// it is part of is kept too, since a session cannot go on from half of one.
	At journal.Seq
	// Limits holds the limits to change; its zero fields stay as they were.
	Limits journal.Limits
}

// Fork saves the first part of a journal as a new session, all or nothing, and
// returns its id and the position of the last event kept. It reads no further
// than that, so it also rescues the sound part of a damaged journal.
func Fork(ctx context.Context, store journal.Store, branch Branch) (identity.SessionID, journal.Seq, error) {
	var events []journal.Event
	state, err := fold(journal.Read(ctx, store, branch.From, 1), func(event journal.Event) bool {
		events = append(events, event)
		return branch.At == 0 || event.Seq < branch.At || !event.Final
	})
	if err != nil {
		return "", 0, err
	}
	kept := state.Seq
	if branch.At < 0 || branch.At > kept {
		return "", 0, &journal.SessionError{
			Kind: journal.SessionInvalidRequest, Detail: fmt.Sprintf("session %s has events 1 to %d, not %d", branch.From, kept, branch.At),
		}
	}
	m := machine.New(state)
	if refusal := m.Fork(branch.From, branch.Limits); refusal != nil {
		return "", 0, refusal
	}
	header := journal.Header{ID: identity.NewSessionID(), Title: state.Title}
	writer, err := create(ctx, store, header, append(events, m.Take().Events...))
	if err != nil {
		return "", 0, err
	}
	return header.ID, kept, storeFailed("close the journal", writer.Close())
}
