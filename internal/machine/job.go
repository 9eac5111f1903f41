package machine

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/rigdeck/rigdeck/core/session/journal"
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
	Loop    *Loop
	Call    *Call
	Message *Message
}

// ModelJob returns the loop's model call. It is open while Stage is CallingModel.
func (l *Loop) ModelJob() Job { return Job{ID: l.ticket, Since: l.since, Kind: ModelJob, Loop: l} }

// Job returns the call's run or, while it is asking, its approval.
func (c *Call) Job() Job {
	kind := ToolJob
	if c.Outcome == journal.ToolAsking {
		kind = ApprovalJob
	}
	return Job{ID: c.job, Since: c.Since, Kind: kind, Loop: c.Loop, Call: c}
}

func (m *Message) deadline() Job {
	return Job{ID: m.seq, Since: m.SentAt, Kind: DeadlineJob, Due: After(m.SentAt, m.Timeout), Loop: m.To, Message: m}
}

// Grace returns the grace period. It is open while the session is closing.
func (s *State) Grace() Job { return s.grace }

// Forever is a time that no clock reaches.
const Forever time.Duration = math.MaxInt64

// After returns start + delay, stopping short of Forever rather than overflow.
func After(start, delay time.Duration) time.Duration {
	return start + min(delay, Forever-1-start)
}

// IsOpen reports whether the machine still wants the job done.
func (s *State) IsOpen(job Job) bool {
	switch job.Kind {
	case ModelJob:
		return job.Loop.Stage == CallingModel && job.Loop.ticket == job.ID
	case ToolJob, ApprovalJob:
		return job.Call.unfinished() && job.Call.job == job.ID
	case DeadlineJob:
		return job.Message.Pending()
	case GraceJob:
		return s.Phase == Closing && s.grace.ID == job.ID
	}
	return false
}

// Jobs returns every open job that has begun, oldest first. It walks the whole session.
func (s *State) Jobs() []Job {
	var jobs []Job
	for _, l := range s.Loops {
		if l.Stage == CallingModel {
			jobs = append(jobs, l.ModelJob())
		}
		for i := range l.Calls {
			if l.Calls[i].unfinished() && !l.Calls[i].held {
				jobs = append(jobs, l.Calls[i].Job())
			}
		}
	}
	for _, message := range s.Messages {
		if message.Pending() && message.Timeout > 0 {
			jobs = append(jobs, message.deadline())
		}
	}
	if s.Phase == Closing {
		jobs = append(jobs, s.grace)
	}
	slices.SortFunc(jobs, func(a, b Job) int { return cmp.Compare(a.ID, b.ID) })
	return jobs
}
