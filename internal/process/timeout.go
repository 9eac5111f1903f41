package process

import (
	"context"
	"time"
)

// WithTimeout is context.WithTimeoutCause, but counts only the time in which this
// program runs. After Ctrl-Z and fg, an ordinary timer would fire at once, before
// this program could see that the work it limits had finished long ago.
func WithTimeout(parent context.Context, timeout time.Duration, cause error) (context.Context, context.CancelFunc) {
	const slice = 250 * time.Millisecond
	ctx, cancel := context.WithCancelCause(parent)
	go func() {
		for left, excused := timeout, false; left > 0; {
			step, began := min(left, slice), time.Now()
			select {
			case <-ctx.Done():
				return
			case <-time.After(step):
			}
			// A last slice that ended far too late is run again, once.
			if left -= step; left == 0 && !excused && time.Since(began) > step+slice {
				left, excused = slice, true
			}
		}
		cancel(cause)
	}()
	return ctx, func() { cancel(nil) }
}
