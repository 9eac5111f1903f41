package workspace

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/rigdeck/rigdeck/internal/secret"
)

// checkAccess says why file tools may not touch a path inside the workspace, which
// the model gave as path and which has been resolved.
func (w *Workspace) checkAccess(path, resolved string) error {
	given, aliases := filepath.Clean(from(w.dir, path)), w.findAliases()
	info, err := os.Stat(resolved)
	isFolder := err == nil && info.IsDir()
	switch {
	case locate(w.hidden).covers(resolved):
		return fmt.Errorf("%s is off limits to tools", path)
	case inGit(given) || inGit(resolved) || locate(aliases.git).covers(resolved):
		return fmt.Errorf("%s is Git's own data, which is off limits to file tools: what is set there gets run", path)
	case w.holdsCredentials(given, isFolder) || w.holdsCredentials(resolved, isFolder) ||
		!w.isExposed(given) && locate(aliases.credentials).covers(resolved):
		return credentialsError(path)
	}
	return nil
}

func credentialsError(path string) error {
	return fmt.Errorf("%s may hold credentials, so it is off limits to file tools. Go on without it; "+
		"only the user can open it to you, by listing it under `expose` in the rig", path)
}

// inGit also knows the spellings that macOS and Windows take for .git.
func inGit(path string) bool {
	return slices.ContainsFunc(strings.Split(path, separator), isGit)
}

func isGit(name string) bool { return strings.EqualFold(strings.TrimRight(name, ". "), ".git") }

// holdsCredentials goes by an absolute path alone.
func (w *Workspace) holdsCredentials(path string, isFolder bool) bool {
	if isFolder {
		return secret.Folder(filepath.ToSlash(path)) && !w.isExposed(path)
	}
	return secret.File(filepath.ToSlash(path)) && !w.isExposed(path)
}

// isKeyFile goes by the start of a file, whose name is relative to the workspace.
func (w *Workspace) isKeyFile(name string, content []byte) bool {
	return secret.KeyFile(name, content[:min(len(content), sniffLength)]) && !w.isExposed(filepath.Join(w.dir, name))
}

func (w *Workspace) isExposed(path string) bool {
	name, _ := filepath.Rel(w.dir, path) // both are absolute
	return slices.ContainsFunc(w.exposed, func(glob string) bool {
		return doublestar.MatchUnvalidated(glob, filepath.ToSlash(name)) || doublestar.MatchUnvalidated(glob+"/**", filepath.ToSlash(name))
	})
}

// aliases are the absolute paths of protected files and folders that can also be
// reached under an innocent name, as conf/dev can if .env is a link to it.
type aliases struct{ git, credentials []string }

type aliasCache struct {
	mutex sync.Mutex
	found aliases
	at    time.Time
}

// aliasLife spares a burst of calls a walk each.
const aliasLife = 2 * time.Second

func (w *Workspace) findAliases() aliases {
	w.aliases.mutex.Lock()
	defer w.aliases.mutex.Unlock()
	if time.Since(w.aliases.at) < aliasLife {
		return w.aliases.found
	}
	var found aliases
	w.survey(func(e entry) {
		path, isLink := filepath.Join(w.dir, e.name), e.info.Mode()&fs.ModeSymlink != 0
		switch {
		case isLink && isGit(e.info.Name()):
			found.git = append(found.git, path)
		case e.info.Name() == "HEAD" && isRepository(filepath.Dir(path)):
			found.git = append(found.git, filepath.Dir(path))
		case (isLink || e.info.Mode().IsRegular() && hasOtherNames(e.info)) && w.holdsCredentials(path, false):
			found.credentials = append(found.credentials, path)
		}
	})
	w.aliases.found, w.aliases.at = found, time.Now()
	return found
}

// isRepository knows Git's data under another name: a bare repository, or the folder
// that a .git file points to.
func isRepository(dir string) bool {
	return !slices.ContainsFunc([]string{"objects", "refs"}, func(name string) bool {
		info, err := os.Stat(filepath.Join(dir, name))
		return err != nil || !info.IsDir()
	})
}

// places is what some paths lead to at one moment.
type places struct {
	paths []string
	files []fs.FileInfo // of those that exist, which another spelling may reach
}

func locate(paths []string) (p places) {
	for _, path := range paths {
		if resolved, err := realPath(path); err == nil {
			p.paths = append(p.paths, resolved)
		}
		if info, err := os.Stat(path); err == nil {
			p.files = append(p.files, info)
		}
	}
	return p
}

// has says whether a file that exists is one of the places.
func (p places) has(info fs.FileInfo) bool {
	return slices.ContainsFunc(p.files, func(place fs.FileInfo) bool { return os.SameFile(place, info) })
}

// covers says whether a resolved path is, or is under, one of the places.
func (p places) covers(path string) bool {
	ignoreCase := runtime.GOOS == "darwin" || runtime.GOOS == "windows"
	for parent := filepath.Dir(path); parent != path && len(p.paths) > 0; path, parent = parent, filepath.Dir(parent) {
		if slices.ContainsFunc(p.paths, func(place string) bool { return place == path || ignoreCase && strings.EqualFold(place, path) }) {
			return true
		}
		if info, err := os.Lstat(path); err == nil && p.has(info) {
			return true
		}
	}
	return false
}
