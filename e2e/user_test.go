package e2e_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/rigdeck/rigdeck/core/session/report"
)

// user runs the binary in a folder and with a store of its own.
type user struct {
	t   *testing.T
	dir string
	env []string
}

func newUser(t *testing.T) *user {
	dir := t.TempDir()
	return &user{t: t, dir: dir, env: []string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "RIGDECK_STORE=" + filepath.Join(dir, "store")}}
}

func (u *user) must(err error) {
	u.t.Helper()
	if err != nil {
		u.t.Fatal(err)
	}
}

func (u *user) write(name, content string) {
	u.must(os.WriteFile(filepath.Join(u.dir, name), []byte(content), 0o600))
}

func (u *user) read(name string) string {
	content, _ := os.ReadFile(filepath.Join(u.dir, name))
	return string(content)
}

func (u *user) command(args ...string) *exec.Cmd {
	command := exec.CommandContext(u.t.Context(), rigdeck, args...)
	command.Dir, command.Env = u.dir, u.env
	return command
}

// exits runs a command that must end with that status.
func (u *user) exits(status int, args ...string) (stdout, stderr string) {
	u.t.Helper()
	var out, diagnostics bytes.Buffer
	command := u.command(args...)
	command.Stdout, command.Stderr = &out, &diagnostics
	if got := exitStatus(command.Run()); got != status {
		u.t.Fatalf("rigdeck %q: exit status %d, wanted %d\n%s\n%.2000s", args, got, status, &diagnostics, &out)
	}
	return out.String(), diagnostics.String()
}

func (u *user) run(args ...string) string {
	u.t.Helper()
	stdout, _ := u.exits(0, args...)
	return stdout
}

func (u *user) report(args ...string) (result report.Report) {
	u.t.Helper()
	u.must(json.Unmarshal([]byte(u.run(append(args, "--json")...)), &result))
	return result
}

type listed struct {
	ID      string
	Running bool
	PID     int
}

func (u *user) sessions() (all []listed) {
	u.t.Helper()
	u.must(json.Unmarshal([]byte(u.run("sessions", "list", "--json")), &all))
	return all
}

func exitStatus(err error) int {
	if exit, exited := errors.AsType[*exec.ExitError](err); exited {
		return exit.ExitCode()
	} else if err != nil {
		return -1
	}
	return 0
}
