package openai

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/rigdeck/rigdeck/core/loop"
)

const usualAddress, otherAddress = "http://ollama.test:11434/v1", "http://ollama.test/models/v1"

// mockOllama answers in memory. Its model "m" has a window of 4,096 tokens.
type mockOllama struct {
	// status and lines are the answer of /api/chat.
	status int
	lines  string
	// gateway leaves only /v1 within reach.
	gateway bool

	paths []string
	sent  []byte
}

func (m *mockOllama) client(t *testing.T, address string) *Client {
	return open(t, Config{BaseURL: address, Transport: transport(func(r *http.Request, body []byte) (int, string) {
		path := strings.TrimPrefix(r.URL.Path, "/models")
		m.paths = append(m.paths, path)
		switch {
		case path == "/v1/chat/completions":
			return http.StatusOK, strings.Repeat(chunk(`{"system_fingerprint":"fp_ollama","choices":[{"delta":{"content":"v1"}}]}`), 2) + done
		case m.gateway:
		case path == "/api/version":
			return http.StatusOK, `{"version":"0.24.0"}`
		case path == "/api/ps":
			return http.StatusOK, `{"models":[{"name":"m:large","context_length":8192},{"name":"m:latest","context_length":4096}]}`
		case path == "/api/chat":
			m.sent = body
			return max(m.status, http.StatusOK), m.lines
		}
		return http.StatusNotFound, ""
	})})
}

func (m *mockOllama) wantPaths(t *testing.T, want string) {
	t.Helper()
	if got := strings.Join(m.paths, " "); got != want {
		t.Errorf("called %s, want %s", got, want)
	}
}

func ollamaLine(message string) string { return `{"message":` + message + `,"done":false}` + "\n" }

func ollamaEnd(reason string, input, output int) string {
	return fmt.Sprintf(`{"done":true,"done_reason":%q,"prompt_eval_count":%d,"eval_count":%d}`+"\n", reason, input, output)
}

var ollamaOK = ollamaLine(`{"content":"ok"}`) + ollamaEnd("stop", 9, 2)

func TestOllamaIsKnownByItsPortOrItsFirstReply(t *testing.T) {
	for address, want := range map[string]string{
		usualAddress: "/api/version /api/chat /api/chat",
		otherAddress: "/v1/chat/completions /api/version /api/chat /api/chat",
	} {
		server := mockOllama{lines: ollamaOK}
		client := server.client(t, address)
		for range 2 {
			var shown string
			if reply := mustInfer(t, client, watched(greeting(), &shown)); reply.Text != "ok" || shown != "ok" || reply.Usage != (loop.Usage{Input: 9, Output: 2}) {
				t.Errorf("got %+v, shown as %q", reply, shown)
			}
		}
		server.wantPaths(t, want)
		wantJSON(t, server.sent, map[string]string{"truncate": "false", "shift": "false", "options": "", "think": ""})
	}
}

func TestAnotherServerGetsNothingButModelCalls(t *testing.T) {
	calls := 0
	client := open(t, Config{BaseURL: otherAddress, Transport: transport(func(*http.Request, []byte) (int, string) {
		calls++
		return http.StatusOK, chunk(`{"system_fingerprint":"fp_1","choices":[{"delta":{"content":"ok"}}]}`) + done
	})})
	client.DescribeModel(t.Context(), loop.Model{Name: "m"})
	if mustInfer(t, client, greeting()); calls != 1 {
		t.Errorf("%d requests", calls)
	}
}

func TestAGatewayToOllamaStaysOnChatCompletions(t *testing.T) {
	server := mockOllama{gateway: true}
	client := server.client(t, otherAddress)
	for range maxProbes + 1 {
		if reply := mustInfer(t, client, greeting()); reply.Text != "v1v1" {
			t.Errorf("got %+v", reply)
		}
	}
	server.wantPaths(t, strings.Repeat("/v1/chat/completions /api/version ", maxProbes)+"/v1/chat/completions")
}

func TestOllamaIsAskedOnceForAWindowThatWasNotGiven(t *testing.T) {
	var server mockOllama
	client := server.client(t, usualAddress)
	for _, c := range [][2]int64{{32768, 32768}, {0, 4096}, {0, 4096}} {
		if got := client.DescribeModel(t.Context(), loop.Model{Name: "m", Context: c[0]}).Context; got != c[1] {
			t.Errorf("got %d, want %d", got, c[1])
		}
	}
	server.wantPaths(t, "/api/version /api/chat /api/ps")
	wantJSON(t, server.sent, map[string]string{"model": `"m"`, "messages": ""})
}

func TestAFullOllamaWindowIsAnErrorThatSaysHowToRaiseIt(t *testing.T) {
	for name, server := range map[string]mockOllama{
		"prompt": {status: http.StatusBadRequest, lines: `{"error":"the input length exceeds the context length"}`},
		"reply":  {lines: ollamaLine(`{"content":"Fir"}`) + ollamaEnd("length", 4000, 96)},
	} {
		reply, err := server.client(t, usualAddress).Infer(t.Context(), greeting())
		if !errors.Is(err, loop.ErrContextFull) || !strings.Contains(err.Error(), "4096 tokens") || !strings.Contains(err.Error(), "OLLAMA_CONTEXT_LENGTH") {
			t.Errorf("%s: got %v", name, err)
		}
		if name == "reply" && reply.Usage.Total() != 4096 {
			t.Errorf("counted %+v", reply.Usage)
		}
	}
	server := mockOllama{lines: ollamaLine(`{"content":"Fir"}`) + ollamaEnd("length", 4000, 50)}
	if reply := mustInfer(t, server.client(t, usualAddress), greeting()); !reply.Truncated || reply.Text != "Fir" {
		t.Errorf("at the output limit, got %+v", reply)
	}
}

func TestABrokenOllamaStreamIsNoAnswer(t *testing.T) {
	for lines, want := range map[string]string{
		ollamaLine(`{"content":"Fir"}`):                                 "ended before the reply did",
		ollamaLine(`{"content":"Fir"}`) + `{"error":"the runner died"}`: "the runner died",
	} {
		server := mockOllama{lines: lines}
		_, err := server.client(t, usualAddress).Infer(t.Context(), greeting())
		if err == nil || !strings.Contains(err.Error(), want) || errors.Is(err, loop.ErrContextFull) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestCallsReasoningAndSettingsReachOllama(t *testing.T) {
	long := strings.Repeat("word ", 2000)
	call := func(id string) string {
		return ollamaLine(`{"tool_calls":[{"id":"` + id + `","function":{"name":"f","arguments":{"x":1}}}]}`)
	}
	server := mockOllama{lines: ollamaLine(`{"thinking":"Hm."}`) + ollamaLine(`{"content":"`+long+`"}`) + call("a") + call("b") + ollamaEnd("stop", 9, 2)}
	client := server.client(t, usualAddress)
	request := greeting()
	request.Model = loop.Model{Name: "m", Context: 8192, MaxTokens: 50, Temperature: new(0.0), ReasoningEffort: "none"}
	request.Instructions, request.Tools = "Be brief.", []loop.ToolSpec{{Name: "f"}}
	request = answered(request, mustInfer(t, client, request))
	mustInfer(t, client, request)
	wantJSON(t, server.sent, map[string]string{
		"options": `{"num_ctx":8192,"num_predict":50,"temperature":0}`, "think": "false", "tools.0.function.name": `"f"`,
		"messages.#.role": `["system","user","assistant","tool","tool"]`, "messages.2.thinking": `"Hm."`, "messages.2.content": `"` + long + `"`,
		"messages.2.tool_calls.1": `{"id":"b","function":{"name":"f","arguments":{"x":1}}}`,
		"messages.4":              `{"role":"tool","content":"result","tool_call_id":"b","tool_name":"f"}`,
	})
	request.MustAnswer = true
	mustInfer(t, client, request)
	wantJSON(t, server.sent, map[string]string{"tools": ""})
}
