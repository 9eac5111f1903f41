package workspace_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rigdeck/rigdeck/adapters/workspace"
)

func TestReadFileReturnsTheLinesAskedFor(t *testing.T) {
	f := open(t, workspace.Config{}, files{"a": "one\r\ntwo\nthree", "b": "one\n", "empty": "", "image": "\x89PNG\x00", "latin1": "caf\xe9"})
	f.gives("read_file", args{"path": "a"}, "one\r\ntwo\nthree")
	f.gives("read_file", args{"path": "a", "offset": 3, "limit": nil}, "three")
	f.gives("read_file", args{"path": "a", "offset": 2, "limit": 1}, "two\n[cut: lines 2 to 2 of a file of 14 bytes. Read on with offset 3.]")
	f.gives("read_file", args{"path": "empty"}, "[the file is empty]")
	f.gives("read_file", args{"path": "image"}, "[image is a binary file of 5 bytes, and is not shown]")
	f.gives("read_file", args{"path": "latin1"}, "caf\uFFFD")
	f.fails("read_file", args{"path": "a", "offset": 4}, "the last line is 3")
	f.fails("read_file", args{"path": "b", "offset": 2}, "the last line is 1")
	f.fails("read_file", args{"path": "b", "column": 9}, "past the end of line 1")
	f.fails("read_file", args{"path": "missing"}, `"missing": `)
	f.fails("read_file", args{"path": "."}, "list_files")
}

func TestFollowingTheNotesReadsAnyFileWhole(t *testing.T) {
	content := strings.Repeat("short\n", 5000) + strings.Repeat("€", 70_000) + "\n" + strings.Repeat("x", 64<<10) + "\n" +
		strings.Repeat(strings.Repeat("é", 500)+"\n", 200) + "end"
	f := open(t, workspace.Config{}, files{"a": content})
	note := regexp.MustCompile(`(?:\n\[cut inside|\[cut:).* offset (\d+)(?: and column (\d+))?\.\]$`)
	var whole string
	for next := (args{"path": "a"}); ; {
		page := f.ok("read_file", next)
		if len(page) > 64<<10+200 {
			t.Fatalf("a page of %d bytes", len(page))
		}
		found := note.FindStringSubmatch(page)
		if found == nil {
			whole += page
			break
		}
		whole += strings.TrimSuffix(page, found[0])
		next["offset"], _ = strconv.Atoi(found[1])
		next["column"], _ = strconv.Atoi(found[2])
	}
	if whole != content {
		t.Errorf("read %d bytes that differ from the file's %d", len(whole), len(content))
	}
}

func TestListFilesShowsPathsFromTheWorkspaceWithoutGit(t *testing.T) {
	f := open(t, workspace.Config{}, files{"b": "", ".env": "", "a/x": "", "a/deep/y": "", ".git/HEAD": "", "a/.git/HEAD": ""})
	f.gives("list_files", nil, ".env\na/\nb")
	f.gives("list_files", args{"path": "a"}, "a/deep/\na/x")
	f.gives("list_files", args{"path": "a/x"}, "a/x")
	f.gives("list_files", args{"recursive": true}, ".env\na/\na/deep/\na/deep/y\na/x\nb")
	f.fails("list_files", args{"path": "missing"}, `"missing": `)
	f.fails("list_files", args{"offset": 9}, "the last entry is 3")
}

func TestLongListsAndSearchesAreCutAndKeepTheTopOfTheTree(t *testing.T) {
	f := open(t, workspace.Config{}, files{"z": "needle"})
	for i := range 1001 {
		f.put(fmt.Sprintf("deps/%04d", i), "needle")
	}
	if got := f.ok("list_files", args{"recursive": true}); !strings.HasSuffix(got,
		"deps/0997\nz\n[cut: 1000 entries shown, those nearest the top first. List one folder, or go on with offset 1001.]") {
		t.Errorf("the list ends %q", got[len(got)-150:])
	}
	f.gives("list_files", args{"recursive": true, "offset": 1001}, "deps/0998\ndeps/0999\ndeps/1000")
	if got := f.ok("search_files", args{"pattern": "needle"}); !strings.HasPrefix(got, "z:1:needle\n") ||
		strings.Count(got, "\n") != 200 || !strings.Contains(got, "[cut: the first 200 matches") {
		t.Errorf("got %s", got)
	}
}

func TestSearchFilesFindsLines(t *testing.T) {
	f := open(t, workspace.Config{}, files{
		"a.go": "x\nneedle\n", "src/b.ts": "\uFEFFneedle\r\n", "src/lib/c.go": "Needle", ".git/d": "needle", "e.bin": "needle\x00",
	})
	f.gives("search_files", args{"pattern": "^needle$"}, "a.go:2:needle\nsrc/b.ts:1:needle")
	f.gives("search_files", args{"pattern": "(?i)needle", "glob": "*.go"}, "a.go:2:needle\nsrc/lib/c.go:1:Needle")
	f.gives("search_files", args{"pattern": "eedle", "glob": "src/**/*.{go,ts}"}, "src/b.ts:1:needle\nsrc/lib/c.go:1:Needle")
	f.gives("search_files", args{"pattern": "eedle", "path": "src", "glob": "lib/*"}, "src/lib/c.go:1:Needle")
	f.gives("search_files", args{"pattern": "x", "path": "a.go"}, "a.go:1:x")
	f.gives("search_files", args{"pattern": "^$"}, "[no match. Text files searched: 3. Binary files skipped: 1.]")
}

func TestSearchFilesShowsWhatIsAroundAMatchInAHugeLine(t *testing.T) {
	f := open(t, workspace.Config{}, files{"a": strings.Repeat("x", 5<<20) + "needle" + strings.Repeat("y", 500) + "\nneedle"})
	f.gives("search_files", args{"pattern": "needle"}, fmt.Sprintf("a:1:%sneedle%s [cut from a longer line, at column %d]\na:2:needle",
		strings.Repeat("x", 100), strings.Repeat("y", 194), 5<<20-99))
}

// endsAfterStart is a context that is cancelled as soon as a call has begun.
type endsAfterStart struct {
	context.Context
	cancel context.CancelFunc
}

func (c endsAfterStart) Done() <-chan struct{} {
	c.cancel()
	return c.Context.Done()
}

func TestCancellingEndsAWalk(t *testing.T) {
	f := open(t, workspace.Config{}, files{"a/b": "x"})
	for tool, a := range map[string]args{"list_files": {"recursive": true}, "search_files": {"pattern": "x"}, "read_file": {"path": "a/b"}} {
		ctx, cancel := context.WithCancel(t.Context())
		if result, err := f.call(endsAfterStart{ctx, cancel}, tool, a); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: got %q, %v", tool, result, err)
		}
	}
}

func TestListsAndSearchesHonourGitignoreUnlessTheCallNamesThePath(t *testing.T) {
	const note = "\n[files and folders that .gitignore leaves out: %d. To see one, give it as path.]"
	f := open(t, workspace.Config{}, files{
		".gitignore": "\uFEFFdeps/\r\n*.log\r\n", "deps/lib/a.log": "hit", "run.log": "hit",
		"src/.gitignore": "!kept.log\n/gen\n", "src/kept.log": "hit", "src/gen/b": "hit", "src/x/gen": "hit", "src/x/c.log": "hit",
	})
	f.gives("search_files", args{"pattern": "hit"}, "src/kept.log:1:hit\nsrc/x/gen:1:hit"+fmt.Sprintf(note, 4))
	f.gives("list_files", nil, ".gitignore\nsrc/"+fmt.Sprintf(note, 2))
	f.gives("list_files", args{"path": "src/x"}, "src/x/gen"+fmt.Sprintf(note, 1))
	f.gives("list_files", args{"path": "deps", "recursive": true}, "deps/lib/\ndeps/lib/a.log")
	f.gives("search_files", args{"pattern": "hit", "path": "deps/lib"}, "deps/lib/a.log:1:hit")
	f.gives("search_files", args{"pattern": "hit", "path": "run.log"}, "run.log:1:hit")
	f.gives("search_files", args{"pattern": "hit", "glob": "deps/**"}, "deps/lib/a.log:1:hit"+fmt.Sprintf(note, 3))
	f.gives("read_file", args{"path": "run.log"}, "hit")

	inRepository := open(t, workspace.Config{}, files{"../.git/HEAD": "", "../.gitignore": "/work/built\n", "built": "", "source": ""})
	inRepository.gives("list_files", nil, "source"+fmt.Sprintf(note, 1))
}

func TestASearchFindsExactlyTheLinesThatItsPatternMatches(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	draw := func(most int, pieces ...string) (text string) {
		for range random.IntN(most + 1) {
			text += pieces[random.IntN(len(pieces))]
		}
		return text
	}
	f, place := open(t, workspace.Config{}, nil), regexp.MustCompile(`(?m)^a:\d+:`)
	for range 600 {
		text := draw(40, "a", "b", "abc", "B", "k", "\u212a", "é", "É", " ", "_", "\n", "\r\n", "\r", "\xff")
		if filler := strings.Repeat("0", random.IntN(900)) + "\n"; random.IntN(2) == 0 {
			text = strings.Repeat(filler, random.IntN(20)) + text + strings.Repeat(filler, random.IntN(9))
		}
		source := draw(5, "a", "b", "abc", "k", "é", ".", "[^a]", `\w`, `\s`, `\b`, `\B`, "^", "$", `\z`, "|", "a*", "(ab|c)+", "b?", "(?i)", "(?s).", "(?m)")
		var want []string
		for i, line := range slices.Collect(strings.Lines(text)) {
			if regexp.MustCompile(source).MatchString(strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")) {
				want = append(want, fmt.Sprintf("a:%d:", i+1))
			}
		}
		f.put("a", text)
		if got := place.FindAllString(f.ok("search_files", args{"pattern": source}), -1); !slices.Equal(got, want) {
			t.Fatalf("%s in %q: got %v, want %v", source, text, got, want)
		}
	}
}

func TestASearchCountsLinesAcrossChunksAndOutlastsAPatternWithManyStates(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var text strings.Builder
	for range 4000 {
		text.WriteString(strconv.FormatUint(random.Uint64(), 2) + "\n")
	}
	f := open(t, workspace.Config{}, files{"a": text.String() + "10000000000000!"})
	f.gives("search_files", args{"pattern": "1[01]{13}!"}, "a:4001:10000000000000!")
}
