package workspace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"unicode"
)

// entry is a file or folder met in a walk.
type entry struct {
	name string // from the workspace
	info fs.FileInfo
}

// shown is the entry's path on one line.
func (e entry) shown() string {
	path := filepath.ToSlash(e.name)
	if strings.ContainsFunc(path, unicode.IsControl) {
		return strconv.Quote(path)
	}
	return path
}

// folder is one that a walk has yet to enter.
type folder struct {
	name  string
	rules *ignoreRules // of the folders above it
}

// readFolder returns a folder's entries in order of name, and the rules for them.
func (w *Workspace) readFolder(f folder) ([]entry, *ignoreRules, error) {
	dir, err := w.root.OpenFile(f.name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, nil, err
	}
	defer dir.Close() //nolint:errcheck // only read
	infos, err := dir.Readdir(0)
	slices.SortFunc(infos, func(a, b fs.FileInfo) int { return strings.Compare(a.Name(), b.Name()) })
	entries := make([]entry, len(infos))
	for i, info := range infos {
		if entries[i] = (entry{filepath.Join(f.name, info.Name()), info}); info.Name() == ignoreFile && info.Mode().IsRegular() {
			f.rules = f.rules.with(filepath.Join(w.dir, f.name))
		}
	}
	return entries, f.rules, err
}

// surveyEntries bounds a survey, which may be of a whole home folder.
const surveyEntries = 20_000

// survey visits the entries nearest the top, protected and ignored ones too, but
// enters no .git and no ignored folder.
func (w *Workspace) survey(visit func(entry)) {
	met := 0
	for queue := []folder{{".", w.rulesAbove(w.dir)}}; len(queue) > 0 && met < surveyEntries; queue = queue[1:] {
		entries, rules, _ := w.readFolder(queue[0]) // what cannot be read is out of reach anyway
		for _, e := range entries {
			if visit(e); e.info.IsDir() && !isGit(e.info.Name()) && !rules.ignore(filepath.Join(w.dir, e.name), true) {
				queue = append(queue, folder{e.name, rules})
			}
		}
		met += len(entries)
	}
}

// walker visits what a model may see, level by level, so that a result which is cut
// has the top of the tree rather than the depths of its first folder. It follows no
// symlink.
type walker struct {
	workspace *Workspace
	recursive bool
	// named holds names that the call spells out, which .gitignore does not hide.
	named []string
	// visit returns false to end the walk.
	visit func(entry) bool

	hidden, credentials places
	queue               []folder
	leftOut
}

// leftOut counts what a list or a search passed over, so that its silence misleads nobody.
type leftOut struct {
	ignored, unreadable int
	firstFault          error
}

// walk visits what is in path, or path itself if it is no folder.
func (k *walker) walk(ctx context.Context, path string) error {
	w := k.workspace
	name, err := w.resolve(path)
	if err != nil {
		return err
	}
	aliases := w.findAliases()
	k.hidden, k.credentials = locate(slices.Concat(w.hidden, aliases.git)), locate(aliases.credentials)
	info, err := w.root.Stat(name)
	if err == nil && !info.IsDir() {
		k.visit(entry{name, info})
		return context.Cause(ctx)
	}
	more, err := k.enter(folder{name, w.rulesAbove(filepath.Join(w.dir, name))})
	if err != nil {
		return pathError(path, err)
	}
	for ; more && len(k.queue) > 0 && ctx.Err() == nil; k.queue = k.queue[1:] {
		next := k.queue[0]
		more, err = k.enter(next)
		k.note(next.name, err)
	}
	return context.Cause(ctx)
}

// enter visits the entries of a folder, and reports whether the walk is to go on.
func (k *walker) enter(f folder) (more bool, err error) {
	entries, rules, err := k.workspace.readFolder(f)
	for _, e := range entries {
		path, below := k.workspace.dir+separator+e.name, rules
		if k.isHidden(path, e.info) {
			continue
		}
		if rules.ignore(path, e.info.IsDir()) {
			if below = nil; !slices.Contains(k.named, e.info.Name()) {
				k.ignored++
				continue
			}
		}
		if k.recursive && e.info.IsDir() && !k.isProtected(e) {
			k.queue = append(k.queue, folder{e.name, below})
		}
		if !k.visit(e) {
			return false, nil
		}
	}
	return true, err
}

func (k *walker) isHidden(path string, info fs.FileInfo) bool {
	if info.Mode()&fs.ModeSymlink != 0 {
		if target, err := realPath(path); err == nil && k.hidden.covers(target) {
			return true
		}
	}
	return isGit(info.Name()) || k.hidden.has(info)
}

// isProtected reports whether an entry may be named, but not opened.
func (k *walker) isProtected(e entry) bool {
	return k.credentials.has(e.info) || k.workspace.holdsCredentials(k.workspace.dir+separator+e.name, e.info.IsDir())
}

// note counts what could not be read. What has vanished meanwhile is no loss.
func (l *leftOut) note(name string, err error) {
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		return
	}
	if l.unreadable++; l.firstFault == nil {
		l.firstFault = pathError(filepath.ToSlash(name), err)
	}
}

// result puts a walk's lines together with its notes.
func (l *leftOut) result(lines []string, note string) string {
	if note != "" {
		lines = append(lines, "["+note+"]")
	}
	if l.ignored > 0 {
		lines = append(lines, fmt.Sprintf("[files and folders that .gitignore leaves out: %d. To see one, give it as path.]", l.ignored))
	}
	if l.unreadable > 0 {
		lines = append(lines, fmt.Sprintf("[%d could not be read, such as %v]", l.unreadable, l.firstFault))
	}
	return strings.Join(lines, "\n")
}
