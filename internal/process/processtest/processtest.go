//go:build unix

// Package processtest lets a test wait on the life and death of processes that
// are not its own children.
package processtest

import (
	"bufio"
	"io"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"
)

// timeout is how long a test waits before it fails.
const timeout = 20 * time.Second

// Presence is a FIFO. A process opens Path, writes a line, and holds it open for
// as long as it lives.
type Presence struct {
	Path   string
	t      *testing.T
	reader *os.File
	holder *os.File // keeps the FIFO from ending before the process has opened it
}

// NewPresence makes one in a temporary folder.
func NewPresence(t *testing.T) *Presence {
	t.Helper()
	l := &Presence{Path: filepath.Join(t.TempDir(), "presence"), t: t}
	err := syscall.Mkfifo(l.Path, 0o600)
	if err == nil {
		l.holder, err = os.OpenFile(l.Path, os.O_RDWR, 0)
	}
	if err == nil {
		l.reader, err = os.Open(l.Path)
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = l.holder.Close(), l.reader.Close() })
	return l
}

// Sleeper is a shell command that holds the FIFO for a minute.
func (l *Presence) Sleeper() string {
	return `sh -c 'exec 3>"` + l.Path + `"; echo >&3; exec sleep 60'`
}

// AwaitLife waits for the process's line.
func (l *Presence) AwaitLife() {
	l.t.Helper()
	l.await("the process did not start", func() { _, _ = bufio.NewReader(l.reader).ReadString('\n') })
}

// AwaitDeath waits until no process holds the FIFO.
func (l *Presence) AwaitDeath() {
	l.t.Helper()
	_ = l.holder.Close()
	l.await("the process is still alive", func() { _, _ = io.Copy(io.Discard, l.reader) })
}

func (l *Presence) await(failure string, wait func()) {
	l.t.Helper()
	done := make(chan struct{})
	go func() {
		defer close(done)
		wait()
	}()
	select {
	case <-done:
	case <-time.After(timeout):
		l.t.Fatal(failure)
	}
}
