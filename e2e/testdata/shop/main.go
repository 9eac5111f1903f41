// Shop is a program in a module of its own, which gives a rig file its tools and its model.
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/rigdeck/rigdeck/core/loop"
	"github.com/rigdeck/rigdeck/core/rig"
	"github.com/rigdeck/rigdeck/persist"
	"github.com/rigdeck/rigdeck/rigfile"
)

type tool struct {
	spec   loop.ToolSpec
	result string
}

func (t tool) Spec() loop.ToolSpec { return t.spec }

func (t tool) Call(context.Context, loop.ToolRequest) (string, error) { return t.result, nil }

func model(_ context.Context, request loop.Request) (loop.Reply, error) {
	if last := request.Messages[len(request.Messages)-1]; last.Role == loop.RoleTool {
		return loop.Reply{Text: last.Text}, nil
	}
	return loop.Reply{Calls: []loop.ToolCall{{Name: "refund", Arguments: []byte(`{"order":7}`)}}}, nil
}

func main() {
	ctx, store := context.Background(), must(persist.Open(os.Getenv("RIGDECK_STORE")))
	findOrder := tool{loop.ToolSpec{Name: "find_order", Capability: loop.CapabilityRead}, "Order 7: a kettle"}
	refund := tool{loop.ToolSpec{Name: "refund", Capability: "payments"}, "Refunded"}
	client := loop.ClientFunc(model)

	team := must(rigfile.Load("support.yaml", rigfile.Bindings{
		Tools:   []loop.Tool{findOrder, refund},
		Clients: map[string]loop.Client{"default": client},
	}, rig.WithSessionStore(store)))

	s := must(team.NewSession(ctx))
	fmt.Println(must(s.Submit(ctx, "The kettle leaks")).Text)
	must(0, s.Shutdown(ctx))
	must(0, store.Close())
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
