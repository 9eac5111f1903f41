// Package tui is the workbench: it shows a session, and sends it what the user
// asks for. It decides nothing.
package tui

import (
	"context"
	"time"

	"github.com/rigdeck/rigdeck/core/identity"
	"github.com/rigdeck/rigdeck/core/rig"
	"github.com/rigdeck/rigdeck/core/scenario"
	"github.com/rigdeck/rigdeck/core/scenario/play"
	"github.com/rigdeck/rigdeck/persist"
)

// Config says what the workbench opens, and with what.
type Config struct {
	Store persist.Store
	// Saved is false if Store keeps nothing once the process ends.
	Saved bool

	// At most one of File, Resume and Watch is set. With none, home opens.
	File   string
	Resume *play.Resumption
	Watch  identity.SessionID

	// Live, if set, binds a scenario's rig to real models and tools. It must apply the
	// options, by which approvals and provisional text reach the screen.
	Live func(context.Context, *scenario.Scenario, Consent, ...rig.Option) (*rig.Rig, error)
	// Grace is how long a live session's work may go on when the user quits.
	Grace time.Duration
	// Left, if set, is told of the saved session that was open, once the screen is
	// restored.
	Left func(id identity.SessionID, live bool)
}

// Consent shows the commands of MCP servers, and blocks until the user has said whether
// they may start.
type Consent func(ctx context.Context, servers []string) bool
