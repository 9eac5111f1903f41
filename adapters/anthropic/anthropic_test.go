package anthropic

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/rigdeck/rigdeck/adapters/modeltest"
	"github.com/rigdeck/rigdeck/core/loop"
)

func clientOf(t *testing.T, server *modeltest.Server) *Client {
	client, err := New(Config{BaseURL: server.BaseURL(modeltest.Anthropic), APIKey: "given", Retries: -1})
	if err != nil {
		t.Fatal(err)
	}
	return client
}

// converse has raw answer a first call, and returns its reply and the request
// that carries that reply back.
func converse(t *testing.T, model loop.Model, raw string) (loop.Reply, modeltest.Request, error) {
	server := modeltest.New(t, modeltest.Script(modeltest.Reply{Raw: raw}, modeltest.Reply{Text: "ok"}))
	client := clientOf(t, server)
	model.Name = cmp.Or(model.Name, "m")
	user := loop.Message{Role: loop.RoleUser, Text: "Hello"}
	request := loop.Request{Model: model, Instructions: "Be brief.", Messages: []loop.Message{user}}
	reply, err := client.Infer(t.Context(), request)
	if err != nil {
		return reply, modeltest.Request{}, err
	}
	request.Messages = append(request.Messages, loop.Message{Role: loop.RoleAssistant, Text: reply.Text, Calls: reply.Calls, Reasoning: reply.Reasoning})
	for _, call := range reply.Calls {
		request.Messages = append(request.Messages, loop.Message{Role: loop.RoleTool, CallID: call.ID, IsError: true})
	}
	request.Messages = append(request.Messages, user)
	_, err = client.Infer(t.Context(), request)
	return reply, server.Requests()[1], err
}

func whole(stop string, blocks ...string) string {
	return `{"content":[` + strings.Join(blocks, ",") + `],"stop_reason":"` + stop + `"}`
}

func streamed(stop string, blocks ...string) string {
	var raw strings.Builder
	for i, start := range blocks {
		fmt.Fprintf(&raw, "data: {\"type\":\"content_block_start\",\"index\":%d,\"content_block\":%s}\n\ndata: {\"type\":\"ping\"}\n\n", i, start)
	}
	return raw.String() + `data: {"type":"message_delta","delta":{"stop_reason":"` + stop + "\"}}\n\n"
}

func TestThinkingGoesBackInItsPlaces(t *testing.T) {
	blocks := []string{
		`{"signature":"s1","thinking":"First","type":"thinking"}`, `{"text":"Oné","type":"text"}`,
		`{"id":"a","input":{"x":1},"name":"f","type":"tool_use"}`, `{"data":"hidden","type":"redacted_thinking"}`,
		`{"signature":"s2","thinking":"","type":"thinking"}`, `{"text":"Two","type":"text"}`,
		`{"id":"b","input":{},"name":"f","type":"tool_use"}`,
	}
	for _, raw := range []string{whole("tool_use", blocks...), streamed("tool_use", blocks...)} {
		reply, back, err := converse(t, loop.Model{}, raw)
		sent := gjson.GetBytes(back.Body, "messages.1.content").Raw
		if err != nil || reply.Text != "OnéTwo" || sent != "["+strings.Join(blocks, ",")+"]" || !back.Messages[2].IsError {
			t.Errorf("got %q, %v; sent back %s", reply.Text, err, sent)
		}
	}
}

func TestThinkingCutByTheOutputLimitIsNotSentBack(t *testing.T) {
	const text, cut = `{"type":"text","text":"So"}`, `{"type":"thinking","thinking":"unsigned"}`
	for _, raw := range []string{streamed("max_tokens", cut), streamed("model_context_window_exceeded", text, cut)} {
		reply, back, err := converse(t, loop.Model{}, raw)
		if err != nil || !reply.Truncated || strings.Contains(string(back.Body), "unsigned") {
			t.Errorf("got %+v, %v; sent back %s", reply, err, back.Body)
		}
	}
}

func TestInputIncludesWhatTheCacheReadAndWrote(t *testing.T) {
	const start = `data: {"type":"message_start","message":{"usage":{"input_tokens":1,"cache_read_input_tokens":20,"cache_creation_input_tokens":300,"output_tokens":1}}}`
	const end = `data: {"type":"message_delta","delta":{"stop_reason":"end_turn"},"usage":{"input_tokens":null,"output_tokens":7}}`
	reply, _, err := converse(t, loop.Model{}, start+"\n\n"+end)
	if err != nil || reply.Usage != (loop.Usage{Input: 321, Output: 7, Cached: 20, CacheWrite: 300}) {
		t.Errorf("got %+v, %v", reply.Usage, err)
	}
}

func TestAWithheldOrBrokenReplyIsNoAnswer(t *testing.T) {
	for raw, want := range map[string]string{
		streamed("refusal"): "refused to answer",
		`{"content":[],"stop_reason":"refusal","stop_details":{"explanation":"Policy."}}`: "refused to answer: Policy.",
		`data: {"type":"message_stop"}`: "ended before",
		`data: {"type":"content_block_delta","index":0,"delta":{"partial_json":"{}"}}` + "\n\n" + streamed("tool_use"): "lacks the start",
	} {
		if _, _, err := converse(t, loop.Model{}, raw); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestARequestCarriesItsSettingsAndCacheMarks(t *testing.T) {
	const paths = `[max_tokens,temperature,thinking.type,output_config.effort,system.0.cache_control.type,messages.0.content.1.cache_control.type]`
	for model, want := range map[loop.Model]string{
		{}: `[32000,"ephemeral","ephemeral"]`,
		{MaxTokens: 50, Temperature: new(0.0), ReasoningEffort: "none"}: `[50,0,"disabled","ephemeral","ephemeral"]`,
		{ReasoningEffort: "high"}: `[32000,"adaptive","high","ephemeral","ephemeral"]`,
	} {
		_, sent, err := converse(t, model, whole("end_turn"))
		if got := gjson.GetBytes(sent.Body, paths).Raw; got != want || err != nil || sent.Header.Get("X-Api-Key") != "given" {
			t.Errorf("got %s, %v; want %s", got, err, want)
		}
	}
}

func TestSettingsTakeTheFormThatAModelAccepts(t *testing.T) {
	for _, c := range []struct {
		name, effort string
		maxTokens    int
		want         string
	}{
		{"claude-sonnet-5-5", "none", 0, `["between_tools"]`},
		{"anthropic/claude-sonnet-5.5", "none", 0, `["between_tools"]`},
		{"claude-sonnet-5-5", "high", 0, `["adaptive","high"]`},
		{"claude-sonnet-5", "none", 0, `["disabled"]`},
		{"claude-opus-5-20260901", "none", 0, `["disabled"]`},
		{"claude-opus-5-5", "none", 0, `["adaptive","low"]`},
		{"claude-fable-5-2", "none", 0, `["adaptive","low"]`},
		{"claude-mythos-preview", "none", 0, `["adaptive","low"]`},
		{"claude-haiku-5-5", "none", 0, `["disabled"]`},
		{"claude-sonnet-4-6", "low", 0, `["adaptive","low"]`},
		{"claude-haiku-4-5", "none", 0, `["disabled"]`},
		{"claude-haiku-4-5-20251001", "medium", 0, `["enabled",8192]`},
		{"claude-haiku-4-5", "high", 4000, `["enabled",3000]`},
		{"claude-haiku-4-5", "high", 1000, `[]`},
		{"deepseek-v4-pro", "", 0, `[0.5]`},
	} {
		_, sent, err := converse(t, loop.Model{Name: c.name, ReasoningEffort: c.effort, MaxTokens: c.maxTokens, Temperature: new(0.5)}, whole("end_turn"))
		if got := gjson.GetBytes(sent.Body, `[thinking.type,thinking.budget_tokens,output_config.effort,temperature]`).Raw; got != c.want || err != nil {
			t.Errorf("%+v: got %s, %v", c, got, err)
		}
	}
}

func TestAReplyThatMustAnswerKeepsItsToolsButMayCallNone(t *testing.T) {
	for want, tools := range map[string][]loop.ToolSpec{`["none","f"]`: {{Name: "f"}}, `[]`: nil} {
		server := modeltest.New(t, modeltest.Script(modeltest.Reply{Text: "ok"}))
		_, err := clientOf(t, server).Infer(t.Context(), loop.Request{
			Model: loop.Model{Name: "m"}, Messages: []loop.Message{{Role: loop.RoleUser, Text: "Hello"}}, Tools: tools, MustAnswer: true,
		})
		if got := gjson.GetBytes(server.Requests()[0].Body, `[tool_choice.type,tools.0.name]`).Raw; got != want || err != nil {
			t.Errorf("got %s, %v; want %s", got, err, want)
		}
	}
}

func TestOnlyAnthropicsOwnAddressHasItsPrices(t *testing.T) {
	for address, known := range map[string]bool{"": true, "https://gateway.test": false} {
		client, err := New(Config{BaseURL: address, APIKey: "given"})
		if err != nil {
			t.Fatal(err)
		}
		if got := loop.ModelDescriber(client).DescribeModel(t.Context(), loop.Model{Name: "claude-sonnet-5"}); (got.Price != nil) != known || (got.Context > 0) != known {
			t.Errorf("%q: got %+v", address, got)
		}
	}
}
