package modeltest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// pieceRunes is how much of a text or of arguments goes in one event.
const pieceRunes = 8

type object = map[string]any

// stream is a response body being written.
type stream struct{ strings.Builder }

func (s *stream) send(event object) {
	if name, named := event["type"]; named {
		fmt.Fprintf(s, "event: %s\n", name)
	}
	fmt.Fprintf(s, "data: %s\n\n", encode(event))
}

func encode(value object) []byte {
	encoded, _ := json.Marshal(value) // strings and numbers always encode
	return encoded
}

func pieces(text string) []string {
	var parts []string
	for part := range slices.Chunk([]rune(text), pieceRunes) {
		parts = append(parts, string(part))
	}
	return parts
}

// signature is what the server signs thinking with.
func signature(thinking string) string { return fmt.Sprintf("signed-%d", len(thinking)) }

// Render returns the body with which a server answers request.
func Render(request Request, reply Reply) string {
	if reply.Status != 0 {
		return string(encode(object{"type": "error", "error": object{"message": reply.Text}}))
	}
	reply.Calls = slices.Clone(reply.Calls)
	for i := range reply.Calls {
		reply.Calls[i].ID = cmp.Or(reply.Calls[i].ID, fmt.Sprintf("call_%d_%d", request.Number, i+1))
	}
	content, end := (*stream).chatContent, (*stream).chatEnd
	failure := object{"error": object{"type": "overloaded_error", "message": "Overloaded"}}
	switch request.Protocol {
	case Anthropic:
		content, end, failure["type"] = (*stream).messageContent, (*stream).messageEnd, "error"
	case Responses:
		content, end, failure["type"] = (*stream).responseContent, (*stream).responseEnd, "error"
	}
	var s stream
	content(&s, reply)
	if reply.Fault == StreamError {
		s.send(failure)
	}
	if reply.Fault == "" || reply.Fault == StreamError {
		end(&s, reply)
	}
	return s.String()
}

func (r Reply) ending(truncated, called, spoke string) string {
	switch {
	case r.Truncated:
		return truncated
	case len(r.Calls) > 0:
		return called
	}
	return spoke
}

func (s *stream) choice(choice object) {
	choice["index"] = 0
	s.send(object{"id": "chatcmpl-test", "object": "chat.completion.chunk", "choices": []object{choice}})
}

func (s *stream) chatContent(reply Reply) {
	delta := func(field string, value any) { s.choice(object{"delta": object{field: value}, "finish_reason": nil}) }
	delta("role", "assistant")
	for _, piece := range pieces(reply.Thinking) {
		delta("reasoning_content", piece)
	}
	for _, piece := range pieces(reply.Text) {
		delta("content", piece)
	}
	for i, call := range reply.Calls {
		delta("tool_calls", []object{{"index": i, "id": call.ID, "type": "function", "function": object{"name": call.Name}}})
		for _, piece := range pieces(string(call.Arguments)) {
			delta("tool_calls", []object{{"index": i, "function": object{"arguments": piece}}})
		}
	}
}

func (s *stream) chatEnd(reply Reply) {
	s.choice(object{"delta": object{}, "finish_reason": reply.ending("length", "tool_calls", "stop")})
	s.send(object{"choices": []object{}, "usage": object{
		"prompt_tokens": reply.Usage.Input, "completion_tokens": reply.Usage.Output,
		"prompt_tokens_details": object{"cached_tokens": reply.Usage.Cached, "cache_write_tokens": reply.Usage.CacheWrite},
	}})
	s.WriteString("data: [DONE]\n\n")
}

func (s *stream) messageContent(reply Reply) {
	s.send(object{"type": "message_start", "message": object{
		"id": "msg_test", "type": "message", "role": "assistant", "content": []object{},
		"usage": object{
			"input_tokens":            reply.Usage.Input - reply.Usage.Cached - reply.Usage.CacheWrite,
			"cache_read_input_tokens": reply.Usage.Cached, "cache_creation_input_tokens": reply.Usage.CacheWrite,
		},
	}})
	index := 0
	block := func(start object, deltaType, field, text string) {
		s.send(object{"type": "content_block_start", "index": index, "content_block": start})
		delta := func(delta object) { s.send(object{"type": "content_block_delta", "index": index, "delta": delta}) }
		for _, piece := range pieces(text) {
			delta(object{"type": deltaType, field: piece})
		}
		if field == "thinking" {
			delta(object{"type": "signature_delta", "signature": signature(text)})
		}
		s.send(object{"type": "content_block_stop", "index": index})
		index++
	}
	if reply.Thinking != "" {
		block(object{"type": "thinking", "thinking": ""}, "thinking_delta", "thinking", reply.Thinking)
	}
	if reply.Text != "" {
		block(object{"type": "text", "text": ""}, "text_delta", "text", reply.Text)
	}
	for _, call := range reply.Calls {
		block(object{"type": "tool_use", "id": call.ID, "name": call.Name, "input": object{}}, "input_json_delta", "partial_json", string(call.Arguments))
	}
}

func (s *stream) messageEnd(reply Reply) {
	s.send(object{
		"type": "message_delta", "delta": object{"stop_reason": reply.ending("max_tokens", "tool_use", "end_turn")},
		"usage": object{"output_tokens": reply.Usage.Output},
	})
	s.send(object{"type": "message_stop"})
}
