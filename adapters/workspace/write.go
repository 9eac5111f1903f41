package workspace

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/rigdeck/rigdeck/core/loop"
)

type writeArguments struct {
	Path    string `json:"path" doc:"The file, relative to the workspace."`
	Content string `json:"content" doc:"All that the file is to hold."`
}

func (w *Workspace) writeTool() loop.Tool {
	return changeTool[writeArguments](w, "write_file", "Create a file in the workspace, with any folders it needs, "+
		"or replace all that a file holds. Read a file before you replace it. To change part of a file, use edit_file.")
}

func (a writeArguments) path() string { return a.Path }

func (a writeArguments) apply(c *change) error {
	switch {
	case strings.HasSuffix(a.Path, "/"):
		return errors.New("the path names a folder; name a file in it, and the folder is made too")
	case len(a.Content) > maxFile:
		return errTooLarge
	case !utf8.ValidString(c.before) || isBinary([]byte(c.before)):
		return errors.New("the file is not UTF-8 text, so you cannot have seen all its bytes, and a rewrite would spoil them; " +
			"edit_file can change its ASCII parts")
	}
	verb := "Replaced"
	if c.existing == nil {
		verb = "Created"
	}
	c.after, c.whole, c.summary = a.Content, true, fmt.Sprintf("%s %s (%d bytes).", verb, a.Path, len(a.Content))
	return nil
}
