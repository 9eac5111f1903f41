package conformance

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rigdeck/rigdeck/adapters/internal/remote"
	"github.com/rigdeck/rigdeck/adapters/modeltest"
	"github.com/rigdeck/rigdeck/core/loop"
)

func TestTransientFaultsAreRetriedVisiblyAndNeverAnswer(t *testing.T) {
	eachAdapter(t, func(t *testing.T, a adapter) {
		half := a.render(modeltest.Reply{Text: "half", Fault: modeltest.EndEarly})
		for reason, fault := range map[string]modeltest.Reply{
			"408":             {Status: 408},
			"429":             {Status: 429},
			"bad gateway":     {Status: 502, Raw: "<html>bad gateway</html>"},
			"529":             {Status: 529},
			"ended before":    {Text: "half", Fault: modeltest.EndEarly},
			"before the":      {Raw: "data: [DONE]\n\n"},
			"stream ended":    {Raw: `data: {"choices":[{"delta":{"role":"assistant"}}]}` + "\n\ndata: [DONE]\n\n"},
			"broke off":       {Text: "half", Fault: modeltest.Drop},
			"Overloaded":      {Text: "half", Fault: modeltest.StreamError},
			"other than JSON": {Raw: half + `data: {"choi`},
			"slot lost":       {Raw: half + "error: {\"code\":500,\"message\":\"slot lost\"}\n\ndata: [DONE]\n\n"},
			"runner died":     {Raw: half + "{\"error\":\"runner died\"}\ndata: [DONE]\n\n"},
			"named":           {Raw: half + "event: error\ndata: {\"message\":\"named\"}\n\ndata: [DONE]\n\n"},
			"busy":            {Raw: `{"error":{"code":"503","message":"busy"}}`},
		} {
			client, _ := a.serve(t, fault, modeltest.Reply{Text: "whole"})
			var seen screen
			reply, err := client.Infer(t.Context(), seen.watch(hello()))
			if err != nil || reply.Text != "whole" || seen.text != "whole" || len(seen.retries) != 1 || !strings.Contains(seen.retries[0], reason) {
				t.Errorf("%s: got %q, %v; saw %+v", reason, reply.Text, err, seen)
			}
		}
	})
}

func TestLastingFaultsFailAtOnceWithTheirReason(t *testing.T) {
	eachAdapter(t, func(t *testing.T, a adapter) {
		for reason, fault := range map[string]modeltest.Reply{
			"HTTP 400 Bad Request: too long": {Status: 400, Text: "too long"},
			"Not Found: no such model":       {Status: 404, Raw: `{"error":"no such model"}`},
			"Forbidden: region":              {Status: 403, Raw: `[{"error":{"message":"region"}}]`},
			"error: bad tool":                {Raw: `data: {"error":{"type":"invalid_request_error","message":"bad tool"}}`},
			"error: no credit":               {Raw: `data: {"error":{"code":402,"message":"no credit"}}`},
			"not a model's reply":            {Raw: `{"status":"up"}`},
			"web page":                       {Raw: "<html></html>", Header: http.Header{"Content-Type": {"text/html"}}},
		} {
			client, server := a.serve(t, fault)
			_, err := client.Infer(t.Context(), hello())
			if wantError(t, err, reason); len(server.Requests()) != 1 {
				t.Errorf("%s: %d requests", reason, len(server.Requests()))
			}
		}
	})
}

func TestFailedAttemptsStillCountTheirUsage(t *testing.T) {
	eachAdapter(t, func(t *testing.T, a adapter) {
		usage := loop.Usage{Input: 10, Output: 2, Cached: 4}
		client, _ := a.serve(t, modeltest.Reply{Raw: strings.NewReplacer(
			"[DONE]", `{"error":"late"}`, `{"type":"message_stop"}`, `{"error":"late"}`,
		).Replace(a.render(modeltest.Reply{Text: "void", Usage: usage}))})
		reply, err := client.Infer(t.Context(), hello())
		wantError(t, err, "late (after 5 attempts)")
		if reply.Text != "" || reply.Usage != (loop.Usage{Input: 50, Output: 10, Cached: 20}) {
			t.Errorf("got %+v", reply)
		}
	})
}

func TestAStalledConnectionIsGivenUp(t *testing.T) {
	eachAdapter(t, func(t *testing.T, a adapter) {
		server := modeltest.New(t, modeltest.Script(modeltest.Reply{Text: "half", Fault: modeltest.Stall}))
		client := must(a.open(remote.Config{BaseURL: server.BaseURL(a.protocol), StallTimeout: 20 * time.Millisecond, Retries: -1}))
		_, err := client.Infer(t.Context(), hello())
		wantError(t, err, "stalled")
	})
}

// timed makes a call on a virtual clock, and returns how long it took.
func (a adapter) timed(t *testing.T, retries int, limit time.Duration, answer transport) (took time.Duration, err error) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), limit)
		defer cancel()
		start := time.Now()
		_, err = must(a.open(remote.Config{BaseURL: "http://models.test", Retries: retries, Transport: answer})).Infer(ctx, hello())
		took = time.Since(start)
	})
	return took, err
}

const day = 24 * time.Hour

func TestADeadServerFailsWithinSeconds(t *testing.T) {
	eachAdapter(t, func(t *testing.T, a adapter) {
		for _, dead := range []transport{
			func(*http.Request) (*http.Response, error) { return response(500, nil, ""), nil },
			func(*http.Request) (*http.Response, error) { return nil, errors.New("refused") },
		} {
			took, err := a.timed(t, 0, day, dead)
			if wantError(t, err, "after 5 attempts"); took < 5*time.Second || took > 7500*time.Millisecond {
				t.Errorf("took %s", took)
			}
		}
	})
}

func TestAFaultsRetryAfterIsObeyedWithinABoundAndCanBeCancelled(t *testing.T) {
	broken := func(after string) transport {
		return func(*http.Request) (*http.Response, error) {
			return response(500, http.Header{"Retry-After": {after}}, ""), nil
		}
	}
	eachAdapter(t, func(t *testing.T, a adapter) {
		for after, want := range map[string]time.Duration{"7": 7 * time.Second, "1e99": time.Minute} {
			if took, _ := a.timed(t, 1, day, broken(after)); took != want {
				t.Errorf("Retry-After %s: waited %s, want %s", after, took, want)
			}
		}
		if took, err := a.timed(t, 1, time.Second, broken("30")); took != time.Second || !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("cancelled after %s with %v", took, err)
		}
	})
}

// flood is a body of comments that never ends.
type flood struct{}

var comment = strings.Repeat(":", 4095) + "\n"

func (flood) Read(buffer []byte) (int, error) { return copy(buffer, comment), nil }

func TestAResponseWithoutEndIsRefused(t *testing.T) {
	_, err := adapters[0].timed(t, 0, day, func(*http.Request) (*http.Response, error) {
		return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(flood{})}, nil
	})
	wantError(t, err, "longer than 256 MiB")
}

// trickle sends opening, and then beat every minute until the request ends.
func trickle(opening, beat string) transport {
	return func(r *http.Request) (*http.Response, error) {
		body, writer := io.Pipe()
		go func() {
			for text := opening; r.Context().Err() == nil; text = beat {
				if text != "" {
					_, _ = io.WriteString(writer, text)
				}
				select {
				case <-time.After(time.Minute):
				case <-r.Context().Done():
				}
			}
			writer.CloseWithError(r.Context().Err())
		}()
		return &http.Response{StatusCode: http.StatusOK, Body: body}, nil
	}
}

func TestPatienceDependsOnHowFarAReplyHasCome(t *testing.T) {
	eachAdapter(t, func(t *testing.T, a adapter) {
		opened := a.render(modeltest.Reply{Fault: modeltest.EndEarly})
		begun := a.render(modeltest.Reply{Text: "half", Fault: modeltest.EndEarly})
		whole := a.render(modeltest.Reply{Text: "whole"})
		mute := func(r *http.Request) (*http.Response, error) { <-r.Context().Done(); return nil, r.Context().Err() }
		for name, c := range map[string]struct {
			answer transport
			took   time.Duration
			err    string
		}{
			"no header":        {mute, 10 * time.Minute, "stalled"},
			"no output":        {trickle(opened, ""), 10 * time.Minute, "stalled"},
			"silent midway":    {trickle(begun, ""), 5 * time.Minute, "stalled"},
			"only keep-alives": {trickle(begun, ": alive\n\n"), 30 * time.Minute, "stalled"},
			"slow but steady":  {trickle(begun, begun), day, "deadline"},
			"no last event":    {trickle(whole[:strings.LastIndex(whole, "data:")], ""), 5 * time.Second, ""},
			"left open":        {trickle(whole, ""), 100 * time.Millisecond, ""},
		} {
			took, err := a.timed(t, -1, day, c.answer)
			if took != c.took || (err == nil) != (c.err == "") || err != nil && !strings.Contains(err.Error(), c.err) {
				t.Errorf("%s: ended after %s with %v", name, took, err)
			}
		}
	})
}
