package persist

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/rigdeck/rigdeck/core/identity"
	"github.com/rigdeck/rigdeck/core/session/journal"
)

// shownMatches is how many ids the error for an ambiguous prefix names.
const shownMatches = 5

// Resolve returns the session whose id is prefix, or else the only one whose id
// starts with it. It fails with SessionNotFound if there is none, and with
// SessionInvalidRequest if there are several.
func Resolve(ctx context.Context, store Store, prefix string) (identity.SessionID, error) {
	if prefix == "" { // most likely an unset variable, which must not pick a session
		return "", notFound("")
	}
	ids, err := matching(ctx, store, prefix)
	switch {
	case err != nil:
		return "", err
	case len(ids) == 0:
		return "", notFound(identity.SessionID(prefix))
	case len(ids) == 1 || ids[0] == prefix:
		return identity.SessionID(ids[0]), nil
	}
	shown := strings.Join(ids[:min(len(ids), shownMatches)], ", ")
	if len(ids) > shownMatches {
		shown += ", ..."
	}
	return "", &journal.SessionError{
		Kind:   journal.SessionInvalidRequest,
		Detail: fmt.Sprintf("%d sessions start with %q (%s); give more of the id", len(ids), prefix, shown),
	}
}

// matching returns, in order, the ids that start with prefix.
func matching(ctx context.Context, store Store, prefix string) ([]string, error) {
	if d, ok := store.(*disk); ok {
		return d.matching(prefix)
	}
	infos, err := store.List(ctx)
	var ids []string
	for _, info := range infos {
		if id := string(info.ID); strings.HasPrefix(id, prefix) {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return ids, err
}

// matching reads no session's files, and stops at an exact match.
func (d *disk) matching(prefix string) ([]string, error) {
	if _, err := d.find(identity.SessionID(prefix)); err == nil {
		return []string{prefix}, nil
	}
	folders, err := d.folders(prefix)
	var ids []string
	for _, f := range slices.DeleteFunc(folders, folder.absent) {
		ids = append(ids, string(f.id()))
	}
	return ids, err
}
