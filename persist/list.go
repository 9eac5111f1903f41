package persist

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/rigdeck/rigdeck/core/identity"
	"github.com/rigdeck/rigdeck/core/session/journal"
)

func (d *disk) List(ctx context.Context) ([]Info, error) {
	folders, err := d.folders("")
	if err != nil {
		return nil, err
	}
	infos := make([]Info, 0, len(folders))
	for _, f := range folders {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if info, ok := f.info(); ok {
			infos = append(infos, info)
		} else {
			f.sweep()
		}
	}
	slices.SortFunc(infos, newestFirst)
	return infos, nil
}

// folders returns the folders that may hold a session whose id starts with prefix.
func (d *disk) folders(prefix string) ([]folder, error) {
	entries, err := os.ReadDir(d.path)
	var folders []folder
	for _, entry := range entries {
		if !entry.IsDir() || !strings.HasPrefix(entry.Name(), prefix) {
			continue
		}
		if f, ok := d.folder(identity.SessionID(entry.Name())); ok {
			folders = append(folders, f)
		}
	}
	return folders, ignoreMissing(err)
}

func (f folder) absent() bool { return errors.Is(f.check(), journal.SessionNotFound) }

// info describes the folder's session, if it holds one.
func (f folder) info() (Info, bool) {
	if f.absent() {
		return Info{}, false
	}
	meta, metaErr := f.readMetadata()
	marked, markErr := f.readMark()
	info := Info{ID: f.id(), Title: meta.Title, Created: meta.Created, Updated: marked.updated, Events: marked.last}
	info.PID, info.Running = f.owner()
	info.Standing = f.readStanding()
	problem := cmp.Or(metaErr, markErr)
	if problem == nil {
		return info, true
	}
	// Without times, a broken session would pass for the oldest, and be pruned.
	if stat, err := os.Stat(string(f)); err == nil {
		info.Created, info.Updated = cmp.Or(info.Created, stat.ModTime()), cmp.Or(info.Updated, stat.ModTime())
	}
	info.Problem = problem.Error()
	return info, !f.absent()
}
