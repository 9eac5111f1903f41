package workspace

import (
	"errors"
	"fmt"
	"strings"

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
		"old_text must match in exactly one place, spaces and tabs included. The file keeps its kind of line ending.")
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
	}
	if usesCRLF(c.before) {
		replacement = strings.ReplaceAll(replacement, "\n", "\r\n")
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
	take := func(length int) (taken string) {
		end := 0
		for range length {
			if strings.HasPrefix(original[end:], "\r\n") {
				end++
			}
			end++
		}
		taken, original = original[:end], original[end:]
		return taken
	}
	var spliced strings.Builder
	for {
		kept, rest, found := strings.Cut(text, old)
		if !found {
			return spliced.String() + original
		}
		spliced.WriteString(take(len(kept)))
		spliced.WriteString(replacement)
		take(len(old))
		text = rest
	}
}
