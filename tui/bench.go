package tui

import (
	"strings"

	"github.com/charmbracelet/bubbles/key"
	tea "github.com/charmbracelet/bubbletea"

	"github.com/rigdeck/rigdeck/core/identity"
	"github.com/rigdeck/rigdeck/core/session/journal"
	"github.com/rigdeck/rigdeck/core/session/view"
	"github.com/rigdeck/rigdeck/tui/internal/dialog"
	"github.com/rigdeck/rigdeck/tui/internal/host"
	"github.com/rigdeck/rigdeck/tui/internal/ink"
	"github.com/rigdeck/rigdeck/tui/internal/keys"
	"github.com/rigdeck/rigdeck/tui/internal/pane"
	"github.com/rigdeck/rigdeck/tui/internal/tape"
)

// bench is one session on screen.
type bench struct {
	host   *host.Host
	tape   tape.Tape
	status host.Status
	drafts map[identity.LoopID]host.Draft
	// source is nil unless the session was started from a file on disk.
	source *source

	// seeking says that the next trouble is to be pointed out.
	seeking bool

	selected identity.LoopID
	panes    panes
	page     page
	focus    pane.Pane
	zoomed   bool
	// slots are where the panes were last drawn.
	slots []slot
	// order is the panes that the focus goes round.
	order   []pane.Pane
	filters map[pane.Pane]string
	typing  *dialog.Input // a filter, while it is being typed
}

func newBench(h *host.Host) (*bench, error) {
	b := &bench{host: h, panes: newPanes(), filters: map[pane.Pane]string{}}
	b.turnTo(overviewPage)
	news := h.Take()
	b.status = news.Status
	if b.tape.Append(news.Events); b.tape.State() == nil {
		return nil, b.tape.Damage()
	}
	return b, nil
}

// hear takes the host's news, and returns what in it calls for a remark.
func (b *bench) hear() ink.Line {
	news, before := b.host.Take(), b.tape.Last()
	b.status, b.drafts = news.Status, news.Drafts
	b.tape.Append(news.Events)
	if news.Objection != nil {
		return ink.Bad.Of("✗ " + news.Objection.Error())
	}
	if verdict := b.tape.State().Verdict; verdict != nil && verdict.TakenOver && verdict.Seq > before {
		return ink.Plain.Of("Taken over by hand: no further step of the scenario will be played.")
	}
	return b.pointOutTrouble(news.Events)
}

func (b *bench) seek(to journal.Seq) {
	// The virtual clock would otherwise run on unseen.
	if b.tape.Seek(to); b.tape.Rewound() && !b.status.Live && !b.status.Paused && !b.status.Settled {
		b.host.Pause()
	}
}

func (b *bench) scene() pane.Scene {
	state := b.tape.State()
	scene := pane.Scene{
		State: state, Tape: &b.tape, Now: state.Now, Selected: nearest(state, b.selected),
		Scenario: b.host.Scenario, ByHand: b.status.ByHand,
	}
	if !b.tape.Rewound() {
		scene.Now, scene.Drafts, scene.Stalled = max(state.Now, b.status.Now), b.drafts, b.status.Settled
		if watched := b.status.Watched; !watched.IsZero() && !state.Epoch.IsZero() && !state.Idle() {
			scene.Now = max(state.Now, watched.Sub(state.Epoch))
		}
	}
	return scene
}

// nearest returns a loop or, at a time before it began, its nearest ancestor.
func nearest(state *view.State, id identity.LoopID) *view.Loop {
	for state.Loop(id) == nil {
		slash := strings.LastIndexByte(string(id), '/')
		if slash < 0 {
			return state.Primers()[0]
		}
		id = id[:slash]
	}
	return state.Loop(id)
}

// tell gives a pane a message, and does what it asks.
func (b *bench) tell(p pane.Pane, msg tea.Msg) {
	intent := p.Update(b.scene(), msg)
	if own := b.panes.pageOf(p); intent.Open && own != b.page {
		b.turnTo(own)
		return
	}
	if b.tape.State().Loop(intent.Select) != nil {
		b.selected = intent.Select
	}
	if intent.Seek != 0 {
		// Before a refusal, its own page may have nothing to show.
		if b.seek(intent.Seek); p == b.panes.refusals {
			b.turnTo(overviewPage)
		}
	} else if intent.Open {
		b.turnTo(loopPage)
	}
}

// toPane gives the focused pane a key, and reports whether it had a use for it.
func (b *bench) toPane(msg tea.KeyMsg) bool {
	// What follows "/" is always a search, and never a run of commands.
	if key.Matches(msg, keys.Filter) && !key.Matches(msg, b.focus.Keys(b.scene())...) {
		b.turnTo(overviewPage)
	}
	switch rows := keys.Motion(msg, b.slotOf(b.focus).inner().Height-1); {
	case rows != 0:
		b.tell(b.focus, pane.Move(rows))
	case !key.Matches(msg, b.focus.Keys(b.scene())...):
		return false
	case key.Matches(msg, keys.Filter):
		b.typing = new(dialog.NewInput())
		b.typing.Set(b.filters[b.focus])
	default:
		b.tell(b.focus, msg)
	}
	return true
}

func (b *bench) toFilter(msg tea.KeyMsg) {
	switch {
	case key.Matches(msg, keys.Submit):
		b.typing = nil
	case key.Matches(msg, keys.Cancel):
		b.typing = nil
		b.filter("")
	case key.Matches(msg, keys.NextChoice):
		b.tell(b.focus, pane.Move(+1))
	case key.Matches(msg, keys.PrevChoice):
		b.tell(b.focus, pane.Move(-1))
	default:
		b.typing.Update(msg)
		b.filter(b.typing.Value())
	}
}

func (b *bench) filter(query string) {
	b.filters[b.focus] = query
	b.tell(b.focus, pane.Filter(query))
}

// back undoes the last of the ways in which the view has been narrowed.
func (b *bench) back() {
	switch {
	case b.filters[b.focus] != "":
		b.filter("")
	case b.zoomed:
		b.zoomed = false
	case b.page != overviewPage:
		b.turnTo(overviewPage)
	default:
		b.toPresent()
	}
}

func (b *bench) point(msg tea.MouseMsg) {
	if to, onTab := tabAt(msg.X); keys.Clicked(msg) && msg.Y == tabsRow && onTab {
		b.turnTo(to)
		return
	}
	for _, s := range b.slots {
		if !s.holds(msg.X, msg.Y) || s.pane == b.panes.meters {
			continue
		}
		if rows := keys.Motion(msg, 0); rows != 0 {
			b.tell(s.pane, pane.Move(rows))
		} else if keys.Clicked(msg) {
			b.focus, b.typing = s.pane, nil
			b.tell(s.pane, pane.Click(msg.Y-s.y-1))
		}
	}
}
