package tui

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/charmbracelet/x/ansi"

	"github.com/rigdeck/rigdeck/core/identity"
	"github.com/rigdeck/rigdeck/core/session/view"
	"github.com/rigdeck/rigdeck/persist"
)

const team = `
primers: [planner]
limits: {quota: 2}
loops:
  planner: {delegates: [worker], delegation: managed, authority: {exec: deny}}
  worker:
    tools: [read_file, write_file, shell]
    modes: {review: {tools: [read_file]}}
`

const story = `
name: Two workers
rig:
  primers: [planner]
  limits: {quota: 2}
  loops:
    planner: {delegates: [worker], delegation: managed}
    worker: {}
script:
  planner:
    - {calls: [{start: {agent: worker, message: part}, times: 2}], after: 1s}
    - {calls: [{start: {agent: worker, message: one too many}}], after: 1s}
    - {say: All done., after: 1s}
  worker: [{say: Did it., after: 2s}]
steps:
  - submit: go
    expect: {text: All done.}
  - check: {refusals: {SessionLoopQuotaExceeded: 1}}
`

// user is someone at a workbench.
type user struct {
	*Headless
	t      testing.TB
	store  persist.Store
	folder string
}

// sit opens the workbench on a file with that text, unless config names a session.
func sit(t testing.TB, text string, config Config) *user {
	t.Helper()
	u := &user{t: t, store: config.Store, folder: t.TempDir()}
	if u.store == nil {
		u.store = persist.Memory()
	}
	if config.Store = u.store; text != "" {
		config.File = u.write("file.yaml", text)
	}
	env := Environment{Examples: fstest.MapFS{"demo.yaml": {Data: []byte(story)}}, Folder: u.folder, Now: time.Now}
	u.Headless = NewHeadless(t.Context(), config, env, 100, 30)
	t.Cleanup(func() { _ = u.Close() }) // the tests that care about its error call it first
	return u
}

func (u *user) write(name, text string) string {
	u.t.Helper()
	path := filepath.Join(u.folder, name)
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		u.t.Fatal(err)
	}
	return path
}

// screen returns the screen's text, with each run of spaces as one.
func (u *user) screen() string { return strings.Join(strings.Fields(ansi.Strip(u.View())), " ") }

func (u *user) sees(texts ...string) {
	u.t.Helper()
	for _, text := range texts {
		if !strings.Contains(u.screen(), text) {
			u.t.Fatalf("%q is not on the screen:\n%s", text, ansi.Strip(u.View()))
		}
	}
}

func (u *user) seesNo(text string) {
	u.t.Helper()
	if strings.Contains(u.screen(), text) {
		u.t.Fatalf("%q is on the screen:\n%s", text, ansi.Strip(u.View()))
	}
}

func (u *user) session() identity.SessionID { return u.model.sessionView.host.ID }

// saved returns a session as the store has it.
func (u *user) saved(id identity.SessionID) *view.State {
	u.t.Helper()
	state, err := view.Load(u.t.Context(), u.store, id, nil)
	if err != nil {
		u.t.Fatal(err)
	}
	return state
}

func (u *user) hasSessions(want int) {
	u.t.Helper()
	if all, err := u.store.List(u.t.Context()); err != nil || len(all) != want {
		u.t.Fatalf("the store has %d sessions, wanted %d (error %v)", len(all), want, err)
	}
}
