// Package process holds what the workspace tools and MCP servers share: child
// processes that leave nothing behind, the environment they get, and the
// bounding of what they say.
package process

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"sync"
	"time"
)

// Drain bounds the wait for output once a group has ended. Only a daemon that
// left the group can still hold its pipes open.
const Drain = 500 * time.Millisecond

// Group is a command and all that it starts, away from the user's terminal.
// When the command exits, or this program dies, the rest are killed.
type Group struct {
	done chan struct{}
	err  error

	mutex   sync.Mutex
	members *members // nil once the command has exited: its id may be reused
}

// Start runs cmd, whose Stdin and Stdout must be nil or files. Its stderr goes to
// output, as does its stdout if cmd has none. output may be read after Done.
func Start(cmd *exec.Cmd, output io.ReaderFrom) (*Group, error) {
	reader, writer, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer writer.Close() //nolint:errcheck // the child has its own copy
	if cmd.Stderr = writer; cmd.Stdout == nil {
		cmd.Stdout = writer
	}
	members, err := start(cmd)
	if err != nil {
		return nil, errors.Join(err, reader.Close())
	}
	g := &Group{done: make(chan struct{}), members: members}
	go func() {
		defer close(g.done)
		var copying sync.WaitGroup
		copying.Go(func() { _, _ = output.ReadFrom(reader) }) // fails only when the drain is cut short
		g.err = cmd.Wait()
		g.sweep()
		cut := time.AfterFunc(Drain, func() { _ = reader.Close() })
		copying.Wait()
		cut.Stop()
		_ = reader.Close()
	}()
	return g, nil
}

func (g *Group) sweep() {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	g.members.kill()
	g.members.release()
	g.members = nil
}

// Done is closed when the group has ended and its output has been read.
func (g *Group) Done() <-chan struct{} { return g.done }

// Wait waits for Done, and returns how the command ended.
func (g *Group) Wait() error {
	<-g.done
	return g.err
}

// EndsWithin waits for Done for a while, and says whether it came.
func (g *Group) EndsWithin(limit time.Duration) bool {
	select {
	case <-g.done:
		return true
	case <-time.After(limit):
		return false
	}
}

// Stop asks the group to end, kills it after grace, and waits for Done. It reports
// whether the command was still running.
func (g *Group) Stop(grace time.Duration) (stopped bool) {
	stopped = g.signal((*members).terminate)
	if !g.EndsWithin(grace) {
		g.signal((*members).kill)
		<-g.done
	}
	return stopped
}

func (g *Group) signal(send func(*members)) (sent bool) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	if g.members != nil {
		send(g.members)
	}
	return g.members != nil
}
