package mcp

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"sync"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"
)

// maxTools ends a list whose pages never do.
const maxTools = 2000

// listTools returns the tools that can be called. Every connection must list them: the
// SDK learns from the list which arguments to repeat in Mcp-Param-* headers.
func listTools(ctx context.Context, session *sdk.ClientSession, received *recorder) ([]*sdk.Tool, error) {
	if offers := session.InitializeResult().Capabilities; offers != nil && offers.Tools == nil {
		return nil, errors.New("the server offers no tools")
	}
	var tools []*sdk.Tool
	listed, count := map[string]bool{}, 0
	for described, err := range session.Tools(ctx, nil) {
		if err != nil {
			return nil, err
		}
		if count++; count > maxTools {
			return nil, fmt.Errorf("the server lists more than %d tools", maxTools)
		}
		if !listed[described.Name] {
			listed[described.Name], tools = true, append(tools, described)
		}
	}
	tasks := taskOnlyTools(received.stop())
	return slices.DeleteFunc(tools, func(tool *sdk.Tool) bool { return tasks[tool.Name] }), nil
}

// eventFraming matches all of a stream of server-sent events but its data.
var eventFraming = regexp.MustCompile(`(?m)^(data:|(event|id|retry)?:.*)`)

// taskOnlyTools names the listed tools that run only as MCP tasks, which the SDK
// cannot start.
func taskOnlyTools(replies []*bytes.Buffer) map[string]bool {
	names := map[string]bool{}
	for _, reply := range replies {
		if !bytes.Contains(reply.Bytes(), []byte("taskSupport")) {
			continue
		}
		gjson.ForEachLine(eventFraming.ReplaceAllString(reply.String(), ""), func(message gjson.Result) bool {
			for _, name := range message.Get(`result.tools.#(execution.taskSupport=="required")#.name`).Array() {
				names[name.String()] = true
			}
			return true
		})
	}
	return names
}

// recorder keeps what a server sends until its tools have been listed, since the SDK
// drops a tool's "execution" as it decodes the list.
type recorder struct {
	mutex   sync.Mutex
	replies []*bytes.Buffer
	stopped bool
}

// open returns a function that records the pieces of one message or HTTP body.
func (r *recorder) open() func([]byte) {
	var reply *bytes.Buffer
	return func(piece []byte) {
		r.mutex.Lock()
		defer r.mutex.Unlock()
		if r.stopped {
			return
		}
		if reply == nil {
			reply = new(bytes.Buffer)
			r.replies = append(r.replies, reply)
		}
		reply.Write(piece)
	}
}

func (r *recorder) stop() (replies []*bytes.Buffer) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	replies, r.replies, r.stopped = r.replies, nil, true
	return replies
}
