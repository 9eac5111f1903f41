package mcp

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// handshake is a way to begin a session. Protocol 2026-07-28 begins with
// server/discover, and earlier ones with initialize.
type handshake int

const (
	// discoverOrInitialize falls back to initialize if server/discover is refused, or
	// is not answered soon.
	discoverOrInitialize handshake = iota
	// initializeOnly is for a server that exits at a request which it does not know.
	initializeOnly
	// awaitDiscover is for a server that was only slow to start, and so refuses initialize.
	awaitDiscover
)

// lastInitializeVersion is the newest protocol that begins with initialize.
const lastInitializeVersion = "2025-11-25"

// discoverTimeout is 3 seconds by default. It can be short, since a server that is
// still starting has the rest of the time to answer initialize.
func (s *Server) discoverTimeout() time.Duration {
	return min(cmp.Or(s.config.OpenTimeout, DefaultOpenTimeout), DefaultOpenTimeout) / 20
}

// perform begins a session. If it fails, next is the handshake that may work on a new
// link, or h if none would.
func (h handshake) perform(ctx context.Context, l link, discoverTimeout time.Duration) (session *sdk.ClientSession, next handshake, err error) {
	client := sdk.NewClient(&sdk.Implementation{Name: "rigdeck", Version: "1"}, &sdk.ClientOptions{Capabilities: &sdk.ClientCapabilities{}})
	var options sdk.ClientSessionOptions
	if h == initializeOnly {
		options.ProtocolVersion = lastInitializeVersion
	}
	silent := false
	client.AddSendingMiddleware(func(send sdk.MethodHandler) sdk.MethodHandler {
		return func(ctx context.Context, method string, request sdk.Request) (sdk.Result, error) {
			if method != "server/discover" || h == awaitDiscover {
				return send(ctx, method, request)
			}
			ctx, cancel := context.WithTimeout(ctx, discoverTimeout)
			defer cancel()
			result, err := send(ctx, method, request) // the SDK falls back at any error
			silent = err != nil && ctx.Err() != nil
			return result, err
		}
	})
	session, err = client.Connect(ctx, l, &options)
	switch _, refused := errors.AsType[*jsonrpc.Error](err); {
	case brokenPipe(err):
		return nil, initializeOnly, err
	case refused && silent:
		return nil, awaitDiscover, err
	}
	return session, h, err
}
