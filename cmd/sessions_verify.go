package cmd

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/rigdeck/rigdeck/core/identity"
	"github.com/rigdeck/rigdeck/core/session"
	"github.com/rigdeck/rigdeck/core/session/journal"
	"github.com/rigdeck/rigdeck/core/session/trace"
	"github.com/rigdeck/rigdeck/internal/plain"
	"github.com/rigdeck/rigdeck/persist"
)

func (a *app) verifyCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "verify [ID...]",
		Short:             "Check journals for order, checksums and the rules",
		Long:              "Check the journals of the given sessions (default: all). Nothing is repaired.",
		Example:           "  rigdeck sessions verify 3fa9",
		ValidArgsFunction: a.completeSessions,
		RunE: func(command *cobra.Command, args []string) error {
			return a.withStore(func(store persist.Store) error {
				ids, err := resolveAll(command.Context(), store, args)
				if len(args) == 0 {
					ids, err = allSessions(command.Context(), store)
				}
				if err != nil {
					return err
				}
				var faults []error
				for _, id := range ids {
					faults = append(faults, a.verify(command.Context(), store, id))
				}
				return errors.Join(faults...)
			})
		},
	}
}

func (a *app) verify(ctx context.Context, store persist.Store, id identity.SessionID) error {
	sound, err := session.Verify(ctx, store, id)
	switch {
	case err == nil:
		fmt.Fprintf(a.stdout, "%s is sound: %s\n", plain.Line(id), trace.Count(int(sound), "event"))
		return nil
	case !errors.Is(err, journal.SessionJournalDamaged):
		return fmt.Errorf("%s: %w", id, err)
	case sound > 0:
		return failed(fmt.Errorf("%s: %w\nEvents 1 to %d are sound. To save them: rigdeck sessions fork %s --at %d", id, err, sound, id, sound))
	}
	return failed(fmt.Errorf("%s: %w", id, err))
}

func allSessions(ctx context.Context, store persist.Store) ([]identity.SessionID, error) {
	sessions, err := store.List(ctx)
	return idsOf(sessions), err
}

func idsOf(sessions []persist.Info) []identity.SessionID {
	ids := make([]identity.SessionID, len(sessions))
	for i, session := range sessions {
		ids[i] = session.ID
	}
	return ids
}

func resolveAll(ctx context.Context, store persist.Store, prefixes []string) (ids []identity.SessionID, err error) {
	ids = make([]identity.SessionID, len(prefixes))
	for i, prefix := range prefixes {
		if ids[i], err = persist.Resolve(ctx, store, prefix); err != nil {
			return nil, err
		}
	}
	return ids, nil
}
