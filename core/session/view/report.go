package view

import (
	"cmp"

	"github.com/rigdeck/rigdeck/core/session/journal"
	"github.com/rigdeck/rigdeck/core/session/report"
)

// Report returns the state as plain data that later events do not change.
func (s *State) Report() report.Report {
	r := report.Report{
		OK:        true,
		ElapsedMS: s.Now.Milliseconds(),
		Steps:     []report.Step{},
		Loops:     records(s.Loops, (*Loop).Record),
		Messages:  records(s.Messages, (*Message).Record),
		Replies:   append([]report.Reply{}, s.Replies...),
		Tools:     records(s.Tools, (*Call).Record),
		Refusals:  map[journal.ErrorKind]int{},
	}
	for _, step := range s.Played {
		if step.Ended {
			r.Steps = append(r.Steps, report.Step{Op: step.Op, StepOutcome: step.StepOutcome})
			r.OK = r.OK && len(step.Failures) == 0
		}
	}
	if s.Verdict != nil && s.Verdict.Failure != "" {
		r.OK, r.Failure = false, s.Verdict.Failure
	}
	for kind, count := range s.refused {
		r.Refusals[kind] = *count
	}
	return r
}

func records[T, R any](items []T, record func(T) R) []R {
	all := make([]R, len(items))
	for i, item := range items {
		all[i] = record(item)
	}
	return all
}

// Record returns the loop as a report gives it.
func (l *Loop) Record() report.Loop {
	return report.Loop{
		ID: l.ID, Parent: l.Provenance.Parent, Agent: l.Agent.Name, Mode: l.Mode, Level: l.Level,
		State: l.State(), QuotaUsed: len(l.Children), Queued: l.Queued, Tokens: l.Tokens, Cost: l.Spend.Known(), Estimated: l.Spend.Estimated,
	}
}

// Record returns the message as a report gives it.
func (m *Message) Record() report.Message {
	record := report.Message{
		From: cmp.Or(string(m.Parent), report.User), To: string(m.Target), Message: m.Text,
		Delivery: m.Delivery, Response: m.Response, Text: m.Answer, Truncated: m.Truncated, Partial: m.Partial, Cause: m.Cause.Summary(),
	}
	if m.To == nil && m.Action == journal.ActionStart {
		record.To = string(m.Agent)
	}
	if m.Cause != nil && m.Cause.Detail != record.Cause {
		record.Detail = m.Cause.Detail
	}
	return record
}

// Record returns the call as a report gives it.
func (c *Call) Record() report.Tool {
	return report.Tool{Loop: c.Loop.ID, Name: c.Name, Outcome: c.Outcome, Held: c.Held && c.Unfinished()}
}

// Approval returns the call as an approver sees it. The preview is the arguments:
// only a real tool can give a better one.
func (c *Call) Approval() report.Approval {
	arguments := string(c.Object())
	return report.Approval{
		Tool: c.Tool, Loop: c.Loop.ID, Agent: c.Loop.Agent.Name, Mode: c.Loop.Mode,
		Name: c.Name, Capability: c.Capability(), Arguments: arguments, Preview: arguments,
	}
}
