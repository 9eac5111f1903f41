package session_test

import (
	"context"
	"errors"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rigdeck/rigdeck/core/identity"
	"github.com/rigdeck/rigdeck/core/loop"
	"github.com/rigdeck/rigdeck/core/rig"
	"github.com/rigdeck/rigdeck/core/session"
	"github.com/rigdeck/rigdeck/core/session/journal"
)

func TestAFailedChildWrapsItsClientsError(t *testing.T) {
	overloaded := errors.New("overloaded")
	fails := loop.ClientFunc(func(context.Context, loop.Request) (loop.Reply, error) {
		return loop.Reply{Usage: loop.Usage{Input: 7}}, overloaded
	})
	s := team{planner: fails, worker: fails}.start(t)
	result, err := s.Controller("planner").Execute(t.Context(), start)
	wantKind(t, err, session.SessionChildFailed)
	wantKind(t, err, overloaded)
	equal(t, "response", result.Response, session.ResponseFailed)

	_, err = s.Submit(t.Context(), "Go")
	wantKind(t, err, session.SessionTurnFailed)
	wantKind(t, err, overloaded)
	primer := must(s.Report()).Loops[0]
	equal(t, "the primer's state", primer.State, session.LoopIdle)
	equal(t, "tokens", primer.Tokens, 14)
}

func TestAPanicOrExitFailsOnlyItsCall(t *testing.T) {
	for want, blowUp := range map[string]func(){"panic: boom": func() { panic("boom") }, "without returning": runtime.Goexit} {
		s := team{
			planner: loop.ClientFunc(func(context.Context, loop.Request) (loop.Reply, error) { blowUp(); return loop.Reply{}, nil }),
			worker:  calls(loop.ToolCall{Name: "read"}),
			tools:   []loop.Tool{tool{"read", func(context.Context) (string, error) { blowUp(); return "", nil }}},
		}.start(t)
		if _, err := s.Submit(t.Context(), "Go"); !errors.Is(err, session.SessionTurnFailed) || !strings.Contains(err.Error(), want) {
			t.Errorf("the client: %v", err)
		}
		if result := must(s.Controller("planner").Execute(t.Context(), start)); !strings.Contains(result.Text, want) {
			t.Errorf("the tool: %q", result.Text)
		}
	}
}

func TestACallerWhoseContextEndsInterruptsItsMessage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := team{worker: says("late", time.Hour)}.start(t)
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		result, err := s.Controller("planner").Execute(ctx, start)
		wantKind(t, err, session.SessionCanceled)
		wantKind(t, err, context.DeadlineExceeded)
		equal(t, "response", result.Response, session.ResponseInterrupted)
		equal(t, "the child's state", must(s.Report()).Loops[1].State, session.LoopIdle)

		_, err = s.Controller("planner").Execute(ctx, start)
		wantKind(t, err, session.SessionCanceled)
		equal(t, "quota used", must(s.Report()).Loops[0].QuotaUsed, 1)
	})
}

func TestATimeoutCountsFromAdmission(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := team{worker: says("done", time.Minute)}.start(t)
		must(s.Controller("planner").Execute(t.Context(), background))
		began := time.Now()
		result, err := s.Controller("planner").Execute(t.Context(),
			session.DelegateRequest{Action: session.DelegateSend, Child: "worker.1", Message: "Next", Timeout: 10 * time.Second})
		wantKind(t, err, session.SessionCanceled)
		equal(t, "outcome", string(result.Delivery)+" "+string(result.Response), "withdrawn timed_out")
		equal(t, "waited", time.Since(began).Round(time.Millisecond), 10*time.Second)
	})
}

func TestAHandBackWakesThePrimerForAFurtherReply(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := team{planner: calls(subagent(`{"action":"start","agent":"worker","message":"Go","wait":false}`)), worker: says("a <b>", time.Second)}.start(t)
		if first := must(s.Submit(t.Context(), "Go")); !strings.Contains(first.Text, `"delivery":"accepted","response":"pending"`) {
			t.Errorf("the first reply: %s", first.Text)
		}
		equal(t, "waiting", s.WaitIdle(t.Context()), nil)
		if replies := must(s.Report()).Replies; len(replies) != 2 || !strings.Contains(replies[1].Text, `"response":"completed","text":"a <b>"`) {
			t.Errorf("replies: %+v", replies)
		}
	})
}

func TestAModelIsToldWhatWasWrongAndWhatToDoInstead(t *testing.T) {
	for arguments, want := range map[string]string{
		`{"action":"start","agent":"ghost","message":"Go"}`:               `is not a delegate of planner, which has worker","instead":"Start one of`,
		`{"action":"start","agent":"worker","message":"Go","timeout":30}`: "timeout must be a string",
		`{"action":"start","agent":"worker","task":"Go"}`:                 `unknown field \"task\"`,
		`{"action":"submit","child":"planner","message":"Go"}`:            "is not an action",
		`{"action":"stop"}`:    "stop needs a child",
		`{"action":"status"}}`: "text follows the arguments",
		`{"action":`:           "not a JSON object",
	} {
		s := team{planner: calls(subagent(arguments)), worker: says("", 0)}.start(t)
		if told := must(s.Submit(t.Context(), "Go")).Text; !strings.Contains(told, want) {
			t.Errorf("%s: told %s", arguments, told)
		}
		equal(t, "loops", len(must(s.Report()).Loops), 1)
	}
}

func TestAMessageOverOneMiBIsRefused(t *testing.T) {
	s := team{worker: says("", 0)}.start(t)
	must(s.Submit(t.Context(), strings.Repeat("x", 1<<20)))
	result, err := s.Submit(t.Context(), strings.Repeat("x", 1<<20+1))
	wantKind(t, err, session.SessionInvalidRequest)
	equal(t, "number", result.Message, 2)
}

func TestStatusListsTheNewest256Children(t *testing.T) {
	s := team{worker: says("", 0), options: []rig.Option{rig.WithDelegationLimits(rig.DelegationLimits{Quota: 300})}}.start(t)
	for range 257 {
		must(s.Controller("planner").Execute(t.Context(), start))
	}
	result := must(s.Controller("planner").Execute(t.Context(), session.DelegateRequest{Action: session.DelegateStatus}))
	if len(result.Children) != 256 || !result.Truncated || result.Children[255].ID != "planner/worker.257" {
		t.Fatalf("%d children, truncated %v", len(result.Children), result.Truncated)
	}
}

func TestAnAskIsDeniedUnlessSomeoneCanAnswer(t *testing.T) {
	approver := func(answer error) rig.Option {
		return rig.WithApprover(func(_ context.Context, asked session.Approval) error {
			equal(t, "who asks for what", string(asked.Loop)+" "+asked.Preview, `planner/worker.1 {"path":"a"}`)
			return answer
		})
	}
	for want, option := range map[string]rig.Option{"nobody is there": nil, "written": approver(nil), "not today": approver(errors.New("not today"))} {
		s := team{
			worker:  calls(loop.ToolCall{Name: "write", Arguments: []byte(`{"path":"a"}`)}),
			tools:   []loop.Tool{tool{"write", func(context.Context) (string, error) { return "written", nil }}},
			options: []rig.Option{option},
		}.start(t)
		if told := must(s.Controller("planner").Execute(t.Context(), start)).Text; !strings.Contains(told, want) {
			t.Errorf("wanted %q, told %q", want, told)
		}
	}
}

func TestShutdownDrainsRefusesAndThenInterrupts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := team{worker: says("done", 3*time.Second)}.start(t)
		planner := s.Controller("planner")
		must(planner.Execute(t.Context(), background))
		must(planner.Execute(t.Context(), session.DelegateRequest{Action: session.DelegateSend, Child: "worker.1", Message: "Next", NoWait: true}))
		go func() { equal(t, "shutdown", s.Shutdown(context.Background()), nil) }()
		synctest.Wait()
		_, err := planner.Execute(t.Context(), start)
		wantKind(t, err, session.SessionClosing)
		must(planner.Execute(t.Context(), session.DelegateRequest{Action: session.DelegateStatus}))

		<-s.Done()
		_, err = planner.Execute(t.Context(), session.DelegateRequest{Action: session.DelegateStatus})
		wantKind(t, err, session.SessionClosing)
		late, err := planner.Execute(t.Context(), start)
		wantKind(t, err, session.SessionClosing)
		equal(t, "delivery", late.Delivery, session.DeliveryRejected)
		final := must(s.Report())
		equal(t, "within the grace", final.Messages[0].Response, session.ResponseCompleted)
		equal(t, "past the grace", final.Messages[1].Response, session.ResponseInterrupted)
		equal(t, "messages", len(final.Messages), 2)
		equal(t, "recorded refusals", final.Refusals[session.SessionClosing], 1)
	})
}

func TestShutdownOutlastsAClientThatIgnoresItsContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		release := make(chan struct{})
		defer close(release)
		s := team{worker: loop.ClientFunc(func(context.Context, loop.Request) (loop.Reply, error) { <-release; return loop.Reply{}, nil })}.start(t)
		must(s.Controller("planner").Execute(t.Context(), background))
		equal(t, "shutdown", s.Shutdown(context.Background()), nil)
		equal(t, "response", must(s.Report()).Messages[0].Response, session.ResponseInterrupted)
	})
}

func TestASubscriberGetsEveryEventFromAnyPositionHoweverSlow(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := team{worker: says("done", time.Second)}.start(t)
		last := make(chan session.Event)
		subscribe := func(from journal.Seq, pause time.Duration) {
			var previous session.Event
			for event, err := range s.Events(t.Context(), from) {
				equal(t, "error", err, nil)
				equal(t, "position", event.Seq, max(from, previous.Seq+1))
				previous = event
				time.Sleep(pause)
			}
			last <- previous
		}
		go subscribe(1, 0)
		go subscribe(3, time.Hour)
		go subscribe(12, 0)
		for range 3 {
			must(s.Controller("planner").Execute(t.Context(), start))
		}
		equal(t, "shutdown", s.Shutdown(t.Context()), nil)
		if elapsed := must(s.Report()).ElapsedMS; elapsed != 3000 {
			t.Errorf("the slow subscriber held the session up for %d ms", elapsed)
		}
		for range 3 {
			equal(t, "last event", (<-last).Type(), "session_closed")
		}
	})
}

func TestARigsTitleReachesTheJournalAndItsProgressTheWatcher(t *testing.T) {
	var heard string
	streams := loop.ClientFunc(func(_ context.Context, request loop.Request) (loop.Reply, error) {
		request.Progress(loop.Progress{Text: "dra"})
		return loop.Reply{Text: "drafted"}, nil
	})
	s := team{worker: streams, options: []rig.Option{
		rig.WithTitle("Release notes"),
		rig.WithProgress(func(id identity.LoopID, progress loop.Progress) { heard = string(id) + ": " + progress.Text }),
	}}.start(t)
	must(s.Controller("planner").Execute(t.Context(), start))
	equal(t, "progress", heard, "planner/worker.1: dra")
	for event, err := range s.Events(t.Context(), 1) {
		equal(t, "title", must(event, err).Body.(*journal.SessionStarted).Title, "Release notes")
		break
	}
}
