//go:build unix

package e2e_test

import (
	"fmt"
	"math"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/rigdeck/rigdeck/adapters/modeltest"
	"github.com/rigdeck/rigdeck/core/loop"
)

const (
	managers, workersEach, readsEach = 3, 8, 20
	windowBytes                      = 12 << 10
)

var (
	finding = regexp.MustCompile(`FINDING-[\d.]+\d`)
	task    = regexp.MustCompile(`TASK-([\d.]*\d)`)
)

// longService plays every model of a team, with a small window and faults, and keeps the bill.
type longService struct {
	sync.Mutex
	billed   loop.Usage
	requests int
	reads    map[string]int
	// settled says that all that was billed is in the journal, since the last reply was a loop's own.
	settled bool
	// signals are sent to process, one at the first settled request after each 200.
	signals []syscall.Signal
	process *os.Process
}

func (s *longService) answer(request modeltest.Request) modeltest.Reply {
	s.Lock()
	defer s.Unlock()
	s.requests++
	if len(s.signals) > 0 && s.settled && s.requests > 200*(3-len(s.signals)) {
		signal := s.signals[0]
		s.signals, _ = s.signals[1:], s.process.Signal(signal)
		if signal == syscall.SIGKILL {
			return modeltest.Reply{Fault: modeltest.Stall}
		}
	}
	s.settled = false
	usage := loop.Usage{Input: int64(len(request.Body) / 4)}
	switch {
	case len(request.Body) > windowBytes:
		return modeltest.Reply{Status: http.StatusBadRequest, Text: "prompt is too long: 9000 tokens > 3000 maximum"}
	case s.requests%191 == 0:
		return modeltest.Reply{Status: http.StatusTooManyRequests, Text: "slow down"}
	case s.requests%173 == 0:
		s.billed = s.billed.Plus(usage)
		return modeltest.Reply{Text: "I was about to", Usage: usage, Fault: modeltest.Drop}
	}
	reply := s.play(request)
	usage.Output = 50
	reply.Usage, s.billed, s.settled = usage, s.billed.Plus(usage), len(request.Tools) > 0
	return reply
}

// play can pass on only the findings that are in the request.
func (s *longService) play(request modeltest.Request) modeltest.Reply {
	known := strings.Join(slices.Compact(slices.Sorted(slices.Values(finding.FindAllString(string(request.Body), -1)))), " ")
	if len(request.Tools) == 0 {
		return modeltest.Reply{Text: "Notes: " + known}
	}
	id := task.FindStringSubmatch(request.Messages[0].Text)[1]
	agent, _, _ := strings.Cut(request.System, "\n")
	s.reads[id]++
	var calls []loop.ToolCall
	switch turn := s.reads[id]; {
	case agent == "lead" && turn == 1:
		for i := range managers {
			calls = append(calls, start("manager", fmt.Sprintf("TASK-%s.%d", id, i)))
		}
	case agent == "manager" && turn == 1:
		for i := range workersEach {
			calls = append(calls, start("worker", fmt.Sprintf("TASK-%s.%d", id, i)))
		}
	case agent == "worker" && turn <= readsEach:
		said := strings.Repeat("Still reading. ", 30)
		if turn == 1 {
			said += "FINDING-" + id
		}
		return modeltest.Reply{Text: said, Calls: []loop.ToolCall{modeltest.Call("read_file", fmt.Sprintf(`{"path":"big.txt","offset":%d,"limit":40}`, turn))}}
	default:
		return modeltest.Reply{Text: strings.Repeat("At length. ", 200) + known}
	}
	return modeltest.Reply{Calls: calls}
}

// run runs the binary until it ends, or the service signals it.
func (s *longService) run(u *user, args ...string) int {
	command := u.command(append(args, "--live", "--quiet", "--grace", "1m")...)
	s.Lock()
	err := command.Start()
	s.process = command.Process
	s.Unlock()
	u.must(err)
	return exitStatus(command.Wait())
}

func TestALongLiveRunKeepsEveryFindingAndCountsItsCost(t *testing.T) {
	t.Parallel()
	u, service := newUser(t), &longService{reads: map[string]int{}, signals: []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL}}
	u.write("big.txt", strings.Repeat("a line of the file that is read again and again\n", 100))
	// With one call at a time, the kill loses just the request that is never billed.
	u.write("team.yaml", fmt.Sprintf(`
primers: [lead]
limits: {parallel: 1}
models:
  default: {provider: anthropic, model: small, base_url: %q, price: {input: 2, output: 10}}
loops:
  lead: {instructions: lead, delegates: [manager]}
  manager: {instructions: manager, delegates: [worker]}
  worker: {instructions: worker, tools: [read_file]}
`, modeltest.New(t, service.answer).BaseURL(modeltest.Anthropic)))

	suspended := service.run(u, "run", "team.yaml", "--prompt", "TASK-0")
	id := u.sessions()[0].ID
	killed, finished := service.run(u, "sessions", "resume", id), service.run(u, "sessions", "resume", id)
	trace, result := u.run("sessions", "show", id), u.report("sessions", "show", id)
	if suspended != 1 || killed != -1 || finished != 0 || service.requests < 500 {
		t.Fatalf("exit statuses %d, %d and %d after %d requests:\n%s", suspended, killed, finished, service.requests, trace[max(0, len(trace)-4000):])
	}
	for _, want := range []string{"suspending", "HTTP 429", "broke off", "old tool results cut", "messages summarized"} {
		if !strings.Contains(trace, want) {
			t.Errorf("the trace lacks %q", want)
		}
	}
	if found := finding.FindAllString(result.Replies[0].Text, -1); len(found) != managers*workersEach {
		t.Errorf("the lead has only %v", found)
	}
	if bill := (loop.Price{Input: 2, Output: 10}).Of(service.billed); math.Abs(result.Loops[0].Cost-bill) > 1e-6 || result.Loops[0].Estimated {
		t.Errorf("the bill is %v for %d tokens, and the lead is %+v", bill, service.billed.Total(), result.Loops[0])
	}
	u.run("sessions", "verify", id)
	u.run("sessions", "export", id, "--out", "long.yaml")
	if replayed := u.report("run", "long.yaml", "--store", "memory"); math.Abs(replayed.Loops[0].Cost-result.Loops[0].Cost) > 1e-6 {
		t.Errorf("the replay's lead is %+v", replayed.Loops[0])
	}
}
