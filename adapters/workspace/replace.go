package workspace

import (
	"cmp"
	"crypto/rand"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
)

const temporaryPrefix = ".rigdeck-"

var temporaryName = regexp.MustCompile(`^\.rigdeck-[A-Z2-7]{26}$`)

// replace puts the new content in place in one step, once it is on the disk.
func (w *Workspace) replace(c *change) error {
	if err := w.root.MkdirAll(filepath.Dir(c.name), 0o777); err != nil {
		return err
	}
	folder, err := w.root.Open(filepath.Dir(c.name))
	if err != nil {
		return err
	}
	defer folder.Close() //nolint:errcheck // only read
	mode := fs.FileMode(0o666)
	if c.existing != nil {
		mode = 0o600 // until it has the old file's mode
	}
	temporary := filepath.Join(filepath.Dir(c.name), temporaryPrefix+rand.Text())
	// Where the system can, the file gets a name only once it is complete, so that a
	// crash leaves nothing behind.
	file, link, err := createUnnamed(folder, filepath.Base(temporary), mode)
	if err != nil {
		link = func() error { return nil }
		if file, err = w.root.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode); err != nil {
			return err
		}
	}
	if _, err = file.WriteString(c.after); err == nil && c.existing != nil {
		keepOwner(file, c.existing)
		keepAttributes(file, filepath.Join(w.dir, c.name))
		err = file.Chmod(c.existing.Mode())
	}
	if err = cmp.Or(err, file.Sync()); err == nil {
		err = link()
	}
	if err = cmp.Or(err, file.Close()); err == nil {
		err = w.root.Rename(temporary, c.name)
	}
	if err != nil {
		_ = w.root.Remove(temporary) // err says more
		return err
	}
	_ = folder.Sync() // the journal is about to say that this happened; not every system syncs folders
	return nil
}

// removeLeftovers deletes the temporary files of writes that a crash cut short.
func (w *Workspace) removeLeftovers() {
	w.survey(func(e entry) {
		if temporaryName.MatchString(e.info.Name()) && e.info.Mode().IsRegular() {
			_ = w.root.Remove(e.name) // the next session tries again
		}
	})
}
