package workspace

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"

	"github.com/rigdeck/rigdeck/core/loop"
	"github.com/rigdeck/rigdeck/internal/plain"
	"github.com/rigdeck/rigdeck/internal/process"
)

const (
	defaultLines = 2000
	// sniffLength is how far into a file git, too, looks for a sign that it is binary.
	sniffLength = 8000
)

type readArguments struct {
	Path   string `json:"path" doc:"The file, relative to the workspace."`
	Offset uint   `json:"offset,omitempty" doc:"The first line to return, counted from 1."`
	Limit  uint   `json:"limit,omitempty" doc:"How many lines to return; 2000 by default."`
	Column uint   `json:"column,omitempty" doc:"The byte of the first line to start at, counted from 1. Only for going on with a line that was cut."`
}

func (w *Workspace) readTool() loop.Tool {
	return tool[readArguments]{w, "read_file", "Read a text file in the workspace, exactly as it is, without line numbers. " +
		"A call returns up to 64 KiB; a note in brackets at the end says how to read on.", loop.CapabilityRead, w.read}
}

func (w *Workspace) read(ctx context.Context, request loop.ToolRequest, a readArguments) (string, error) {
	name, err := w.resolve(a.Path)
	if err != nil {
		return "", err
	}
	file, info, err := openRegular(w.root, name)
	if errors.Is(err, fs.ErrNotExist) {
		w.versions.read(request, fileVersion{name: name}, true)
	}
	if err != nil {
		return "", pathError(a.Path, err)
	}
	defer file.Close() //nolint:errcheck // only read
	// A file that is small enough to be written is read whole, to know its version.
	length := int64(sniffLength)
	if info.Size() <= maxFile {
		length = maxFile
	}
	head, err := io.ReadAll(io.LimitReader(file, length))
	switch {
	case err != nil:
		return "", pathError(a.Path, err)
	case w.isKeyFile(name, head):
		return "", credentialsError(a.Path)
	case isBinary(head):
		return fmt.Sprintf("[%s is a binary file of %d bytes, and is not shown]", a.Path, info.Size()), nil
	}
	w.versions.read(request, fileVersion{name, sha256.Sum256(head)}, a.Offset <= 1 && a.Column <= 1)
	// Secrets go first, so that no cut can show a part of one.
	text := bufio.NewReaderSize(w.secrets.Reader(cancellable{ctx, io.MultiReader(bytes.NewReader(head), file)}), process.MaxResult+1)
	a.Offset, a.Column, a.Limit = max(a.Offset, 1), max(a.Column, 1), cmp.Or(a.Limit, defaultLines)
	if err := seek(text, a.Offset, a.Column); err != nil {
		return "", pathError(a.Path, err)
	}
	rest, err := text.Peek(process.MaxResult + 1)
	if err != nil && !errors.Is(err, io.EOF) {
		return "", pathError(a.Path, err)
	}
	if len(rest) == 0 {
		return "[the file is empty]", nil
	}
	return page(string(rest), a, info.Size()), nil
}

// page returns the whole lines at the start of rest that fit, or else part of one.
func page(rest string, a readArguments, size int64) string {
	var end int
	var count uint
	for line := range strings.Lines(rest) {
		if count == a.Limit || end+len(line) > process.MaxResult {
			break
		}
		end, count = end+len(line), count+1
	}
	switch {
	case end == len(rest):
		return rest
	case count == 0:
		part := plain.Prefix(rest, process.MaxResult)
		return fmt.Sprintf("%s\n[cut inside line %d, which is too long for one call. Read on with offset %[2]d and column %d.]",
			part, a.Offset, a.Column+uint(len(part)))
	}
	return fmt.Sprintf("%s[cut: lines %d to %d of a file of %d bytes. Read on with offset %d.]",
		rest[:end], a.Offset, a.Offset+count-1, size, a.Offset+count)
}

func seek(text *bufio.Reader, line, column uint) error {
	for at := uint(1); at < line; {
		_, err := text.ReadSlice('\n')
		if errors.Is(err, bufio.ErrBufferFull) {
			continue
		}
		if err == nil {
			_, err = text.Peek(1)
		}
		if errors.Is(err, io.EOF) {
			return fmt.Errorf("offset %d is past the end: the last line is %d", line, at)
		}
		if err != nil {
			return err
		}
		at++
	}
	for at := uint(1); at < column; at++ {
		next, err := text.Peek(2)
		if errors.Is(err, io.EOF) || err == nil && next[0] == '\n' {
			return fmt.Errorf("column %d is past the end of line %d", column, line)
		}
		if err != nil {
			return err
		}
		_, _ = text.Discard(1) // it is buffered
	}
	return nil
}

type cancellable struct {
	ctx    context.Context
	source io.Reader
}

func (c cancellable) Read(p []byte) (int, error) {
	if err := context.Cause(c.ctx); err != nil {
		return 0, err
	}
	return c.source.Read(p)
}

func isBinary(data []byte) bool { return bytes.IndexByte(data[:min(len(data), sniffLength)], 0) >= 0 }
