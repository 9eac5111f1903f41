package machine

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/rigdeck/rigdeck/core/session/journal"
	"github.com/rigdeck/rigdeck/core/session/view"
)

// JobKind says what a Job asks of the world.
type JobKind uint8

// The kinds of job, with the inputs that finish them.
const (
	ModelJob    JobKind = iota + 1 // Replied or ModelFailed
	ToolJob                        // ToolReturned
	ApprovalJob                    // Approve or Deny
	DeadlineJob                    // Expire
	GraceJob                       // Expire
)

// Job is work that the machine cannot do itself. A result for a job that is no
// longer open is ignored, so the world need not race to cancel one.
type Job struct {
	// ID is the position of the event that began the job, and Since its time.
	ID    journal.Seq
	Since time.Duration
	Kind  JobKind
	// Due is when a deadline or the grace period runs out.
	Due     time.Duration
	Loop    *view.Loop
	Call    *view.Call
	Message *view.Message
}

// ModelCallOf returns the loop's model call. It is open while Stage is CallingModel.
func ModelCallOf(l *view.Loop) Job {
	return Job{ID: l.StageSeq, Since: l.StageAt, Kind: ModelJob, Loop: l}
}

// JobOf returns the call's run or, while it is asking, its approval.
func JobOf(c *view.Call) Job {
	kind := ToolJob
	if c.Outcome == journal.ToolAsking {
		kind = ApprovalJob
	}
	return Job{ID: c.Seq, Since: c.Since, Kind: kind, Loop: c.Loop, Call: c}
}

func deadlineOf(m *view.Message) Job {
	return Job{ID: m.Seq, Since: m.SentAt, Kind: DeadlineJob, Due: After(m.SentAt, m.Timeout), Loop: m.To, Message: m}
}

// GraceOf returns the grace period. It is open while the session is closing.
func GraceOf(s *view.State) Job {
	return Job{ID: s.Shutdown.Seq, Since: s.Shutdown.Began, Kind: GraceJob, Due: After(s.Shutdown.Began, s.Shutdown.Grace)}
}

// Forever is a time that no clock reaches.
const Forever time.Duration = math.MaxInt64

// After returns start + delay, stopping short of Forever rather than overflow.
func After(start, delay time.Duration) time.Duration {
	return start + min(delay, Forever-1-start)
}

// IsOpen reports whether the machine still wants the job done.
func (m *Machine) IsOpen(job Job) bool {
	if m.state.Phase == view.Closed {
		return false
	}
	switch s := m.state; job.Kind {
	case ModelJob:
		return job.Loop.Stage == view.CallingModel && job.Loop.StageSeq == job.ID
	case ToolJob, ApprovalJob:
		return job.Call.Unfinished() && job.Call.Seq == job.ID
	case DeadlineJob:
		return job.Message.Pending()
	case GraceJob:
		return s.Phase == view.Closing && s.Shutdown.Seq == job.ID
	}
	return false
}

// Jobs returns every open job that has begun, oldest first. It walks the whole session.
func Jobs(s *view.State) []Job {
	var jobs []Job
	for _, l := range s.Loops {
		if l.Stage == view.CallingModel {
			jobs = append(jobs, ModelCallOf(l))
		}
		for i := range l.Calls {
			if l.Calls[i].Unfinished() && !l.Calls[i].Held {
				jobs = append(jobs, JobOf(&l.Calls[i]))
			}
		}
	}
	for _, message := range s.Messages {
		if message.Pending() && message.Timeout > 0 {
			jobs = append(jobs, deadlineOf(message))
		}
	}
	if s.Phase == view.Closing {
		jobs = append(jobs, GraceOf(s))
	}
	slices.SortFunc(jobs, func(a, b Job) int { return cmp.Compare(a.ID, b.ID) })
	return jobs
}
