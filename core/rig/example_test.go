package rig_test

import (
	"context"
	"errors"
	"fmt"

	"github.com/rigdeck/rigdeck/core/loop"
	"github.com/rigdeck/rigdeck/core/rig"
	"github.com/rigdeck/rigdeck/core/session"
	"github.com/rigdeck/rigdeck/persist"
)

// A planner may start one worker, and its second start is refused. This is the
// story of scenarios/stage-14-delegation.yaml, through the Go API.
func Example_stage14Delegation() {
	ctx := context.Background()
	model := loop.ClientFunc(func(context.Context, loop.Request) (loop.Reply, error) {
		return loop.Reply{Text: "212 files indexed."}, nil
	})
	planner, err := loop.Define(
		loop.WithName("planner"),
		loop.WithInference(model, loop.Model{Name: "stand-in"}),
		loop.WithDelegates("worker"),
		loop.WithDelegation(loop.Delegation{Style: loop.DelegationManaged}),
	)
	if err != nil {
		panic(err)
	}
	worker, err := loop.Define(loop.WithName("worker"), loop.WithInference(model, loop.Model{Name: "stand-in"}))
	if err != nil {
		panic(err)
	}
	team, err := rig.Define(
		rig.WithLoops(planner, worker),
		rig.WithPrimers("planner"),
		rig.WithDelegationLimits(rig.DelegationLimits{Depth: 2, Quota: 1}),
		rig.WithSessionStore(persist.Memory()),
	)
	if err != nil {
		panic(err)
	}
	s, err := team.NewSession(ctx)
	if err != nil {
		panic(err)
	}

	for _, task := range []string{"Index the sources", "Index the docs"} {
		result, err := s.Controller("planner").Execute(ctx, session.DelegateRequest{
			Action: session.DelegateStart, Agent: "worker", Message: task,
		})
		if refusal, refused := errors.AsType[*session.SessionError](err); refused {
			fmt.Println(result.Delivery, result.Response, refusal)
		} else {
			fmt.Println(result.Delivery, result.Response, result.Child, result.Text)
		}
	}
	fmt.Println("shutdown:", s.Shutdown(ctx))

	// Output:
	// delivered completed planner/worker.1 212 files indexed.
	// rejected none SessionLoopQuotaExceeded: planner has started 1 of 1 children
	// shutdown: <nil>
}
