package workspace

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"

	"github.com/rigdeck/rigdeck/core/loop"
)

type editArguments struct {
	Path       string `json:"path" doc:"The file, relative to the workspace."`
	OldText    string `json:"old_text" doc:"The text to replace, exactly as the file has it, with enough around it to be unique."`
	NewText    string `json:"new_text" doc:"The text to put in its place. Empty deletes it."`
	ReplaceAll bool   `json:"replace_all,omitempty" doc:"Whether to replace every match, rather than require just one."`
}

func (w *Workspace) editTool() loop.Tool {
	return changeTool[editArguments](w, "edit_file", "Replace a piece of text in a file of the workspace. Read the file first: "+
		"old_text must match in exactly one place, spaces and tabs included. Line endings stay as they are.")
}

func (a editArguments) path() string { return a.Path }

func (a editArguments) apply(c *change) error {
	text, old, replacement := withLF(c.before), withLF(a.OldText), withLF(a.NewText)
	switch {
	case c.existing == nil:
		return errors.New("there is no such file; write_file creates one")
	case isBinary([]byte(c.before)):
		return errors.New("it is a binary file")
	case old == "":
		return errors.New("old_text is empty; to insert, give the text next to the place, and repeat it in new_text")
	case old == replacement:
		return errors.New("old_text and new_text are the same, so nothing would change")
	case !utf8.ValidString(c.before) && strings.ContainsFunc(old+replacement, func(r rune) bool { return r >= utf8.RuneSelf }):
		return errors.New("the file is not UTF-8, so old_text and new_text must be ASCII, or its encodings would be mixed")
	}
	first, count := strings.Index(text, old), strings.Count(text, old)
	switch {
	case count == 0:
		return errors.New("old_text is not in the file; read it again and copy the text exactly, " +
			"with its spaces and tabs, and without any [secret:NAME] placeholder")
	case !a.ReplaceAll && strings.Contains(text[first+1:], old): // matches may overlap
		return fmt.Errorf("old_text matches in %d places; add the lines around it until it is unique, or set replace_all", max(count, 2))
	case len(c.before)+count*(len(replacement)-len(old)) > maxFile:
		return errTooLarge
	}
	c.after = splice(c.before, text, old, replacement)
	c.summary = fmt.Sprintf("Edited %s at line %d.", a.Path, 1+strings.Count(text[:first], "\n"))
	if count > 1 {
		c.summary = fmt.Sprintf("Edited %s in %d places.", a.Path, count)
	}
	return nil
}

func withLF(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }

// splice replaces in original each old that text, its LF form, holds. All other
// bytes stay as they were, mixed line endings included.
func splice(original, text, old, replacement string) string {
	var spliced strings.Builder
	at := 0
	take := func(length int) string {
		start := at
		for range length {
			if strings.HasPrefix(original[at:], "\r\n") {
				at++
			}
			at++
		}
		return original[start:at]
	}
	changes := udiff.Lines(old, replacement)
	for {
		kept, rest, found := strings.Cut(text, old)
		if !found {
			return spliced.String() + original[at:]
		}
		spliced.WriteString(take(len(kept)))
		// Lines that the edit only repeats keep their own endings. A new line ends as
		// the one whose place it takes does, or else as its neighbour.
		done := 0
		for _, change := range changes {
			spliced.WriteString(take(change.Start - done))
			replaced, ending := take(change.End-change.Start), ""
			for written := range strings.Lines(change.New) {
				if body, ends := strings.CutSuffix(written, "\n"); ends {
					if strings.Contains(replaced, "\n") || ending == "" {
						ending = endingAt(original, at-len(replaced))
						_, replaced, _ = strings.Cut(replaced, "\n")
					}
					written = body + ending
				}
				spliced.WriteString(written)
			}
			done = change.End
		}
		spliced.WriteString(take(len(old) - done))
		text = rest
	}
}

// endingAt returns the ending of the line that an offset is on or, if that is the last
// and has none, of the line before.
func endingAt(text string, offset int) string {
	end := offset + strings.IndexByte(text[offset:], '\n')
	if end < offset {
		end = strings.LastIndexByte(text, '\n')
	}
	if end > 0 && text[end-1] == '\r' {
		return "\r\n"
	}
	return "\n"
}
