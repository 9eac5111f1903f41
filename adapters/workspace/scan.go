package workspace

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"github.com/rigdeck/rigdeck/internal/plain"
)

const (
	// chunkBytes is read at a time. It is small enough to stay in the processor's cache.
	chunkBytes = 128 << 10
	// longestLine is the most that is held of one line. The rest is searched in pieces.
	longestLine = 64 << 20
)

// scanner searches files, on one goroutine.
type scanner struct {
	workspace *Workspace
	pattern   *regexp.Regexp
	finder    *lineFinder
	buffer    []byte
}

func (s *scanner) scanBatch(ctx context.Context, b *batch) {
	dir := filepath.Dir(b.files[0].name)
	folder, err := s.workspace.root.OpenRoot(dir)
	if b.note(dir, err); err != nil {
		return
	}
	defer folder.Close() //nolint:errcheck // only read
	for _, e := range b.files {
		if ctx.Err() != nil || len(b.lines) > maxMatches {
			return
		}
		// The flag keeps a FIFO that has just taken the file's place from blocking.
		file, err := folder.OpenFile(e.info.Name(), os.O_RDONLY|syscall.O_NONBLOCK, 0)
		if err == nil {
			err = errors.Join(s.scanFile(cancellable{ctx, file}, e, b), file.Close())
		}
		b.note(e.name, err)
	}
}

func (s *scanner) scanFile(file io.Reader, e entry, b *batch) error {
	held, line := s.buffer[:0], 1
	for first, more := true, true; more && len(b.lines) <= maxMatches; first = false {
		s.buffer = slices.Grow(held, chunkBytes)
		kept := len(held)
		n, err := io.ReadFull(file, s.buffer[kept:kept+chunkBytes])
		if held, more = s.buffer[:kept+n], err == nil; !more && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
			return err
		}
		text := held
		if first && !s.isText(e, text, b) {
			return nil
		}
		if more && len(held) < longestLine {
			end := bytes.LastIndexByte(held[kept:], '\n')
			if end < 0 {
				continue
			}
			text = held[:kept+end+1]
		}
		if s.scanLines(text, e, line, b); more {
			line += bytes.Count(text, []byte("\n"))
			held = held[:copy(held, held[len(text):])]
		}
	}
	return nil
}

// isText counts a file by its start, and reports whether it is to be searched.
func (s *scanner) isText(e entry, head []byte, b *batch) bool {
	switch {
	case isBinary(head):
		b.binaries++
	case s.workspace.isKeyFile(e.name, head):
		b.credentials++
	default:
		b.texts++
		return true
	}
	return false
}

// scanLines adds the matches in whole lines, the first of which has that number.
func (s *scanner) scanLines(text []byte, e entry, number int, b *batch) {
	if number == 1 {
		text = bytes.TrimPrefix(text, []byte("\uFEFF"))
	}
	for at := s.finder.find(text); at >= 0 && len(b.lines) <= maxMatches; at = s.finder.find(text) {
		start, end := lineAround(text, at)
		number += bytes.Count(text[:start], []byte("\n"))
		// The line must match without its secrets, or searches could spell one out.
		line := s.workspace.secrets.Redact(strings.TrimSuffix(strings.TrimSuffix(string(text[start:end]), "\n"), "\r"))
		if match := s.pattern.FindStringIndex(line); match != nil {
			b.lines = append(b.lines, fmt.Sprintf("%s:%d:%s", e.shown(), number, excerpt(line, match[0])))
		}
		text, number = text[end:], number+1
	}
}

// excerpt returns a short line whole, and of a long one what is around its match.
func excerpt(line string, at int) string {
	if len(line) <= maxExcerpt {
		return line
	}
	before := plain.Suffix(line[:at], maxExcerpt/3)
	return fmt.Sprintf("%s%s [cut from a longer line, at column %d]", before, plain.Prefix(line[at:], maxExcerpt-len(before)), at-len(before)+1)
}
