package workspace

import (
	"context"
	"fmt"
	"io/fs"
	"slices"

	"github.com/rigdeck/rigdeck/core/loop"
	"github.com/rigdeck/rigdeck/internal/process"
)

const maxEntries = 1000

type listArguments struct {
	Path      string `json:"path,omitempty" doc:"The folder, relative to the workspace; the workspace itself by default."`
	Recursive bool   `json:"recursive,omitempty" doc:"Whether to list the folders below it too."`
	Offset    uint   `json:"offset,omitempty" doc:"The first entry to return, counted from 1. Only for going on with a list that was cut."`
}

func (w *Workspace) listTool() loop.Tool {
	return tool[listArguments]{w, "list_files", "List a folder of the workspace, one path a line, up to 1000. " +
		"Folders end in / and symbolic links in @. Links are not followed, and .git and what .gitignore names are left out.", loop.CapabilityRead, w.list}
}

func (w *Workspace) list(ctx context.Context, _ loop.ToolRequest, a listArguments) (string, error) {
	var lines []string
	var note string
	var met uint
	var size int
	k := walker{workspace: w, recursive: a.Recursive, visit: func(e entry) bool {
		if met++; met < a.Offset {
			return true
		}
		line := e.shown() + marks[e.info.Mode().Type()]
		if size += len(line) + 1; len(lines) == maxEntries || size > process.MaxResult {
			note = fmt.Sprintf("cut: %d entries shown, those nearest the top first. List one folder, or go on with offset %d.", len(lines), met)
			return false
		}
		lines = append(lines, line)
		return true
	}}
	if err := k.walk(ctx, a.Path); err != nil {
		return "", err
	}
	if met == 0 && k.ignored == 0 {
		note = "the folder is empty"
	} else if met > 0 && met < a.Offset {
		return "", fmt.Errorf("offset %d is past the end: the last entry is %d", a.Offset, met)
	}
	slices.Sort(lines)
	return k.result(lines, note), nil
}

var marks = map[fs.FileMode]string{fs.ModeDir: "/", fs.ModeSymlink: "@"}
