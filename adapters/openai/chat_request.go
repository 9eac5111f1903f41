package openai

import (
	"strings"

	sdk "github.com/openai/openai-go/v3"

	"github.com/rigdeck/rigdeck/adapters/internal/portable"
	"github.com/rigdeck/rigdeck/core/loop"
)

// noTool is the tool_choice that forbids calls.
const noTool = "none"

// newParams returns the body of a call to Chat Completions.
func newParams(request *loop.Request, source portable.Source, style dialect) (sdk.ChatCompletionNewParams, error) {
	model := request.Model
	params := sdk.ChatCompletionNewParams{
		Model:           model.Name,
		Messages:        messages(request, source, style),
		ReasoningEffort: sdk.ReasoningEffort(model.ReasoningEffort),
		StreamOptions:   sdk.ChatCompletionStreamOptionsParam{IncludeUsage: sdk.Bool(true)},
	}
	if limit := sdk.Int(int64(model.MaxTokens)); model.MaxTokens > 0 && style.completionTokens {
		params.MaxCompletionTokens = limit
	} else if model.MaxTokens > 0 {
		params.MaxTokens = limit
	}
	if model.Temperature != nil {
		params.Temperature = sdk.Float(*model.Temperature)
	}
	for _, tool := range request.Tools {
		schema, err := portable.Schema(tool)
		if err != nil {
			return params, err
		}
		params.Tools = append(params.Tools, sdk.ChatCompletionFunctionTool(sdk.FunctionDefinitionParam{
			Name: portable.Name(tool.Name), Description: sdk.String(portable.Text(tool.Description)), Parameters: schema,
		}))
	}
	// A choice without tools is rejected.
	if request.MustAnswer && len(params.Tools) > 0 {
		params.ToolChoice.OfAuto = sdk.String(noTool)
	}
	return params, nil
}

func messages(request *loop.Request, source portable.Source, style dialect) []sdk.ChatCompletionMessageParamUnion {
	var sent []sdk.ChatCompletionMessageParamUnion
	if !portable.Blank(request.Instructions) {
		sent = append(sent, sdk.SystemMessage(portable.Text(request.Instructions)))
	}
	ids := style.callIDs()
	for message := range joinUsers(portable.History(request.Messages, ids)) {
		switch message.Role {
		case loop.RoleUser:
			if len(sent) > 0 && sent[len(sent)-1].OfTool != nil && isMistral(request.Model.Name) {
				sent = append(sent, sdk.AssistantMessage("(interrupted)"))
			}
			sent = append(sent, sdk.UserMessage(message.Text))
		case loop.RoleTool:
			sent = append(sent, sdk.ToolMessage(resultText(message), message.CallID))
		case loop.RoleAssistant:
			kept := portable.Unseal[reasoning](source, message.Reasoning)
			if style.reasoningContent && kept.Message[reasoningContent] == nil {
				kept.Message = fields{reasoningContent: marshal("")}
			}
			sent = append(sent, assistantMessage(message, kept))
			ids.Forget()
		}
	}
	return sent
}

// isMistral matches Mistral, Codestral, Devstral and their kin, whose template
// rejects a user's message straight after a tool's.
func isMistral(model string) bool { return strings.Contains(strings.ToLower(model), "stral") }

func assistantMessage(message loop.Message, kept reasoning) sdk.ChatCompletionMessageParamUnion {
	var assistant sdk.ChatCompletionAssistantMessageParam
	if text := withThinking(message.Text, kept.Thinking); !portable.Blank(text) {
		assistant.Content.OfString = sdk.String(text)
	}
	setFields(&assistant, kept.Message)
	for i, call := range message.Calls {
		function := &sdk.ChatCompletionMessageFunctionToolCallParam{
			ID:       call.ID,
			Function: sdk.ChatCompletionMessageFunctionToolCallFunctionParam{Name: call.Name, Arguments: string(call.Arguments)},
		}
		setFields(function, kept.Calls[i])
		assistant.ToolCalls = append(assistant.ToolCalls, sdk.ChatCompletionMessageToolCallUnionParam{OfFunction: function})
	}
	return sdk.ChatCompletionMessageParamUnion{OfAssistant: &assistant}
}

func setFields(target interface{ SetExtraFields(map[string]any) }, kept fields) {
	if len(kept) == 0 {
		return
	}
	extra := make(map[string]any, len(kept))
	for name, value := range kept {
		extra[name] = value
	}
	target.SetExtraFields(extra)
}
