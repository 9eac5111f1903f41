package mcp_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/rigdeck/rigdeck/adapters/mcp"
	"github.com/rigdeck/rigdeck/internal/mcptest"
)

func TestAServerThatDiedStartsAgainFiveTimes(t *testing.T) {
	f := open(t, mcp.Config{Command: mcptest.Command()})
	seen := map[string]bool{f.ok("pid", nil): true}
	for range 5 {
		f.fails("die", nil, "exit status 3") // to repeat it would use up another start
		var pids [4]string
		var calls sync.WaitGroup
		for i := range pids {
			calls.Go(func() { pids[i] = f.ok("pid", nil) })
		}
		calls.Wait()
		if seen[pids[0]] || pids != [4]string{pids[0], pids[0], pids[0], pids[0]} {
			t.Fatalf("calls went to %v after %v; want one new server", pids, seen)
		}
		seen[pids[0]] = true
	}
	f.fails("die", nil, "exit status 3")
	f.fails("pid", nil, "started again 5 times", "exit status 3", "told to die")
}

func TestAServerThatIsSilentOnDiscoverIsInitialized(t *testing.T) {
	for _, quirk := range []mcptest.Quirk{mcptest.IgnoresDiscover, mcptest.DiesOfDiscover} {
		t.Run(quirk, func(t *testing.T) {
			t.Parallel()
			f := open(t, mcp.Config{Command: mcptest.Command(quirk), OpenTimeout: 10 * time.Second})
			f.fails("die", nil, "exit status 3")
			f.gives("echo", args{"text": "here"}, "here")
		})
	}
}

const overTheLimit = 65 << 20

func TestAnOversizedResultFailsOneCallOfACommand(t *testing.T) {
	f := open(t, mcp.Config{Command: mcptest.Command()})
	pid := f.ok("pid", nil)
	f.fails("big", args{"bytes": overTheLimit}, "the result is over 64 MiB")
	f.gives("pid", nil, pid)
}

// methodOf returns a request's JSON-RPC method and id, and leaves its body to be read again.
func methodOf(r *http.Request) (method, id string) {
	body, _ := io.ReadAll(r.Body)
	r.Body = io.NopCloser(bytes.NewReader(body))
	return gjson.GetBytes(body, "method").Str, gjson.GetBytes(body, "id").Raw
}

// interrupted serves as usual, but gives one tool call to the handler that is stored in next.
func interrupted(usual http.Handler) (_ http.Handler, next *atomic.Pointer[http.HandlerFunc]) {
	next = new(atomic.Pointer[http.HandlerFunc])
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if method, _ := methodOf(r); method == "tools/call" && next.Load() != nil {
			next.Swap(nil).ServeHTTP(w, r)
		} else {
			usual.ServeHTTP(w, r)
		}
	}), next
}

func respond(status int, contentType, body string) *http.HandlerFunc {
	return new(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", contentType)
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}))
}

// withSessionTool adds a tool that returns the id of the caller's session.
func withSessionTool(server *sdk.Server) *sdk.Server {
	server.AddTool(&sdk.Tool{Name: "session", InputSchema: args{"type": "object"}}, func(_ context.Context, r *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: r.Session.ID()}}}, nil
	})
	return server
}

func TestAnOversizedResultFailsOneCallOfAURL(t *testing.T) {
	served, next := interrupted(handler(withSessionTool(mcptest.NewServer())))
	f := open(t, mcp.Config{URL: listen(t, served).URL})
	session, body := f.ok("session", nil), "id: 1\n\ndata: "+strings.Repeat("x", overTheLimit)
	for _, contentType := range []string{"text/event-stream", "application/json"} {
		next.Store(respond(http.StatusOK, contentType, body))
		f.fails("echo", nil, "the result is over 64 MiB")
		f.gives("session", nil, session)
	}
}

func TestTheCallAfterAnExpiredSessionStartsANewOne(t *testing.T) {
	served, next := interrupted(handler(withSessionTool(mcptest.NewServer())))
	f := open(t, mcp.Config{URL: listen(t, served).URL})
	for _, expired := range []*http.HandlerFunc{
		respond(http.StatusNotFound, "text/plain", "session not found"),
		respond(http.StatusNotFound, "application/json", `{"jsonrpc":"2.0","id":"server-error","error":{"code":-32600,"message":"Session not found"}}`),
		respond(http.StatusBadRequest, "text/plain", "Bad Request: No valid session ID provided"),
	} {
		session := f.ok("session", nil)
		next.Store(expired)
		f.fails("echo", nil, "its session has expired")
		if f.ok("session", nil) == session {
			t.Errorf("the session %s is still in use", session)
		}
	}
}

func TestANewConnectionStillRepeatsArgumentsInHeaders(t *testing.T) {
	server := mcptest.NewServer()
	schema := args{"type": "object", "properties": args{"region": args{"type": "string", "x-mcp-header": "Region"}}}
	server.AddTool(&sdk.Tool{Name: "where", InputSchema: schema}, func(_ context.Context, r *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: r.Extra.Header.Get("Mcp-Param-Region")}}}, nil
	})
	served, next := interrupted(sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, &sdk.StreamableHTTPOptions{Stateless: true}))
	f := open(t, mcp.Config{URL: listen(t, served).URL})
	for i := range 2 {
		f.gives("where", args{"region": fmt.Sprint("north", i)}, fmt.Sprint("north", i))
		next.Store(respond(http.StatusOK, "application/json", "not JSON")) // which ends the connection
		f.fails("echo", nil, "failed to decode")
	}
}
