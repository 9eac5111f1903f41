package persist

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"sync"

	"github.com/rigdeck/rigdeck/core/identity"
	"github.com/rigdeck/rigdeck/core/session/journal"
)

// Open returns the store that keeps sessions in dir, each in a Badger database
// of its own. Any number of processes may share it. Nothing is written, and dir
// need not exist, until a session is created.
func Open(dir string) (Store, error) {
	if dir == "" {
		return nil, errors.New("cannot keep sessions in a folder with no name")
	}
	path, err := filepath.Abs(dir)
	if err == nil {
		err = checkStorePath(path)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot keep sessions in %s: %w", dir, err)
	}
	return &disk{path: path, freeSpace: freeSpace, writers: map[folder]*writer{}}, nil
}

// checkStorePath accepts a folder, even one that can only be read, or a place
// where a folder can be made.
func checkStorePath(path string) error {
	existing, info, err := nearestExisting(path)
	switch {
	case err != nil:
		return err
	case !info.IsDir():
		return fmt.Errorf("%s is a file, not a folder", existing)
	case existing != path:
		return checkWritable(existing)
	}
	return nil
}

type disk struct {
	path      string
	freeSpace spaceProbe

	mutex   sync.Mutex
	writers map[folder]*writer
}

func (d *disk) Create(ctx context.Context, header journal.Header, first journal.Record) (journal.Writer, error) {
	f, ok := d.folder(header.ID)
	if !ok {
		return nil, fmt.Errorf("%q cannot be a session id: use up to 128 letters, digits, '-' and '_'", header.ID)
	}
	if err := makeFolders(d.path); err != nil {
		return nil, err
	}
	if err := d.freeSpace.require(d.path, reserve+len(first.Data)); err != nil {
		return nil, err
	}
	f.sweep()
	if err := makeFolder(string(f)); errors.Is(err, fs.ErrExist) {
		return nil, exists(header.ID)
	} else if err != nil {
		return nil, err
	}
	owner, err := f.lock(ctx)
	if err != nil {
		return nil, errors.Join(err, f.erase())
	}
	w := &writer{store: d, folder: f, owner: owner}
	if err := w.create(header, first); err != nil {
		_ = w.Close() // err says more
		return nil, errors.Join(err, f.erase())
	}
	return d.register(w), nil
}

func (d *disk) Open(ctx context.Context, id identity.SessionID) (journal.Writer, error) {
	f, err := d.find(id)
	if err != nil {
		return nil, err
	}
	// Before the lock, which writes to a file.
	if _, err := f.readMetadata(); errors.Is(err, journal.SessionFormatTooNew) {
		return nil, err
	}
	owner, err := f.lock(ctx)
	if err != nil {
		return nil, err
	}
	w := &writer{store: d, folder: f, owner: owner}
	if err := w.resume(ctx); err != nil {
		_ = w.Close() // err says more
		return nil, err
	}
	return d.register(w), nil
}

func (d *disk) Remove(ctx context.Context, id identity.SessionID) error {
	f, err := d.find(id)
	if err != nil {
		return err
	}
	owner, err := f.lock(ctx)
	if err != nil {
		return err
	}
	if err = f.check(); err == nil {
		err = f.withdraw()
	}
	if err := errors.Join(err, owner.release()); err != nil {
		return err
	}
	return errors.Join(f.erase(), syncFolder(d.path))
}

func (d *disk) Close() error {
	d.mutex.Lock()
	writers := slices.Collect(maps.Values(d.writers))
	d.mutex.Unlock()
	var err error
	for _, w := range writers {
		err = errors.Join(err, w.Close())
	}
	return err
}

func (d *disk) register(w *writer) *writer {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	d.writers[w.folder] = w
	return w
}

func (d *disk) unregister(f folder) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	delete(d.writers, f)
}

// writerOf returns the session's writer, if this store has it open.
func (d *disk) writerOf(f folder) *writer {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	return d.writers[f]
}
