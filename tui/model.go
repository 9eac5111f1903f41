package tui

import (
	"context"
	"io/fs"
	"slices"
	"time"

	"github.com/charmbracelet/bubbles/key"
	tea "github.com/charmbracelet/bubbletea"

	"github.com/rigdeck/rigdeck/tui/internal/dialog"
	"github.com/rigdeck/rigdeck/tui/internal/host"
	"github.com/rigdeck/rigdeck/tui/internal/ink"
	"github.com/rigdeck/rigdeck/tui/internal/keys"
)

// Surroundings is what the workbench takes from the process that it runs in.
type Surroundings struct {
	// Examples holds the scenarios that home offers.
	Examples fs.FS
	// Folder is where nearby files are looked for, and tests are saved.
	Folder string
	Now    func() time.Time
}

// model is the whole screen: home or a session, and the dialogs in front of it.
type model struct {
	config Config
	around Surroundings
	crew   crew
	// tasks ends when the user quits.
	tasks     context.Context
	stopTasks context.CancelFunc
	// ring asks for a newsMsg, and send delivers any. Both are for other goroutines.
	ring func()
	send func(tea.Msg)

	size       ink.Size
	colourless bool
	home       *dialog.Picker // nil unless home is showing
	bench      *bench         // nil until a session has opened
	dialogs    []dialog.Dialog
	// dialogTop is the row of the front dialog's, or else home's, first line.
	dialogTop int
	// drawn is the dialog that was in front in the last frame, and drawnAt when it
	// came there. It takes no answer until readingTime has passed.
	drawn       dialog.Dialog
	drawnAt     time.Time
	readingTime time.Duration
	// remark stays until the next key or a few seconds have passed, and problem until
	// it is mended or dismissed.
	remark   ink.Line
	remarked time.Time
	problem  error
	// opening is the name of what is being opened.
	opening  string
	quitting bool
	// fatal is why what the command line named did not open.
	fatal error
}

type (
	// newsMsg says that a host may have news, and pulseMsg that a moment has passed.
	newsMsg  struct{}
	pulseMsg struct{}
	quitMsg  struct{}
	// sequel is what a task has left for the screen's goroutine to do.
	sequel func() tea.Cmd
)

func newModel(ctx context.Context, config Config, around Surroundings) *model {
	m := &model{config: config, around: around, ring: func() {}}
	// A signal is a quit, which goes its own way rather than cut everything off.
	m.tasks, m.stopTasks = context.WithCancel(context.WithoutCancel(ctx))
	return m
}

// Init implements tea.Model.
func (m *model) Init() tea.Cmd {
	switch {
	case m.config.File != "":
		return m.openFile(m.config.File)
	case m.config.Resume != nil:
		return m.resume(*m.config.Resume, false)
	case m.config.Watch != "":
		return m.watch(m.config.Watch)
	}
	return m.goHome()
}

// Update implements tea.Model.
func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	var cmd tea.Cmd
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		m.size = ink.Size{Width: msg.Width, Height: msg.Height}
	case tea.KeyMsg:
		cmd = m.typed(msg)
	case tea.MouseMsg:
		cmd = m.pointed(msg)
	case newsMsg:
		cmd = m.hear()
	case pulseMsg:
		if m.around.Now().Sub(m.remarked) > remarkLife {
			m.remark = nil
		}
		cmd = m.reloadIfChanged()
	case quitMsg:
		cmd = m.quit()
	case sequel:
		cmd = msg()
	}
	return m, cmd
}

// typed takes keys one by one. Those typed faster than they are read come together.
func (m *model) typed(msg tea.KeyMsg) tea.Cmd {
	if msg.Type != tea.KeyRunes || msg.Paste || msg.Alt {
		return m.press(msg)
	}
	var cmds []tea.Cmd
	for _, r := range msg.Runes {
		cmds = append(cmds, m.press(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune{r}}))
	}
	return tea.Batch(cmds...)
}

func (m *model) press(msg tea.KeyMsg) tea.Cmd {
	m.remark = nil
	switch {
	case key.Matches(msg, keys.Abort) && m.quitting:
		m.crew.each((*host.Host).Hurry)
		return tea.Quit
	case key.Matches(msg, keys.Abort):
		return m.quit()
	case len(m.dialogs) > 0:
		return m.toDialog(msg)
	case key.Matches(msg, keys.Back) && m.problem != nil:
		m.problem = nil
	case m.home != nil:
		return m.toHome(msg)
	case m.bench != nil:
		return m.toBench(msg)
	}
	return nil
}

func (m *model) pointed(msg tea.MouseMsg) tea.Cmd {
	within := msg
	within.Y -= m.dialogTop
	switch {
	case len(m.dialogs) > 0:
		return m.toDialog(within)
	case m.home != nil:
		return m.toHome(within)
	case m.bench != nil:
		m.bench.point(msg)
	}
	return nil
}

func (m *model) show(d dialog.Dialog) tea.Cmd {
	if !m.quitting {
		m.dialogs = append(m.dialogs, d)
	}
	return nil
}

func (m *model) toDialog(msg tea.Msg) tea.Cmd {
	front := m.dialogs[len(m.dialogs)-1]
	if question, asks := front.(*dialog.Notice); asks && question.AnsweredBy(msg) {
		// Such a key was typed ahead, is held down, or was meant for what was here before.
		if now := m.around.Now(); front != m.drawn || now.Sub(m.drawnAt) < m.readingTime {
			m.drawnAt = now
			m.say(ink.Warn.Of("That key came before the question could be read, and did nothing."))
			return nil
		}
	}
	closed, cmd := front.Update(msg)
	if closed {
		m.dialogs = slices.DeleteFunc(m.dialogs, func(d dialog.Dialog) bool { return d == front })
	}
	return cmd
}

const remarkLife = 6 * time.Second

func (m *model) say(remark ink.Line) { m.remark, m.remarked = remark, m.around.Now() }

// saying returns the sequel of a task that has only a remark to make.
func (m *model) saying(remark ink.Line) sequel {
	return func() tea.Cmd {
		m.say(remark)
		return nil
	}
}

// showing returns the sequel of a task that has a dialog to show, unless the user
// has gone on to another meanwhile.
func (m *model) showing(d dialog.Dialog) sequel {
	return func() tea.Cmd {
		if len(m.dialogs) > 0 {
			return nil
		}
		return m.show(d)
	}
}

// failing returns the sequel of a task that could not be done.
func (m *model) failing(err error) sequel {
	return func() tea.Cmd {
		m.problem, m.remark = err, nil
		return nil
	}
}

func (m *model) hear() tea.Cmd {
	if m.bench == nil {
		return nil
	}
	if remark := m.bench.hear(); remark != nil {
		m.say(remark)
	}
	if m.quitting && m.bench.status.Closed {
		return tea.Quit
	}
	return nil
}

// quit closes the session. The screen stays to show a live one drain.
func (m *model) quit() tea.Cmd {
	m.stopTasks()
	m.quitting, m.dialogs, m.home = true, nil, nil
	if m.bench == nil || m.bench.status.Closed {
		return tea.Quit
	}
	m.bench.toPresent()
	m.bench.host.Close()
	return nil
}
