package live

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/rigdeck/rigdeck/core/loop"
)

const correction = "You wrote a tool call as text, so it was not run. Make it as a real tool call, or answer without it."

// callAsText matches a reply that ends in, or is, a call in one of the forms that small models
// are trained on. Its group is the tool's name.
var callAsText = sync.OnceValue(func() *regexp.Regexp {
	const marked, bare = `(?:<tool_call>|<\|python_tag\|>|\[TOOL_CALLS\]|<function=)\s*(?:<function=|\[?\{\s*"name":\s*")?([\w.-]+)`,
		`(?:\A|\n)(?:` + "```" + `\w*\s*)?\[?\{\s*"name":\s*"([\w.-]+)",\s*"(?:arguments|parameters)"`
	return regexp.MustCompile(`(?s)(?:` + marked + `|` + bare + `).*(?:[}\]>]|` + "```" + `)\z`)
})

// writesCallAsText reports whether a server has passed a model's tool call on as its answer.
func writesCallAsText(reply *loop.Reply, request *loop.Request) bool {
	text := strings.TrimSpace(reply.Text)
	if len(reply.Calls) > 0 || request.MustAnswer || len(request.Tools) == 0 || strings.TrimRight(text, "}]>`") == text {
		return false
	}
	found := callAsText().FindStringSubmatch(text)
	return found != nil && slices.ContainsFunc(request.Tools, func(tool loop.ToolSpec) bool { return tool.Name == found[1]+found[2] })
}
