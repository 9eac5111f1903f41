package conformance

import (
	"errors"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/rigdeck/rigdeck/adapters/internal/remote"
	"github.com/rigdeck/rigdeck/core/loop"
)

// refusedOnce returns the error of a call that gets this answer, which must not be retried.
func (a adapter) refusedOnce(t *testing.T, status int, body string) (err error) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		s := a.service(until(day, status, nil, body))
		_, err = s.call(t.Context(), remote.Config{APIKey: "sk-a/secret+key"})
		if _, refused := errors.AsType[*loop.ServiceError](err); !refused || len(s.arrivals) != 1 {
			t.Errorf("%s: got %v after %d requests", body, err, len(s.arrivals))
		}
	})
	return err
}

func saying(message string) string { return `{"error":{"message":` + strconv.Quote(message) + `}}` }

func TestARequestThatDoesNotFitIsToldApart(t *testing.T) {
	eachAdapter(t, func(t *testing.T, a adapter) {
		for body, status := range map[string]int{
			`{"error":{"code":"context_length_exceeded"}}`:                                                       400,
			saying("This model's maximum context length is 8192 tokens."):                                        400,
			saying("Your input exceeds the context window of this model."):                                       400,
			saying("Request too large for m on tokens per min (TPM): Limit 30000, Requested 34307."):             429,
			saying("prompt is too long: 213462 tokens > 200000 maximum"):                                         400,
			saying("input length and `max_tokens` exceed context limit: 178902 + 32000 > 200000"):                400,
			saying("The input token count (1196265) exceeds the maximum number of tokens allowed (1048575)."):    400,
			saying("Please reduce the length of the messages or completion."):                                    400,
			saying("The decoder prompt (length 8357) is longer than the maximum model length of 8192."):          400,
			saying("the request exceeds the available context size, try increasing it"):                          400,
			saying("Context size has been exceeded."):                                                            500,
			saying("Input is too long for requested model."):                                                     400,
			`{"error":"However, the model is loaded with context length of only 4096 tokens"}`:                   400,
			`{"object":"error","message":"too large for model with 32768 maximum context length"}`:               400,
			`{"error":{"message":"Provider returned error","code":400,"metadata":{"raw":"prompt is too long"}}}`: 400,
		} {
			for _, err := range []error{a.refusedOnce(t, status, body), a.refusedOnce(t, 200, "data: "+body), a.refusedOnce(t, 200, body)} {
				if !errors.Is(err, loop.ErrContextFull) {
					t.Errorf("%s: got %v", body, err)
				}
			}
		}
		if err := a.refusedOnce(t, 413, "<html></html>"); !errors.Is(err, loop.ErrContextFull) {
			t.Errorf("got %v", err)
		}
	})
}

func TestWhatWaitingCannotCureFailsAtOnce(t *testing.T) {
	eachAdapter(t, func(t *testing.T, a adapter) {
		for body, status := range map[string]int{
			`{"error":{"type":"insufficient_quota","code":"insufficient_quota"}}`:                           429,
			`{"error":{"code":"project_spend_limit_exceeded"}}`:                                             429,
			`{"error":{"type":"rate_limit_error","details":{"error_code":"enforced_spend_limit_reached"}}}`: 429,
			`{"error":{"code":429,"details":[{},{"violations":[{"quotaId":"RequestsPerDayPerModel"}]}]}}`:   429,
			saying("Quota exceeded for metric: requests, limit: 0, model: m"):                               429,
			`{"error":{"type":"billing_error"}}`:                                                            402,
			`{"error":{"type":"invalid_request_error","message":"max_tokens is too large: 32000."}}`:        400,
		} {
			for _, err := range []error{a.refusedOnce(t, status, body), a.refusedOnce(t, 200, "data: "+body)} {
				if errors.Is(err, loop.ErrContextFull) {
					t.Errorf("%s: got %v", body, err)
				}
			}
		}
	})
}

func TestAServiceErrorCanBeInspectedAndHoldsNoSecret(t *testing.T) {
	const body = `{"error":{"type":"invalid_request_error","code":"bad sk-a/secret+key","message":"Not sk-a/secret+key."}}`
	eachAdapter(t, func(t *testing.T, a adapter) {
		for status, want := range map[int]int{401: 401, 200: 0} {
			err := a.refusedOnce(t, status, body)
			got, _ := errors.AsType[*loop.ServiceError](err)
			if got == nil || *got != (loop.ServiceError{Status: want, Code: "bad [secret:key]", Message: "Not [secret:key]."}) {
				t.Errorf("got %#v", got)
			}
			for ; err != nil; err = errors.Unwrap(err) {
				if strings.Contains(err.Error(), "sk-a") {
					t.Errorf("unsafe text: %v", err)
				}
			}
		}
	})
}
