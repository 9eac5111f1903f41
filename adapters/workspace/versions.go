package workspace

import (
	"crypto/sha256"
	"errors"
	"io/fs"
	"slices"
	"sync"
	"time"

	"github.com/rigdeck/rigdeck/core/identity"
	"github.com/rigdeck/rigdeck/core/loop"
)

// version identifies a file's content. The zero value is that of a missing file.
type version [sha256.Size]byte

type fileVersion struct {
	name string // resolved, and relative to the workspace
	version
}

// versions remembers what each loop and each approver has seen of a file, so that no
// write erases a change that they have not.
type versions struct {
	mutex sync.Mutex
	views map[viewer]view
	shown map[version]fileVersion // by the digest of the preview
}

// viewer is one loop's interest in one file. began tells apart the loops of sessions
// that share a workspace.
type viewer struct {
	loop  identity.LoopID
	began int64
	name  string
}

func viewerOf(request loop.ToolRequest, name string) viewer {
	return viewer{request.Loop, request.LoopBegan.UnixNano(), name}
}

// view is what a loop knows of a file.
type view struct {
	// known is nil until the loop has read or written the file.
	known *version
	// The rest is about one reply's calls. read is what they read, which the model had
	// not seen when it wrote them. changes is the versions that they took the file through.
	reply   int
	read    *version
	changes []version
}

// at returns the view that the calls of request's reply have.
func (v *versions) at(request loop.ToolRequest, name string) view {
	seen := v.views[viewerOf(request, name)]
	if seen.reply == request.Reply && request.Reply > 0 {
		return seen
	}
	if seen.read != nil {
		seen.known = seen.read
	}
	return view{known: seen.known, reply: request.Reply}
}

func (v *versions) update(request loop.ToolRequest, name string, change func(*view)) {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	if v.views == nil {
		v.views = map[viewer]view{}
	}
	seen := v.at(request, name)
	change(&seen)
	v.views[viewerOf(request, name)] = seen
}

// read notes that a loop was given a file. A later page of a file that has changed
// does not make up for the earlier ones.
func (v *versions) read(request loop.ToolRequest, file fileVersion, fromTheTop bool) {
	v.update(request, file.name, func(seen *view) {
		if fromTheTop || seen.known == nil && seen.read == nil {
			seen.read = &file.version
		}
	})
}

// changed notes a loop's own change. After one to a part, it knows the whole only if
// it did before.
func (v *versions) changed(request loop.ToolRequest, c *change) {
	after := version(sha256.Sum256([]byte(c.after)))
	v.update(request, c.name, func(seen *view) {
		if c.whole || seen.known != nil && *seen.known == c.version {
			seen.known = &after
		}
		if c.whole {
			seen.read = nil
		} else if seen.read != nil && *seen.read == c.version {
			seen.read = &after
		}
		if n := len(seen.changes); n == 0 || seen.changes[n-1] != c.version {
			seen.changes = []version{c.version}
		}
		seen.changes = append(seen.changes, after)
	})
}

func (v *versions) showed(preview string, file fileVersion) {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	if v.shown == nil {
		v.shown = map[version]fileVersion{}
	}
	v.shown[sha256.Sum256([]byte(preview))] = file
}

var (
	errChangedSinceShown = errors.New("the file has changed since this call was shown for approval, so nothing was written; read it again, and make the change anew")
	errChangedSinceRead  = errors.New("the file has changed since you last read it, so nothing was written; read it again from its start, and then make the change anew")
	errChangedUnread     = errors.New("the file has changed since you began, so nothing was written; read it, and then make the change anew")
)

// check refuses a change that would do other than its approver or its loop expects.
func (v *versions) check(request loop.ToolRequest, c *change) error {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	seen := v.at(request, c.name)
	if shown, previewed := v.shown[sha256.Sum256([]byte(request.Preview))]; previewed && shown != c.fileVersion {
		// The same reply's earlier changes were approved too, and are no surprise.
		if shown.name != c.name || !slices.Contains(seen.changes, shown.version) || seen.changes[len(seen.changes)-1] != c.version {
			return errChangedSinceShown
		}
	}
	switch {
	case !c.whole: // an edit finds its place, and leaves all else as it is
	case seen.known != nil && *seen.known != c.version:
		return errChangedSinceRead
	case seen.known == nil && modifiedSince(c.existing, request.LoopBegan):
		return errChangedUnread
	}
	return nil
}

// modifiedSince is all there is to go by for a loop that has not read the file, or did
// so before the session was restored.
func modifiedSince(existing fs.FileInfo, began time.Time) bool {
	return existing != nil && !began.IsZero() && existing.ModTime().After(began)
}
