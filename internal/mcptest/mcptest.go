// Package mcptest lets a test binary act as a real MCP server process.
//
//	func TestMain(m *testing.M) {
//		mcptest.ServeIfAsked()
//		m.Run()
//	}
//
// Command then gives the command line for a rig. The server's tools are:
//
//	echo {text}    returns the text
//	env {name?}    returns one variable's value, or the whole environment
//	pid            returns the server's process id
//	big {bytes}    returns about that much text, in three-byte characters
//	fail {text}    returns the text as an error
//	hang {file?}   creates the file, and waits until the call is cancelled
//	die            exits with status 3, after a line on stderr
package mcptest

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

const marker = "-serve-mcp"

// Quirk is a way for the server process to misbehave.
type Quirk = string

// The quirks.
const (
	// Noisy prints a banner and a JSON log line on stdout.
	Noisy Quirk = "noisy"
	// Stubborn ignores both the end of its input and SIGTERM.
	Stubborn Quirk = "stubborn"
	// Mute never answers.
	Mute Quirk = "mute"
	// IgnoresDiscover never answers server/discover.
	IgnoresDiscover Quirk = "ignores-discover"
	// DiesOfDiscover answers nothing after server/discover, and exits at the next
	// message, as the Python SDK 1.9.1 does.
	DiesOfDiscover Quirk = "dies-of-discover"
	// RefusesInitialize speaks only the protocols that begin with server/discover.
	RefusesInitialize Quirk = "refuses-initialize"
)

// Command returns the command line that runs this test binary as a server.
func Command(quirks ...Quirk) []string {
	self, err := os.Executable()
	if err != nil {
		panic(err)
	}
	return append([]string{self, marker}, quirks...)
}

// ServeIfAsked serves on stdio and exits, if Command started this process.
func ServeIfAsked() {
	if len(os.Args) < 2 || os.Args[1] != marker {
		return
	}
	has := func(quirk Quirk) bool { return slices.Contains(os.Args[2:], quirk) }
	if has(Noisy) {
		fmt.Println("Server listening on stdio\n{\"level\":\"info\"}")
	}
	if has(Stubborn) {
		signal.Ignore(syscall.SIGTERM)
	}
	if !has(Mute) {
		server := NewServer()
		server.AddReceivingMiddleware(handshakeQuirks(has))
		if err := server.Run(context.Background(), &sdk.StdioTransport{}); err != nil {
			fmt.Fprintln(os.Stderr, err)
		}
	}
	if has(Stubborn) || has(Mute) {
		time.Sleep(time.Minute)
	}
	syscall.Exit(0) // os.Exit takes a second under the race detector
}

func handshakeQuirks(has func(Quirk) bool) sdk.Middleware {
	var doomed atomic.Bool
	return func(next sdk.MethodHandler) sdk.MethodHandler {
		return func(ctx context.Context, method string, request sdk.Request) (sdk.Result, error) {
			switch {
			case doomed.Load():
				syscall.Exit(1)
			case method == "server/discover" && (has(IgnoresDiscover) || has(DiesOfDiscover)):
				doomed.Store(has(DiesOfDiscover))
				<-ctx.Done()
				return nil, ctx.Err()
			case method == "initialize" && has(RefusesInitialize):
				return nil, errors.New("initialize is not supported")
			}
			return next(ctx, method, request)
		}
	}
}

type arguments struct {
	Text  string `json:"text,omitempty"`
	Name  string `json:"name,omitempty"`
	Bytes int    `json:"bytes,omitempty"`
	File  string `json:"file,omitempty"`
}

// NewServer returns the server, for a test that serves it over HTTP. It lists
// its tools two to a page.
func NewServer() *sdk.Server {
	server := sdk.NewServer(&sdk.Implementation{Name: "mcptest", Version: "1"}, &sdk.ServerOptions{PageSize: 2})
	add := func(name, description string, run func(context.Context, arguments) (string, error)) {
		sdk.AddTool(server, &sdk.Tool{Name: name, Description: description},
			func(ctx context.Context, _ *sdk.CallToolRequest, a arguments) (*sdk.CallToolResult, any, error) {
				text, err := run(ctx, a)
				return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: text}}}, nil, err
			})
	}
	add("echo", "Returns the text.", func(_ context.Context, a arguments) (string, error) { return a.Text, nil })
	add("fail", "Fails with the text.", func(_ context.Context, a arguments) (string, error) { return "", errors.New(a.Text) })
	add("pid", "Returns the process id.", func(context.Context, arguments) (string, error) { return strconv.Itoa(os.Getpid()), nil })
	add("big", "Returns much text.", func(_ context.Context, a arguments) (string, error) { return strings.Repeat("€", a.Bytes/3), nil })
	add("env", "Returns the environment.", env)
	add("hang", "Never returns.", hang)
	add("die", "Ends the server.", die)
	return server
}

func env(_ context.Context, a arguments) (string, error) {
	if a.Name != "" {
		return os.Getenv(a.Name), nil
	}
	return strings.Join(os.Environ(), "\n"), nil
}

func hang(ctx context.Context, a arguments) (string, error) {
	if a.File != "" {
		if err := os.WriteFile(a.File, []byte("hanging\n"), 0o600); err != nil {
			return "", err
		}
	}
	<-ctx.Done()
	return "", ctx.Err()
}

func die(context.Context, arguments) (string, error) {
	fmt.Fprintln(os.Stderr, "told to die")
	os.Exit(3)
	return "", nil
}
