package session_test

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rigdeck/rigdeck/core/loop"
	"github.com/rigdeck/rigdeck/core/rig"
	"github.com/rigdeck/rigdeck/core/session"
	"github.com/rigdeck/rigdeck/core/session/journal"
	"github.com/rigdeck/rigdeck/persist"
)

func counted(capability loop.Capability, runs *atomic.Int64) tool {
	return tool{capability, func(ctx context.Context) (string, error) {
		runs.Add(1)
		_, err := says("", time.Second)(ctx, loop.Request{})
		return "ran", err
	}}
}

func TestAFailedCommitAtAnyPositionStopsTheSessionAndARestoreFinishesIt(t *testing.T) {
	const startWorker = `{"action":"start","agent":"worker","message":"Go"%s}`
	for position, reached := int64(1), true; reached; position++ {
		synctest.Test(t, func(t *testing.T) {
			var reads, writes atomic.Int64
			store := &faultyStore{Store: persist.Memory()}
			store.failAt.Store(position)
			members := team{
				planner: calls(subagent(fmt.Sprintf(startWorker, "")), subagent(fmt.Sprintf(startWorker, `,"wait":false`))),
				worker:  calls(loop.ToolCall{Name: "read"}, loop.ToolCall{Name: "write"}),
				tools:   []loop.Tool{counted("read", &reads), counted("write", &writes)},
				store:   store, authority: loop.Authority{"write": loop.Allow},
			}
			s := members.start(t)
			_, submitted := s.Submit(t.Context(), "Go", session.NoWait())
			err := s.WaitIdle(t.Context())
			if reached = err != nil; !reached {
				return
			}
			wantKind(t, err, session.SessionStoreFailed)
			wantKind(t, s.Shutdown(t.Context()), errDisk)

			restored := members.restore(t, s.ID())
			equal(t, "waiting", restored.WaitIdle(t.Context()), nil)
			final := must(restored.Report())
			if submitted != nil {
				equal(t, "messages after one that was not acknowledged", len(final.Messages), 0)
				return
			}
			equal(t, "quota used", final.Loops[0].QuotaUsed, 2)
			equal(t, "writes", writes.Load(), 2)
			for i, message := range final.Messages {
				equal(t, fmt.Sprintf("message %d after commit %d failed", i+1, position), message.Response, session.ResponseCompleted)
			}
		})
	}
}

func TestACrashRepeatsAReadButNotAWrite(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var reads, writes atomic.Int64
		store := &faultyStore{Store: persist.Memory()}
		members := team{
			worker: calls(loop.ToolCall{Name: "read"}, loop.ToolCall{Name: "write"}), store: store,
			tools: []loop.Tool{counted("read", &reads), counted("write", &writes)}, authority: loop.Authority{"write": loop.Allow},
		}
		s := members.start(t)
		go func() {
			_, err := s.Controller("planner").Execute(t.Context(), start)
			wantKind(t, err, session.SessionStoreFailed)
		}()
		synctest.Wait()
		store.crash(t, s)

		restored := members.restore(t, s.ID())
		equal(t, "waiting", restored.WaitIdle(t.Context()), nil)
		final := must(restored.Report())
		equal(t, "runs", fmt.Sprint(reads.Load(), writes.Load()), "2 1")
		equal(t, "the write", final.Tools[1].Outcome, journal.ToolUnknown)
		if told := final.Messages[0].Text; !strings.HasPrefix(told, "ran\n") || !strings.Contains(told, "outcome is unknown") {
			t.Errorf("the model was told %q", told)
		}
		equal(t, "replies, once the lost caller's outcome was handed back", len(final.Replies), 1)
	})
}

func TestADeadlineThatPassesWhileTheSessionIsDownEndsItsMessage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var called atomic.Int64
		store := &faultyStore{Store: persist.Memory()}
		members := team{store: store, worker: loop.ClientFunc(func(ctx context.Context, request loop.Request) (loop.Reply, error) {
			called.Add(1)
			return says("", time.Hour)(ctx, request)
		})}
		s, request := members.start(t), background
		request.Timeout = time.Minute
		must(s.Controller("planner").Execute(t.Context(), request))
		store.crash(t, s)
		time.Sleep(2 * time.Minute)

		restored := members.restore(t, s.ID())
		synctest.Wait()
		equal(t, "response", must(restored.Report()).Messages[0].Response, session.ResponseTimedOut)
		equal(t, "model calls", called.Load(), 1)
	})
}

func TestAnApprovalOutlivesACrash(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var writes atomic.Int64
		store := &faultyStore{Store: persist.Memory()}
		members := team{
			worker: calls(loop.ToolCall{Name: "write"}, loop.ToolCall{Name: "write"}), tools: []loop.Tool{counted("write", &writes)},
			store: store, options: []rig.Option{rig.WithManualApprovals()},
		}
		s := members.start(t)
		must(s.Controller("planner").Execute(t.Context(), background))
		synctest.Wait()
		store.crash(t, s)

		restored := members.restore(t, s.ID())
		open := must(restored.Approvals())
		equal(t, "open approvals", len(open), 2)
		equal(t, "deny", restored.Deny(open[1].Tool, ""), nil)
		equal(t, "approve", restored.Approve(open[0].Tool), nil)
		wantKind(t, restored.Approve(open[1].Tool), session.SessionInvalidRequest)
		equal(t, "waiting", restored.WaitIdle(t.Context()), nil)
		equal(t, "writes", writes.Load(), 1)
	})
}

func TestWhatCanBeWrittenCanBeReadBack(t *testing.T) {
	huge := strings.Repeat("x", 20<<20)
	made := make([]loop.ToolCall, 100_000)
	for i := range made {
		made[i].Name = "missing"
	}
	made[0].Name = "read"
	store := must(persist.Open(t.TempDir()))
	t.Cleanup(func() { _ = store.Close() })
	members := team{
		store: store, tools: []loop.Tool{tool{"read", func(context.Context) (string, error) { return huge, nil }}},
		worker: loop.ClientFunc(func(_ context.Context, request loop.Request) (loop.Reply, error) {
			if len(request.Messages) == 1 {
				return loop.Reply{Calls: made}, nil
			}
			if result, last := request.Messages[2], request.Messages[len(request.Messages)-2]; last.Role == loop.RoleAssistant {
				return loop.Reply{Text: fmt.Sprint(len(request.Messages), result.Text == huge, last.Text == huge)}, nil
			}
			return loop.Reply{Text: huge}, nil
		}),
	}
	s := members.start(t)
	first := must(s.Controller("planner").Execute(t.Context(), start))
	equal(t, "cut for the parent", first.Truncated && len(first.Text) == 65536, true)
	equal(t, "shutdown", s.Shutdown(t.Context()), nil)

	again := session.DelegateRequest{Action: session.DelegateSend, Child: first.Child, Message: "What do you remember?"}
	equal(t, "history", must(members.restore(t, s.ID()).Controller("planner").Execute(t.Context(), again)).Text, "100004 true true")
}
