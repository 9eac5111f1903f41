package workspace

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
)

const (
	maxPath   = 4096
	maxLinks  = 40
	separator = string(filepath.Separator)
)

// resolve turns a model's path into a name for w.root that has no symlink.
// os.Root would refuse absolute paths and links, and knows nothing of hidden
// ones; it still has the last word if a link changes after this.
func (w *Workspace) resolve(path string) (string, error) {
	if len(path) > maxPath {
		return "", fmt.Errorf("the path is longer than %d bytes", maxPath)
	}
	resolved, err := realPath(from(w.dir, path))
	if err != nil {
		return "", pathError(path, err)
	}
	name, err := filepath.Rel(w.dir, resolved)
	if err != nil || !filepath.IsLocal(name) {
		return "", fmt.Errorf("%s is outside the workspace, or a link that leads out of it; give a path inside %s", path, w.dir)
	}
	if w.veil().covers(resolved) {
		return "", fmt.Errorf("%s is off limits to tools", path)
	}
	return name, nil
}

// from joins without cleaning, since "link/.." is not ".".
func from(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.FromSlash(path)
	}
	return dir + separator + filepath.FromSlash(path)
}

// realPath resolves the symlinks of an absolute path whose end need not exist.
func realPath(path string) (string, error) {
	links := 0
	var follow func(string) (string, error)
	follow = func(path string) (string, error) {
		if resolved, err := filepath.EvalSymlinks(path); err == nil {
			return resolved, nil
		}
		dir, name := filepath.Split(strings.TrimRight(path, separator))
		if name == "" {
			return "", fs.ErrNotExist // a volume
		}
		dir, err := follow(dir)
		if err != nil {
			return "", err
		}
		path = filepath.Join(dir, name)
		target, _ := os.Readlink(path)
		if target == "" {
			return path, nil
		}
		if links++; links > maxLinks {
			return "", syscall.ELOOP
		}
		return follow(from(dir, target))
	}
	return follow(path)
}

// veil is the hidden paths as they are at one moment.
type veil struct {
	paths []string
	files []fs.FileInfo // of those that exist, which another spelling may reach
}

func (w *Workspace) veil() (v veil) {
	for _, path := range w.hidden {
		if resolved, err := realPath(path); err == nil {
			v.paths = append(v.paths, resolved)
		}
		if info, err := os.Stat(path); err == nil {
			v.files = append(v.files, info)
		}
	}
	return v
}

// is says whether a file that exists is one of the hidden paths.
func (v veil) is(info fs.FileInfo) bool {
	return slices.ContainsFunc(v.files, func(hidden fs.FileInfo) bool { return os.SameFile(hidden, info) })
}

// covers says whether a resolved path is, or is under, a hidden one.
func (v veil) covers(path string) bool {
	ignoreCase := runtime.GOOS == "darwin" || runtime.GOOS == "windows"
	for parent := filepath.Dir(path); parent != path; path, parent = parent, filepath.Dir(parent) {
		if slices.ContainsFunc(v.paths, func(hidden string) bool { return hidden == path || ignoreCase && strings.EqualFold(hidden, path) }) {
			return true
		}
		if info, err := os.Lstat(path); err == nil && v.is(info) {
			return true
		}
	}
	return false
}

// openRegular opens a file for reading. It never opens a FIFO or a device,
// and does not block if one has just taken the file's place.
func openRegular(root *os.Root, name string) (*os.File, fs.FileInfo, error) {
	info, err := root.Stat(name)
	switch {
	case err != nil:
		return nil, nil, err
	case info.IsDir():
		return nil, nil, errors.New("it is a folder, not a file; list_files shows what it holds")
	case !info.Mode().IsRegular():
		return nil, nil, errors.New("it is a pipe, socket or device, not a regular file")
	}
	file, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	return file, info, err
}

// pathError names the path as the model gave it.
func pathError(path string, err error) error { return fmt.Errorf("%q: %w", path, reason(err)) }

// reason drops the name of the system call, and its own spelling of the path.
func reason(err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return failure.Err
	}
	return err
}
