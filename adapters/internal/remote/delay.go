package remote

import (
	"math"
	"math/rand/v2"
	"net/http"
	"regexp"
	"strconv"
	"time"
)

const (
	// maxBackoff bounds a pause that the service did not ask for.
	maxBackoff = 30 * time.Second
	// maxAsked keeps an absurd delay from overflowing.
	maxAsked = 365 * 24 * time.Hour
)

// backoff doubles with each failure.
func backoff(first time.Duration, failures int) time.Duration {
	return jitter(time.Duration(min(math.Ldexp(float64(first), failures-1), float64(max(first, maxBackoff)))))
}

// jitter takes off up to a quarter, so that calls that failed together do not come back together.
func jitter(pause time.Duration) time.Duration {
	return time.Duration(float64(pause) * (1 - rand.Float64()/4))
}

// delayInWords is all there is to go by inside a stream, where an error has no headers.
var delayInWords = regexp.MustCompile(`(?:try again|retry) in ((?:[0-9.]+(?:ms|[hms]))+)\b`)

// delay returns how long the service asked to be left alone, or zero.
func (c complaint) delay() time.Duration {
	if asked := inUnits(c.header.Get("Retry-After-Ms"), time.Millisecond); asked > 0 {
		return asked
	}
	if asked := inUnits(c.header.Get("Retry-After"), time.Second); asked > 0 {
		return asked
	}
	var asked time.Duration
	if date, err := http.ParseTime(c.header.Get("Retry-After")); err == nil {
		asked = time.Until(date)
	} else if gemini := c.report.Get("details.#.retryDelay|0"); gemini.Exists() {
		asked, _ = time.ParseDuration(gemini.Str) // zero if it is malformed
	} else if words := delayInWords.FindStringSubmatch(c.message); words != nil {
		asked, _ = time.ParseDuration(words[1])
	}
	return min(max(asked, 0), maxAsked)
}

func inUnits(number string, unit time.Duration) time.Duration {
	if count, err := strconv.ParseFloat(number, 64); err == nil && count > 0 {
		return time.Duration(min(count*float64(unit), float64(maxAsked)))
	}
	return 0
}
