package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"time"
)

const childrenPerRun = 20

// runExplore has the real command explore small fan-outs, on one core, until it has
// made n delegations. The time includes starting the process.
func runExplore(rigdeck, dir string, n int) (time.Duration, error) {
	file := filepath.Join(dir, "fan-out.yaml")
	scenario := fmt.Sprintf(`
rig: {primers: [planner], loops: {planner: {delegates: [worker]}, worker: {}}}
script:
  planner: [{calls: [{start: {agent: worker, message: %s}, times: %d}]}, {say: done}]
  worker: [{say: %s, after: 1s..10s}]
steps: [{submit: Go}, {check: {loop: planner, quota_used: %[2]d}}]
`, task, childrenPerRun, answer)
	if err := os.WriteFile(file, []byte(scenario), 0o600); err != nil {
		return 0, err
	}
	command := exec.Command(rigdeck, "explore", file, "--runs", strconv.Itoa(n/childrenPerRun))
	command.Env = append(os.Environ(), "GOMAXPROCS=1")
	began := time.Now()
	if output, err := command.CombinedOutput(); err != nil {
		return 0, fmt.Errorf("%w: %s", err, output)
	}
	return time.Since(began), nil
}
