package persist

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

const (
	// pidOffset keeps the pid clear of the first byte, which Windows locks.
	pidOffset = 1
	// pidTimeout is how long a new owner may take to write its pid.
	pidTimeout = 100 * time.Millisecond
	// lockTimeout is how long a writer waits for those who only look at the lock.
	lockTimeout  = 5 * time.Second
	pollInterval = time.Millisecond
)

// ownership is the right to change a session. The system takes it back from a
// process that dies.
type ownership struct{ lock *flock.Flock }

// lock takes ownership of a session, or fails with SessionInUse.
func (f folder) lock(ctx context.Context) (ownership, error) {
	lock := flock.New(f.path(lockFile), flock.SetPermissions(privateFile))
	for start := time.Now(); ctx.Err() == nil; time.Sleep(pollInterval) {
		locked, err := lock.TryLock()
		if err != nil {
			return ownership{}, err
		}
		if locked {
			_ = writePID(lock.Path()) // it only improves a message, and a full disk must not stop Remove
			return ownership{lock}, nil
		}
		pid, running := f.owner()
		if waited := time.Since(start); running && (pid != 0 || waited > pidTimeout) || waited > lockTimeout {
			return ownership{}, inUse(f.id(), pid)
		}
	}
	return ownership{}, ctx.Err()
}

func writePID(path string) error {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	_, err = file.WriteAt(fmt.Appendln(nil, os.Getpid()), pidOffset)
	return errors.Join(err, file.Close())
}

func (o ownership) release() error {
	return errors.Join(ignoreMissing(os.Truncate(o.lock.Path(), 0)), o.lock.Unlock())
}

// lockStore locks the whole store, or gives up on a holder that takes too long.
// Windows cannot lock a folder, but there a full disk is an ordinary error.
func (f folder) lockStore() (unlock func()) {
	ctx, cancel := context.WithTimeout(context.Background(), lockTimeout)
	defer cancel()
	lock := flock.New(filepath.Dir(string(f)), flock.SetFlag(os.O_RDONLY))
	_, _ = lock.TryLockContext(ctx, pollInterval)
	return func() { _ = lock.Unlock() }
}

// shareLock keeps writers out until unlock is called, and reports false if there is one. A
// writer that starts meanwhile waits.
func (f folder) shareLock() (unlock func(), free bool) {
	lock := flock.New(f.path(lockFile), flock.SetFlag(os.O_RDONLY))
	free, err := lock.TryRLock()
	return func() { _ = lock.Unlock() }, free || err != nil // Unlock closes the file, which lets go in any case
}

// owner reports whether a process owns the session, and its pid if that is known.
func (f folder) owner() (pid int, running bool) {
	unlock, free := f.shareLock()
	if unlock(); free {
		return 0, false
	}
	if file, err := os.Open(f.path(lockFile)); err == nil {
		text := make([]byte, 20)
		n, _ := file.ReadAt(text, pidOffset)
		_, _ = fmt.Sscan(string(text[:n]), &pid)
		_ = file.Close() // only read
	}
	return pid, true
}
