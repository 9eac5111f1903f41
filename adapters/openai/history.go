package openai

import (
	"encoding/json"
	"iter"
	"strings"

	"github.com/rigdeck/rigdeck/core/loop"
)

// joinUsers makes one message of each run of a user's: many chat templates want roles to alternate.
func joinUsers(history iter.Seq[loop.Message]) iter.Seq[loop.Message] {
	return func(yield func(loop.Message) bool) {
		var said []string
		flush := func() bool {
			run := said
			said = nil
			return len(run) == 0 || yield(loop.Message{Role: loop.RoleUser, Text: strings.Join(run, "\n\n")})
		}
		for message := range history {
			if message.Role == loop.RoleUser {
				said = append(said, message.Text)
			} else if !flush() || !yield(message) {
				return
			}
		}
		flush()
	}
}

// resultText marks a failure in words, as these APIs have no field for it. A result
// in JSON says so itself, and stays JSON.
func resultText(result loop.Message) string {
	if result.IsError && !json.Valid([]byte(result.Text)) {
		return "Error: " + result.Text
	}
	return result.Text
}
