//go:build unix

package e2e_test

import (
	"bufio"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rigdeck/rigdeck/adapters/modeltest"
	"github.com/rigdeck/rigdeck/core/session/journal"
	"github.com/rigdeck/rigdeck/core/session/report"
)

var (
	kills = flag.Int("kills", 16, "how many times the soak tests kill the binary, in all")
	seed  = flag.Uint64("seed", 14, "picks the moments at which they do")
)

func wideScenario(leads int) string {
	return fmt.Sprintf(`
rig:
  primers: [planner]
  limits: {quota: %d, total: 1000000, steps: 1000000}
  loops:
    planner: {delegates: [lead], delegation: managed, authority: {write: allow}}
    lead: {delegates: [worker], delegation: managed}
    worker: {tools: [read_file, write_file]}
script:
  planner:
    - calls: [{start: {agent: lead, message: Take a part, wait: false}, times: %d}]
    - {say: Noted., after: 1s}
  lead:
    - calls:
        - start: {agent: worker, message: Write it, wait: false}
        - send: {child: worker.1, message: Check it, timeout: 5m}
      after: 1s
    - {say: Done., after: 2s}
  worker:
    - calls: [{tool: write_file, args: {path: a}, after: 3s}, {tool: read_file, args: {path: a}, after: 1s}]
    - {say: Written., after: 1s, tokens: 10, cost: 0.01}
    - {say: Half checked., calls: [{tool: read_file, args: {path: a}}], after: 1s}
    - {hang: true, if_cancelled: {say: The rest is, tokens: 5, cost: 0.01}}
  planner/lead.1/worker.1: [{fail: overloaded}]
steps:
  - submit: {message: Go, wait: false}
  - submit: {message: And this too, wait: false}
  - advance: 10s
  - shutdown: {grace: 1s, suspend: true}
  - restart: true
  - advance: 20s
  - restart: true
  - settle: true
  - check: {loop: planner, quota_used: %[1]d}
  - check: {loop: planner/lead.1/worker.1, state: failed}
  - check: {refusals: {SessionLoopQuotaExceeded: 2}}
`, leads, leads+2)
}

// killAfter runs a command that prints events, sends SIGKILL a while after it has
// printed so many, and returns the whole lines that got out. It reports whether the
// kill came before the command's own end.
func (u *user) killAfter(events int, while time.Duration, args ...string) (printed []string, killed bool) {
	command := u.command(append(args, "--events")...)
	stdout, _ := command.StdoutPipe()
	u.must(command.Start())
	for lines := bufio.NewReader(stdout); ; {
		if len(printed) == events {
			time.AfterFunc(while, func() { _ = command.Process.Kill() }) // it may have just ended
		}
		line, err := lines.ReadString('\n')
		if err == io.EOF {
			break
		}
		u.must(err)
		printed = append(printed, line)
	}
	status := exitStatus(command.Wait())
	if status > 0 {
		u.t.Fatalf("rigdeck %q: exit status %d", args, status)
	}
	return printed, status != 0
}

// soak kills runs, and their resumes, until it has landed half of the kills asked
// for. After each, all that was printed must be in a sound journal. finished judges
// each session's last report.
func soak(t *testing.T, events int, fresh func() (u *user, run, resume []string), finished func(*user, report.Report)) {
	t.Logf("-seed=%d", *seed)
	random := rand.New(rand.NewPCG(*seed, uint64(events)))
	for landed := 0; landed < *kills/2; {
		u, args, resume := fresh()
		for left, round := events, 0; round < 3 && left > 0; round++ {
			// One kill in five falls in the start-up, the session's creation or its restore.
			after := max(0, random.IntN(left+left/4)-left/4)
			printed, killed := u.killAfter(after, time.Duration(random.Int64N(int64(20*time.Millisecond))), args...)
			if killed {
				landed++
			}
			if len(printed) == 0 && len(u.sessions()) == 0 {
				continue
			}
			id := u.sessions()[0].ID
			u.run("sessions", "verify", id)
			saved := slices.Collect(strings.Lines(u.run("sessions", "show", id, "--events")))
			if len(printed) > 0 {
				if from := slices.Index(saved, printed[0]); from < 0 || len(saved) < from+len(printed) || !slices.Equal(saved[from:from+len(printed)], printed) {
					t.Fatalf("the journal's %d events lack some of the %d printed, from %s", len(saved), len(printed), printed[0])
				}
			}
			left, args = events-len(saved), append([]string{"sessions", "resume", id}, resume...)
		}
		final := u.report(args...)
		id := string(final.Session)
		saved := u.run("sessions", "show", id, "--events")
		if admitted, ended := strings.Count(saved, `"type":"message_admitted"`), strings.Count(saved, `"type":"message_ended"`); admitted != ended {
			t.Fatalf("%d messages were admitted, and there are %d outcomes", admitted, ended)
		}
		u.run("sessions", "verify", id)
		finished(u, final)
	}
}

func TestSoakAKilledScenarioResumesToTheSameReport(t *testing.T) {
	t.Parallel()
	fresh := func() (*user, []string, []string) {
		u := newUser(t)
		u.write("wide.yaml", wideScenario(600))
		return u, []string{"run", "wide.yaml"}, nil
	}
	u, run, _ := fresh()
	want := u.report(run...)
	events := strings.Count(u.run("sessions", "show", string(want.Session), "--events"), "\n")
	soak(t, events, fresh, func(_ *user, got report.Report) {
		if got.Session = want.Session; !reflect.DeepEqual(got, want) {
			t.Fatal("the resumed run's report is not that of a run that was left alone")
		}
	})
}

func TestSoakAKilledLiveRunFinishesAndRunsNoCommandTwice(t *testing.T) {
	t.Parallel()
	const quota = 6
	tasks := []string{"t1", "t2", "t3", "t4", "t5", "t6", "past the quota"}
	server := modeltest.New(t, team(tasks, func(task string, request modeltest.Request) modeltest.Reply {
		return calling(request, modeltest.Call("shell", `{"command":"echo `+task+` >> log"}`), modeltest.Call("read_file", `{"path":"team.yaml"}`))
	}))
	live := []string{"--live", "--allow-mcp"}
	soak(t, 140, func() (*user, []string, []string) {
		u := newUser(t)
		u.writeTeam(server, "write: allow, exec: allow")
		// The workers read this file, which is now too long for their window, and so are their answers for the lead's.
		u.write("team.yaml", strings.Replace(u.read("team.yaml"), "model: small", "model: small, context: 3000", 1)+strings.Repeat("# a long comment\n", 500))
		u.write("team.yaml", u.read("team.yaml")+fmt.Sprintf("limits: {quota: %d, parallel: 2}\n", quota))
		return u, append([]string{"run", "team.yaml", "--prompt", "Go"}, live...), live
	}, func(u *user, final report.Report) {
		if !final.OK || final.Loops[1].QuotaUsed != quota || final.Refusals[journal.SessionLoopQuotaExceeded] != 1 || len(final.Tools) != 2*quota {
			t.Fatalf("the report: %+v", final)
		}
		u.wantIn(u.run("sessions", "show", string(final.Session)), "summarized")
		for _, call := range final.Tools {
			runs := strings.Count(u.read("log"), "t"+string(call.Loop[len(call.Loop)-1]))
			if runs > 1 || call.Outcome != journal.ToolDone && (call.Name != "shell" || call.Outcome != journal.ToolUnknown) ||
				call.Name == "shell" && call.Outcome == journal.ToolDone && runs != 1 {
				t.Fatalf("%+v, and its command ran %d times", call, runs)
			}
		}
	})
}
