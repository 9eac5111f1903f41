package main

import (
	"fmt"
	"strconv"
	"strings"
)

var (
	task   = strings.Repeat("t", 64)
	answer = strings.Repeat("a", 200)
)

// workload is one session with one user message, whose models answer at once. The
// parent starts batch children per reply, and waits for them, until it has made n.
type workload struct{ n, batch int }

func serial(n int) workload { return workload{n, 1} }

func fanOut(n int) workload { return workload{n, n} }

// parent is the parent's model, for any engine.
type parent struct {
	workload
	made, heard int
	// read is how much of its history the parent has looked at.
	read int
}

// hear counts a tool result that holds a child's whole answer.
func (p *parent) hear(result string) {
	if strings.Contains(result, answer) {
		p.heard++
	}
}

// next returns the ids of the next reply's calls, or none for the last reply.
func (p *parent) next() []string {
	ids := make([]string, min(p.batch, p.n-p.made))
	for i := range ids {
		p.made++
		ids[i] = "call-" + strconv.Itoa(p.made)
	}
	return ids
}

func (p *parent) check() error {
	if p.heard != p.n {
		return fmt.Errorf("%d of %d answers came back", p.heard, p.n)
	}
	return nil
}
