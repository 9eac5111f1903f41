package remote

import (
	"context"
	"fmt"
	"io"
	"time"
)

const (
	// A model may load, read the prompt and think before its first output, so
	// that silence may last longer than later ones.
	startFactor = 2
	// Keep-alives excuse a lack of output for longer still, but not for ever.
	keepAliveFactor = 6
	// usageGrace is the wait for the usage that follows a complete reply, and
	// closeGrace that for the body's end, which frees the connection for reuse.
	usageGrace, closeGrace = 5 * time.Second, 100 * time.Millisecond
)

// watchdog cancels an attempt that has gone quiet. Only the attempt's own
// goroutine uses it.
type watchdog struct {
	stall   time.Duration
	timer   *time.Timer
	silence time.Duration // how long no byte may come
	limit   time.Time     // when bytes without output stop helping
}

func watch(ctx context.Context, stall time.Duration) (context.Context, *watchdog, func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	start := time.Now()
	w := &watchdog{stall: stall, silence: startFactor * stall, limit: start.Add(keepAliveFactor * stall)}
	w.timer = time.AfterFunc(w.silence, func() {
		cancel(Transient(fmt.Sprintf("the reply stalled, and was given up after %s", time.Since(start).Round(time.Second))))
	})
	return ctx, w, func() {
		w.timer.Stop()
		cancel(nil)
	}
}

// saw sets how long the wait after such a step may be.
func (w *watchdog) saw(step Step) {
	allowed := keepAliveFactor * w.stall
	switch step {
	case Idle:
		return
	case Finished:
		allowed = usageGrace
	case Ended:
		allowed = closeGrace
	}
	w.silence, w.limit = w.stall, time.Now().Add(allowed)
}

// watchedReader gives each read of a body its time limit.
type watchedReader struct {
	body io.Reader
	*watchdog
}

func (r watchedReader) Read(buffer []byte) (int, error) {
	r.timer.Reset(min(r.silence, time.Until(r.limit)))
	defer r.timer.Stop()
	return r.body.Read(buffer)
}
