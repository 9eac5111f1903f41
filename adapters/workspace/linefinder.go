package workspace

import (
	"bytes"
	"encoding/binary"
	"regexp"
	"regexp/syntax"
	"slices"
	"unicode/utf8"
)

// lineFinder finds the lines that a pattern may match, with one table look-up a byte.
// Package regexp has no such automaton, and is up to a hundred times slower; it only
// confirms the lines found here. The table is built as the text calls for its rows.
// A lineFinder is for one goroutine.
type lineFinder struct {
	program *syntax.Prog
	prefix  []byte // with which every match starts

	// next holds a row of 256 for each state. A state is the offset of its row.
	next   []state
	wide   map[wideStep]state // the steps on characters of several bytes
	states []threads
	byKey  map[string]state
}

type state uint32

const (
	unknown state = iota << 8
	matched
	lineStart
	// maxStates bounds the table at 4 MB. A pattern that needs more starts it afresh.
	maxStates = 4096
)

type wideStep struct {
	from state
	r    rune
}

// threads is a state: the instructions that the text has led to, and a character of the
// kind that came last, for ^ and \b. That is -1 at the start of a line.
type threads struct {
	at   []uint32
	last rune
}

func newLineFinder(pattern *regexp.Regexp) *lineFinder {
	parsed, _ := syntax.Parse(pattern.String(), syntax.Perl) // it has compiled once
	program, _ := syntax.Compile(parsed.Simplify())
	prefix, _ := program.Prefix()
	f := &lineFinder{program: program, prefix: []byte(prefix)}
	f.reset()
	return f
}

func (f *lineFinder) reset() {
	f.next, f.states = make([]state, lineStart), make([]threads, lineStart>>8)
	f.wide, f.byKey = map[wideStep]state{}, map[string]state{}
	f.intern(threads{last: -1})
}

// find returns an offset in the first line of text that may match, or -1.
func (f *lineFinder) find(text []byte) int {
	for from := 0; from < len(text); {
		start, end := f.nextSuspect(text[from:])
		if at := f.run(text[from+start : from+end]); at >= 0 {
			return from + start + at
		}
		from += end
	}
	return -1
}

// nextSuspect returns the bounds of some lines, before which text has no match.
func (f *lineFinder) nextSuspect(text []byte) (start, end int) {
	if len(f.prefix) >= 3 {
		if at := bytes.Index(text, f.prefix); at >= 0 {
			return lineAround(text, at)
		}
		return len(text), len(text)
	}
	// Each look-up waits for the last, so four parts side by side take as long as one.
	const part = 512
	for next := f.next; ; start = end {
		var from [4]int
		end = start
		for i := range from {
			if from[i] = end; end+part > len(text) {
				return start, len(text)
			}
			_, end = lineAround(text, end+part-1)
		}
		a, b, c, d := lineStart, lineStart, lineStart, lineStart
		first, second, third, fourth := text[from[0]:][:part], text[from[1]:][:part], text[from[2]:][:part], text[from[3]:][:part]
		for i := range part {
			a, b, c, d = next[a+state(first[i])], next[b+state(second[i])], next[c+state(third[i])], next[d+state(fourth[i])]
		}
		for i, current := range [...]state{a, b, c, d} {
			for at := from[i] + part; text[at-1] != '\n' && at < len(text); at++ {
				current = next[current+state(text[at])]
			}
			if current != lineStart { // the rows of unknown and matched lead only to unknown
				return from[i], end
			}
		}
	}
}

// lineAround returns the bounds of the line that an offset is on, with its line end.
func lineAround(text []byte, at int) (start, end int) {
	end = len(text)
	if length := bytes.IndexByte(text[at:], '\n'); length >= 0 {
		end = at + length + 1
	}
	return bytes.LastIndexByte(text[:at], '\n') + 1, end
}

func (f *lineFinder) run(text []byte) int {
	current := lineStart
	for at := 0; at < len(text); {
		for next := f.next; at < len(text); at++ {
			following := next[current+state(text[at])]
			if following < lineStart {
				break
			}
			current = following
		}
		if at == len(text) {
			break
		}
		r, size := utf8.DecodeRune(text[at:])
		if current = f.step(current, r); current == matched {
			return at
		}
		at += size
	}
	if current != lineStart && f.step(current, '\n') == matched {
		return len(text) - 1
	}
	return -1
}

// step returns the state after r, and notes it in the table.
func (f *lineFinder) step(from state, r rune) state {
	if len(f.states) >= maxStates || len(f.wide) >= 256*maxStates {
		kept := f.states[from>>8]
		f.reset()
		from = f.intern(kept)
	}
	if r >= utf8.RuneSelf {
		if f.wide[wideStep{from, r}] == unknown {
			f.wide[wideStep{from, r}] = f.follow(f.states[from>>8], r)
		}
		return f.wide[wideStep{from, r}]
	}
	if f.next[from+state(r)] == unknown {
		to := f.follow(f.states[from>>8], r)
		f.next[from+state(r)] = to
	}
	return f.next[from+state(r)]
}

func (f *lineFinder) follow(from threads, r rune) state {
	// A carriage return may be the end of the line, or a character in it.
	if r == '\n' || r == '\r' {
		if _, matches := f.waiting(from, -1); matches {
			return matched
		}
	}
	if r == '\n' {
		return lineStart
	}
	waiting, matches := f.waiting(from, r)
	if matches {
		return matched
	}
	to := threads{last: ' '}
	if syntax.IsWordChar(r) {
		to.last = 'a'
	}
	for _, instruction := range waiting {
		if instruction.MatchRune(r) {
			to.at = append(to.at, instruction.Out)
		}
	}
	slices.Sort(to.at)
	to.at = slices.Compact(to.at)
	return f.intern(to)
}

// waiting returns the instructions that would test r, if it came next, and whether a
// match ends before it. A match may start anywhere, so the program's start is added.
func (f *lineFinder) waiting(from threads, r rune) (waiting []*syntax.Inst, matches bool) {
	seen := make([]bool, len(f.program.Inst))
	for todo := append(slices.Clone(from.at), uint32(f.program.Start)); len(todo) > 0; todo = todo[1:] {
		if seen[todo[0]] {
			continue
		}
		seen[todo[0]] = true
		switch instruction := &f.program.Inst[todo[0]]; instruction.Op {
		case syntax.InstMatch:
			return nil, true
		case syntax.InstAlt, syntax.InstAltMatch:
			todo = append(todo, instruction.Out, instruction.Arg)
		case syntax.InstCapture, syntax.InstNop:
			todo = append(todo, instruction.Out)
		case syntax.InstEmptyWidth:
			if syntax.EmptyOp(instruction.Arg)&^syntax.EmptyOpContext(from.last, r) == 0 {
				todo = append(todo, instruction.Out)
			}
		case syntax.InstFail:
		default:
			waiting = append(waiting, instruction)
		}
	}
	return waiting, false
}

func (f *lineFinder) intern(t threads) state {
	key := binary.AppendVarint(nil, int64(t.last))
	for _, at := range t.at {
		key = binary.AppendUvarint(key, uint64(at))
	}
	if f.byKey[string(key)] == unknown {
		f.byKey[string(key)], f.states, f.next = state(len(f.next)), append(f.states, t), append(f.next, make([]state, 256)...)
	}
	return f.byKey[string(key)]
}
