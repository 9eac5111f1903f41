//go:build unix

package process_test

import (
	"bytes"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"

	"github.com/rigdeck/rigdeck/internal/process"
	"github.com/rigdeck/rigdeck/internal/process/processtest"
)

func TestMain(m *testing.M) {
	if len(os.Args) == 3 && os.Args[1] == "-run-group" {
		if group, err := process.Start(process.Shell(os.Args[2]), &bytes.Buffer{}); err == nil {
			_ = group.Wait()
		}
		return
	}
	m.Run()
}

// eachKindOfChild runs test with commands that keep a lifeline's holder as a descendant.
func eachKindOfChild(t *testing.T, test func(*testing.T, *processtest.Presence, string)) {
	kinds := map[string]string{"background": "", "deaf to SIGTERM": "trap '' TERM; "}
	if runtime.GOOS == "linux" {
		kinds["in a group of its own"] = "timeout 60 "
	}
	for name, prefix := range kinds {
		t.Run(name, func(t *testing.T) {
			toWatchdog := processtest.NewPresence(t)
			test(t, toWatchdog, prefix+toWatchdog.Sleeper()+" & wait")
		})
	}
}

func TestStopKillsEveryDescendant(t *testing.T) {
	eachKindOfChild(t, func(t *testing.T, toWatchdog *processtest.Presence, command string) {
		group, err := process.Start(process.Shell(command), &bytes.Buffer{})
		if err != nil {
			t.Fatal(err)
		}
		toWatchdog.AwaitLife()
		group.Stop(0)
		toWatchdog.AwaitDeath()
	})
}

func TestNoDescendantOutlivesAKilledParent(t *testing.T) {
	eachKindOfChild(t, func(t *testing.T, toWatchdog *processtest.Presence, command string) {
		parent := exec.Command(os.Args[0], "-run-group", command)
		if err := parent.Start(); err != nil {
			t.Fatal(err)
		}
		toWatchdog.AwaitLife()
		_ = parent.Process.Kill()
		_ = parent.Wait()
		toWatchdog.AwaitDeath()
	})
}

func TestACommandLeadsItsOwnGroupAndHasNoTerminal(t *testing.T) {
	var output bytes.Buffer
	group, err := process.Start(process.Shell(`kill -0 -- -$$ && echo leader; (: </dev/tty) 2>/dev/null || echo no terminal`), &output)
	if err != nil {
		t.Fatal(err)
	}
	if err := group.Wait(); err != nil || output.String() != "leader\nno terminal\n" {
		t.Errorf("got %q, %v", output.String(), err)
	}
}

func TestAMissingProgramIsNamed(t *testing.T) {
	if _, err := process.Start(exec.Command("no-such-program"), &bytes.Buffer{}); err == nil || !strings.Contains(err.Error(), "no-such-program") {
		t.Errorf("got %v", err)
	}
}

func TestAShellThatNoWatchdogKnowsOfRunsNothing(t *testing.T) {
	held, goAhead, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	shell := process.Shell("echo ran")
	shell.ExtraFiles = []*os.File{held}
	_ = goAhead.Close() // as the death of this program would
	if output, err := shell.Output(); len(output) > 0 || err == nil {
		t.Errorf("got %q, %v", output, err)
	}
}
