package anthropic

import (
	"errors"
	"slices"
	"strings"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"

	"github.com/rigdeck/rigdeck/core/loop"
)

// From Claude 5.1 on, a thinking block's signature covers the system prompt, the tools
// and all earlier messages. Once any of those has changed, the API refuses the block.
// Whether it checks depends on the model and the account, and older models insist on
// getting their thinking back, so thinking is left out only after such a refusal.

// rejectsThinking reports whether err refuses thinking that was sent back.
func rejectsThinking(err error) bool {
	refusal, refused := errors.AsType[*loop.ServiceError](err)
	if !refused {
		return false
	}
	message := strings.ReplaceAll(refusal.Message, "`", "")
	return strings.Contains(message, "Invalid signature in thinking") || strings.Contains(message, "bound to a different conversation") ||
		strings.Contains(message, "redacted_thinking block")
}

// dropThinking takes all thinking out of messages, and reports whether there was any.
func dropThinking(messages []sdk.MessageParam) (dropped bool) {
	for _, message := range messages {
		if reply := message.OfAssistant; reply != nil && slices.ContainsFunc(reply.Content, isThinking) {
			reply.Content, dropped = slices.DeleteFunc(reply.Content, isThinking), true
		}
	}
	return dropped
}

func isThinking(block sdk.ContentBlockParamUnion) bool {
	return block.OfThinking != nil || block.OfRedactedThinking != nil
}
