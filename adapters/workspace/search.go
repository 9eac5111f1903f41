package workspace

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/rigdeck/rigdeck/core/loop"
	"github.com/rigdeck/rigdeck/internal/process"
)

const (
	maxMatches = 200
	maxExcerpt = 300
	// batchFiles is how many files of a folder one core takes at a time.
	batchFiles = 32
)

type searchArguments struct {
	Pattern string `json:"pattern" doc:"A regular expression in RE2 syntax, matched against each line. Start it with (?i) to ignore case."`
	Path    string `json:"path,omitempty" doc:"The folder or file to search, relative to the workspace; all of it by default."`
	Glob    string `json:"glob,omitempty" doc:"Search only the files that match, such as *.go, *.{ts,tsx} or src/**/*.py."`
}

func (w *Workspace) searchTool() loop.Tool {
	return tool[searchArguments]{w, "search_files", "Search the text files of the workspace. Returns up to 200 matching lines as " +
		"path:line:text. Skipped are binary files, symbolic links, credentials, .git and what .gitignore names.", loop.CapabilityRead, w.search}
}

// batch is some files of one folder. One goroutine fills in the rest, and closes done.
type batch struct {
	files []entry
	done  chan struct{}

	lines []string
	searched
}

// searched counts files by what became of them.
type searched struct {
	texts, binaries, credentials int
	leftOut
}

func (w *Workspace) search(ctx context.Context, _ loop.ToolRequest, a searchArguments) (string, error) {
	pattern, err := regexp.Compile(a.Pattern)
	if err != nil {
		return "", fmt.Errorf(`%w; the pattern is an RE2 regular expression, so put \ before punctuation that stands for itself`, err)
	}
	if !doublestar.ValidatePattern(a.Glob) {
		return "", fmt.Errorf("the glob %.100q is malformed; write one like *.go, *.{ts,tsx} or src/**/*.py", a.Glob)
	}
	searching, stop := context.WithCancel(ctx)
	var running sync.WaitGroup
	// Every batch goes to both channels, so the results can be taken in the walk's order.
	cores := runtime.GOMAXPROCS(0)
	toScan, inOrder := make(chan *batch, 8*cores), make(chan *batch, 8*cores)
	var total searched
	running.Go(func() {
		defer close(toScan)
		defer close(inOrder)
		total, err = w.findFiles(searching, a, func(files []entry) {
			b := &batch{files: files, done: make(chan struct{})}
			toScan <- b
			inOrder <- b
		})
	})
	for range cores {
		running.Go(func() {
			s := scanner{workspace: w, pattern: pattern, finder: newLineFinder(pattern)}
			for b := range toScan {
				s.scanBatch(searching, b)
				close(b.done)
			}
		})
	}
	var found matches
	for b := range inOrder {
		if <-b.done; !found.add(b) {
			stop()
		}
	}
	running.Wait()
	stop()
	switch {
	case ctx.Err() != nil:
		return "", context.Cause(ctx)
	case found.cut: // how far the walk had got is a matter of chance
		return new(leftOut).result(found.lines, fmt.Sprintf("cut: the first %d matches are shown. Narrow the pattern, path or glob to see the rest.", len(found.lines))), nil
	case err != nil:
		return "", err
	}
	found.count(total)
	return found.result(found.lines, found.note()), nil
}

// findFiles passes on the files to be searched, and counts those that it leaves out.
func (w *Workspace) findFiles(ctx context.Context, a searchArguments, send func([]entry)) (skipped searched, err error) {
	start, err := w.resolve(a.Path)
	if err != nil {
		return skipped, err
	}
	glob := strings.TrimPrefix(a.Glob, "./")
	matches := func(name string) bool { return doublestar.MatchUnvalidated(glob, filepath.ToSlash(name)) }
	var files []entry
	k := walker{workspace: w, recursive: true, named: strings.Split(glob, "/")}
	k.visit = func(e entry) bool {
		switch {
		case !e.info.Mode().IsRegular():
		case glob != "" && !matches(e.info.Name()) && !matches(e.name) && !matches(strings.TrimPrefix(e.name, start+separator)):
		case k.isProtected(e):
			skipped.credentials++
		default:
			if len(files) == batchFiles || len(files) > 0 && filepath.Dir(files[0].name) != filepath.Dir(e.name) {
				send(files)
				files = nil
			}
			files = append(files, e)
		}
		return ctx.Err() == nil
	}
	if err = k.walk(ctx, a.Path); len(files) > 0 {
		send(files)
	}
	skipped.leftOut = k.leftOut
	return skipped, err
}

// matches gathers the batches of one search.
type matches struct {
	lines []string
	size  int
	cut   bool
	searched
}

// add reports whether there is room for more.
func (m *matches) add(b *batch) bool {
	m.count(b.searched)
	for _, line := range b.lines {
		m.size += len(line) + 1
		if m.cut = m.cut || len(m.lines) == maxMatches || m.size > process.MaxResult; !m.cut {
			m.lines = append(m.lines, line)
		}
	}
	return !m.cut
}

func (s *searched) count(more searched) {
	s.texts, s.binaries, s.credentials = s.texts+more.texts, s.binaries+more.binaries, s.credentials+more.credentials
	s.ignored, s.unreadable, s.firstFault = s.ignored+more.ignored, s.unreadable+more.unreadable, cmp.Or(s.firstFault, more.firstFault)
}

func (m *matches) note() string {
	var notes []string
	if len(m.lines) == 0 {
		notes = append(notes, fmt.Sprintf("no match. Text files searched: %d. Binary files skipped: %d.", m.texts, m.binaries))
	}
	if m.credentials > 0 {
		notes = append(notes, fmt.Sprintf("Files that may hold credentials, skipped unless the rig lists them under `expose`: %d.", m.credentials))
	}
	return strings.Join(notes, " ")
}
