package portable

import (
	"encoding/json"
	"iter"
	"strings"

	"github.com/rigdeck/rigdeck/core/loop"
)

// blankText stands for a blank result or message, which providers reject.
const blankText = "(empty)"

// Text returns text as valid UTF-8.
func Text(text string) string { return strings.ToValidUTF8(text, "\ufffd") }

// Blank reports whether text is nothing but white space.
func Blank(text string) bool { return strings.TrimSpace(text) == "" }

// History yields copies of messages whose text, names, ids and arguments a
// provider accepts. It leaves out replies that say nothing and call nothing.
func History(messages []loop.Message, ids *IDs) iter.Seq[loop.Message] {
	return func(yield func(loop.Message) bool) {
		var unanswered []loop.ToolCall
		for _, message := range messages {
			message.Text = Text(message.Text)
			switch blank := Blank(message.Text); {
			case message.Role != loop.RoleAssistant && blank:
				message.Text = blankText
			case blank && len(message.Calls) == 0:
				continue
			}
			if message.Role == loop.RoleAssistant {
				message.Calls = pastCalls(message.Calls, ids)
				unanswered = message.Calls
			}
			// Results come in the order of their calls, whose ids may have been equal.
			if message.Role == loop.RoleTool && len(unanswered) > 0 {
				message.CallID, unanswered = unanswered[0].ID, unanswered[1:]
			}
			if !yield(message) {
				return
			}
		}
	}
}

func pastCalls(calls []loop.ToolCall, ids *IDs) []loop.ToolCall {
	past := make([]loop.ToolCall, len(calls))
	for i, call := range calls {
		past[i] = loop.ToolCall{ID: ids.claim(call.ID), Name: Name(call.Name), Arguments: object(call.Arguments)}
	}
	return past
}

// Source says where reasoning came from. It goes back only there: a session may
// be restored on another model, which would reject the fields or signatures.
type Source struct {
	Provider string `json:"provider"`
	Host     string `json:"host"`
	Model    string `json:"model"`
}

type sealed[T any] struct {
	Source
	Reasoning T `json:"reasoning"`
}

// Seal returns reasoning as a Reply keeps it.
func Seal[T any](source Source, reasoning T) ([]byte, error) {
	return json.Marshal(sealed[T]{source, reasoning})
}

// Unseal returns the reasoning in kept if it came from source, or else nothing.
func Unseal[T any](source Source, kept []byte) (reasoning T) {
	var opened sealed[T]
	if len(kept) > 0 && json.Unmarshal([]byte(Text(string(kept))), &opened) == nil && opened.Source == source {
		reasoning = opened.Reasoning
	}
	return reasoning
}
