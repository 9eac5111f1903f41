package cmd

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/rigdeck/rigdeck/core/identity"
	"github.com/rigdeck/rigdeck/core/session/trace"
	"github.com/rigdeck/rigdeck/internal/plain"
	"github.com/rigdeck/rigdeck/persist"
)

func (a *app) removeCommand() *cobra.Command {
	return &cobra.Command{
		Use: "rm ID...", Short: "Delete saved sessions that are not running",
		Example: "  rigdeck sessions rm 3fa9",
		Args:    takes(cobra.MinimumNArgs(1)), ValidArgsFunction: a.completeSessions,
		RunE: func(command *cobra.Command, args []string) error {
			return a.withStore(func(store persist.Store) error {
				ids, err := resolveAll(command.Context(), store, args)
				if err != nil {
					return err
				}
				return a.remove(command.Context(), store, ids)
			})
		},
	}
}

func (a *app) remove(ctx context.Context, store persist.Store, ids []identity.SessionID) error {
	var faults []error
	for _, id := range ids {
		if err := store.Remove(ctx, id); err != nil {
			faults = append(faults, err)
		} else {
			fmt.Fprintln(a.stdout, "removed", plain.Line(id))
		}
	}
	return errors.Join(faults...)
}

func (a *app) pruneCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "prune", Short: "Delete old sessions, after saying which",
		Long:    "List the sessions that have not changed for some time, ask, and delete them.\nRunning and unreadable sessions are kept.",
		Example: "  rigdeck sessions prune --older-than 7d --yes",
		Args:    takes(cobra.NoArgs),
	}
	olderThan := command.Flags().String("older-than", "30d", "`AGE` since a session's last change, such as 90d or 12h")
	yes := command.Flags().BoolP("yes", "y", false, "do not ask")
	dryRun := command.Flags().Bool("dry-run", false, "only say which")
	command.RunE = func(command *cobra.Command, _ []string) error {
		age, err := parseAge(*olderThan)
		if err != nil {
			return err
		}
		return a.withStore(func(store persist.Store) error {
			ctx := command.Context()
			ids, err := a.listOld(ctx, store, age)
			if err != nil || len(ids) == 0 || *dryRun {
				return err
			}
			if !*yes && !a.confirm(ctx, "", "Delete "+trace.Count(len(ids), "session")+"?") {
				return errors.New("nothing was deleted; --yes deletes without asking")
			}
			return a.remove(ctx, store, ids)
		})
	}
	return command
}

func (a *app) listOld(ctx context.Context, store persist.Store, age time.Duration) ([]identity.SessionID, error) {
	sessions, err := store.List(ctx)
	if err != nil {
		return nil, err
	}
	sessions = slices.DeleteFunc(sessions, func(s persist.Info) bool { return s.Running || s.Problem != "" || time.Since(s.Updated) < age })
	if len(sessions) == 0 {
		a.warn("No session is that old.")
		return nil, nil
	}
	a.printSessions(sessions)
	return idsOf(sessions), a.stdout.Flush()
}

// parseAge is time.ParseDuration with days.
func parseAge(text string) (time.Duration, error) {
	age, err := time.ParseDuration(text)
	if number, inDays := strings.CutSuffix(text, "d"); inDays {
		var days uint64
		days, err = strconv.ParseUint(number, 10, 16)
		age = time.Duration(days) * 24 * time.Hour
	}
	if err != nil || age < 0 {
		return 0, fmt.Errorf("--older-than %q: write an age such as 30d or 12h", text)
	}
	return age, nil
}
