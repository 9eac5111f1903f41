package view

import (
	"errors"
	"slices"
	"strings"

	"github.com/rigdeck/rigdeck/core/loop"
	"github.com/rigdeck/rigdeck/core/session/journal"
)

// remember adds a message to a loop's history.
func (s *State) remember(l *Loop, message loop.Message) {
	push(s, &l.Transcript, message)
	set(s, &l.HistoryBytes, l.HistoryBytes+message.Bytes())
}

func (s *State) note(l *Loop, text string) {
	if text != "" {
		s.remember(l, loop.Message{Role: loop.RoleUser, Text: text, Note: true})
	}
}

// keepSaid notes text that a child wrote on the way to its answer.
func (s *State) keepSaid(l *Loop, text string) {
	if l.Parent != nil && l.Current != nil && strings.TrimSpace(text) != "" {
		push(s, &l.Said, text)
	}
}

// spendOnCall notes what a model call has used before its end.
func (s *State) spendOnCall(l *Loop, usage loop.Usage) error {
	if l.Stage != CallingModel || !inRange(usage) {
		return errNoModelCall
	}
	set(s, &l.Uncharged, l.Uncharged.Plus(usage))
	s.spend(l, usage, loop.Usage{})
	return nil
}

func (s *State) modelRetried(l *Loop, e *journal.ModelRetried) error {
	return s.spendOnCall(l, e.Usage)
}

func (s *State) historyShortened(l *Loop, e *journal.HistoryShortened) error {
	if err := s.spendOnCall(l, e.Usage); err != nil {
		return err
	}
	shortened, fits := Shorten(l.Transcript, e)
	if !fits {
		return errors.New("its history has no such messages")
	}
	set(s, &l.Transcript, nil)
	set(s, &l.HistoryBytes, 0)
	for _, message := range shortened {
		s.remember(l, message)
	}
	return nil
}

// Shorten returns a history as an event leaves it, and whether the event fits it.
func Shorten(history []loop.Message, e *journal.HistoryShortened) ([]loop.Message, bool) {
	history = slices.Clone(history)
	for _, edit := range e.Edits {
		if edit.At < 0 || edit.At >= len(history) {
			return nil, false
		}
		history[edit.At].Text = edit.Text
	}
	if e.Summarized == 0 {
		return history, true
	}
	if e.Summarized < 0 || e.Summarized > len(history) || e.Summarized < len(history) && history[e.Summarized].Role == loop.RoleTool {
		return nil, false
	}
	var start []loop.Message
	for _, kept := range e.Kept {
		if kept.At < 0 || kept.At >= e.Summarized || history[kept.At].Role != loop.RoleUser {
			return nil, false
		}
		start = append(start, history[kept.At])
	}
	return slices.Concat(start, []loop.Message{{Role: loop.RoleUser, Text: e.Summary, Note: true}}, history[e.Summarized:]), true
}
