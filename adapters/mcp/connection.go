package mcp

import (
	"cmp"
	"context"
	"fmt"
	"sync"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

const maxMessage = 64 << 20

var errTooLarge = fmt.Errorf("the result is over %d MiB; ask the tool for less at a time", maxMessage>>20)

// link is the way to a server.
type link interface {
	sdk.Transport
	// close ends the link gently.
	close()
	// fail ends it now, and returns cause or a better account of what went wrong.
	fail(cause error) error
}

// connection is one MCP session with a server.
type connection struct {
	link      link
	session   *sdk.ClientSession
	handshake handshake   // the one that worked
	tools     []*sdk.Tool // those that can be called

	life     context.Context // its cause is why calls fail
	end      context.CancelCauseFunc
	watching sync.WaitGroup
}

// connect starts or reaches the server, and lists its tools. If it fails, it leaves
// nothing running.
func (s *Server) connect(ctx context.Context, first handshake) (*connection, error) {
	timeout := cmp.Or(s.config.OpenTimeout, DefaultOpenTimeout)
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("no answer as an MCP server within %v", timeout))
	defer cancel()
	c, next, err := s.attempt(ctx, first)
	if err != nil && next != first && ctx.Err() == nil {
		c, _, err = s.attempt(ctx, next)
	}
	return c, err
}

// attempt connects with one handshake. If that fails, it also returns the one to try next.
func (s *Server) attempt(ctx context.Context, h handshake) (c *connection, next handshake, err error) {
	received := new(recorder)
	if c = (&connection{handshake: h}); s.endpoint != nil {
		c.link = s.newRemote(received)
	} else if c.link, err = s.startChild(received); err != nil {
		return nil, h, err
	}
	if c.session, next, err = h.perform(ctx, c.link, s.discoverTimeout()); err == nil {
		c.tools, err = listTools(ctx, c.session, received)
	}
	if err != nil {
		if err = c.link.fail(cmp.Or(context.Cause(ctx), err)); c.session != nil {
			_ = c.session.Close() // err says more
		}
		return nil, next, err
	}
	c.life, c.end = context.WithCancelCause(context.Background())
	c.watching.Go(func() {
		if err := c.session.Wait(); c.life.Err() == nil {
			c.end(c.link.fail(cmp.Or(err, sdk.ErrConnectionClosed)))
		}
	})
	return c, h, nil
}

// close fails the calls in flight, and ends a server that this program runs.
func (c *connection) close() {
	c.end(errClosed)
	// Side by side: the session's Close waits for a write that a stuck server may
	// never read.
	var closing sync.WaitGroup
	closing.Go(c.link.close)
	_ = c.session.Close()
	closing.Wait()
	c.watching.Wait()
	c.link.close()
}
