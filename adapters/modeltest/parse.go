package modeltest

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/rigdeck/rigdeck/core/loop"
)

var plainName = regexp.MustCompile(`^[a-zA-Z0-9_-]{1,64}$`)

// parser reads a request, and notes each rule that it breaks.
type parser struct {
	Request
	faults []error
}

func (p *parser) require(holds bool, format string, values ...any) {
	if !holds {
		p.faults = append(p.faults, fmt.Errorf(format, values...))
	}
}

// Parse reads a request's body, and says why the real API would reject it, if it
// would. Where services that speak a protocol differ, it takes a strict one's side.
func Parse(protocol Protocol, body []byte) (Request, error) {
	root := gjson.ParseBytes(body)
	p := parser{Request: Request{Protocol: protocol, Model: root.Get("model").Str, Body: body}}
	p.require(utf8.Valid(body) && json.Valid(body), "the body is not JSON in UTF-8")
	p.require(p.Model != "", "model is required")
	p.require(root.Get("stream").Bool(), "this server only streams")
	p.require(!root.Get("tools").Exists() || root.Get("tools.0").Exists(), "tools must not be empty")
	switch protocol {
	case OpenAI:
		p.readChat(root)
	case Responses:
		p.readResponses(root)
	default:
		p.readMessages(root)
	}
	choice := root.Get("tool_choice")
	p.require(!choice.Exists() || len(p.Tools) > 0, "tool_choice needs tools")
	if choice.Str == "none" || choice.Get("type").Str == "none" {
		p.Tools = nil
	}
	p.checkHistory()
	return p.Request, errors.Join(p.faults...)
}

func (p *parser) addTool(tool, schema gjson.Result) {
	name := tool.Get("name").Str
	p.require(plainName.MatchString(name), "tool name %q does not match %s", name, plainName)
	p.require(!slices.ContainsFunc(p.Tools, func(t loop.ToolSpec) bool { return t.Name == name }), "tool %q is defined twice", name)
	p.require(schema.Get("type").Str == "object" && schema.Get("properties").IsObject(), "the schema of %q is not an object with properties", name)
	for _, keyword := range []string{"allOf", "anyOf", "oneOf"} {
		p.require(!schema.Get(keyword).Exists(), "the schema of %q has %s at its top level", name, keyword)
	}
	p.Tools = append(p.Tools, loop.ToolSpec{Name: name, Description: tool.Get("description").Str, Schema: []byte(schema.Raw)})
}

func (p *parser) readChat(root gjson.Result) {
	for _, tool := range root.Get("tools").Array() {
		p.addTool(tool.Get("function"), tool.Get("function.parameters"))
	}
	for i, entry := range root.Get("messages").Array() {
		message := loop.Message{
			Role: loop.Role(entry.Get("role").Str), Text: entry.Get("content").Str,
			CallID: entry.Get("tool_call_id").Str, Reasoning: []byte(entry.Get("reasoning_content").Str),
		}
		if i == 0 && message.Role == "system" {
			p.System = message.Text
			continue
		}
		p.require(!entry.Get("tool_calls").Exists() || entry.Get("tool_calls.0").Exists(), "tool_calls must not be empty")
		for _, call := range entry.Get("tool_calls").Array() {
			message.Calls = append(message.Calls, loop.ToolCall{
				ID: call.Get("id").Str, Name: call.Get("function.name").Str, Arguments: []byte(call.Get("function.arguments").Str),
			})
		}
		p.Messages = append(p.Messages, message)
	}
}

func (p *parser) readMessages(root gjson.Result) {
	p.require(root.Get("max_tokens").Int() > 0, "max_tokens is required")
	p.System = p.text(root.Get("system"))
	for _, tool := range root.Get("tools").Array() {
		p.addTool(tool, tool.Get("input_schema"))
	}
	used := map[string]bool{}
	for _, entry := range root.Get("messages").Array() {
		for _, call := range p.readBlocks(loop.Role(entry.Get("role").Str), entry.Get("content")) {
			p.require(plainName.MatchString(call.ID) && !used[call.ID], "tool_use id %q is repeated or does not match %s", call.ID, plainName)
			used[call.ID] = true
		}
	}
	p.require(len(used) == 0 || len(p.Tools) > 0, "a request with tool_use blocks must define tools")
}

// readBlocks adds a message of the Messages API, and returns its calls.
func (p *parser) readBlocks(role loop.Role, content gjson.Result) []loop.ToolCall {
	message := loop.Message{Role: role, Text: p.text(content)}
	results, kind := 0, ""
	for i, block := range content.Array() {
		switch kind = block.Get("type").Str; kind {
		case "thinking":
			p.require(block.Get("signature").Str != "", "a thinking block has no signature")
			message.Reasoning = append(message.Reasoning, block.Get("thinking").Str...)
		case "tool_use":
			message.Calls = append(message.Calls, loop.ToolCall{ID: block.Get("id").Str, Name: block.Get("name").Str, Arguments: []byte(block.Get("input").Raw)})
		case "tool_result":
			p.require(role == loop.RoleUser && i == results, "tool_result blocks must open a user message")
			results++
			p.Messages = append(p.Messages, loop.Message{
				Role: loop.RoleTool, CallID: block.Get("tool_use_id").Str, Text: p.text(block.Get("content")), IsError: block.Get("is_error").Bool(),
			})
		}
	}
	p.require(!strings.HasSuffix(kind, "thinking"), "a message must not end in thinking")
	if results == 0 || message.Text != "" {
		p.Messages = append(p.Messages, message)
	}
	return message.Calls
}

// text returns a string, or the text blocks of a list joined as paragraphs.
func (p *parser) text(content gjson.Result) string {
	if !content.IsArray() {
		return content.Str
	}
	var texts []string
	for _, block := range content.Array() {
		if text := block.Get("text").Str; block.Get("type").Str == "text" {
			p.require(strings.TrimSpace(text) != "", "a text block is blank")
			texts = append(texts, text)
		}
	}
	return strings.Join(texts, "\n\n")
}

// checkHistory holds the rules that the protocols share.
func (p *parser) checkHistory() {
	previous := loop.RoleAssistant
	unanswered := map[string]bool{}
	for i, message := range p.Messages {
		p.require(message.Text != "" || len(message.Calls) > 0, "message %d is empty", i)
		switch message.Role {
		case loop.RoleTool:
			p.require(unanswered[message.CallID], "message %d answers %q, which is no open call", i, message.CallID)
			delete(unanswered, message.CallID)
		case loop.RoleUser, loop.RoleAssistant:
			p.require(len(unanswered) == 0, "message %d comes before every call has its result", i)
			p.require(message.Role != previous, "message %d: roles must alternate, starting with the user", i)
		default:
			p.require(false, "message %d has the role %q", i, message.Role)
		}
		for _, call := range message.Calls {
			p.require(call.ID != "" && !unanswered[call.ID], "message %d: call id %q is missing or repeated", i, call.ID)
			p.require(plainName.MatchString(call.Name), "message %d: tool name %q does not match %s", i, call.Name, plainName)
			p.require(json.Valid(call.Arguments) && gjson.ParseBytes(call.Arguments).IsObject(), "message %d: arguments are not a JSON object", i)
			unanswered[call.ID] = true
		}
		previous = message.Role
	}
	p.require(len(unanswered) == 0, "a call has no result")
	p.require(previous != loop.RoleAssistant, "the last message must be a user's or a tool's")
}
