// Package persist keeps sessions: on disk in Badger, or in memory.
package persist

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/rigdeck/rigdeck/core/identity"
	"github.com/rigdeck/rigdeck/core/session/journal"
)

// Store is a session store that can also list and remove its sessions.
type Store interface {
	journal.Store
	// List returns every session, newest first, without reading any journal.
	List(ctx context.Context) ([]Info, error)
	// Remove deletes a session. It fails with SessionInUse if that is running.
	Remove(ctx context.Context, id identity.SessionID) error
	// Close frees what the store holds. Shut its sessions down first.
	Close() error
}

// Info is what a store knows of a session without reading its journal.
type Info struct {
	ID      identity.SessionID `json:"id"`
	Title   string             `json:"title"`
	Created time.Time          `json:"created"`
	Updated time.Time          `json:"updated"`
	// Events may lag behind a session that is running, or that crashed.
	Events  journal.Seq `json:"events"`
	Running bool        `json:"running"`
	// Standing is zero for a session that was last written in format 1, unless that crashed.
	journal.Standing
	// PID is the process that runs the session, if one does.
	PID int `json:"pid,omitempty"`
	// Problem says why the session may not open. It hides no other session.
	Problem string `json:"problem,omitempty"`
}

func newestFirst(a, b Info) int { return cmp.Or(b.Created.Compare(a.Created), cmp.Compare(a.ID, b.ID)) }

var errClosed = errors.New("the journal is closed")

func exists(id identity.SessionID) error { return fmt.Errorf("session %s exists already", id) }

func notFound(id identity.SessionID) error {
	return &journal.SessionError{Kind: journal.SessionNotFound, Detail: fmt.Sprintf("there is no session %q", id)}
}

func inUse(id identity.SessionID, pid int) error {
	return &journal.SessionError{Kind: journal.SessionInUse, Detail: fmt.Sprintf("session %s is running in process %d", id, pid)}
}
