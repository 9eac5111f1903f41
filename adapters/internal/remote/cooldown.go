package remote

import (
	"context"
	"sync"
	"time"
)

// cooldown holds back all calls to an address that said it was busy, and then
// lets them go one at a time, each sooner than the last.
type cooldown struct {
	// turn is held by the waiting call that goes next. A channel serves its senders in order.
	turn chan struct{}
	// calls counts the calls under way, and is guarded by the mutex of cooldowns.
	calls int

	mutex sync.Mutex
	// cause is the latest refusal, already redacted.
	cause failure
	// pauses counts the pauses since the last reply.
	pauses int
	// pauseEnd is the end of the latest pause, and next the earliest time for another attempt.
	pauseEnd, next time.Time
	// spacing is the time between one attempt and the next.
	spacing time.Duration
}

// cooldowns has an entry for each address with a call under way. It belongs to the
// process, since each model of a rig has a client of its own.
var cooldowns = struct {
	sync.Mutex
	byAddress map[string]*cooldown
}{byAddress: map[string]*cooldown{}}

// joinCooldown returns the cooldown of an address, for use until leave is called.
func joinCooldown(address string) (c *cooldown, leave func()) {
	cooldowns.Lock()
	defer cooldowns.Unlock()
	if c = cooldowns.byAddress[address]; c == nil {
		c = &cooldown{turn: make(chan struct{}, 1)}
		cooldowns.byAddress[address] = c
	}
	c.calls++
	return c, func() {
		cooldowns.Lock()
		defer cooldowns.Unlock()
		if c.calls--; c.calls == 0 {
			delete(cooldowns.byAddress, address)
		}
	}
}

// refused starts or lengthens a pause, which ends by deadline. first is the length of a first pause.
func (c *cooldown) refused(cause failure, first time.Duration, deadline time.Time) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	now, pause := time.Now(), cause.wait
	// A refusal during a pause answers an attempt from before it, and is no sign that the pause is too short.
	if !now.Before(c.pauseEnd) {
		c.pauses++
		pause = max(pause, backoff(first, c.pauses))
	}
	if end := now.Add(min(pause, deadline.Sub(now))); end.After(c.pauseEnd) {
		c.pauseEnd, c.next = end, end
	}
	c.cause, c.spacing = cause, first
}

// answered makes the next pause a short one again.
func (c *cooldown) answered() {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.pauses = 0
}

// state returns the latest refusal, and the earliest time for another attempt.
func (c *cooldown) state() (cause failure, next time.Time) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.cause, c.next
}

// pass lets an attempt go if one is due. Only the holder of the turn may jump those that wait.
func (c *cooldown) pass(hasTurn bool) bool {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	now := time.Now()
	if now.Before(c.next) || !hasTurn && len(c.turn) > 0 {
		return false
	}
	if now.Sub(c.next) > c.spacing {
		c.spacing = 0 // calls come further apart than that by themselves
	}
	c.next, c.spacing = now.Add(jitter(c.spacing)), c.spacing*9/10
	return true
}

// await queues for an attempt. It reports false if ctx ends, or if none is due by deadline.
func (c *cooldown) await(ctx context.Context, deadline time.Time) bool {
	select {
	case c.turn <- struct{}{}:
		defer func() { <-c.turn }()
	case <-time.After(time.Until(deadline)):
		return c.pass(false)
	case <-ctx.Done():
		return false
	}
	for !c.pass(true) {
		if _, next := c.state(); next.After(deadline) || !sleep(ctx, time.Until(next)) {
			return false
		}
	}
	return true
}

// sleep reports false if ctx ends first.
func sleep(ctx context.Context, pause time.Duration) bool {
	select {
	case <-time.After(pause):
		return true
	case <-ctx.Done():
		return false
	}
}
