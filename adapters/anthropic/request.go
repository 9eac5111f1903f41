package anthropic

import (
	"slices"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/packages/param"

	"github.com/rigdeck/rigdeck/adapters/internal/portable"
	"github.com/rigdeck/rigdeck/core/loop"
)

const maxIDBytes = 64

// noTools is offered, and forbidden, when a history has calls but the loop has
// no tools: some servers reject calls in a request that defines none.
var noTools = loop.ToolSpec{Name: "no_tools", Description: "There are no tools to call."}

// newParams returns the body of a call.
func newParams(request *loop.Request, source portable.Source) (sdk.MessageNewParams, error) {
	params := settings(request.Model)
	params.Messages = messages(request.Messages, source)
	// Siblings share the cache up to here, and a loop's next call all of it.
	if !portable.Blank(request.Instructions) {
		params.System = []sdk.TextBlockParam{{Text: portable.Text(request.Instructions), CacheControl: sdk.NewCacheControlEphemeralParam()}}
	}
	tools := request.Tools
	if len(tools) == 0 && slices.ContainsFunc(request.Messages, func(m loop.Message) bool { return len(m.Calls) > 0 }) {
		tools, params.ToolChoice.OfNone = []loop.ToolSpec{noTools}, new(sdk.NewToolChoiceNoneParam())
	}
	if request.MustAnswer && len(tools) > 0 {
		params.ToolChoice.OfNone = new(sdk.NewToolChoiceNoneParam())
	}
	for _, tool := range tools {
		schema, err := portable.Schema(tool)
		if err != nil {
			return params, err
		}
		params.Tools = append(params.Tools, sdk.ToolUnionParam{OfTool: &sdk.ToolParam{
			Name: portable.Name(tool.Name), Description: sdk.String(portable.Text(tool.Description)),
			InputSchema: param.Override[sdk.ToolInputSchemaParam](schema),
		}})
	}
	return params, nil
}

// messages gathers all that comes between two replies into one user message.
func messages(history []loop.Message, source portable.Source) []sdk.MessageParam {
	var sent []sdk.MessageParam
	var heard []sdk.ContentBlockParamUnion
	ids := &portable.IDs{Fit: func(id string) string { return portable.Plain(id, maxIDBytes) }}
	for message := range portable.History(history, ids) {
		switch message.Role {
		case loop.RoleUser:
			heard = append(heard, sdk.NewTextBlock(message.Text))
		case loop.RoleTool:
			heard = append(heard, sdk.NewToolResultBlock(message.CallID, message.Text, message.IsError))
		case loop.RoleAssistant:
			if len(heard) > 0 {
				sent, heard = append(sent, sdk.NewUserMessage(heard...)), nil
			}
			order := portable.Unseal[layout](source, message.Reasoning)
			if len(order) > 0 && order[0].Type == freshStart {
				dropThinking(sent)
			}
			sent = append(sent, sdk.NewAssistantMessage(replyBlocks(message, order)...))
		}
	}
	if len(heard) > 0 {
		*heard[len(heard)-1].GetCacheControl() = sdk.NewCacheControlEphemeralParam()
		sent = append(sent, sdk.NewUserMessage(heard...))
	}
	return sent
}

// replyBlocks rebuilds a reply in its first order, with thinking in its places.
func replyBlocks(reply loop.Message, order layout) []sdk.ContentBlockParamUnion {
	var blocks []sdk.ContentBlockParamUnion
	text, calls := reply.Text, reply.Calls
	addText := func(length int) {
		if !portable.Blank(text[:length]) {
			blocks = append(blocks, sdk.NewTextBlock(text[:length]))
		}
		text = text[length:]
	}
	addCalls := func(count int) {
		for _, call := range calls[:count] {
			blocks = append(blocks, sdk.NewToolUseBlock(call.ID, call.Arguments, call.Name))
		}
		calls = calls[count:]
	}
	for _, place := range order {
		switch place.Type {
		case thinkingBlock:
			blocks = append(blocks, sdk.NewThinkingBlock(place.Signature, place.Thinking))
		case redactedBlock:
			blocks = append(blocks, sdk.NewRedactedThinkingBlock(place.Data))
		case textBlock:
			addText(min(int(place.Length), len(text)))
		case toolBlock:
			addCalls(min(1, len(calls)))
		}
	}
	addText(len(text))
	addCalls(len(calls))
	// The API rejects a message that ends in thinking, as a truncated reply may.
	for isThinking(blocks[len(blocks)-1]) {
		blocks = blocks[:len(blocks)-1]
	}
	return blocks
}
