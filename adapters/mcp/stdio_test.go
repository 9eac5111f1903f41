package mcp_test

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rigdeck/rigdeck/adapters/mcp"
	"github.com/rigdeck/rigdeck/core/loop"
	"github.com/rigdeck/rigdeck/internal/mcptest"
)

func TestEveryPageOfToolsIsListedEvenByANoisyServer(t *testing.T) {
	var names []string
	for _, tool := range open(t, mcp.Config{Command: mcptest.Command(mcptest.Noisy)}).Tools() {
		spec := tool.Spec()
		if names = append(names, spec.Name); spec.Capability != "test" || spec.Description == "" || !strings.Contains(string(spec.Schema), `"text"`) {
			t.Errorf("got %+v", spec)
		}
	}
	if want := []string{"big", "die", "echo", "env", "fail", "hang", "pid"}; !slices.Equal(names, want) {
		t.Errorf("got %v, want %v", names, want)
	}
}

func TestParallelCallsGetTheirOwnResults(t *testing.T) {
	f := open(t, mcp.Config{Command: mcptest.Command()})
	var calls sync.WaitGroup
	for i := range 30 {
		calls.Go(func() { f.gives("echo", args{"text": fmt.Sprint(i)}, fmt.Sprint(i)) })
	}
	calls.Wait()
}

func TestResultsAndErrorsAreBounded(t *testing.T) {
	f := open(t, mcp.Config{Command: mcptest.Command()})
	f.gives("big", args{"bytes": 300_000}, strings.Repeat("€", 21845)+"\n[cut: the first 65535 of 300000 bytes are shown. Ask the tool for less at a time.]")
	f.fails("fail", args{"text": strings.Repeat("x", 70_000)}, "x\n[cut: the first 65536 of 70000 bytes")
	f.fails("echo", args{"text": 1}, "text")
	f.gives("echo", nil, "[no output]")
}

func TestANumberInQuotesIsPreviewedAndSentAsANumber(t *testing.T) {
	f := open(t, mcp.Config{Command: mcptest.Command()})
	if got := loop.Preview(f.Tools()[0], []byte(`{"bytes":"6","text":"6"}`)); got != `{"bytes":6,"text":"6"}` {
		t.Errorf("got %s", got)
	}
	f.gives("big", args{"bytes": "6", "text": "6"}, "€€")
}

func TestAServerGetsOnlyWhatItIsGivenAndCannotEchoSecrets(t *testing.T) {
	dir := t.TempDir()
	for name, value := range (settings{"MINE": "token-0123456789", "MODEL_KEY": "sk-0123456789", "GOFLAGS": "-v", "FOLDER": dir, "NODE_ENV": "production"}) {
		t.Setenv(name, value)
	}
	f := open(t, mcp.Config{Command: mcptest.Command(), SecretEnv: []string{"MODEL_KEY"}, Env: settings{
		"GIVEN": "<${MINE}>", "PRICE": "$5 $MINE $", "ROOT": "${FOLDER}", "API_KEY": "literal-0123456789", "NODE_ENV": "${NODE_ENV}",
	}})
	for name, want := range (settings{
		"GIVEN": "<[secret:MINE]>", "PRICE": "$5 $MINE $", "ROOT": dir, "API_KEY": "[secret:API_KEY]", "NODE_ENV": "production",
		"MINE": "[no output]", "MODEL_KEY": "[no output]", "GOFLAGS": "[no output]",
	}) {
		f.gives("env", args{"name": name}, want)
	}
	f.fails("fail", args{"text": "bad sk-0123456789"}, "bad [secret:MODEL_KEY]")
}

func TestACallThatTimesOutLeavesTheServerUsable(t *testing.T) {
	f := open(t, mcp.Config{Command: mcptest.Command(), CallTimeout: time.Second})
	f.fails("hang", nil, "MCP server test: no answer within 1s")
	f.gives("echo", args{"text": "still here"}, "still here")
}

func TestOpenSaysWhyItFailed(t *testing.T) {
	_, err := newServer(t, mcp.Config{Command: []string{"no-such-server"}}).Open(t.Context())
	wantError(t, err, "no-such-server", "not found")
	_, err = newServer(t, mcp.Config{Command: mcptest.Command(mcptest.Mute), OpenTimeout: 50 * time.Millisecond}).Open(t.Context())
	wantError(t, err, "no answer as an MCP server within 50ms")
}
