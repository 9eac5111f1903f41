// Package workspace has the built-in tools: five that work on the files of one
// folder and cannot leave it, and a shell that starts there but is not confined.
package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/rigdeck/rigdeck/core/loop"
	"github.com/rigdeck/rigdeck/internal/process"
)

// DefaultShellTimeout bounds a command when neither Config nor the call does.
const DefaultShellTimeout = 2 * time.Minute

// Config describes a Workspace.
type Config struct {
	// Dir is the folder. Empty means the current one.
	Dir string
	// Hidden lists paths that no file tool may reach, such as the session store.
	// They need not exist yet. Like Dir, they are relative to the current folder.
	Hidden []string
	// SecretEnv names variables that hold keys. The shell does not get them, and
	// their values are removed from every result. The providers' usual variables
	// are always treated so.
	SecretEnv []string
	// Secrets maps further values to be removed to the names that stand for them.
	Secrets map[string]string
	// PassEnv names variables that the shell gets besides the usual ones.
	PassEnv []string
	// ShellTimeout bounds a command whose call sets no timeout.
	ShellTimeout time.Duration
}

// Workspace is a folder with its tools. It is safe for concurrent use.
type Workspace struct {
	dir          string // absolute, with no symlink
	root         *os.Root
	hidden       []string // absolute
	secrets      *process.Secrets
	environment  []string
	shellTimeout time.Duration
	tools        []loop.Tool

	life    context.Context
	end     context.CancelCauseFunc
	calls   sync.RWMutex // each call holds it for reading
	writing sync.Mutex   // held from reading a file to replacing it
}

var errClosed = errors.New("the workspace is closed")

// Open opens the folder. The environment is read now, and not again.
func Open(config Config) (*Workspace, error) {
	if config.ShellTimeout < 0 {
		return nil, fmt.Errorf("workspace: the shell timeout %v is negative", config.ShellTimeout)
	}
	w := &Workspace{secrets: process.NewSecrets(config.SecretEnv, config.Secrets), shellTimeout: cmp.Or(config.ShellTimeout, DefaultShellTimeout)}
	if err := w.locate(config); err != nil {
		return nil, fmt.Errorf("workspace %s: %w", cmp.Or(config.Dir, "."), reason(err))
	}
	w.environment = append(w.secrets.Environment(slices.Concat(process.Base, process.Toolchains), config.PassEnv...), unattended...)
	w.life, w.end = context.WithCancelCause(context.Background())
	w.tools = []loop.Tool{w.readTool(), w.listTool(), w.searchTool(), w.writeTool(), w.editTool(), w.shellTool()}
	return w, nil
}

func (w *Workspace) locate(config Config) error {
	for _, path := range config.Hidden {
		if path == "" {
			continue
		}
		absolute, err := filepath.Abs(path)
		if err != nil {
			return err
		}
		w.hidden = append(w.hidden, absolute)
	}
	dir, err := filepath.Abs(config.Dir)
	if err != nil {
		return err
	}
	if w.dir, err = filepath.EvalSymlinks(dir); err != nil {
		return err
	}
	if w.veil().covers(w.dir) {
		return errors.New("it lies in the session store or another hidden folder; choose another workspace, or move the store")
	}
	w.root, err = os.OpenRoot(w.dir)
	return err
}

// Tools returns all six tools.
func (w *Workspace) Tools() []loop.Tool { return slices.Clone(w.tools) }

// Tool returns the tool of that name, or nil.
func (w *Workspace) Tool(name string) loop.Tool {
	for _, tool := range w.tools {
		if tool.Spec().Name == name {
			return tool
		}
	}
	return nil
}

// Close cancels the calls that are running and waits for them. Later calls fail.
func (w *Workspace) Close() error {
	w.end(errClosed)
	w.calls.Lock()
	defer w.calls.Unlock()
	return w.root.Close()
}
