package workspace

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/rigdeck/rigdeck/core/loop"
)

// maxFile bounds a file that is changed, since it is held in memory and diffed.
const maxFile = 16 << 20

var errTooLarge = fmt.Errorf("files over %d MiB cannot be written or edited", maxFile>>20)

// change is what a write or an edit would do. A preview shows it; a call makes it.
type change struct {
	name          string
	existing      fs.FileInfo // nil for a new file
	before, after string
	summary       string
}

// changer is the arguments of a tool that changes one file.
type changer interface {
	path() string
	// apply sets c.after and c.summary.
	apply(c *change) error
}

func changeTool[A changer](w *Workspace, name, description string) loop.Tool {
	return previewed[A]{
		tool[A]{w, name, description, loop.CapabilityWrite, func(ctx context.Context, a A) (string, error) { return w.change(ctx, a) }},
		func(a A) (string, error) { return w.diff(a) },
	}
}

func (w *Workspace) change(ctx context.Context, a changer) (string, error) {
	w.writing.Lock()
	defer w.writing.Unlock()
	c, err := w.plan(a)
	if err = cmp.Or(context.Cause(ctx), err); err != nil {
		return "", err
	}
	if err := w.replace(c); err != nil {
		return "", pathError(a.path(), err)
	}
	return c.summary, nil
}

func (w *Workspace) plan(a changer) (*change, error) {
	name, err := w.resolve(a.path())
	if err != nil {
		return nil, err
	}
	c := &change{name: name}
	if err = w.load(c); err == nil {
		err = a.apply(c)
	}
	if err == nil {
		err = w.secrets.CheckChange(c.before, c.after)
	}
	if err != nil {
		return nil, pathError(a.path(), err)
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
	c.existing, c.before = info, string(before)
	return err
}

// replace puts the new content in place in one step, once it is on the disk.
func (w *Workspace) replace(c *change) error {
	dir := filepath.Dir(c.name)
	if err := w.root.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	mode := fs.FileMode(0o666)
	if c.existing != nil {
		mode = 0o600 // until it has the old file's mode
	}
	temporary := filepath.Join(dir, ".rigdeck-"+rand.Text())
	file, err := w.root.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	if _, err = file.WriteString(c.after); err == nil && c.existing != nil {
		keepOwner(file, c.existing)
		err = file.Chmod(c.existing.Mode())
	}
	if err = cmp.Or(err, file.Sync(), file.Close()); err == nil {
		err = w.root.Rename(temporary, c.name)
	}
	if err != nil {
		_ = w.root.Remove(temporary) // err says more
		return err
	}
	// The journal is about to say that this happened. Not every system syncs folders.
	if folder, err := w.root.Open(dir); err == nil {
		_, _ = folder.Sync(), folder.Close()
	}
	return nil
}

// diff names the file that would really change, which a symlink may disguise.
func (w *Workspace) diff(a changer) (string, error) {
	c, err := w.plan(a)
	if err != nil {
		return "", err
	}
	name := entry{name: c.name}.shown()
	old, before := "a/"+name, w.secrets.Redact(c.before)
	switch {
	case c.existing == nil:
		old = "/dev/null"
	case c.before == c.after:
		return name + " would stay as it is.", nil
	case isBinary([]byte(c.before)):
		old, before = fmt.Sprintf("%s (a binary file of %d bytes)", old, len(c.before)), ""
	}
	diff := udiff.Unified(old, "b/"+name, before, w.secrets.Redact(c.after))
	if usesCRLF(c.before) && usesCRLF(c.after) {
		diff = strings.ReplaceAll(diff, "\r\n", "\n")
	}
	return cmp.Or(diff, fmt.Sprintf("--- %s\n+++ b/%s (empty)\n", old, name)), nil
}

func usesCRLF(text string) bool { return 2*strings.Count(text, "\r\n") > strings.Count(text, "\n") }
