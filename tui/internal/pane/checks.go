package pane

import (
	"fmt"
	"slices"

	"github.com/rigdeck/rigdeck/core/session/journal"
	"github.com/rigdeck/rigdeck/core/session/view"
	"github.com/rigdeck/rigdeck/tui/internal/history"
	"github.com/rigdeck/rigdeck/tui/internal/styled"
)

// check puts one of the machine's checks into words. It is not run here: the
// refusal's kind says which check failed, and so that those before it passed.
type check struct {
	holds string
	kind  journal.ErrorKind
	scope journal.Scope
	// key is what in the rig would change the answer, if anything would.
	key string
}

func requestChecks(s Scene, refusal *view.Refusal) []check {
	r := refusal.Request
	open, formed := check{holds: "the session is open", kind: journal.SessionClosing}, check{holds: "the request is well formed", kind: journal.SessionInvalidRequest}
	room := check{holds: "the queue has room", kind: journal.SessionQueueFull, key: "limits.queue"}
	if r.By == journal.ByUser {
		return []check{open, {holds: "the loop is a primer", kind: journal.SessionInvalidProvenance, key: "primers"}, formed, room}
	}
	definition, parentOpen := "loops.?", check{holds: "the parent is not closed"}
	if parent := s.State.Loop(r.Parent); parent != nil {
		definition = "loops." + string(parent.Agent.Name)
		// Two checks have this kind: the parent's, and later the child's.
		if s.History.Lane(parent).Doing(refusal.Seq-1).Activity == history.Closed {
			parentOpen.kind = journal.SessionLoopClosed
		}
		if len(parent.Agent.Delegates) == 0 {
			formed.key = definition + ".delegates"
		}
	}
	checks := []check{
		open, {holds: "the parent is in this session", kind: journal.SessionInvalidProvenance}, parentOpen, formed,
		{holds: "the parent's style allows it", kind: journal.SessionActionUnavailable, key: definition + ".delegation"},
	}
	owned, childOpen := check{holds: "it is a direct child", kind: journal.SessionLoopNotOwned}, check{holds: "the child is not closed", kind: journal.SessionLoopClosed}
	switch r.Action {
	case journal.ActionStart:
		return append(checks,
			check{holds: "the agent is a delegate", kind: journal.SessionUnknownDefinition, key: definition + ".delegates"},
			check{holds: "the agent has that mode", kind: journal.SessionUnknownMode, key: "loops." + shortened(string(r.Agent)) + ".modes"},
			check{holds: "depth is left", kind: journal.SessionLoopDepthExceeded, key: "limits.depth"},
			check{holds: "the parent has quota left", kind: journal.SessionLoopQuotaExceeded, scope: journal.ScopeParent, key: "limits.quota"},
			check{holds: "the session has total left", kind: journal.SessionLoopQuotaExceeded, scope: journal.ScopeSession, key: "limits.total"})
	case journal.ActionSend:
		return append(checks, owned, childOpen, room)
	case journal.ActionInterrupt:
		return append(checks, owned, childOpen)
	}
	return append(checks, owned)
}

func toolChecks(call *view.Call) []check {
	tools, authority := fmt.Sprintf("loops.%s.tools", call.Loop.Agent.Name), ""
	if call.Loop.Mode != "" {
		tools = fmt.Sprintf("loops.%s.modes.%s.tools", call.Loop.Agent.Name, call.Loop.Mode)
	}
	if grant := call.Loop.Authority(call.Capability()); grant.SetBy != nil {
		authority = fmt.Sprintf("loops.%s.authority.%s", grant.SetBy.Agent.Name, grant.Through)
	}
	return []check{
		{holds: "the loop's mode lists the tool", kind: journal.SessionInvalidRequest, key: tools},
		{holds: "authority does not deny it", kind: journal.SessionAuthorityExceeded, key: authority},
	}
}

func explain(s Scene, refusal *view.Refusal) []styled.Block {
	var checks []check
	if refusal.Tool != nil {
		checks = toolChecks(refusal.Tool)
	} else {
		checks = requestChecks(s, refusal)
	}
	cause := refusal.Error
	failed := slices.IndexFunc(checks, func(c check) bool { return c.kind == cause.Kind && c.scope == cause.Scope })
	var blocks []styled.Block
	for i, c := range checks {
		switch {
		case i < failed:
			blocks = append(blocks, styled.Block{Head: styled.Join(styled.Good.Of("✓ "), styled.Plain.Of(c.holds))})
		case i > failed:
			blocks = append(blocks, styled.Block{Head: styled.Faint.Of("· " + c.holds + " (not reached)")})
		default:
			blocks = append(blocks, styled.Block{Head: styled.Bad.Printf("✗ %s: no, %s", c.holds, string(cause.Kind)), Indent: 4, Text: cause.Detail})
			if c.key != "" {
				blocks = append(blocks, styled.Block{Head: styled.Join(styled.Faint.Of("    to change it, set "), styled.Accent.Of(c.key))})
			}
		}
	}
	return blocks
}
