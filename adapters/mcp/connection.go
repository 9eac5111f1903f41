package mcp

import (
	"cmp"
	"context"
	"fmt"
	"sync"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

const maxMessage = 64 << 20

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
	link    link
	session *sdk.ClientSession

	life     context.Context // its cause is why calls fail
	end      context.CancelCauseFunc
	watching sync.WaitGroup
}

// connect starts or reaches the server, and gives the new session to greet, if that
// is set. If either fails, it leaves nothing running.
func (s *Server) connect(ctx context.Context, greet func(context.Context, *sdk.ClientSession) error) (c *connection, err error) {
	timeout := cmp.Or(s.config.OpenTimeout, DefaultOpenTimeout)
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("no answer as an MCP server within %v", timeout))
	defer cancel()
	if c = new(connection); s.endpoint != nil {
		c.link = s.newRemote()
	} else if c.link, err = s.startChild(); err != nil {
		return nil, err
	}
	client := sdk.NewClient(&sdk.Implementation{Name: "rigdeck", Version: "1"}, &sdk.ClientOptions{Capabilities: &sdk.ClientCapabilities{}})
	if c.session, err = client.Connect(ctx, c.link, nil); err == nil && greet != nil {
		err = greet(ctx, c.session)
	}
	if err != nil {
		if err = c.link.fail(cmp.Or(context.Cause(ctx), err)); c.session != nil {
			_ = c.session.Close() // err says more
		}
		return nil, err
	}
	c.life, c.end = context.WithCancelCause(context.Background())
	c.watching.Go(func() {
		if err := c.session.Wait(); c.life.Err() == nil {
			c.end(c.link.fail(cmp.Or(err, sdk.ErrConnectionClosed)))
		}
	})
	return c, nil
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
