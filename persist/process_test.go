package persist_test

import (
	"bufio"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"go.uber.org/goleak"

	"github.com/rigdeck/rigdeck/core/session/journal"
	"github.com/rigdeck/rigdeck/persist"
)

const roleVariable = "PERSIST_TEST_ROLE"

func TestMain(m *testing.M) {
	if os.Getenv(roleVariable) != "" {
		os.Exit(m.Run())
	}
	goleak.VerifyTestMain(m)
}

// mixedSize makes every fifth record take several commits.
func mixedSize(last journal.Seq) int {
	if last%5 == 0 {
		return 1500 << 10
	}
	return 300
}

// TestOtherProcess is what start runs. It prints each position once it is durable.
func TestOtherProcess(t *testing.T) {
	role, dir := os.Getenv(roleVariable), os.Getenv("PERSIST_TEST_DIR")
	if role == "" {
		t.Skip("only run by other tests")
	}
	number, err := strconv.Atoi(os.Getenv("PERSIST_TEST_COUNT"))
	must(t, err)
	store, count := open(t, dir), journal.Seq(number)
	switch role {
	case "hold":
		create(t, store, id, count, victimSize)
		fmt.Println(count)
		_, _ = io.Copy(io.Discard, os.Stdin)
	case "append", "append with no socket":
		writer, err := store.Open(t.Context(), id)
		must(t, err)
		if role != "append" {
			must(t, os.Remove(filepath.Join(dir, id, "socket")))
		}
		for last := count + 1; last < count+200; last++ {
			must(t, writer.Append(record(last, mixedSize(last))))
			fmt.Println(last)
		}
	case "damage a crashed session":
		newVictim(t, true).tryAll()
	case "follow":
		for last := journal.Seq(0); last < count; {
			last, err = readFrom(t, store, last+1)
			must(t, err)
		}
	case "stall in create":
		probes := 0
		persist.SetFreeSpace(store, func(string) (uint64, error) {
			if probes++; probes > number {
				fmt.Println(probes)
				_, _ = io.Copy(io.Discard, os.Stdin)
			}
			return 1 << 40, nil
		})
		create(t, store, id, 1, 2<<20)
	case "close when full":
		writer := create(t, store, id, count, 10)
		persist.SetFreeSpace(store, func(string) (uint64, error) { return 0, nil })
		must(t, writer.Close())
		expectRecords(t, store, count)
		if tables, _ := filepath.Glob(filepath.Join(dir, id, "*.sst")); len(tables) > 0 {
			t.Errorf("wrote %v to a full disk", tables)
		}
	case "lose folder":
		writer := create(t, store, id, 1, 10)
		must(t, os.RemoveAll(filepath.Join(dir, id)))
		expectError(t, writer.Append(record(2, 10)), os.ErrNotExist)
		must(t, writer.Close())
	case "block table":
		writer := create(t, store, id, count, 10)
		must(t, os.Mkdir(filepath.Join(dir, id, "000001.sst"), 0o700))
		expectError(t, writer.Close(), nil, "the database failed", "000001.sst")
	}
}

// process is another process that uses a store.
type process struct {
	*exec.Cmd
	t      *testing.T
	output *bufio.Scanner
	// printed is the last position that the process has printed.
	printed journal.Seq
}

func start(t *testing.T, role, dir string, count journal.Seq) *process {
	p := &process{t: t, Cmd: exec.Command(os.Args[0], "-test.run=^TestOtherProcess$")}
	p.Env = append(os.Environ(), "GORACE=atexit_sleep_ms=0",
		roleVariable+"="+role, "PERSIST_TEST_DIR="+dir, fmt.Sprint("PERSIST_TEST_COUNT=", count))
	p.Stderr = os.Stderr
	_, err := p.StdinPipe()
	must(t, err)
	output, err := p.StdoutPipe()
	must(t, err)
	p.output = bufio.NewScanner(output)
	must(t, p.Start())
	t.Cleanup(p.kill)
	return p
}

func (p *process) readLine() bool {
	if !p.output.Scan() {
		return false
	}
	if _, err := fmt.Sscan(p.output.Text(), &p.printed); err != nil {
		p.t.Log(p.output.Text())
	}
	return true
}

func (p *process) await(position journal.Seq) {
	for p.printed < position {
		if !p.readLine() {
			p.t.Fatalf("the process ended at position %d", p.printed)
		}
	}
}

func (p *process) finish() error {
	for more := true; more; {
		more = p.readLine()
	}
	return p.Wait()
}

func (p *process) succeed() { must(p.t, p.finish()) }

func (p *process) kill() {
	_ = p.Process.Kill()
	_ = p.finish()
}

func TestAnotherProcessOwnsItsSessionUntilItDies(t *testing.T) {
	dir := shortDir(t)
	store, owner := open(t, dir), start(t, "hold", dir, 3)
	owner.await(3)
	pid := fmt.Sprint("process ", owner.Process.Pid)
	_, err := store.Open(t.Context(), id)
	expectError(t, err, journal.SessionInUse, pid)
	expectError(t, store.Remove(t.Context(), id), journal.SessionInUse, pid)
	expectRecords(t, store, 3)
	if info := list(t, store)[0]; !info.Running || info.PID != owner.Process.Pid {
		t.Errorf("listed %+v", info)
	}
	owner.kill()
	if info := list(t, store)[0]; info.Running || info.PID != 0 || info.Events != 3 {
		t.Errorf("after the kill, listed %+v", info)
	}
	expectRecords(t, store, 3)
	carryOn(t, store, 3)
}

func TestKillsLoseNothingAndFollowersCarryOn(t *testing.T) {
	for _, role := range []string{"append", "append with no socket"} {
		t.Run(role, func(t *testing.T) {
			const goal = 60
			dir, random := shortDir(t), rand.New(rand.NewPCG(1, 2))
			store := open(t, dir)
			must(t, create(t, store, id, 1, 10).Close())
			followers := []*process{start(t, "follow", dir, goal), start(t, "follow", dir, goal)}
			stored := journal.Seq(1)
			for stored < goal {
				owner := start(t, role, dir, stored)
				owner.await(stored + 1 + journal.Seq(random.IntN(20)))
				owner.kill()
				var err error
				if stored, err = readFrom(t, store, 1); err != nil || stored < owner.printed || stored > owner.printed+1 {
					t.Fatalf("%d records were acknowledged, and %d read with error %v", owner.printed, stored, err)
				}
			}
			for _, follower := range followers {
				follower.succeed()
			}
			carryOn(t, store, stored)
		})
	}
}

func TestAKillDuringCreateLeavesNoSession(t *testing.T) {
	dir := shortDir(t)
	store, creator := open(t, dir), start(t, "stall in create", dir, 6)
	creator.await(1)
	if infos, files := list(t, store), stamps(t, dir); len(infos) != 0 || len(files) < 5 {
		t.Fatalf("during Create, listed %v and left %v", infos, files)
	}
	creator.kill()
	_, err := store.Open(t.Context(), id)
	expectError(t, err, journal.SessionNotFound)
	if infos, files := list(t, store), stamps(t, dir); len(infos) != 0 || len(files) != 1 {
		t.Fatalf("after the kill, listed %v and left %v", infos, files)
	}
}

func TestATableThatCannotBeWrittenIsAnErrorNotAHang(t *testing.T) {
	dir := shortDir(t)
	start(t, "block table", dir, 3).succeed()
	must(t, os.Remove(filepath.Join(dir, id, "000001.sst")))
	carryOn(t, open(t, dir), 3)
}
