package workspace

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/rigdeck/rigdeck/core/loop"
	"github.com/rigdeck/rigdeck/internal/plain"
	"github.com/rigdeck/rigdeck/internal/process"
)

const (
	maxMatches = 200
	maxExcerpt = 300
	// searchBuffer is the longest line that is searched in one piece.
	searchBuffer = 4 << 20
)

type searchArguments struct {
	Pattern string `json:"pattern" doc:"A regular expression in RE2 syntax, matched against each line. Start it with (?i) to ignore case."`
	Path    string `json:"path,omitempty" doc:"The folder or file to search, relative to the workspace; all of it by default."`
	Glob    string `json:"glob,omitempty" doc:"Search only the files that match, such as *.go, *.{ts,tsx} or src/**/*.py."`
}

func (w *Workspace) searchTool() loop.Tool {
	return tool[searchArguments]{w, "search_files", "Search the text files of the workspace. Returns up to 200 matching lines as " +
		"path:line:text. Binary files, symbolic links and .git are skipped.", loop.CapabilityRead, w.search}
}

// search is one call's state.
type search struct {
	pattern *regexp.Regexp
	glob    string
	start   string // the searched folder, ending in a slash
	text    *bufio.Reader

	lines           []string
	size            int
	files, binaries int
	cut             bool
}

func (w *Workspace) search(ctx context.Context, a searchArguments) (string, error) {
	pattern, err := regexp.Compile(a.Pattern)
	if err != nil {
		return "", fmt.Errorf(`%w; the pattern is an RE2 regular expression, so put \ before punctuation that stands for itself`, err)
	}
	if !doublestar.ValidatePattern(a.Glob) {
		return "", fmt.Errorf("the glob %.100q is malformed; write one like *.go, *.{ts,tsx} or src/**/*.py", a.Glob)
	}
	start, err := w.resolve(a.Path)
	if err != nil {
		return "", err
	}
	s := search{pattern: pattern, glob: strings.TrimPrefix(a.Glob, "./"), start: filepath.ToSlash(start) + "/", text: bufio.NewReaderSize(nil, searchBuffer)}
	k := walker{workspace: w, recursive: true, visit: func(e entry) error {
		if !e.info.Mode().IsRegular() || !s.wants(e) {
			return nil
		}
		file, _, err := openRegular(e.folder, e.info.Name())
		if err != nil {
			return err
		}
		defer file.Close() //nolint:errcheck // only read
		s.text.Reset(w.source(ctx, file))
		return s.scan(e.shown())
	}}
	if err := k.walk(ctx, a.Path); err != nil {
		return "", err
	}
	return k.result(s.lines, s.note()), nil
}

// wants matches the glob against a file's name, and its path from either the
// workspace or the searched folder.
func (s *search) wants(e entry) bool {
	path := filepath.ToSlash(e.name)
	matches := func(name string) bool { return doublestar.MatchUnvalidated(s.glob, name) }
	return s.glob == "" || matches(e.info.Name()) || matches(path) || matches(strings.TrimPrefix(path, s.start))
}

func (s *search) scan(path string) error {
	if startsBinary(s.text) {
		s.binaries++
		return nil
	}
	s.files++
	for number, matched, passed := 1, 0, 0; ; {
		piece, err := s.text.ReadSlice('\n')
		line := bytes.TrimSuffix(bytes.TrimSuffix(piece, []byte("\n")), []byte("\r"))
		if number == 1 {
			line = bytes.TrimPrefix(line, []byte("\uFEFF"))
		}
		if len(piece) > 0 && matched != number && s.pattern.Match(line) {
			if matched = number; !s.add(fmt.Sprintf("%s:%d:%s", path, number, s.excerpt(string(line), passed))) {
				return fs.SkipAll
			}
		}
		switch {
		case err == nil:
			number, passed = number+1, 0
		case errors.Is(err, bufio.ErrBufferFull):
			passed += len(piece)
		case errors.Is(err, io.EOF):
			return nil
		default:
			return err
		}
	}
}

func (s *search) add(line string) bool {
	s.size += len(line) + 1
	if s.cut = len(s.lines) == maxMatches || s.size > process.MaxResult; !s.cut {
		s.lines = append(s.lines, line)
	}
	return !s.cut
}

// excerpt returns a short line whole, and of a long one what is around its match.
// passed counts the line's bytes in earlier pieces.
func (s *search) excerpt(line string, passed int) string {
	if passed+len(line) <= maxExcerpt {
		return line
	}
	at := s.pattern.FindStringIndex(line)[0]
	before := plain.Suffix(line[:at], maxExcerpt/3)
	return fmt.Sprintf("%s%s [cut from a longer line, at column %d]", before, plain.Prefix(line[at:], maxExcerpt-len(before)), passed+at-len(before)+1)
}

func (s *search) note() string {
	switch {
	case s.cut:
		return fmt.Sprintf("cut: the first %d matches are shown. Narrow the pattern, path or glob to see the rest.", len(s.lines))
	case len(s.lines) == 0:
		return fmt.Sprintf("no match. Text files searched: %d. Binary files skipped: %d.", s.files, s.binaries)
	}
	return ""
}
