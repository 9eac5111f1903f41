package machine

import (
	"errors"
	"slices"

	"github.com/rigdeck/rigdeck/core/loop"
	"github.com/rigdeck/rigdeck/core/session/journal"
)

// The calls of a reply are all decided at once, but each begins only when the writes
// before it have ended. Until then it is held: its tool does not run, no approver is
// asked about it, and the child that it addresses does not take its message up.

// Ordered reports whether the calls written after this one wait for it.
func (c *Call) Ordered() bool {
	return c.Capability() == loop.CapabilityWrite || slices.Contains(c.Loop.Spec().Ordered, c.Name)
}

// Held reports whether the call still waits for a write before it.
func (c *Call) Held() bool { return c.held }

// HeldBack reports whether the loop could take up a message but for its parent's write.
func (l *Loop) HeldBack() bool {
	return l.Stage == NoTurn && l.Current == nil && len(l.queue) > 0 && l.queue[0].held
}

// release lets l's held calls go on, up to and including the next write among them.
func (m *Machine) release(l *Loop) {
	for len(l.held) > 0 && l.writing == 0 {
		call := l.held[0]
		released := call.releaseAt(m.state)
		if m.emit(&released); call.unfinished() {
			m.begin(call.Job())
		} else if released.Message != 0 {
			m.stir(call.sent.To)
		}
	}
}

// releaseAt returns the event that releases the call in that state.
func (c *Call) releaseAt(s *State) journal.CallReleased {
	released := journal.CallReleased{Loop: c.Loop.ID}
	if c.Outcome == journal.ToolRunning {
		released.Tool, released.Waited = c.Tool, s.Now-c.Since
	} else if c.sent != nil && c.sent.Pending() {
		released.Message, released.Waited = c.sent.ID, s.Now-c.Since
	}
	return released
}

func (s *State) callHeld(l *Loop, _ *journal.CallHeld) error {
	call := l.nextCall()
	if call == nil || call.held {
		return errors.New("it has no call to hold")
	}
	set(s, &call.held, true)
	set(s, &call.Since, s.Now)
	push(s, &l.held, call)
	return nil
}

func (s *State) callReleased(l *Loop, e *journal.CallReleased) error {
	if len(l.held) == 0 || *e != l.held[0].releaseAt(s) {
		return errors.New("that is not its oldest held call")
	}
	call := l.held[0]
	set(s, &l.held, l.held[1:])
	s.tally(call, -1)
	set(s, &call.held, false)
	set(s, &call.Since, s.Now)
	s.tally(call, +1)
	if call.sent != nil {
		set(s, &call.sent.held, false)
	}
	return nil
}
