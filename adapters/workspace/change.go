package workspace

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/rigdeck/rigdeck/core/loop"
	"github.com/rigdeck/rigdeck/internal/plain"
)

// maxFile bounds a file that is changed, since it is held in memory and diffed.
const maxFile = 16 << 20

var errTooLarge = fmt.Errorf("files over %d MiB cannot be written or edited", maxFile>>20)

// change is what a write or an edit would do. A preview shows it; a call makes it.
type change struct {
	fileVersion               // as it is before the change
	existing      fs.FileInfo // nil for a new file
	before, after string
	// whole says that the change takes the place of all that the file holds.
	whole   bool
	summary string
}

// changer is the arguments of a tool that changes one file.
type changer interface {
	path() string
	// apply sets c.after, c.whole and c.summary.
	apply(c *change) error
}

func changeTool[A changer](w *Workspace, name, description string) loop.Tool {
	return previewed[A]{
		tool[A]{w, name, description, loop.CapabilityWrite, func(ctx context.Context, request loop.ToolRequest, a A) (string, error) {
			return w.change(ctx, request, a)
		}},
		func(a A) (string, fileVersion, error) {
			c, err := w.plan(a)
			if err != nil {
				return "", c.fileVersion, err
			}
			return w.diff(c), c.fileVersion, nil
		},
	}
}

func (w *Workspace) change(ctx context.Context, request loop.ToolRequest, a changer) (string, error) {
	w.writing.Lock()
	defer w.writing.Unlock()
	c, err := w.plan(a)
	if err = cmp.Or(context.Cause(ctx), err); err != nil {
		return "", err
	}
	if err = w.versions.check(request, c); err == nil {
		err = w.replace(c)
	}
	if err != nil {
		return "", pathError(a.path(), err)
	}
	w.versions.changed(request, c)
	return c.summary, nil
}

// plan returns, beside an error, as much of the change as it got to.
func (w *Workspace) plan(a changer) (c *change, err error) {
	c = new(change)
	if c.name, err = w.resolve(a.path()); err != nil {
		return c, err
	}
	if locate(w.readOnly).covers(filepath.Join(w.dir, c.name)) {
		return c, fmt.Errorf("%s defines this session and what it may do, so only the user can change it", a.path())
	}
	if err = w.load(c); w.isKeyFile(c.name, []byte(plain.Prefix(c.before, sniffLength))) {
		return c, credentialsError(a.path())
	}
	if err == nil {
		err = a.apply(c)
	}
	if err != nil {
		return c, pathError(a.path(), err)
	}
	if placeholder, lost := w.secrets.Lost(c.before, c.after); lost {
		return c, fmt.Errorf("%s holds a key, shown to you as %s, which this would change or drop; edit only the text around it", a.path(), placeholder)
	}
	return c, nil
}

func (w *Workspace) load(c *change) error {
	file, info, err := openRegular(w.root, c.name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	defer file.Close() //nolint:errcheck // only read
	if info.Size() > maxFile {
		return errTooLarge
	}
	if info.Mode()&0o200 == 0 { // a rename would not respect this
		return errors.New("the file is read-only")
	}
	before, err := io.ReadAll(file)
	c.existing, c.before, c.version = info, string(before), sha256.Sum256(before)
	return err
}

// diff names the file that would really change, which a symlink may disguise.
func (w *Workspace) diff(c *change) string {
	name := entry{name: c.name}.shown()
	old, before := "a/"+name, w.secrets.Redact(c.before)
	switch {
	case c.existing == nil:
		old = "/dev/null"
	case c.before == c.after:
		return name + " would stay as it is."
	}
	diff := udiff.Unified(old, "b/"+name, before, w.secrets.Redact(c.after))
	if usesCRLF(c.before) && usesCRLF(c.after) {
		diff = strings.ReplaceAll(diff, "\r\n", "\n")
	}
	return cmp.Or(diff, fmt.Sprintf("--- %s\n+++ b/%s (empty)\n", old, name))
}

func usesCRLF(text string) bool { return 2*strings.Count(text, "\r\n") > strings.Count(text, "\n") }
