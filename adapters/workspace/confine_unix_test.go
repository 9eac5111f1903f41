//go:build unix

package workspace_test

import (
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/rigdeck/rigdeck/adapters/workspace"
	"github.com/rigdeck/rigdeck/core/loop"
)

func (f *fixture) link(name, target string) {
	f.t.Helper()
	must(f.t, os.Symlink(target, f.path(name)))
}

// refuses checks every file tool.
func (f *fixture) refuses(path, reason string) {
	f.t.Helper()
	f.fails("read_file", args{"path": path}, reason)
	f.fails("list_files", args{"path": path}, reason)
	f.fails("search_files", args{"path": path, "pattern": "."}, reason)
	f.fails("write_file", args{"path": path, "content": "changed"}, reason)
	f.fails("edit_file", args{"path": path, "old_text": "private", "new_text": "changed"}, reason)
}

func TestNoFileToolLeavesTheWorkspace(t *testing.T) {
	f := open(t, workspace.Config{}, files{"../work2/a": "private"})
	f.link("out", "../work2")
	f.link("absolute", f.path("../work2/a"))
	f.link("dangling", "../work2/new")
	f.link("loop", "missing/../loop")
	for _, path := range []string{"..", "../work2/a", f.path("../work2/a"), "out/a", "out/new/b", "out/../work2/a", "missing/../out/a", "absolute", "dangling"} {
		f.refuses(path, "outside the workspace")
	}
	f.refuses("loop", "symbolic links")
	f.gives("list_files", args{"recursive": true}, "absolute@\ndangling@\nloop@\nout@")
	f.gives("search_files", args{"pattern": "private"}, "[no match. Text files searched: 0. Binary files skipped: 0.]")
	f.holds("../work2/a", "private")
}

func TestPathsAndLinksThatStayInsideWork(t *testing.T) {
	f := open(t, workspace.Config{}, files{"dir/sub/b": "", "dir/a": "text\n"})
	f.link("absolute", f.path("dir/a"))
	f.link("sub", "dir/sub")
	f.link("../alias", f.dir)
	f.link("dangling", "dir/new")
	for _, path := range []string{f.path("dir/a"), "absolute", "sub/../a", "../work/dir/a", f.path("../alias/dir/a")} {
		f.gives("read_file", args{"path": path}, "text\n")
	}
	f.previews("write_file", args{"path": "absolute", "content": "new\n"}, "--- a/dir/a\n+++ b/dir/a\n@@ -1 +1 @@\n-text\n+new\n")
	f.ok("write_file", args{"path": "absolute", "content": "new\n"})
	f.ok("write_file", args{"path": "dangling", "content": "made"})
	f.holds("dir/a", "new\n")
	f.holds("dir/new", "made")
	f.gives("list_files", nil, "absolute@\ndangling@\ndir/\nsub@")
}

func TestHiddenPathsAreOutOfReachAndOutOfSight(t *testing.T) {
	f := open(t, workspace.Config{Hidden: []string{"../store", "later/store"}}, files{"data/store/journal": "private", "data/store2": "public"})
	f.link("../store", f.path("data/store"))
	f.link("shortcut", "data/store/journal")
	f.link("up", "data")
	for _, path := range []string{
		"data/store", "data/store/journal", "data/store/new", f.path("data/store/journal"), "../store/journal",
		"shortcut", "up/store/journal", "missing/../data/./store//journal", "later/store", "later/store/journal",
	} {
		f.refuses(path, "off limits")
	}
	f.put("later/store/journal", "private")
	f.gives("list_files", args{"recursive": true}, "data/\ndata/store2\nlater/\nup@")
	f.gives("search_files", args{"pattern": "p"}, "data/store2:1:public")
	f.holds("data/store/journal", "private")
}

func TestAFIFONeverBlocksACall(t *testing.T) {
	f := open(t, workspace.Config{}, files{"line\nbreak": "x"})
	must(t, syscall.Mkfifo(f.path("fifo"), 0o600))
	f.fails("read_file", args{"path": "fifo"}, "not a regular file")
	f.fails("write_file", args{"path": "fifo", "content": "x"}, "not a regular file")
	f.fails("write_file", args{"path": "fifo/a", "content": "x"}, "not a directory")
	f.gives("list_files", args{"path": "fifo"}, "fifo")
	f.gives("search_files", args{"pattern": "x"}, `"line\nbreak":1:x`)
}

func TestAWriteKeepsTheModeAndRespectsReadOnly(t *testing.T) {
	f := open(t, workspace.Config{}, files{"script": "old", "locked": "old"})
	must(t, os.Chmod(f.path("script"), 0o770))
	must(t, os.Chmod(f.path("locked"), 0o444))
	f.ok("write_file", args{"path": "script", "content": "new"})
	if info, err := os.Stat(f.path("script")); err != nil || info.Mode() != 0o770 {
		t.Errorf("got %v, %v", info, err)
	}
	f.fails("write_file", args{"path": "locked", "content": "new"}, "read-only")
}

const privateKey = "-----BEGIN OPENSSH PRIVATE KEY-----\nprivate\n"

func TestCredentialsAreOutOfReachByAnyPathOrLink(t *testing.T) {
	f := open(t, workspace.Config{}, files{
		".env": "private", "api/.env.local": "private", ".aws/config": "private", "conf/dev": "private", "deploy": privateKey,
		".env.example": "private?", "keys.go": "const sample = `" + privateKey,
	})
	f.link("innocent", ".env")
	f.link("cloud", ".aws")
	f.link("api/.npmrc", "../conf/dev")
	must(t, os.Link(f.path(".env"), f.path("twin")))
	for _, path := range []string{".env", "api/../.env", f.path("api/.env.local"), "new/.env", ".aws", "cloud/config", "innocent", "twin", "api/.npmrc", "conf/dev"} {
		f.refuses(path, "`expose`")
	}
	f.fails("read_file", args{"path": "deploy"}, "`expose`")
	f.fails("write_file", args{"path": "deploy", "content": ""}, "`expose`")
	f.gives("search_files", args{"pattern": "^private"}, ".env.example:1:private?\nkeys.go:2:private\n"+
		"[Files that may hold credentials, skipped unless the rig lists them under `expose`: 5.]")
	if preview := loop.Preview(f.Tool("write_file"), encode(args{"path": ".env", "content": ""})); strings.Contains(preview, "private") {
		t.Errorf("the preview is %s", preview)
	}
}

func TestExposeOpensJustWhatItNames(t *testing.T) {
	f := open(t, workspace.Config{Expose: []string{"./.env.test", "fixtures", ".git/**"}}, files{".env": "a", ".env.test": "b", "fixtures/id": privateKey, ".git/config": ""})
	f.gives("read_file", args{"path": ".env.test"}, "b")
	f.ok("write_file", args{"path": ".env.test", "content": "c"})
	f.gives("read_file", args{"path": "fixtures/id"}, privateKey)
	f.refuses(".env", "`expose`")
	f.refuses(".git/config", "Git's own data")
}

func TestGitsDataIsOutOfReachUnderAnyName(t *testing.T) {
	f := open(t, workspace.Config{}, files{
		".git/config": "private", "module/.git": "gitdir: ../meta", "meta/HEAD": "private", "meta/objects/o": "", "meta/refs/r": "", "moved/config": "private",
		"other/a": "", ".github/ci.yml": "public",
	})
	f.link("shortcut", ".git")
	f.link("other/.git", "../moved")
	for _, path := range []string{".git", ".git/config", ".GIT/config", "new/.git/hooks/pre-commit", "module/.git", "shortcut/config", "meta/config", "moved/config"} {
		f.refuses(path, "Git's own data")
	}
	f.gives("search_files", args{"pattern": "^p"}, ".github/ci.yml:1:public")
}

func TestAReadOnlyPathCanBeReadButNotChanged(t *testing.T) {
	f := open(t, workspace.Config{ReadOnly: []string{"rig.yaml"}}, files{"teams/real.yaml": "exec: deny"})
	f.link("rig.yaml", "teams/real.yaml")
	for _, path := range []string{"rig.yaml", "teams/real.yaml", "teams/../rig.yaml"} {
		f.gives("read_file", args{"path": path}, "exec: deny")
		f.fails("edit_file", args{"path": path, "old_text": "deny", "new_text": "allow"}, "only the user can change it")
		f.fails("write_file", args{"path": path, "content": ""}, "only the user can change it")
	}
}
