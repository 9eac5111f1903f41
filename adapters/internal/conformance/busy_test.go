package conformance

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rigdeck/rigdeck/adapters/internal/remote"
	"github.com/rigdeck/rigdeck/adapters/modeltest"
	"github.com/rigdeck/rigdeck/core/loop"
)

// refuser returns a status of zero to let a request have its reply.
type refuser func(at time.Duration) (status int, header http.Header, body string)

// service answers in memory, and notes when each request came. Use it on a virtual clock.
type service struct {
	adapter adapter
	refuse  refuser

	start    time.Time
	mutex    sync.Mutex
	arrivals []time.Duration
}

func (a adapter) service(refuse refuser) *service {
	return &service{adapter: a, refuse: refuse, start: time.Now()}
}

func (s *service) RoundTrip(*http.Request) (*http.Response, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.arrivals = append(s.arrivals, time.Since(s.start))
	if status, header, body := s.refuse(time.Since(s.start)); status != 0 {
		return response(status, header, body), nil
	}
	return response(200, nil, s.adapter.render(modeltest.Reply{Text: "whole"})), nil
}

// call makes a call with a client of its own, and returns the waits that it reported.
func (s *service) call(ctx context.Context, config remote.Config) ([]string, error) {
	if config.Transport = s; config.BaseURL == "" {
		config.BaseURL = "http://models.test"
	}
	var seen screen
	_, err := must(s.adapter.open(config)).Infer(ctx, seen.watch(hello()))
	return seen.retries, err
}

// until refuses every request before end.
func until(end time.Duration, status int, header http.Header, body string) refuser {
	return func(at time.Duration) (int, http.Header, string) {
		if at < end {
			return status, header, body
		}
		return 0, nil, ""
	}
}

func TestAFanOutFinishesAtOneRequestASecond(t *testing.T) {
	eachAdapter(t, func(t *testing.T, a adapter) {
		for _, children := range []int{12, 100} {
			synctest.Test(t, func(t *testing.T) {
				var free time.Duration
				s := a.service(func(at time.Duration) (int, http.Header, string) {
					if at < free {
						return 429, nil, ""
					}
					free = at + time.Second
					return 0, nil, ""
				})
				var calls sync.WaitGroup
				for range children {
					calls.Go(func() {
						if waits, err := s.call(t.Context(), remote.Config{}); err != nil || len(waits) > 15 {
							t.Errorf("got %v after %d waits", err, len(waits))
						}
					})
				}
				calls.Wait()
				if took := time.Since(s.start); took > time.Duration(children)*3*time.Second || len(s.arrivals) > 5*children {
					t.Errorf("%d children took %s and %d requests", children, took, len(s.arrivals))
				}
			})
		}
	})
}

func TestClientsOfOneAddressShareItsCooldownAndComeBackApart(t *testing.T) {
	eachAdapter(t, func(t *testing.T, a adapter) {
		synctest.Test(t, func(t *testing.T) {
			s := a.service(until(time.Minute, 429, http.Header{"Retry-After": {"60"}}, ""))
			var calls sync.WaitGroup
			for range 8 {
				calls.Go(func() {
					if waits, err := s.call(t.Context(), remote.Config{}); err != nil || len(waits) != 1 || !strings.Contains(waits[0], "HTTP 429") {
						t.Errorf("got %v after %q", err, waits)
					}
				})
				synctest.Wait()
			}
			other := a.service(until(0, 0, nil, ""))
			if waits, err := other.call(t.Context(), remote.Config{BaseURL: "http://other.test"}); err != nil || len(waits) > 0 {
				t.Errorf("another address: got %v after %q", err, waits)
			}
			calls.Wait()
			if at := s.arrivals; len(at) != 9 || at[1] != time.Minute || at[8] > 64*time.Second || len(slices.Compact(slices.Clone(at))) != 9 {
				t.Errorf("requests came at %v", at)
			}
		})
	})
}

func TestAHeldCallKeepsItsOwnLimits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := adapters[0].service(until(time.Minute, 429, http.Header{"Retry-After": {"60"}}, ""))
		var calls sync.WaitGroup
		defer calls.Wait()
		for range 2 {
			calls.Go(func() { must(s.call(t.Context(), remote.Config{})) })
			synctest.Wait()
		}
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if _, err := s.call(ctx, remote.Config{}); !errors.Is(err, context.DeadlineExceeded) || time.Since(s.start) != time.Second {
			t.Errorf("cancelled at %s with %v", time.Since(s.start), err)
		}
		_, err := s.call(t.Context(), remote.Config{RetryFor: time.Second})
		if refusal, ok := errors.AsType[*loop.ServiceError](err); !ok || refusal.Status != 429 || time.Since(s.start) != 2*time.Second {
			t.Errorf("gave up at %s with %v", time.Since(s.start), err)
		}
		if waits, err := s.call(t.Context(), remote.Config{Retries: -1}); err == nil || len(waits) > 0 || time.Since(s.start) != 2*time.Second {
			t.Errorf("with no retries: got %v after %q", err, waits)
		}
	})
}

func TestRateLimitsAndOverloadAreWaitedOutForRetryFor(t *testing.T) {
	eachAdapter(t, func(t *testing.T, a adapter) {
		for body, status := range map[string]int{
			`{"error":{"code":"rate_limit_exceeded","message":"Reduce the length of the messages, or wait."}}`:     429,
			`{"error":{"message":"You exceeded your current quota, please check your plan and billing details."}}`: 429,
			"Loading model": 503,
			"":              529,
			`data: {"type":"error","error":{"type":"overloaded_error"}}`:                           200,
			`data: {"error":{"code":429,"message":"upstream"}}`:                                    200,
			`data: {"type":"response.failed","response":{"error":{"code":"rate_limit_exceeded"}}}`: 200,
			`data: {"error":"The model is overloaded"}`:                                            200,
		} {
			synctest.Test(t, func(t *testing.T) {
				if _, err := a.service(until(599*time.Second, status, nil, body)).call(t.Context(), remote.Config{Retries: 1}); err != nil {
					t.Errorf("%s: %v", body, err)
				}
				s := a.service(until(day, status, nil, body))
				waits, err := s.call(t.Context(), remote.Config{RetryFor: 3 * time.Minute})
				if wantError(t, err, "still busy after 3m0s"); time.Since(s.start) != 3*time.Minute || len(waits) != len(s.arrivals)-1 || len(waits) > 15 {
					t.Errorf("%s: gave up after %s and %d waits", body, time.Since(s.start), len(waits))
				}
			})
		}
	})
}

func TestTheDelayThatAServiceAsksForIsKept(t *testing.T) {
	eachAdapter(t, func(t *testing.T, a adapter) {
		for _, c := range []struct {
			header http.Header
			body   string
			want   time.Duration
		}{
			{header: http.Header{"Retry-After": {"1.5"}}, want: 1500 * time.Millisecond},
			{header: http.Header{"Retry-After": {"300"}}, want: 5 * time.Minute},
			{header: http.Header{"Retry-After": {"Sat, 01 Jan 2000 00:00:20 GMT"}}, want: 20 * time.Second}, // a virtual clock starts at midnight
			{header: http.Header{"Retry-After": {"3"}, "Retry-After-Ms": {"2250"}}, want: 2250 * time.Millisecond},
			{body: `[{"error":{"code":429,"details":[{"violations":[{"quotaId":"RequestsPerMinute"}]},{"retryDelay":"11s"}]}}]`, want: 11 * time.Second},
			{body: `{"error":{"message":"Please try again in 1m2.5s. Thanks."}}`, want: 62500 * time.Millisecond},
		} {
			synctest.Test(t, func(t *testing.T) {
				s := a.service(until(1, 429, c.header, c.body))
				if _, err := s.call(t.Context(), remote.Config{}); err != nil || time.Since(s.start) != c.want {
					t.Errorf("%v %s: got %v after %s", c.header, c.body, err, time.Since(s.start))
				}
			})
		}
	})
}

func TestHeadersCanForbidOrAskForARetry(t *testing.T) {
	eachAdapter(t, func(t *testing.T, a adapter) {
		for _, c := range []struct {
			status, requests int
			name, value      string
		}{
			{429, 1, "X-Should-Retry", "false"}, {500, 1, "X-Should-Retry", "false"}, {409, 5, "X-Should-Retry", "true"},
			{429, 1, "Retry-After", "601"}, {503, 1, "Retry-After", "1e99"},
		} {
			synctest.Test(t, func(t *testing.T) {
				s := a.service(until(day, c.status, http.Header{c.name: {c.value}}, ""))
				if _, err := s.call(t.Context(), remote.Config{}); err == nil || len(s.arrivals) != c.requests {
					t.Errorf("%+v: got %v after %d requests", c, err, len(s.arrivals))
				}
			})
		}
	})
}
