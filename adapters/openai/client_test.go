package openai

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/rigdeck/rigdeck/adapters/modeltest"
	"github.com/rigdeck/rigdeck/core/loop"
)

var protocols = map[API]modeltest.Protocol{Chat: modeltest.OpenAI, Responses: modeltest.Responses}

func eachAPI(t *testing.T, test func(*testing.T, API)) {
	for api := range protocols {
		t.Run(string(api), func(t *testing.T) { test(t, api) })
	}
}

func open(t *testing.T, config Config) *Client {
	t.Helper()
	config.Retries, config.RetryDelay = 1, 1
	client, err := New(config)
	if err != nil {
		t.Fatal(err)
	}
	return client
}

func serve(t *testing.T, api API, replies ...modeltest.Reply) (*Client, *modeltest.Server) {
	server := modeltest.New(t, modeltest.Script(replies...))
	return open(t, Config{BaseURL: server.BaseURL(protocols[api]), API: api}), server
}

func greeting() loop.Request {
	return loop.Request{Model: loop.Model{Name: "m"}, Messages: []loop.Message{hello}}
}

func mustInfer(t *testing.T, client *Client, request loop.Request) loop.Reply {
	t.Helper()
	reply, err := client.Infer(t.Context(), request)
	if err != nil {
		t.Fatal(err)
	}
	return reply
}

func wantJSON(t *testing.T, body []byte, want map[string]string) {
	t.Helper()
	for path, value := range want {
		if got := gjson.GetBytes(body, path).Raw; got != value {
			t.Errorf("%s is %s, want %s", path, got, value)
		}
	}
}

func TestARequestThatMustBeAnsweredListsItsToolsAndForbidsThem(t *testing.T) {
	eachAPI(t, func(t *testing.T, api API) {
		client, server := serve(t, api, modeltest.Reply{Text: "ok"})
		request := greeting()
		request.MustAnswer = true
		mustInfer(t, client, request)
		request.Tools = []loop.ToolSpec{{Name: "f"}}
		mustInfer(t, client, request)
		request.MustAnswer = false
		mustInfer(t, client, request)
		for i, want := range []map[string]string{
			{"tools": "", "tool_choice": ""}, {"tools.#": "1", "tool_choice": `"none"`}, {"tools.#": "1", "tool_choice": ""},
		} {
			wantJSON(t, server.Requests()[i].Body, want)
		}
	})
}

func TestCacheReadsAndWritesAreCountedApart(t *testing.T) {
	eachAPI(t, func(t *testing.T, api API) {
		want := loop.Usage{Input: 90, Output: 7, Cached: 60, CacheWrite: 20}
		client, _ := serve(t, api, modeltest.Reply{Text: "ok", Usage: want})
		if got := mustInfer(t, client, greeting()).Usage; got != want {
			t.Errorf("got %+v", got)
		}
	})
}

// transport answers in memory, so that no address is contacted.
type transport func(r *http.Request, body []byte) (status int, answer string)

func (f transport) RoundTrip(r *http.Request) (*http.Response, error) {
	var body []byte
	if r.Body != nil {
		body, _ = io.ReadAll(r.Body)
	}
	status, answer := f(r, body)
	return &http.Response{StatusCode: status, Header: http.Header{}, Body: io.NopCloser(strings.NewReader(answer))}, nil
}

// sentTo returns the address and body of the last request that a client makes under config.
func sentTo(t *testing.T, config Config, request loop.Request) (address string, sent []byte) {
	t.Helper()
	config.APIKey, config.Transport = "k", transport(func(r *http.Request, body []byte) (int, string) {
		address, sent = r.URL.String(), body
		if got := r.Header.Get("Authorization"); got != "Bearer k" {
			t.Errorf("the key went as %q", got)
		}
		protocol := modeltest.OpenAI
		if strings.HasSuffix(r.URL.Path, "/responses") {
			protocol = modeltest.Responses
		}
		return http.StatusOK, modeltest.Render(modeltest.Request{Protocol: protocol}, modeltest.Reply{Text: "ok"})
	})
	mustInfer(t, open(t, config), request)
	return address, sent
}

// answered returns request with reply, and what must follow it, added to its history.
func answered(request loop.Request, reply loop.Reply) loop.Request {
	request.Messages = append(request.Messages, loop.Message{Role: loop.RoleAssistant, Text: reply.Text, Calls: reply.Calls, Reasoning: reply.Reasoning})
	for _, call := range reply.Calls {
		request.Messages = append(request.Messages, loop.Message{Role: loop.RoleTool, CallID: call.ID, Text: "result"})
	}
	if len(reply.Calls) == 0 {
		request.Messages = append(request.Messages, hello)
	}
	return request
}

// watched returns request with its progress written to shown.
func watched(request loop.Request, shown *string) loop.Request {
	request.Progress = func(p loop.Progress) { *shown += p.Text }
	return request
}

func TestTheAPIIsResponsesAtOpenAIAndChatElsewhere(t *testing.T) {
	for config, want := range map[Config]string{
		{}:                                 "https://api.openai.com/v1/responses",
		{API: Chat}:                        "https://api.openai.com/v1/chat/completions",
		{BaseURL: "http://models.test/v1"}: "http://models.test/v1/chat/completions",
		{BaseURL: "http://models.test/v1/responses?v=2", API: Responses}: "http://models.test/v1/responses?v=2",
	} {
		if got, _ := sentTo(t, config, greeting()); got != want {
			t.Errorf("%+v: called %s, want %s", config, got, want)
		}
	}
	if _, err := New(Config{API: "assistants"}); err == nil || !strings.Contains(err.Error(), `unknown API "assistants"`) {
		t.Errorf("got %v", err)
	}
}
