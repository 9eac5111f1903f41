package remote

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"net/http"
	"strconv"
	"time"

	"github.com/rigdeck/rigdeck/core/loop"
)

// maxWait bounds the pause between attempts, whatever a service asks for.
const maxWait = time.Minute

// Call is an adapter's part in a model call. Each attempt uses both functions.
type Call struct {
	Send     func(ctx context.Context, response **http.Response) error
	Assemble func() Assembler
}

// Infer makes attempts until one gives a reply or it is time to give up. The
// usage that it returns, beside an error too, is that of all attempts.
func (e *Endpoint) Infer(ctx context.Context, request *loop.Request, call Call) (loop.Reply, error) {
	var spent loop.Usage
	for attempt := 1; ; attempt++ {
		assembler := call.Assemble()
		reply, err := e.attempt(ctx, call, assembler)
		spent = spent.Plus(assembler.Usage())
		if err == nil {
			reply.Usage = spent
			return reply, nil
		}
		if err := e.awaitRetry(ctx, request, attempt, err); err != nil {
			return loop.Reply{Usage: spent}, err
		}
	}
}

// awaitRetry returns nil when the next attempt is due, or else the call's error.
func (e *Endpoint) awaitRetry(ctx context.Context, request *loop.Request, attempt int, failure error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	reason := e.describe(failure)
	transient, isTransient := errors.AsType[*transientError](failure)
	if !isTransient || attempt > e.config.Retries {
		if attempt > 1 {
			reason += fmt.Sprintf(" (after %d attempts)", attempt)
		}
		// The failure is not wrapped: its own text may hold the key.
		return fmt.Errorf("%s at %s: %s", request.Model.Name, e.BaseURL(), reason)
	}
	wait := max(transient.wait, backoff(e.config.RetryDelay, attempt))
	request.Report(loop.Progress{
		Retry: fmt.Sprintf("retry %d of %d in %s: %s", attempt, e.config.Retries, wait.Round(100*time.Millisecond), reason),
	})
	select {
	case <-time.After(wait):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// backoff doubles with each attempt, less up to a quarter, so that children that
// failed together do not come back together.
func backoff(first time.Duration, attempt int) time.Duration {
	return time.Duration(min(math.Ldexp(float64(first), attempt-1), float64(maxWait)) * (1 - rand.Float64()/4))
}

func retryAfter(header http.Header) time.Duration {
	value := header.Get("Retry-After")
	seconds, _ := strconv.ParseFloat(value, 64) // zero unless it is a number
	if date, err := http.ParseTime(value); err == nil {
		seconds = time.Until(date).Seconds()
	}
	if seconds > 0 {
		return time.Duration(min(seconds, maxWait.Seconds()) * float64(time.Second))
	}
	return 0
}
