package mcp_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/rigdeck/rigdeck/adapters/mcp"
	"github.com/rigdeck/rigdeck/core/loop"
	"github.com/rigdeck/rigdeck/internal/mcptest"
)

// listWithTasks is written out because the SDK's server cannot send "execution".
const listWithTasks = `{"tools":[{"name":"plain","inputSchema":{"type":"object"}},` +
	`{"name":"research","inputSchema":{"type":"object"},"execution":{"taskSupport":"required"}},` +
	`{"name":"either","inputSchema":{"type":"object"},"execution":{"taskSupport":"optional"}}]}`

func (f fixture) offers(want string) {
	f.t.Helper()
	var names []string
	for _, tool := range f.Tools() {
		names = append(names, tool.Spec().Name)
	}
	if got := strings.Join(names, " "); got != want {
		f.t.Errorf("it offers %q, want %q", got, want)
	}
}

func TestAURLsToolsThatRunOnlyAsTasksAreNotOffered(t *testing.T) {
	for contentType, format := range (settings{
		"application/json":  "{\"jsonrpc\":\"2.0\",\"id\":%s,\n\"result\":%s}",
		"text/event-stream": ": {\r\n\r\nevent: message\r\nid: [1\r\ndata: {\"jsonrpc\":\"2.0\",\"id\":%s,\r\ndata: \"result\":%s}\r\n\r\n",
	}) {
		usual := handler(mcptest.NewServer())
		open(t, mcp.Config{URL: listen(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if method, id := methodOf(r); method == "tools/list" {
				respond(http.StatusOK, contentType, fmt.Sprintf(format, id, listWithTasks)).ServeHTTP(w, r)
			} else {
				usual.ServeHTTP(w, r)
			}
		})).URL}).offers("plain either")
	}
}

func TestInstructionsArePassedOnBoundedAndWithoutSecrets(t *testing.T) {
	for given, want := range (settings{
		"":                            "",
		"Search with sk-0123456789\n": "Search with [secret:KEY]",
		strings.Repeat("€", 2000):     strings.Repeat("€", 1365) + "\n[cut: the server's instructions are longer.]",
	}) {
		server := withSessionTool(sdk.NewServer(&sdk.Implementation{Name: "told"}, &sdk.ServerOptions{Instructions: given}))
		f := open(t, mcp.Config{URL: listen(t, handler(server)).URL, Secrets: settings{"sk-0123456789": "KEY"}})
		if got := f.Toolset.(loop.Instructed).Instructions(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
