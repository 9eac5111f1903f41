package workspace_test

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/rigdeck/rigdeck/adapters/workspace"
	"github.com/rigdeck/rigdeck/core/loop"
)

func TestWriteFileCreatesFoldersAndLeavesNothingElse(t *testing.T) {
	f := open(t, workspace.Config{}, nil)
	f.gives("write_file", args{"path": "a/b/c", "content": "one"}, "Created a/b/c (3 bytes).")
	f.holds("a/b/c", "one")
	f.gives("write_file", args{"path": f.path("a/b/c"), "content": ""}, "Replaced "+f.path("a/b/c")+" (0 bytes).")
	f.holds("a/b/c", "")
	f.gives("list_files", args{"recursive": true}, "a/\na/b/\na/b/c")
}

func TestEditFileChangesOnlyTheMatch(t *testing.T) {
	for name, test := range map[string]struct{ before, old, replacement, after string }{
		"plain":                      {"a\nb\nc", "b", "x", "a\nx\nc"},
		"deletion":                   {"a\nb\nc", "b\n", "", "a\nc"},
		"CRLF file, LF edit":         {"a\r\nb\r\nc\r\n", "a\nb", "x\ny\nz", "x\r\ny\r\nz\r\nc\r\n"},
		"CRLF file, CRLF edit":       {"a\r\nb\r\n", "\r\nb\r\n", "\r\nx\r\n", "a\r\nx\r\n"},
		"CRLF file, added line":      {"a\r\nb\r\n", "a", "a\nx", "a\r\nx\r\nb\r\n"},
		"mixed endings stay":         {"a\r\nb\nc\nd\r\ne\n", "c\nd", "x", "a\r\nb\nx\r\ne\n"},
		"repeated lines keep theirs": {"a\nb\r\nc\r\nd\ne\n", "a\nb\nc\nd\n", "x\nb\nc\ny\n", "x\nb\r\nc\r\ny\ne\n"},
		"a CRLF part of an LF file":  {"a\nb\nc\nd\r\ne\r\n", "d\ne", "x\ny\nz", "a\nb\nc\nx\r\ny\r\nz\r\n"},
		"an LF part of a CRLF file":  {"a\r\nb\r\nc\r\nd\n", "d", "d\nx", "a\r\nb\r\nc\r\nd\nx\n"},
		"after the last line":        {"a\r\nb", "b", "b\nx", "a\r\nb\r\nx"},
		"BOM and other bytes stay":   {"\uFEFFa \xe9\r", "a", "b", "\uFEFFb \xe9\r"},
	} {
		t.Run(name, func(t *testing.T) {
			f := open(t, workspace.Config{}, files{"a": test.before})
			f.ok("edit_file", args{"path": "a", "old_text": test.old, "new_text": test.replacement})
			f.holds("a", test.after)
		})
	}
}

func TestEditFileNeedsOneMatchUnlessToldOtherwise(t *testing.T) {
	f := open(t, workspace.Config{}, files{"a": "x x yyy", "binary": "x\x00", "huge": strings.Repeat("x", 16<<20+1)})
	edit := func(path, old string) args { return args{"path": path, "old_text": old, "new_text": "z"} }
	f.fails("edit_file", edit("a", "x"), "matches in 2 places")
	f.fails("edit_file", edit("a", "yy"), "matches in 2 places")
	f.fails("edit_file", edit("a", "q"), "not in the file")
	f.fails("edit_file", edit("a", ""), "empty")
	f.fails("edit_file", edit("a", "z"), "the same")
	f.fails("edit_file", edit("missing", "x"), "write_file creates one")
	f.fails("edit_file", edit("binary", "x"), "binary")
	f.fails("edit_file", edit("huge", "x"), "over 16 MiB")
	f.gives("edit_file", args{"path": "a", "old_text": "x", "new_text": "xx", "replace_all": true}, "Edited a in 2 places.")
	f.holds("a", "xx xx yyy")
}

func TestParallelEditsLoseNothingAndReadersSeeWholeFiles(t *testing.T) {
	var before string
	for i := range 20 {
		before += fmt.Sprintf("todo %02d\n", i)
	}
	f := open(t, workspace.Config{}, files{"a": before})
	var calls sync.WaitGroup
	for i := range 20 {
		calls.Go(func() {
			f.ok("edit_file", args{"path": []string{"a", f.path("a")}[i%2], "old_text": fmt.Sprintf("todo %02d", i), "new_text": fmt.Sprintf("done %02d", i)})
			if got := f.ok("read_file", args{"path": "a"}); len(got) != len(before) {
				t.Errorf("read %q", got)
			}
		})
	}
	calls.Wait()
	f.holds("a", strings.ReplaceAll(before, "todo", "done"))
}

func TestAPreviewShowsTheChangeWithoutMakingIt(t *testing.T) {
	f := open(t, workspace.Config{}, files{"a": "one\r\ntwo\r\n"})
	f.previews("edit_file", args{"path": "a", "old_text": "two", "new_text": "2"}, "--- a/a\n+++ b/a\n@@ -1,2 +1,2 @@\n one\n-two\n+2\n")
	f.previews("write_file", args{"path": "a", "content": "one\n"}, "--- a/a\n+++ b/a\n@@ -1,2 +1 @@\n-one\\r\n-two\\r\n+one\n")
	f.previews("write_file", args{"path": "d/b", "content": "new\n"}, "--- /dev/null\n+++ b/d/b\n@@ -0,0 +1 @@\n+new\n")
	f.previews("write_file", args{"path": "b", "content": ""}, "--- /dev/null\n+++ b/b (empty)\n")
	f.previews("write_file", args{"path": "a", "content": "one\r\ntwo\r\n"}, "a would stay as it is.")
	f.previews("edit_file", args{"path": "b", "old_text": "x", "new_text": "y"},
		`As things stand, this call fails: "b": there is no such file; write_file creates one`+"\n"+`{"new_text":"y","old_text":"x","path":"b"}`)
	f.holds("a", "one\r\ntwo\r\n")
	f.gives("list_files", nil, "a")
}

func TestAPreviewShowsAllOfTheCommandThatWouldRun(t *testing.T) {
	f := open(t, workspace.Config{}, nil)
	long := strings.Repeat("echo one\n", 10_000) + "echo last"
	f.previews("shell", args{"command": long}, long)
	f.previews("shell", args{"command": "echo one #\r\x1b[2Kecho two"}, `echo one #\r\x1b[2Kecho two`)
	twice := []byte(`{"command": "echo first", "command": "echo second"}`)
	ran, err := f.Tool("shell").Call(t.Context(), loop.ToolRequest{Arguments: twice})
	if preview := loop.Preview(f.Tool("shell"), twice); err != nil || preview != "echo "+strings.TrimSpace(ran) {
		t.Errorf("showed %q, but got %q, %v", preview, ran, err)
	}
}

func TestAFileThatIsNotUTF8IsNeverRewritten(t *testing.T) {
	contents := files{"latin": "caf\xe9 = 1\n", "utf16": "\xff\xfea\x00", "binary": "a\x00"}
	f := open(t, workspace.Config{}, contents)
	f.fails("edit_file", args{"path": "latin", "old_text": "1", "new_text": "é"}, "must be ASCII")
	for name, content := range contents {
		f.fails("write_file", args{"path": name, "content": "new"}, "not UTF-8")
		f.holds(name, content)
	}
}

func TestWhatACrashLeftIsRemovedAndNothingElse(t *testing.T) {
	const leftover = "dir/.rigdeck-ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	f := open(t, workspace.Config{}, files{leftover: "half", ".rigdeck-notes": "mine"})
	if _, err := os.Stat(f.path(leftover)); err == nil {
		t.Error("the temporary file is still there")
	}
	f.holds(".rigdeck-notes", "mine")
}
