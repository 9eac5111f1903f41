package workspace

import (
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/git-pkgs/gitignore"
)

const ignoreFile = ".gitignore"

// ignoreRules are those of the .gitignore files in one folder and above it. Paths
// are absolute, since the files may lie above the workspace. Nil ignores nothing.
type ignoreRules struct {
	files   []ignoreText
	matcher *gitignore.Matcher
	top     string // the folder of the outermost file, which the matcher's paths start from
}

type ignoreText struct {
	dir  string
	text []byte
}

// with returns the rules for dir, which has a .gitignore of its own or is below r's.
func (r *ignoreRules) with(dir string) *ignoreRules {
	file, err := os.OpenInRoot(dir, ignoreFile)
	if err != nil {
		return r
	}
	defer file.Close()                                   //nolint:errcheck // only read
	text, _ := io.ReadAll(io.LimitReader(file, maxFile)) // what cannot be read ignores nothing
	more := &ignoreRules{matcher: gitignore.New(""), top: dir}
	if r != nil {
		more.files, more.top = slices.Clip(r.files), r.top
	}
	more.files = append(more.files, ignoreText{more.relative(dir), text})
	for _, each := range more.files {
		more.matcher.AddPatterns(each.text, each.dir)
	}
	return more
}

func (r *ignoreRules) relative(below string) string {
	return path.Clean("/" + filepath.ToSlash(below[len(r.top):]))[1:]
}

func (r *ignoreRules) ignore(path string, isFolder bool) bool {
	return r != nil && r.matcher.MatchPath(r.relative(path), isFolder)
}

// rulesAbove returns the rules that a folder gets from those above it, up to the top of
// its repository or, outside any, of the workspace. Rules that ignore the folder itself
// are left out: whoever names it wants to see what it holds.
func (w *Workspace) rulesAbove(dir string) *ignoreRules {
	top := w.dir
	for above := w.dir; above != filepath.Dir(above); above = filepath.Dir(above) {
		if _, err := os.Lstat(filepath.Join(above, ".git")); err == nil {
			top = above
			break
		}
	}
	var above func(dir string) *ignoreRules
	above = func(dir string) *ignoreRules {
		if dir == top {
			return nil
		}
		rules := above(filepath.Dir(dir))
		if info, err := os.Lstat(filepath.Join(filepath.Dir(dir), ignoreFile)); err == nil && info.Mode().IsRegular() {
			rules = rules.with(filepath.Dir(dir))
		}
		if rules.ignore(dir, true) {
			return nil
		}
		return rules
	}
	return above(dir)
}
