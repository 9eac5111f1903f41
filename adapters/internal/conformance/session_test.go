package conformance

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/rigdeck/rigdeck/adapters/modeltest"
	"github.com/rigdeck/rigdeck/core/loop"
	"github.com/rigdeck/rigdeck/core/rig"
	"github.com/rigdeck/rigdeck/core/session"
	"github.com/rigdeck/rigdeck/persist"
)

// endless is a tool that tells of each call and never finishes one.
type endless chan struct{}

func (endless) Spec() loop.ToolSpec {
	return loop.ToolSpec{Name: "endless", Capability: loop.CapabilityRead}
}

func (e endless) Call(ctx context.Context, _ loop.ToolRequest) (string, error) {
	e <- struct{}{}
	<-ctx.Done()
	return "", ctx.Err()
}

func TestHistoryStaysValidAfterAnInterruptATimeoutAndARestore(t *testing.T) {
	eachAdapter(t, func(t *testing.T, a adapter) {
		ctx, begun := t.Context(), make(endless, 8)
		server := modeltest.New(t, func(r modeltest.Request) modeltest.Reply {
			switch said := r.Last().Text; {
			case strings.HasSuffix(said, "work"):
				return modeltest.Reply{Thinking: "Hm.", Calls: []loop.ToolCall{modeltest.Call("endless", "{}"), modeltest.Call("endless", "{oops")}}
			case strings.HasSuffix(said, "delegate"):
				return modeltest.Reply{Calls: []loop.ToolCall{modeltest.Call(loop.SubagentTool, `{"action":"start","agent":"worker","message":"work","timeout":"50ms"}`)}}
			case strings.HasSuffix(said, "talk"):
				begun <- struct{}{}
				return modeltest.Reply{Text: "half", Fault: modeltest.Stall}
			}
			return modeltest.Reply{Text: "ok"}
		})
		model := loop.WithInference(a.on(server), loop.Model{Name: "m"})
		team := must(rig.Define(rig.WithPrimers("lead"), rig.WithSessionStore(persist.Memory()), rig.WithLoops(
			must(loop.Define(loop.WithName("lead"), model, loop.WithTools(begun), loop.WithDelegates("worker"),
				loop.WithDelegation(loop.Delegation{Style: loop.DelegationManaged}))),
			must(loop.Define(loop.WithName("worker"), model, loop.WithTools(make(endless, 1)))),
		)))
		begin := func(s *session.Session, message string) {
			must(s.Submit(ctx, message, session.NoWait()))
			<-begun
		}

		first := must(team.NewSession(ctx))
		for _, message := range []string{"work", "talk"} {
			begin(first, message)
			must(0, first.Cancel(ctx, "lead"))
		}
		must(first.Submit(ctx, "delegate"))
		begin(first, "work")
		expired, cancel := context.WithCancel(ctx)
		cancel()
		must(0, first.Shutdown(expired))

		second := must(team.RestoreSession(ctx, first.ID()))
		child := must(second.Controller("lead").Execute(ctx, session.DelegateRequest{Action: session.DelegateSend, Child: "worker.1", Message: "well?"}))
		lead := must(second.Submit(ctx, "well?"))
		must(0, second.Shutdown(ctx))

		requests := server.Requests()
		history := requests[len(requests)-1].Messages
		for _, trace := range []string{"was interrupted", "not a JSON object", "talk", "timed_out"} {
			if !slices.ContainsFunc(history, func(m loop.Message) bool { return strings.Contains(m.Text, trace) }) {
				t.Errorf("the history lacks %q: %+v", trace, history)
			}
		}
		if child.Text != "ok" || lead.Text != "ok" || string(history[1].Reasoning) != "Hm." {
			t.Errorf("got %q and %q, with reasoning %q", child.Text, lead.Text, history[1].Reasoning)
		}
	})
}
