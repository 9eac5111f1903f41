package record

import (
	"time"

	"github.com/rigdeck/rigdeck/core/scenario"
	"github.com/rigdeck/rigdeck/core/session/journal"
)

// form says how closely a scenario follows the journal's times.
type form struct {
	// grain is the unit that times are cut to.
	grain time.Duration
	// ordered keeps the order of inputs that fall on one instant.
	ordered bool
	// stretch allows a timeout to grow by a few grains where only that keeps the order.
	stretch bool
}

// timetable says when each input of a recording happens in its replay.
type timetable struct {
	form
	// at has one more moment than the recording: its end.
	at []time.Duration
	// rank and ties give each input's Timing.Order.
	rank []int
	ties []*tie
	// lengths holds the timers whose length in the replay is not their own.
	lengths   map[*timer]time.Duration
	stretched bool
}

// tie is a run of jobs that end at one instant. The replay takes them by rank,
// and within a rank in the order in which they began.
type tie struct {
	rank    int
	lastJob journal.Seq
	// timerRank is the rank of its timers, whose order is always zero.
	timerRank int
	hasTimer  bool
}

func (r *recording) schedule(f form) *timetable {
	n := len(r.inputs)
	t := &timetable{form: f, at: make([]time.Duration, n+1), rank: make([]int, n), ties: make([]*tie, n), lengths: map[*timer]time.Duration{}}
	lastAction := 0
	for i := 1; i < n; i++ {
		in := &r.inputs[i]
		t.at[i] = max(t.earliest(in), t.at[i-1])
		if in.action != nil {
			lastAction = i
			t.passWhileDown(i, in.action.overdue)
		} else if f.ordered && in.ends != nil {
			t.order(i, in, lastAction)
		}
		if in.fires != nil {
			t.setDue(in.fires, t.at[i])
		}
	}
	t.at[n] = t.at[n-1]
	for _, idle := range r.timers {
		// A timer that did not fire must outlast all that happened while it was set.
		if last := r.until(idle); !idle.fired && last > idle.began && idle.length <= t.at[last]-t.at[idle.began] {
			t.setDue(idle, t.at[last]+f.grain)
		}
	}
	return t
}

// until returns the moment at which a timer ended, or else the recording's end.
func (r *recording) until(t *timer) int {
	if t.ended == 0 {
		return len(r.inputs)
	}
	return t.ended
}

func (t *timetable) earliest(in *input) time.Duration {
	switch fires := in.fires; {
	case fires == nil:
		return in.at.Truncate(t.grain)
	case fires.grace: // it may have been cut short
		return max(in.at.Truncate(t.grain), t.at[fires.began]+t.grain)
	default:
		return t.at[fires.began] + fires.length
	}
}

// passWhileDown makes timeouts run out between a crash and its restore.
func (t *timetable) passWhileDown(restore int, overdue []*timer) {
	for _, timeout := range overdue {
		due := max(t.at[timeout.began]+timeout.length, t.at[restore-1]+t.grain)
		t.setDue(timeout, due)
		t.at[restore] = max(t.at[restore], due)
	}
}

// order makes the end of a job come after the input before it: by its rank if
// that can be done, and else by a later instant.
func (t *timetable) order(i int, in *input, lastAction int) {
	current := t.ties[i-1]
	if current == nil || t.at[i] > t.at[i-1] {
		current = new(tie)
	}
	if in.ends.id < current.lastJob {
		current.rank++
	}
	// A step waits for all that is due at its instant.
	beforeStep := t.at[i] == t.at[lastAction] && in.ends.began < lastAction
	if beforeStep || in.fires != nil && current.hasTimer && current.timerRank != current.rank {
		t.at[i] += t.grain
		current = new(tie)
	}
	if in.fires != nil {
		current.hasTimer, current.timerRank = true, current.rank
	}
	current.lastJob, t.ties[i], t.rank[i] = in.ends.id, current, current.rank
}

func (t *timetable) setDue(which *timer, due time.Duration) {
	if length := due - t.at[which.began]; length != which.length {
		t.lengths[which], t.stretched = length, t.stretched || !which.grace
	}
}

func (t *timetable) length(which *timer) time.Duration {
	if length, set := t.lengths[which]; set {
		return length
	}
	return which.length
}

// timing returns how a model or tool call goes in the script.
func (t *timetable) timing(j job) scenario.Timing {
	if j.ended == 0 {
		return scenario.Timing{Hang: j.id != 0}
	}
	timing := scenario.Timing{After: scenario.Range{Low: t.at[j.ended] - t.at[j.began]}}
	if tied := t.ties[j.ended]; tied != nil {
		timing.Order = t.rank[j.ended] - tied.timerRank
	}
	// A call that is slow enough is lost without being told to be.
	if timing.After.Low <= t.at[j.began]-t.at[j.first] {
		timing.Lost = j.lost
	}
	return timing
}
