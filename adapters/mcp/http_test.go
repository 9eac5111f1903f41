package mcp_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/rigdeck/rigdeck/adapters/mcp"
	"github.com/rigdeck/rigdeck/internal/mcptest"
)

func listen(t *testing.T, handler http.Handler) *httptest.Server {
	listener := httptest.NewServer(handler)
	t.Cleanup(listener.Close)
	return listener
}

func handler(server *sdk.Server) http.Handler {
	return sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, nil)
}

func addTool(server *sdk.Server, name string, run func(context.Context) *sdk.CallToolResult) {
	server.AddTool(&sdk.Tool{Name: name, InputSchema: args{"type": "object"}},
		func(ctx context.Context, _ *sdk.CallToolRequest) (*sdk.CallToolResult, error) { return run(ctx), nil })
}

func TestHeadersFollowARedirectWithinTheOriginAndNoOther(t *testing.T) {
	t.Setenv("MINE", "token-0123456789\n")
	other := listen(t, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("another origin was sent %v", r.Header) }))
	mux, served := http.NewServeMux(), handler(mcptest.NewServer())
	mux.Handle("/moved", http.RedirectHandler("/mcp", http.StatusTemporaryRedirect))
	mux.Handle("/away", http.RedirectHandler(other.URL, http.StatusTemporaryRedirect))
	mux.HandleFunc("/mcp", func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer token-0123456789" {
			http.Error(w, "no", http.StatusUnauthorized)
			return
		}
		served.ServeHTTP(w, r)
	})
	url, headers := listen(t, mux).URL, settings{"Authorization": "Bearer ${MINE}"}

	open(t, mcp.Config{URL: url + "/moved", Headers: headers}).gives("echo", args{"text": "token-0123456789"}, "[secret:MINE]")
	_, err := newServer(t, mcp.Config{URL: url + "/away", Headers: headers}).Open(t.Context())
	wantError(t, err, "redirects to another origin, "+other.URL)
	_, err = newServer(t, mcp.Config{URL: url + "/mcp"}).Open(t.Context())
	wantError(t, err, url, "Unauthorized")
}

func TestEachKindOfContentBecomesText(t *testing.T) {
	server, structured := mcptest.NewServer(), args{"n": 1}
	for name, result := range map[string]sdk.CallToolResult{
		"structured": {StructuredContent: structured},
		"both":       {StructuredContent: structured, Content: []sdk.Content{&sdk.TextContent{Text: "n is 1"}}},
		"image":      {StructuredContent: args{"data": "MTI="}, Content: []sdk.Content{&sdk.ImageContent{MIMEType: "image/png", Data: []byte("12")}}},
		"silent":     {IsError: true},
		"mixed": {Content: []sdk.Content{
			&sdk.ImageContent{MIMEType: "image/png", Data: []byte("12345")},
			&sdk.AudioContent{MIMEType: "audio/wav", Data: []byte("123")},
			&sdk.ResourceLink{Name: "a", URI: "file:///a"},
			&sdk.EmbeddedResource{Resource: &sdk.ResourceContents{URI: "file:///b", Text: "inside"}},
			&sdk.EmbeddedResource{Resource: &sdk.ResourceContents{URI: "file:///c", MIMEType: "application/zip", Blob: []byte("12")}},
		}},
	} {
		addTool(server, name, func(context.Context) *sdk.CallToolResult { return &result })
	}
	f := open(t, mcp.Config{URL: listen(t, handler(server)).URL})
	f.gives("structured", nil, `{"n":1}`)
	f.gives("both", nil, "n is 1")
	f.gives("image", nil, "[an image (image/png, 2 bytes) is not shown]")
	f.fails("silent", nil, "gave no reason")
	f.gives("mixed", nil, "[an image (image/png, 5 bytes) is not shown]\n[audio (audio/wav, 3 bytes) is not shown]\n[link to a: file:///a]\n"+
		"[resource file:///b]\ninside\n[resource file:///c (application/zip, 2 bytes) is not shown]")
}

func TestToolNamesAreOnesThatModelAPIsAccept(t *testing.T) {
	server := sdk.NewServer(&sdk.Implementation{Name: "names"}, nil)
	names := []string{"a.b", "a_b", strings.Repeat("x", 70) + "1", strings.Repeat("x", 70) + "2"}
	for _, name := range names {
		addTool(server, name, func(context.Context) *sdk.CallToolResult {
			return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: name}}}
		})
	}
	f := open(t, mcp.Config{URL: listen(t, handler(server)).URL})
	for i, name := range names {
		offered := f.Tools()[i].Spec().Name
		if !regexp.MustCompile(`^[\w-]{1,64}$`).MatchString("test__"+offered) || (offered == name) != (name == "a_b") {
			t.Errorf("%s is offered as %s", name, offered)
		}
		f.gives(offered, nil, name)
	}
}

func TestARemoteServerThatGoesAwayFailsItsCallsWithoutShowingItsQuery(t *testing.T) {
	server := mcptest.NewServer()
	listener := listen(t, handler(server))
	listener.Config.SetKeepAlivesEnabled(false) // or the next call might meet an idle connection as it closes
	addTool(server, "drop", func(context.Context) *sdk.CallToolResult {
		listener.CloseClientConnections()
		return &sdk.CallToolResult{}
	})
	f := open(t, mcp.Config{URL: listener.URL + "?sig=private"})
	f.fails("drop", nil, "MCP server test: ")
	f.gives("echo", args{"text": "back"}, "back")
	listener.Close()
	if _, err := f.call(t.Context(), "echo", nil); err == nil || strings.Contains(err.Error(), "private") {
		t.Errorf("got %v", err)
	}
}
