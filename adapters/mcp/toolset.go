package mcp

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rigdeck/rigdeck/core/loop"
	"github.com/rigdeck/rigdeck/internal/plain"
)

const (
	// maxRestarts bounds how often a session starts a command again after it has died.
	maxRestarts = 5
	// maxInstructions bounds what a server adds to every model call, in bytes.
	maxInstructions = 4 << 10
)

var (
	errClosed  = errors.New("the server has been closed")
	errExpired = errors.New("its session has expired; the next call starts a new one")
)

// toolset is an open server.
type toolset struct {
	server *Server
	// These stay as the first connection had them: models have been told of them.
	tools        []loop.Tool
	instructions string
	// current holds the connection whenever nobody is replacing it. It is a channel
	// and not a mutex so that a call can be cancelled while it waits.
	current  chan *connection
	restarts int // guarded by current
	life     context.Context
	end      context.CancelCauseFunc
}

var _ loop.Instructed = (*toolset)(nil)

// Open implements loop.ToolServer. If it fails, it leaves nothing running.
func (s *Server) Open(ctx context.Context) (loop.Toolset, error) {
	c, err := s.connect(ctx, discoverOrInitialize)
	if err != nil {
		_, err = s.secrets.Result("", fmt.Errorf("%s: %w", s.place(), err))
		return nil, err
	}
	t := &toolset{server: s, current: make(chan *connection, 1)}
	for _, described := range c.tools {
		t.tools = append(t.tools, t.newTool(described))
	}
	t.instructions = strings.TrimSpace(s.secrets.Redact(c.session.InitializeResult().Instructions))
	if len(t.instructions) > maxInstructions {
		t.instructions = plain.Prefix(t.instructions, maxInstructions) + "\n[cut: the server's instructions are longer.]"
	}
	t.current <- c
	t.life, t.end = context.WithCancelCause(context.Background())
	return t, nil
}

// place names the server in errors, without arguments that may hold secrets.
func (s *Server) place() string {
	if s.endpoint != nil {
		return origin(s.endpoint)
	}
	return plain.ShellWord(s.config.Command[0])
}

func (t *toolset) Tools() []loop.Tool { return slices.Clone(t.tools) }

// Instructions implements loop.Instructed.
func (t *toolset) Instructions() string { return t.instructions }

// connection returns one to call on, or why there is none. It replaces one that has
// ended: a command has died, or a URL has answered with an error that ends the session.
func (t *toolset) connection(ctx context.Context) (*connection, error) {
	var c *connection
	select {
	case c = <-t.current:
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	defer func() { t.current <- c }()
	if c.life.Err() != nil && t.life.Err() == nil {
		fresh, err := t.reconnect(ctx, c)
		if err != nil {
			return nil, err
		}
		c.close()
		c = fresh
	}
	return c, context.Cause(t.life)
}

func (t *toolset) reconnect(ctx context.Context, ended *connection) (*connection, error) {
	if t.server.endpoint != nil {
		return t.server.connect(ctx, ended.handshake)
	}
	if t.restarts == maxRestarts {
		return nil, fmt.Errorf("it was started again %d times, and now stays down: %w", maxRestarts, context.Cause(ended.life))
	}
	fresh, err := t.server.connect(ctx, ended.handshake)
	if err == nil || ctx.Err() == nil { // an interrupt is not the server's fault
		t.restarts++
	}
	if err != nil {
		return nil, fmt.Errorf("it has died, and did not start again: %w", err)
	}
	return fresh, nil
}

// Close fails the calls in flight and ends the server. A server that has died,
// or dies badly now, has cost nothing more, so that is no error.
func (t *toolset) Close() error {
	t.end(errClosed)
	c := <-t.current
	c.close()
	t.current <- c
	return nil
}
