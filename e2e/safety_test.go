//go:build unix

package e2e_test

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/creack/pty"

	"github.com/rigdeck/rigdeck/adapters/modeltest"
	"github.com/rigdeck/rigdeck/core/loop"
)

// writeSolo writes a rig of one loop, whose model gives these replies and then says
// what its last call gave.
func (u *user) writeSolo(more string, replies ...modeltest.Reply) {
	server := modeltest.New(u.t, func(request modeltest.Request) modeltest.Reply {
		made := 0
		for _, message := range request.Messages {
			if message.Role == loop.RoleAssistant {
				made++
			}
		}
		if made < len(replies) {
			return replies[made]
		}
		return modeltest.Reply{Text: "got " + request.Last().Text}
	})
	u.write("solo.yaml", fmt.Sprintf("primers: [solo]\nmodels: {default: {provider: openai, model: m, base_url: %q}}\n"+
		"loops:\n  solo:\n    tools: [read_file, write_file, edit_file, shell]\n%s", server.BaseURL(modeltest.OpenAI), more))
}

func does(name, arguments string) modeltest.Reply {
	return modeltest.Reply{Calls: []loop.ToolCall{modeltest.Call(name, arguments)}}
}

// onTerminal runs solo.yaml. finish waits for its end, and returns what it had left to show.
func (u *user) onTerminal() (keyboard io.Writer, screen *bufio.Reader, finish func() string) {
	command := u.command("run", "solo.yaml", "--live", "--prompt", "Go")
	terminal, err := pty.Start(command)
	u.must(err)
	u.t.Cleanup(func() { _ = terminal.Close() })
	screen = bufio.NewReader(terminal)
	return terminal, screen, func() string {
		rest, _ := io.ReadAll(screen) // it ends with an error when the command does
		u.must(command.Wait())
		return string(rest)
	}
}

func TestWhatIsTypedBeforeAQuestionDoesNotAnswerIt(t *testing.T) {
	for name, ahead := range map[string]string{"half a line": "y", "whole lines": "y\nyes\n"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			u := newUser(t)
			u.writeSolo("", does("shell", `{"command":"touch first"}`), does("shell", `{"command":"touch second"}`))
			keyboard, screen, finish := u.onTerminal()
			u.readUntil(screen, "[y/N] ")
			fmt.Fprint(keyboard, "y\n"+ahead)
			shown := u.readUntil(screen, "[y/N] ")
			fmt.Fprint(keyboard, "\n")
			u.wantIn(shown+finish(), "done         tool 1", "denied       tool 2")
		})
	}
}

func TestAnApprovedWriteErasesNothingThatCameAfterItsDiff(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.write("notes", "one\n")
	u.writeSolo("", does("edit_file", `{"path":"notes","old_text":"one","new_text":"two"}`))
	keyboard, screen, finish := u.onTerminal()
	u.readUntil(screen, "[y/N] ")
	u.write("notes", "one more\n")
	fmt.Fprintln(keyboard, "y")
	if u.wantIn(finish(), "read it again"); u.read("notes") != "one more\n" {
		t.Errorf("the file holds %q", u.read("notes"))
	}
}

func TestAModelCannotChangeItsOwnRigOrScenario(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.writeSolo("    authority: {write: allow}\nexpose: [.env.test]\n", does("write_file", `{"path":"solo.yaml","content":""}`),
		does("write_file", `{"path":"run.yaml","content":""}`), does("read_file", `{"path":".env"}`), does("read_file", `{"path":".env.test"}`))
	u.write(".env.test", "PORT=1")
	u.write("run.yaml", `
rig: solo.yaml
steps:
  - {submit: Go, expect: {text: got PORT=1}}
  - check: {tool: 1, outcome: failed}
  - check: {tool: 2, outcome: failed}`)
	u.wantIn(u.run("run", "run.yaml", "--live"), "solo.yaml defines this session", "run.yaml defines this session", ".env may hold credentials")
}

func TestACommandThatEndsWhileRigdeckIsSuspendedIsNotReportedAsKilled(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	pipe := filepath.Join(u.dir, "pipe")
	u.must(syscall.Mkfifo(pipe, 0o600))
	u.writeSolo("    authority: {write: allow, exec: allow}\n",
		does("shell", `{"command":"exec 3>pipe; kill -STOP $PPID; sleep 1.2; echo deployed","timeout":1}`))
	var trace strings.Builder
	command := u.command("run", "solo.yaml", "--live", "--prompt", "Go")
	command.Stdout = &trace
	u.must(command.Start())
	_, err := os.ReadFile(pipe) // it ends when the command has, past its timeout
	u.must(errors.Join(err, command.Process.Signal(syscall.SIGCONT), command.Wait()))
	u.wantIn(trace.String(), "\ngot deployed\n")
}

func TestASessionResumesAlthoughItsFileHasALimitOfZero(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.writeSolo("mcp: {unused: {command: [server], env: {TOKEN: a1b2c3d4}}}\n")
	u.run("run", "solo.yaml", "--live", "--prompt", "Go")
	u.write("solo.yaml", u.read("solo.yaml")+"limits: {quota: 0}\n")
	u.wantIn(u.run("sessions", "resume", u.sessions()[0].ID, "--live", "--prompt", "Again"), "got Again")
}
