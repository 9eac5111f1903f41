package conformance

import (
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/rigdeck/rigdeck/adapters/anthropic"
	"github.com/rigdeck/rigdeck/adapters/internal/remote"
	"github.com/rigdeck/rigdeck/adapters/modeltest"
	"github.com/rigdeck/rigdeck/adapters/openai"
	"github.com/rigdeck/rigdeck/core/loop"
)

type adapter struct {
	protocol     modeltest.Protocol
	host, keyEnv string
	open         func(remote.Config) (loop.Client, error)
}

var adapters = []adapter{
	{modeltest.OpenAI, "api.openai.com", openai.KeyEnv, func(c remote.Config) (loop.Client, error) {
		return openai.New(openai.Config{
			BaseURL: c.BaseURL, APIKeyEnv: c.APIKeyEnv, APIKey: c.APIKey, Retries: c.Retries, RetryDelay: c.RetryDelay,
			RetryFor: c.RetryFor, StallTimeout: c.StallTimeout, Transport: c.Transport,
		})
	}},
	{modeltest.Anthropic, "api.anthropic.com", anthropic.KeyEnv, func(c remote.Config) (loop.Client, error) { return anthropic.New(anthropic.Config(c)) }},
}

func eachAdapter(t *testing.T, test func(*testing.T, adapter)) {
	for _, a := range adapters {
		t.Run(string(a.protocol), func(t *testing.T) { test(t, a) })
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// on returns a client of server that retries at once.
func (a adapter) on(server *modeltest.Server) loop.Client {
	return must(a.open(remote.Config{BaseURL: server.BaseURL(a.protocol), RetryDelay: time.Microsecond}))
}

func (a adapter) serve(t testing.TB, replies ...modeltest.Reply) (loop.Client, *modeltest.Server) {
	server := modeltest.New(t, modeltest.Script(replies...))
	return a.on(server), server
}

func (a adapter) render(reply modeltest.Reply) string {
	return modeltest.Render(modeltest.Request{Protocol: a.protocol}, reply)
}

// transport answers in memory, so that no address is contacted and time can be virtual.
type transport func(*http.Request) (*http.Response, error)

func (f transport) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func response(status int, header http.Header, body string) *http.Response {
	return &http.Response{StatusCode: status, Header: header, Body: io.NopCloser(strings.NewReader(body))}
}

func hello() loop.Request {
	return loop.Request{Model: loop.Model{Name: "m"}, Messages: []loop.Message{{Role: loop.RoleUser, Text: "Hello"}}}
}

// screen shows progress as a watcher would.
type screen struct {
	text    string
	retries []string
}

func (s *screen) watch(request loop.Request) loop.Request {
	request.Progress = func(p loop.Progress) {
		if s.text += p.Text; p.Retry != "" {
			s.text, s.retries = "", append(s.retries, p.Retry)
		}
	}
	return request
}

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Fatalf("got error %v, want one with %q", err, part)
	}
}
