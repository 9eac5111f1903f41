package openai

import (
	"testing"

	"github.com/tidwall/gjson"

	"github.com/rigdeck/rigdeck/adapters/modeltest"
	"github.com/rigdeck/rigdeck/core/loop"
)

var protocols = map[API]modeltest.Protocol{Chat: modeltest.OpenAI}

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
