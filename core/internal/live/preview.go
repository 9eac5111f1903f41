package live

import (
	"encoding/json"
	"maps"

	"github.com/rigdeck/rigdeck/core/identity"
	"github.com/rigdeck/rigdeck/core/loop"
	"github.com/rigdeck/rigdeck/core/session/journal"
	"github.com/rigdeck/rigdeck/core/session/report"
)

// Preview returns what the real tool says that a call would do. A call keeps its
// first preview, so that an approval can refer to no other.
func (w *World) Preview(approval report.Approval) string {
	fresh := w.askTool(approval)
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if _, shown := w.previews[approval.Tool]; !shown {
		w.previews[approval.Tool] = fresh
	}
	return w.previews[approval.Tool]
}

func (w *World) askTool(approval report.Approval) (preview string) {
	defer func() {
		if recover() != nil {
			preview = approval.Arguments
		}
	}()
	return loop.Preview(w.bindings[modeKey{approval.Agent, approval.Mode}].tools[approval.Name], json.RawMessage(approval.Arguments))
}

// shownPreview returns the preview of a call that is about to run, if it had one,
// and forgets those of the calls that have ended.
func (w *World) shownPreview(id identity.ToolID) string {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	maps.DeleteFunc(w.previews, func(id identity.ToolID, _ string) bool {
		outcome := w.state.Tool(id).Outcome
		return outcome != journal.ToolAsking && outcome != journal.ToolRunning
	})
	return w.previews[id]
}
