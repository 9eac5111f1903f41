// Package modeltest is a model service for tests. It listens on loopback, speaks
// Chat Completions, Responses and Messages, and rejects a request that the real API would.
package modeltest

import (
	"cmp"
	"context"
	"io"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rigdeck/rigdeck/core/loop"
)

// Protocol is an API, named as a rig file names its provider or its api.
type Protocol string

// The protocols.
const (
	OpenAI    Protocol = "openai"
	Responses Protocol = "responses"
	Anthropic Protocol = "anthropic"
)

// Request is a model call, in the same shape for every protocol.
type Request struct {
	Protocol Protocol
	// Number counts the server's accepted requests from 1.
	Number int
	Model  string
	System string
	// Messages has one entry for each tool result, and one for the user's text
	// between two replies. Reasoning holds the thinking that came back, as text.
	Messages []loop.Message
	// Tools is what the model may call.
	Tools  []loop.ToolSpec
	Header http.Header
	Body   []byte
}

// Last returns the message that the model is to answer.
func (r Request) Last() loop.Message { return r.Messages[len(r.Messages)-1] }

// Fault is a way for a stream to go wrong after its content, before its end.
type Fault string

// The faults.
const (
	EndEarly    Fault = "end early"    // the response ends cleanly
	Drop        Fault = "drop"         // the connection is cut
	Stall       Fault = "stall"        // nothing more is sent
	StreamError Fault = "stream error" // a transient error is sent, and then the usual end
)

// Reply is what the server answers.
type Reply struct {
	Text, Thinking string
	// Calls get ids if they have none.
	Calls     []loop.ToolCall
	Usage     loop.Usage
	Truncated bool

	// Delay, and then Gate until it is closed, hold back the whole response.
	Delay time.Duration
	Gate  <-chan struct{}
	Fault Fault
	// Status, if set, answers with that HTTP error, and Text as its reason.
	Status int
	Header http.Header
	// Raw, if set, is sent as the body in place of one made from the above.
	Raw string
}

// Call returns a tool call for a Reply.
func Call(name, arguments string) loop.ToolCall {
	return loop.ToolCall{Name: name, Arguments: []byte(arguments)}
}

// Script answers requests with replies in turn. The last one repeats.
func Script(replies ...Reply) func(Request) Reply {
	return func(request Request) Reply { return replies[min(request.Number, len(replies))-1] }
}

// Server is a running model service.
type Server struct {
	t           testing.TB
	answer      func(Request) Reply
	http        *httptest.Server
	stop        context.CancelFunc
	connections atomic.Int64

	mutex    sync.Mutex
	requests []Request
}

// New starts a server that lasts until the test ends. It calls answer from many
// goroutines at once. An invalid request gets a 400, and fails the test.
func New(t testing.TB, answer func(Request) Reply) *Server {
	ctx, stop := context.WithCancel(context.Background())
	s := &Server{t: t, answer: answer, stop: stop}
	routes := http.NewServeMux()
	routes.HandleFunc("POST /v1/chat/completions", func(w http.ResponseWriter, r *http.Request) { s.serve(OpenAI, w, r) })
	routes.HandleFunc("POST /v1/responses", func(w http.ResponseWriter, r *http.Request) { s.serve(Responses, w, r) })
	routes.HandleFunc("POST /v1/messages", func(w http.ResponseWriter, r *http.Request) { s.serve(Anthropic, w, r) })
	s.http = httptest.NewUnstartedServer(routes)
	s.http.Config.BaseContext = func(net.Listener) context.Context { return ctx }
	s.http.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			s.connections.Add(1)
		}
	}
	s.http.Start()
	t.Cleanup(s.Close)
	return s
}

// BaseURL returns the base_url for a protocol.
func (s *Server) BaseURL(protocol Protocol) string {
	if protocol == OpenAI || protocol == Responses {
		return s.http.URL + "/v1"
	}
	return s.http.URL
}

// Requests returns the requests accepted so far.
func (s *Server) Requests() []Request {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return slices.Clone(s.requests)
}

// Connections returns how many connections clients have opened.
func (s *Server) Connections() int { return int(s.connections.Load()) }

// Close stops the server, and cuts off replies that are held back.
func (s *Server) Close() {
	s.stop()
	s.http.Close()
}

func (s *Server) serve(protocol Protocol, w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return // the client has gone
	}
	request, err := Parse(protocol, body)
	if err != nil {
		s.t.Errorf("the %s API would reject this request: %v\n%s", protocol, err, body)
		respond(r.Context(), w, request, Reply{Status: http.StatusBadRequest, Text: err.Error()})
		return
	}
	s.mutex.Lock()
	request.Number, request.Header = len(s.requests)+1, r.Header
	s.requests = append(s.requests, request)
	s.mutex.Unlock()

	reply := s.answer(request)
	if reply.Delay > 0 {
		await(r.Context(), time.After(reply.Delay))
	}
	if reply.Gate != nil {
		await(r.Context(), reply.Gate)
	}
	respond(r.Context(), w, request, reply)
}

// await cuts the connection if the client or the server goes first.
func await[T any](ctx context.Context, event <-chan T) {
	select {
	case <-event:
	case <-ctx.Done():
		panic(http.ErrAbortHandler)
	}
}

func respond(ctx context.Context, w http.ResponseWriter, request Request, reply Reply) {
	w.Header().Set("Content-Type", "text/event-stream")
	if reply.Status != 0 || strings.HasPrefix(reply.Raw, "{") {
		w.Header().Set("Content-Type", "application/json")
	}
	maps.Copy(w.Header(), reply.Header)
	w.WriteHeader(cmp.Or(reply.Status, http.StatusOK))
	if reply.Raw == "" {
		reply.Raw = Render(request, reply)
	}
	_, _ = io.WriteString(w, reply.Raw) // the client may have gone
	_ = http.NewResponseController(w).Flush()
	switch reply.Fault {
	case Drop:
		panic(http.ErrAbortHandler)
	case Stall:
		await[struct{}](ctx, nil)
	}
}
