package mcp_test

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/rigdeck/rigdeck/adapters/mcp"
	"github.com/rigdeck/rigdeck/core/loop"
	"github.com/rigdeck/rigdeck/internal/mcptest"
)

func TestMain(m *testing.M) {
	mcptest.ServeIfAsked()
	m.Run()
}

type (
	args     = map[string]any
	settings = map[string]string
)

func newServer(t *testing.T, config mcp.Config) *mcp.Server {
	t.Helper()
	config.Name = "test"
	server, err := mcp.New(config)
	if err != nil {
		t.Fatal(err)
	}
	return server
}

type fixture struct {
	loop.Toolset
	t *testing.T
}

func open(t *testing.T, config mcp.Config) fixture {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel() // it bounds only the start
	toolset, err := newServer(t, config).Open(ctx)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = toolset.Close() })
	return fixture{toolset, t}
}

func (f fixture) call(ctx context.Context, name string, a args) (string, error) {
	tools, request := f.Tools(), loop.ToolRequest{}
	if a != nil {
		request.Arguments, _ = json.Marshal(a)
	}
	return tools[slices.IndexFunc(tools, func(tool loop.Tool) bool { return tool.Spec().Name == name })].Call(ctx, request)
}

func (f fixture) ok(name string, a args) string {
	f.t.Helper()
	result, err := f.call(f.t.Context(), name, a)
	if err != nil {
		f.t.Errorf("%s: %v", name, err)
	}
	return result
}

func (f fixture) gives(name string, a args, want string) {
	f.t.Helper()
	if got := f.ok(name, a); got != want {
		f.t.Errorf("%s:\n got %.300q\nwant %.300q", name, got, want)
	}
}

func (f fixture) fails(name string, a args, reasons ...string) {
	f.t.Helper()
	_, err := f.call(f.t.Context(), name, a)
	wantError(f.t, err, reasons...)
}

func wantError(t *testing.T, err error, reasons ...string) {
	t.Helper()
	for _, reason := range reasons {
		if err == nil || !strings.Contains(err.Error(), reason) {
			t.Errorf("got %v; want an error with %q", err, reason)
		}
	}
}

func TestNewSaysWhatIsWrongWithAConfig(t *testing.T) {
	command, url := []string{"server"}, "http://127.0.0.1/mcp"
	for reason, config := range map[string]mcp.Config{
		"either a command or a url":                  {Command: command, URL: url},
		"names no program":                           {Command: []string{""}},
		"not of the form":                            {URL: "localhost:80/mcp"},
		"env is for a command":                       {URL: url, Env: settings{"A": "b"}},
		"headers are for a url":                      {Command: command, Headers: settings{"A": "b"}},
		"env A: the variable NOT_SET is not set":     {Command: command, Env: settings{"A": "${NOT_SET}"}},
		"header A: the variable NOT_SET is not set":  {URL: url, Headers: settings{"A": "Bearer ${NOT_SET}"}},
		"only a variable's name":                     {Command: command, Env: settings{"A": "${B:-c}"}},
		`env "A=B" is not a valid name`:              {Command: command, Env: settings{"A=B": "c"}},
		"header A holds a line break or another con": {URL: url, Headers: settings{"A": "b\r\nC: d"}},
	} {
		config.Name = "docs"
		_, err := mcp.New(config)
		wantError(t, err, `MCP server "docs": `, reason)
	}
}

func TestAPathIsGivenButIsNoSecret(t *testing.T) {
	t.Setenv("FOLDER", t.TempDir())
	t.Setenv("MINE", "token-0123456789")
	server := newServer(t, mcp.Config{Command: []string{"server"}, Env: settings{"A": "${FOLDER} ${PATH} ${MINE}"}})
	if got := slices.Collect(maps.Values(server.Secrets())); !slices.Equal(got, []string{"MINE"}) || len(server.Variables()) != 3 {
		t.Errorf("got %v of %v", got, server.Variables())
	}
}

func TestConsentShowsAllThatWouldRunAndNoValue(t *testing.T) {
	t.Setenv("ONE", "first-secret")
	t.Setenv("TWO", "second-secret")
	server := newServer(t, mcp.Config{
		Command: []string{"npx", "-y", "@scope/server", "", "it's $(this)", "a\n\x1b[2K'b\\"},
		Env:     settings{"TOKEN": "${TWO}${ONE}", "AGAIN": "${ONE}", "NODE_OPTIONS": "--require x"},
	})
	want := `AGAIN='${ONE}' NODE_OPTIONS='--require x' TOKEN='${TWO}${ONE}' npx -y @scope/server '' 'it'\''s $(this)' $'a\n\x1b[2K\'b\\'`
	if got := server.Target(); got != want || !slices.Equal(server.Variables(), []string{"ONE", "TWO"}) {
		t.Errorf("got %s with %v\nwant %s", got, server.Variables(), want)
	}
	server = newServer(t, mcp.Config{URL: "https://me:word@mcp.test/v1", Headers: settings{"Authorization": "Bearer ${TWO}"}})
	if got := server.Target(); got != "https://me:xxxxx@mcp.test/v1" || !slices.Equal(server.Variables(), []string{"TWO"}) {
		t.Errorf("got %s with %v", got, server.Variables())
	}
}
