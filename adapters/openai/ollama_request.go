package openai

import (
	"encoding/json"

	"github.com/rigdeck/rigdeck/adapters/internal/portable"
	"github.com/rigdeck/rigdeck/core/loop"
)

// ollamaRequest is the body of a call to Ollama's /api/chat, which streams by default.
type ollamaRequest struct {
	Model    string          `json:"model"`
	Messages []ollamaMessage `json:"messages,omitempty"`
	Tools    []ollamaTool    `json:"tools,omitempty"`
	Think    json.RawMessage `json:"think,omitempty"`
	Options  struct {
		Window      int64    `json:"num_ctx,omitempty"`
		MaxTokens   int      `json:"num_predict,omitempty"`
		Temperature *float64 `json:"temperature,omitempty"`
	} `json:"options,omitzero"`
	// Both are sent as false. Otherwise Ollama drops the start of the history to fit the
	// prompt into the window (Truncate), and to make room for the reply (Shift).
	Truncate bool `json:"truncate"`
	Shift    bool `json:"shift"`
}

type ollamaTool struct {
	Type     string   `json:"type"`
	Function function `json:"function"`
}

type ollamaMessage struct {
	Role     loop.Role       `json:"role"`
	Content  string          `json:"content"`
	Thinking json.RawMessage `json:"thinking,omitempty"`
	Calls    []ollamaCall    `json:"tool_calls,omitempty"`
	CallID   string          `json:"tool_call_id,omitempty"`
	ToolName string          `json:"tool_name,omitempty"`
}

type ollamaCall struct {
	ID       string `json:"id"`
	Function struct {
		Name      string          `json:"name"`
		Arguments json.RawMessage `json:"arguments"`
	} `json:"function"`
}

func newOllamaRequest(request *loop.Request, source portable.Source) (ollamaRequest, error) {
	model := request.Model
	body := ollamaRequest{Model: model.Name, Messages: ollamaMessages(request, source), Think: ollamaThink(model.ReasoningEffort)}
	body.Options.Window, body.Options.MaxTokens, body.Options.Temperature = model.Context, model.MaxTokens, model.Temperature
	// Ollama has no tool_choice: only a tool that is not listed cannot be called.
	if request.MustAnswer {
		return body, nil
	}
	for _, tool := range request.Tools {
		described, err := newFunction(tool)
		if err != nil {
			return body, err
		}
		body.Tools = append(body.Tools, ollamaTool{Type: "function", Function: described})
	}
	return body, nil
}

// ollamaThink reads an effort as Ollama itself does under /v1.
func ollamaThink(effort string) json.RawMessage {
	switch effort {
	case "":
		return nil
	case "none":
		return json.RawMessage("false")
	case "minimal":
		effort = "low"
	case "xhigh":
		effort = "max"
	}
	return marshal(effort)
}

func ollamaMessages(request *loop.Request, source portable.Source) []ollamaMessage {
	var sent []ollamaMessage
	if !portable.Blank(request.Instructions) {
		sent = append(sent, ollamaMessage{Role: "system", Content: portable.Text(request.Instructions)})
	}
	toolNames := map[string]string{}
	for message := range joinUsers(portable.History(request.Messages, dialect{}.callIDs())) {
		next := ollamaMessage{Role: message.Role, Content: message.Text}
		switch message.Role {
		case loop.RoleTool:
			next.Content, next.CallID, next.ToolName = resultText(message), message.CallID, toolNames[message.CallID]
		case loop.RoleAssistant:
			kept := portable.Unseal[reasoning](source, message.Reasoning)
			next.Content, next.Thinking = withThinking(message.Text, kept.Thinking), kept.Message[ollamaReasoning]
			for _, call := range message.Calls {
				past := ollamaCall{ID: call.ID}
				past.Function.Name, past.Function.Arguments = call.Name, call.Arguments
				next.Calls, toolNames[call.ID] = append(next.Calls, past), call.Name
			}
		}
		sent = append(sent, next)
	}
	return sent
}
