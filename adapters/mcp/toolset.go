package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/rigdeck/rigdeck/core/loop"
	"github.com/rigdeck/rigdeck/internal/plain"
)

const (
	maxMessage = 64 << 20
	// maxTools ends a list whose pages never do.
	maxTools = 2000
)

// link is the way to a server.
type link interface {
	sdk.Transport
	// close ends the link gently.
	close()
	// fail ends it now, and returns cause or a better account of what went wrong.
	fail(cause error) error
}

// toolset is an open server.
type toolset struct {
	server  *Server
	link    link
	session *sdk.ClientSession
	tools   []loop.Tool

	life     context.Context // its cause is why calls fail
	end      context.CancelCauseFunc
	watching sync.WaitGroup
}

// Open implements loop.ToolServer. If it fails, it leaves nothing running.
func (s *Server) Open(ctx context.Context) (loop.Toolset, error) {
	t := &toolset{server: s}
	if err := t.open(ctx); err != nil {
		_, err = s.secrets.Result("", fmt.Errorf("%s: %w", s.place(), err))
		return nil, err
	}
	t.life, t.end = context.WithCancelCause(context.Background())
	t.watching.Go(func() {
		if err := t.session.Wait(); t.life.Err() == nil {
			t.end(t.link.fail(cmp.Or(err, sdk.ErrConnectionClosed)))
		}
	})
	return t, nil
}

// place names the server in errors, without arguments that may hold secrets.
func (s *Server) place() string {
	if s.endpoint != nil {
		return origin(s.endpoint)
	}
	return plain.ShellWord(s.config.Command[0])
}

func (t *toolset) open(ctx context.Context) (err error) {
	timeout := cmp.Or(t.server.config.OpenTimeout, DefaultOpenTimeout)
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("no answer as an MCP server within %v", timeout))
	defer cancel()
	if t.server.endpoint != nil {
		t.link = t.server.newRemote()
	} else if t.link, err = t.server.startChild(); err != nil {
		return err
	}
	client := sdk.NewClient(&sdk.Implementation{Name: "rigdeck", Version: "1"}, &sdk.ClientOptions{Capabilities: &sdk.ClientCapabilities{}})
	if t.session, err = client.Connect(ctx, t.link, nil); err == nil {
		err = t.list(ctx)
	}
	if err == nil {
		return nil
	}
	err = t.link.fail(cmp.Or(context.Cause(ctx), err))
	if t.session != nil {
		_ = t.session.Close() // err says more
	}
	return err
}

func (t *toolset) list(ctx context.Context) error {
	if offers := t.session.InitializeResult().Capabilities; offers != nil && offers.Tools == nil {
		return errors.New("the server offers no tools")
	}
	listed, count := map[string]bool{}, 0
	for described, err := range t.session.Tools(ctx, nil) {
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

// Close fails the calls in flight and ends the server. A server that has died,
// or dies badly now, has cost nothing more, so that is no error.
func (t *toolset) Close() error {
	t.end(errors.New("the server has been closed"))
	// Side by side: the session's Close waits for a write that a stuck server may
	// never read.
	var closing sync.WaitGroup
	closing.Go(t.link.close)
	_ = t.session.Close()
	closing.Wait()
	t.watching.Wait()
	t.link.close()
	return nil
}
