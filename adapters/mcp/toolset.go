package mcp

import (
	"context"
	"errors"
	"fmt"
	"slices"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/rigdeck/rigdeck/core/loop"
	"github.com/rigdeck/rigdeck/internal/plain"
)

// maxTools ends a list whose pages never do.
const maxTools = 2000

var errClosed = errors.New("the server has been closed")

// toolset is an open server.
type toolset struct {
	server *Server
	tools  []loop.Tool
	// current holds the connection whenever nobody is replacing it. It is a channel
	// and not a mutex so that a call can be cancelled while it waits.
	current chan *connection
	life    context.Context
	end     context.CancelCauseFunc
}

// Open implements loop.ToolServer. If it fails, it leaves nothing running.
func (s *Server) Open(ctx context.Context) (loop.Toolset, error) {
	t := &toolset{server: s, current: make(chan *connection, 1)}
	c, err := s.connect(ctx, t.list)
	if err != nil {
		_, err = s.secrets.Result("", fmt.Errorf("%s: %w", s.place(), err))
		return nil, err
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

func (t *toolset) list(ctx context.Context, session *sdk.ClientSession) error {
	if offers := session.InitializeResult().Capabilities; offers != nil && offers.Tools == nil {
		return errors.New("the server offers no tools")
	}
	listed, count := map[string]bool{}, 0
	for described, err := range session.Tools(ctx, nil) {
		if err != nil {
			return err
		}
		if count++; count > maxTools {
			return fmt.Errorf("the server lists more than %d tools", maxTools)
		}
		if !listed[described.Name] {
			listed[described.Name], t.tools = true, append(t.tools, t.newTool(described))
		}
	}
	return nil
}

func (t *toolset) Tools() []loop.Tool { return slices.Clone(t.tools) }

// connection returns one to call on, or why there is none. The SDK ends a connection
// at most HTTP 4xx errors, such as that of an expired session, so a URL is connected to again.
func (t *toolset) connection(ctx context.Context) (*connection, error) {
	var c *connection
	select {
	case c = <-t.current:
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	defer func() { t.current <- c }()
	if c.life.Err() != nil && t.life.Err() == nil && t.server.endpoint != nil {
		fresh, err := t.server.connect(ctx, nil)
		if err != nil {
			return nil, err
		}
		c.close()
		c = fresh
	}
	return c, context.Cause(c.life)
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
