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
	"unicode"
)

// entry is a file or folder met in a walk.
type entry struct {
	name   string   // from the workspace
	folder *os.Root // holds it under info.Name(); open during the visit
	info   fs.FileInfo
}

// shown is the entry's path on one line.
func (e entry) shown() string {
	path := filepath.ToSlash(e.name)
	if strings.ContainsFunc(path, unicode.IsControl) {
		return strconv.Quote(path)
	}
	return path
}

// walker visits what is not hidden, level by level, so that a result which is
// cut has the top of the tree rather than the depths of its first folder. It
// follows no symlink.
type walker struct {
	workspace *Workspace
	recursive bool
	// visit returns fs.SkipAll to end the walk. Other errors skip that entry.
	visit func(entry) error

	veil       veil
	queue      []string
	skipped    int
	firstFault error
}

// walk visits what is in path, or path itself if it is no folder.
func (k *walker) walk(ctx context.Context, path string) error {
	name, err := k.workspace.resolve(path)
	if err != nil {
		return err
	}
	k.veil = k.workspace.veil()
	info, err := k.workspace.root.Stat(name)
	switch {
	case err == nil && info.IsDir():
		err = k.enter(ctx, name, nil)
	case err == nil:
		err = k.enter(ctx, filepath.Dir(name), []string{info.Name()})
	}
	if err != nil && !errors.Is(err, fs.SkipAll) {
		return pathError(path, err)
	}
	for len(k.queue) > 0 && !errors.Is(err, fs.SkipAll) && ctx.Err() == nil {
		name, k.queue = k.queue[0], k.queue[1:]
		err = k.enter(ctx, name, nil)
		k.note(name, err)
	}
	return context.Cause(ctx)
}

// enter visits the named entries of a folder, or all of them.
func (k *walker) enter(ctx context.Context, dir string, names []string) error {
	folder, err := k.workspace.root.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer folder.Close() //nolint:errcheck // only read
	if names == nil {
		if names, err = sortedNames(folder); err != nil {
			return err
		}
	}
	for _, base := range names {
		if ctx.Err() != nil {
			return fs.SkipAll
		}
		name := filepath.Join(dir, base)
		info, err := folder.Lstat(base)
		if err == nil {
			err = k.meet(entry{name, folder, info})
		}
		if errors.Is(err, fs.SkipAll) {
			return err
		}
		k.note(name, err)
	}
	return nil
}

func (k *walker) meet(e entry) error {
	if k.veil.is(e.info) {
		return nil
	}
	if e.info.Mode()&fs.ModeSymlink != 0 {
		if target, err := realPath(from(k.workspace.dir, e.name)); err == nil && k.veil.covers(target) {
			return nil
		}
	}
	if k.recursive && e.info.IsDir() {
		k.queue = append(k.queue, e.name)
	}
	return k.visit(e)
}

func sortedNames(folder *os.Root) ([]string, error) {
	dir, err := folder.Open(".")
	if err != nil {
		return nil, err
	}
	defer dir.Close() //nolint:errcheck // only read
	names, err := dir.Readdirnames(0)
	slices.Sort(names)
	return slices.DeleteFunc(names, func(name string) bool { return name == ".git" }), err
}

// note counts what could not be read. What has vanished meanwhile is no loss.
func (k *walker) note(name string, err error) {
	if err == nil || errors.Is(err, fs.SkipAll) || errors.Is(err, fs.ErrNotExist) {
		return
	}
	if k.skipped++; k.firstFault == nil {
		k.firstFault = pathError(filepath.ToSlash(name), err)
	}
}

// result puts a walk's lines together with its notes.
func (k *walker) result(lines []string, note string) string {
	if note != "" {
		lines = append(lines, "["+note+"]")
	}
	if k.skipped > 0 {
		lines = append(lines, fmt.Sprintf("[%d could not be read, such as %v]", k.skipped, k.firstFault))
	}
	return strings.Join(lines, "\n")
}
