package remote

import (
	"github.com/tidwall/gjson"

	"github.com/rigdeck/rigdeck/core/loop"
)

// countedAssembler notes about how many bytes the model has written.
type countedAssembler struct {
	Assembler
	written int
}

func (c *countedAssembler) Add(event gjson.Result) Step {
	const bytesPerEvent = 4 // services send about a token in each
	step := c.Assembler.Add(event)
	if step == Output {
		c.written += bytesPerEvent
	}
	return step
}

func requestBytes(request *loop.Request) int {
	size := len(request.Instructions)
	for i := range request.Messages {
		size += request.Messages[i].Bytes()
	}
	for _, tool := range request.Tools {
		size += tool.Bytes()
	}
	return size
}
