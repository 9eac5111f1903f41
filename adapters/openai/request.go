package openai

import (
	"encoding/json"
	"strings"

	sdk "github.com/openai/openai-go/v3"

	"github.com/rigdeck/rigdeck/adapters/internal/portable"
	"github.com/rigdeck/rigdeck/core/loop"
)

// maxOwnIDBytes is the longest call id that OpenAI itself accepts.
const maxOwnIDBytes = 40

// noTool is the tool_choice that forbids calls.
const noTool = "none"

// newParams returns the body of a call. own says that it goes to OpenAI itself.
func newParams(request *loop.Request, source portable.Source, own bool) (sdk.ChatCompletionNewParams, error) {
	model := request.Model
	params := sdk.ChatCompletionNewParams{
		Model:           model.Name,
		Messages:        messages(request, source, own),
		ReasoningEffort: sdk.ReasoningEffort(model.ReasoningEffort),
		StreamOptions:   sdk.ChatCompletionStreamOptionsParam{IncludeUsage: sdk.Bool(true)},
	}
	// OpenAI's reasoning models reject max_tokens, and many servers know no other.
	if limit := sdk.Int(int64(model.MaxTokens)); model.MaxTokens > 0 && own {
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

func messages(request *loop.Request, source portable.Source, own bool) []sdk.ChatCompletionMessageParamUnion {
	var sent []sdk.ChatCompletionMessageParamUnion
	if !portable.Blank(request.Instructions) {
		sent = append(sent, sdk.SystemMessage(portable.Text(request.Instructions)))
	}
	// Other servers read meaning into their own ids, so those go back as they came.
	ids := &portable.IDs{Fit: portable.Text}
	if own {
		ids.Fit = func(id string) string { return portable.Plain(id, maxOwnIDBytes) }
	}
	// Many chat templates want roles to alternate, so users' messages are joined.
	var said []string
	flush := func() {
		if len(said) == 0 {
			return
		}
		if len(sent) > 0 && sent[len(sent)-1].OfTool != nil && isMistral(request.Model.Name) {
			sent = append(sent, sdk.AssistantMessage("(interrupted)"))
		}
		sent, said = append(sent, sdk.UserMessage(strings.Join(said, "\n\n"))), nil
	}
	for message := range portable.History(request.Messages, ids) {
		switch message.Role {
		case loop.RoleUser:
			said = append(said, message.Text)
		case loop.RoleTool:
			sent = append(sent, sdk.ToolMessage(resultText(message), message.CallID))
		case loop.RoleAssistant:
			flush()
			sent = append(sent, assistantMessage(message, portable.Unseal[reasoning](source, message.Reasoning)))
			ids.Forget()
		}
	}
	flush()
	return sent
}

// isMistral matches Mistral, Codestral, Devstral and their kin, whose template
// rejects a user's message straight after a tool's.
func isMistral(model string) bool { return strings.Contains(strings.ToLower(model), "stral") }

// resultText marks a failure in words, as this API has no field for it. A result
// in JSON says so itself, and stays JSON.
func resultText(result loop.Message) string {
	if result.IsError && !json.Valid([]byte(result.Text)) {
		return "Error: " + result.Text
	}
	return result.Text
}

func assistantMessage(message loop.Message, kept reasoning) sdk.ChatCompletionMessageParamUnion {
	var assistant sdk.ChatCompletionAssistantMessageParam
	if !portable.Blank(message.Text) {
		assistant.Content.OfString = sdk.String(message.Text)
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
