package rig

import (
	"cmp"
	"context"

	"github.com/rigdeck/rigdeck/core/identity"
	"github.com/rigdeck/rigdeck/core/session"
	"github.com/rigdeck/rigdeck/core/session/journal"
	"github.com/rigdeck/rigdeck/internal/driver"
	"github.com/rigdeck/rigdeck/internal/live"
	"github.com/rigdeck/rigdeck/internal/machine"
)

// NewSession starts the tool servers, makes a session in the store and starts
// its primers. ctx bounds only this call, though models and tools see its
// values. The session runs until Shutdown.
func (r *Rig) NewSession(ctx context.Context) (*session.Session, error) {
	return r.launch(func(config driver.Config, world *live.World, described *journal.Rig) (*driver.Driver, error) {
		if err := world.Open(ctx); err != nil {
			return nil, err
		}
		return driver.Create(ctx, config, journal.SessionStarted{Title: cmp.Or(r.title, string(r.primers[0])), Rig: described})
	})
}

// RestoreSession carries on a stored session, after a crash or a shutdown. It
// fails with SessionRigChanged if the rig's fingerprint is not the session's.
// Limits, instructions and models may differ; all that was used stays used.
func (r *Rig) RestoreSession(ctx context.Context, id identity.SessionID) (*session.Session, error) {
	return r.launch(func(config driver.Config, world *live.World, described *journal.Rig) (*driver.Driver, error) {
		d, err := driver.Open(ctx, config, id, nil)
		if err != nil {
			return nil, err
		}
		if err = d.State().CheckRig(described); err == nil {
			err = world.Open(ctx)
		}
		if err == nil {
			err = d.Restore(machine.Restoration{Rig: described})
		}
		if err != nil {
			_ = d.Close() // err says more
			return nil, err
		}
		return d, nil
	})
}

func (r *Rig) launch(open func(driver.Config, *live.World, *journal.Rig) (*driver.Driver, error)) (*session.Session, error) {
	if r.store == nil {
		return nil, &DefinitionError{Kind: DefinitionInvalidStore, Detail: "the rig has no store; use WithSessionStore"}
	}
	described := r.Describe()
	world := live.New(live.Config{
		Rig: described, Definitions: r.loops, Approver: r.approver, ManualApprovals: r.manualApprovals, Progress: r.progress,
	})
	return session.Launch(r.store, world, func(config driver.Config) (*driver.Driver, error) {
		return open(config, world, described)
	})
}
