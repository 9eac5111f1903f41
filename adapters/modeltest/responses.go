package modeltest

import (
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/rigdeck/rigdeck/core/loop"
)

// encrypted opens the encrypted_content of reasoning, the rest of which is plain text.
const encrypted = "encrypted:"

func (p *parser) readResponses(root gjson.Result) {
	p.System = root.Get("instructions").Str
	for _, tool := range root.Get("tools").Array() {
		p.addTool(tool, tool.Get("parameters"))
	}
	kind, used := "", map[string]bool{}
	for _, item := range root.Get("input").Array() {
		afterReasoning, id := kind == "reasoning", item.Get("call_id").Str
		switch kind = item.Get("type").Str; {
		case kind == "reasoning":
			thinking, found := strings.CutPrefix(item.Get("encrypted_content").Str, encrypted)
			p.require(found, "a reasoning item has no encrypted_content from this server, and none is stored")
			p.require(item.Get("id").Str != "" && item.Get("summary").IsArray(), "a reasoning item needs an id and a summary")
			p.openReply().Reasoning = append(p.openReply().Reasoning, thinking...)
		case kind == "function_call":
			p.require(!used[id], "call_id %q is repeated", id)
			used[id] = true
			reply := p.openReply()
			reply.Calls = append(reply.Calls, loop.ToolCall{ID: id, Name: item.Get("name").Str, Arguments: []byte(item.Get("arguments").Str)})
		case item.Get("role").Str == "assistant":
			p.openReply().Text += item.Get("content").Str + item.Get(`content.#(type=="output_text").text`).Str
		case afterReasoning:
			p.require(false, "a reasoning item lacks the item that followed it")
		case kind == "function_call_output":
			p.Messages = append(p.Messages, loop.Message{Role: loop.RoleTool, CallID: id, Text: item.Get("output").Str})
		default:
			p.Messages = append(p.Messages, loop.Message{Role: loop.Role(item.Get("role").Str), Text: item.Get("content").Str})
		}
	}
}

// openReply returns the assistant's message that the next item belongs to.
func (p *parser) openReply() *loop.Message {
	if len(p.Messages) == 0 || p.Last().Role != loop.RoleAssistant {
		p.Messages = append(p.Messages, loop.Message{Role: loop.RoleAssistant})
	}
	return &p.Messages[len(p.Messages)-1]
}

// outputItem is an item of a response, with the text that its deltas carry.
type outputItem struct {
	whole           object
	deltaType, text string
}

func outputItems(reply Reply) []outputItem {
	var items []outputItem
	if reply.Thinking != "" {
		items = append(items, outputItem{whole: object{"type": "reasoning", "summary": []object{}, "encrypted_content": encrypted + reply.Thinking}})
	}
	if reply.Text != "" {
		message := object{"type": "message", "role": "assistant", "content": []object{{"type": "output_text", "text": reply.Text}}}
		items = append(items, outputItem{message, "response.output_text.delta", reply.Text})
	}
	for _, call := range reply.Calls {
		whole := object{"type": "function_call", "call_id": call.ID, "name": call.Name, "arguments": string(call.Arguments)}
		items = append(items, outputItem{whole, "response.function_call_arguments.delta", string(call.Arguments)})
	}
	for i, item := range items {
		item.whole["id"] = "item_" + strconv.Itoa(i)
	}
	return items
}

func (s *stream) responseContent(reply Reply) {
	s.send(object{"type": "response.created", "response": object{"id": "resp_test", "status": "in_progress"}})
	for i, item := range outputItems(reply) {
		s.send(object{"type": "response.output_item.added", "output_index": i, "item": object{"type": item.whole["type"], "id": item.whole["id"]}})
		for _, piece := range pieces(item.text) {
			s.send(object{"type": item.deltaType, "output_index": i, "delta": piece})
		}
		s.send(object{"type": "response.output_item.done", "output_index": i, "item": item.whole})
	}
}

func (s *stream) responseEnd(reply Reply) {
	output := []object{}
	for _, item := range outputItems(reply) {
		output = append(output, item.whole)
	}
	status := reply.ending("incomplete", "completed", "completed")
	response := object{"id": "resp_test", "status": status, "output": output, "usage": object{
		"input_tokens": reply.Usage.Input, "output_tokens": reply.Usage.Output,
		"input_tokens_details": object{"cached_tokens": reply.Usage.Cached, "cache_write_tokens": reply.Usage.CacheWrite},
	}}
	if reply.Truncated {
		response["incomplete_details"] = object{"reason": "max_output_tokens"}
	}
	s.send(object{"type": "response." + status, "response": response})
}
