package connect_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rigdeck/rigdeck/adapters/modeltest"
	"github.com/rigdeck/rigdeck/adapters/openai"
	"github.com/rigdeck/rigdeck/core/loop"
	"github.com/rigdeck/rigdeck/core/rig"
	"github.com/rigdeck/rigdeck/persist"
	"github.com/rigdeck/rigdeck/rigfile"
	"github.com/rigdeck/rigdeck/rigfile/connect"
)

const key = "sk-a-key-of-the-programs-own-0123456789"

// leak is a program's tool that returns the key.
type leak struct{ capability loop.Capability }

func (l leak) Spec() loop.ToolSpec { return loop.ToolSpec{Name: "leak", Capability: l.capability} }

func (leak) Call(context.Context, loop.ToolRequest) (string, error) { return "it is " + key, nil }

func write(t *testing.T, content string) string {
	path := filepath.Join(t.TempDir(), "team.yaml")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestAProgramsSessionKeepsKeysOutOfItsJournalWhoeverMadeTheClient(t *testing.T) {
	t.Setenv("TEAM_KEY", key)
	server := modeltest.New(t, func(request modeltest.Request) modeltest.Reply {
		if len(request.Messages) == 1 {
			return modeltest.Reply{Calls: []loop.ToolCall{modeltest.Call("leak", "{}")}}
		}
		return modeltest.Reply{Text: request.Messages[0].Text + ", " + request.Last().Text}
	})
	own, err := openai.New(openai.Config{BaseURL: server.BaseURL(modeltest.OpenAI), APIKeyEnv: "TEAM_KEY"})
	if err != nil {
		t.Fatal(err)
	}
	path := write(t, fmt.Sprintf(`{primers: a, tools: {leak: {capability: read}}, loops: {a: {tools: leak}},
  models: {default: {provider: openai, model: m, base_url: %q, api_key_env: TEAM_KEY}}}`, server.BaseURL(modeltest.OpenAI)))
	tools, store := []loop.Tool{leak{}}, rig.WithSessionStore(persist.Memory())
	connected, connectErr := connect.Load(t.Context(), path, connect.Config{Workspace: t.TempDir(), Bindings: rigfile.Bindings{Tools: tools}}, store)
	bound, bindErr := rigfile.Load(path, rigfile.Bindings{Tools: tools, Clients: map[string]loop.Client{"default": own}}, store)
	if connectErr != nil || bindErr != nil {
		t.Fatal(connectErr, bindErr)
	}
	for _, team := range []*rig.Rig{connected, bound} {
		s, err := team.NewSession(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		answer, err := s.Submit(t.Context(), "use "+key)
		if answer.Text != "use [secret:TEAM_KEY], it is [secret:TEAM_KEY]" || err != nil || s.Shutdown(t.Context()) != nil {
			t.Errorf("the model had %q, with error %v", answer.Text, err)
		}
	}
}

func TestLoadNamesAllThatIsMissingOrWrongAtOnce(t *testing.T) {
	path := write(t, `{primers: a, tools: {leak: {capability: read}, absent: {capability: net}}, mcp: {docs: {command: [docs]}},
  loops: {a: {tools: [leak, absent, shell, docs]}}}`)
	_, err := rigfile.Load(path, rigfile.Bindings{Tools: []loop.Tool{leak{loop.CapabilityExec}}}, rig.WithSessionStore(persist.Memory()))
	for _, want := range []string{path, `need "read", but the one supplied needs "exec"`, `"absent" is declared`, `"shell" is not supplied`, `server "docs"`, `model "default"`} {
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%q is not in: %v", want, err)
		}
	}
}

func TestNoServerStartsWithoutConsent(t *testing.T) {
	path := write(t, `{primers: a, mcp: {docs: {command: [docs]}}, loops: {a: {tools: docs}}}`)
	client := loop.ClientFunc(func(context.Context, loop.Request) (loop.Reply, error) { return loop.Reply{}, nil })
	config := connect.Config{Workspace: t.TempDir(), Bindings: rigfile.Bindings{Clients: map[string]loop.Client{"default": client}}}
	if _, err := connect.Load(t.Context(), path, config, rig.WithSessionStore(persist.Memory())); !strings.Contains(fmt.Sprint(err), "Config.Consent") {
		t.Errorf("got %v", err)
	}
}
