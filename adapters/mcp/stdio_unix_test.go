//go:build unix

package mcp_test

import (
	"context"
	"errors"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rigdeck/rigdeck/adapters/mcp"
	"github.com/rigdeck/rigdeck/core/loop"
	"github.com/rigdeck/rigdeck/core/rig"
	"github.com/rigdeck/rigdeck/core/session"
	"github.com/rigdeck/rigdeck/internal/mcptest"
	"github.com/rigdeck/rigdeck/internal/process/processtest"
	"github.com/rigdeck/rigdeck/persist"
)

// hang returns once the server has begun a call that never ends.
func (f fixture) hang(ctx context.Context) <-chan error {
	presence, returned := processtest.NewPresence(f.t), make(chan error, 1)
	go func() {
		_, err := f.call(ctx, "hang", args{"file": presence.Path})
		returned <- err
	}()
	presence.AwaitLife()
	return returned
}

// behind runs a shell script, and then the test server in the shell's place.
func behind(script string, quirks ...mcptest.Quirk) []string {
	return append([]string{"sh", "-c", script + "\n" + `exec "$@"`, "sh"}, mcptest.Command(quirks...)...)
}

func TestACancelledCallLeavesTheServerUsable(t *testing.T) {
	f := open(t, mcp.Config{Command: mcptest.Command()})
	ctx, cancel := context.WithCancel(t.Context())
	returned := f.hang(ctx)
	cancel()
	if err := <-returned; !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	f.gives("echo", args{"text": "still here"}, "still here")
}

func TestAServerThatDiesFailsItsCallsInFlightWithTheReason(t *testing.T) {
	presence := processtest.NewPresence(t)
	f := open(t, mcp.Config{Command: behind(presence.Sleeper() + " &")}) // which holds its stdout too
	presence.AwaitLife()
	reasons := []string{"MCP server test: the server exited: exit status 3", "told to die"}
	returned := f.hang(t.Context())
	f.fails("die", nil, reasons...)
	wantError(t, <-returned, reasons...)
	presence.AwaitDeath()
	if err := f.Close(); err != nil {
		t.Error(err)
	}
}

func TestAStartThatFailsCountsAndSaysWhy(t *testing.T) {
	f := open(t, mcp.Config{Dir: t.TempDir(), Command: behind(`if [ -e started ]; then echo "in use" >&2; exit 2; fi; : >started`)})
	f.fails("die", nil, "exit status 3")
	for range 5 {
		f.fails("echo", nil, "did not start again", "exit status 2", "in use")
	}
	f.fails("echo", nil, "stays down")
}

func TestAServerThatMissedDiscoverAndRefusesInitializeIsAskedAgain(t *testing.T) {
	t.Parallel()
	command := behind(`[ -e started ] || set -- "$@" `+mcptest.IgnoresDiscover+`; : >started`, mcptest.RefusesInitialize)
	open(t, mcp.Config{Dir: t.TempDir(), Command: command, OpenTimeout: 10 * time.Second}).gives("echo", args{"text": "here"}, "here")
}

func TestACommandsToolsThatRunOnlyAsTasksAreNotOffered(t *testing.T) {
	const script = `read -r _; echo '{"jsonrpc":"2.0","id":1,"result":{"supportedVersions":["2026-07-28"],"capabilities":{"tools":{}}}}'
		read -r _; echo '{"jsonrpc":"2.0","id":2,"result":` + listWithTasks + `}'; read -r _`
	open(t, mcp.Config{Command: []string{"sh", "-c", script}}).offers("plain either")
}

func TestAServerThatExitsAtOnceIsQuotedWithoutSecrets(t *testing.T) {
	t.Setenv("MINE", "token-0123456789")
	_, err := newServer(t, mcp.Config{Command: behind(`seq 9999 >&2; echo "bad token $T" >&2; exit 2`), Env: settings{"T": "${MINE}"}}).Open(t.Context())
	wantError(t, err, "sh: the server exited: exit status 2", "9999\nbad token [secret:MINE]")
	if len(err.Error()) > 2500 {
		t.Errorf("an error of %d bytes", len(err.Error()))
	}
}

func TestCloseLetsAServerEndByItself(t *testing.T) {
	presence := processtest.NewPresence(t)
	f := open(t, mcp.Config{Command: behind(`"$@"; echo >"` + presence.Path + `"; exit`)})
	_ = f.Close()
	presence.AwaitLife()
	f.fails("echo", nil, "has been closed")
}

func TestCloseKillsAStubbornServerAndItsChildren(t *testing.T) {
	t.Parallel()
	presence := processtest.NewPresence(t)
	f := open(t, mcp.Config{Command: behind(presence.Sleeper()+" &", mcptest.Stubborn)})
	presence.AwaitLife()
	pid, _ := strconv.Atoi(f.ok("pid", nil))
	if group, err := syscall.Getpgid(pid); err != nil || group != pid {
		t.Errorf("server %d is in group %d (%v), where Ctrl-C may reach it", pid, group, err)
	}
	returned := f.hang(t.Context())
	_ = f.Close()
	wantError(t, <-returned, "has been closed")
	presence.AwaitDeath()
	if syscall.Kill(pid, 0) == nil {
		t.Error("the server is alive")
	}
}

func TestAServerThatStopsReadingHoldsUpNeitherACallNorClose(t *testing.T) {
	t.Parallel()
	f := open(t, mcp.Config{Command: mcptest.Command(), CallTimeout: time.Second})
	pid, _ := strconv.Atoi(f.ok("pid", nil))
	if pid == 0 || syscall.Kill(pid, syscall.SIGSTOP) != nil {
		t.Fatal("the server could not be paused")
	}
	f.fails("echo", args{"text": strings.Repeat("x", 1<<20)}, "no answer within")
	_ = f.Close()
	if syscall.Kill(pid, 0) == nil {
		t.Error("the server is alive")
	}
}

// relay is a model that makes one call, and then answers with its result.
func relay(tool, arguments string, before func()) loop.Option {
	return loop.WithInference(loop.ClientFunc(func(_ context.Context, request loop.Request) (loop.Reply, error) {
		if last := request.Messages[len(request.Messages)-1]; last.Role == loop.RoleTool {
			return loop.Reply{Text: last.Text}, nil
		}
		before()
		return loop.Reply{Calls: []loop.ToolCall{{Name: tool, Arguments: []byte(arguments)}}}, nil
	}), loop.Model{})
}

func TestASessionClosesItsServersOnlyAfterItsChildrenHaveDrained(t *testing.T) {
	working, closing := make(chan struct{}), make(chan struct{})
	planner, plannerErr := loop.Define(loop.WithName("planner"), loop.WithDelegates("worker"), loop.WithAuthority(loop.Authority{"test": loop.Allow}),
		relay(loop.SubagentTool, `{"action":"start","agent":"worker","message":"Go"}`, func() {}))
	worker, workerErr := loop.Define(loop.WithName("worker"), loop.WithToolServer(newServer(t, mcp.Config{Command: mcptest.Command()})),
		relay("test__pid", `{}`, func() { close(working); <-closing }))
	team, err := rig.Define(rig.WithLoops(planner, worker), rig.WithPrimers("planner"), rig.WithSessionStore(persist.Memory()))
	if err := errors.Join(plannerErr, workerErr, err); err != nil {
		t.Fatal(err)
	}
	s, err := team.NewSession(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	go func() { _, _ = s.Submit(t.Context(), "Go") }()
	<-working
	shutDown := make(chan error)
	go func() { shutDown <- s.Shutdown(t.Context()) }()
	for refusal := (*session.SessionError)(nil); refusal == nil || refusal.Kind != session.SessionClosing; {
		_, err := s.Submit(t.Context(), " ") // blank, so refused one way or the other
		refusal, _ = errors.AsType[*session.SessionError](err)
	}
	close(closing)
	if err := <-shutDown; err != nil {
		t.Fatal(err)
	}

	final, err := s.Report()
	if err != nil {
		t.Fatal(err)
	}
	answer := final.Messages[1].Text
	if pid, err := strconv.Atoi(answer); err != nil {
		t.Errorf("a call made during shutdown gave %q", answer)
	} else if syscall.Kill(pid, 0) == nil {
		t.Error("the server outlived the session")
	}
}
