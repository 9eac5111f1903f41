package conformance

import (
	"encoding/json"
	"fmt"
	"net/http"
	"reflect"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/rigdeck/rigdeck/adapters/internal/remote"
	"github.com/rigdeck/rigdeck/adapters/modeltest"
	"github.com/rigdeck/rigdeck/core/loop"
)

// answered returns request with reply and a result for each of its calls.
func answered(request loop.Request, reply loop.Reply) loop.Request {
	request.Messages = append(request.Messages, loop.Message{Role: loop.RoleAssistant, Text: reply.Text, Calls: reply.Calls, Reasoning: reply.Reasoning})
	for _, call := range reply.Calls {
		request.Messages = append(request.Messages, loop.Message{Role: loop.RoleTool, CallID: call.ID, Text: "done"})
	}
	return request
}

func TestAReplyStreamsInAndGoesBackUnchanged(t *testing.T) {
	eachAdapter(t, func(t *testing.T, a adapter) {
		want := modeltest.Reply{
			Text: "Looking up <both> cities, 東京 first.", Thinking: "Two lookups will do.", Usage: loop.Usage{Input: 90, Output: 7, Cached: 60},
			Calls: []loop.ToolCall{
				{ID: "one", Name: "maps__find", Arguments: []byte(`{"city":"東京","n":12345678901234567890}`)},
				{ID: "two", Name: "maps__find", Arguments: []byte(`{"city":"Oslo"}`)},
			},
		}
		client, server := a.serve(t, want)
		var seen screen
		reply := must(client.Infer(t.Context(), seen.watch(hello())))
		if reply.Text != want.Text || seen.text != want.Text || reply.Usage != want.Usage || reply.Truncated || !reflect.DeepEqual(reply.Calls, want.Calls) {
			t.Fatalf("got %+v, saw %q", reply, seen.text)
		}
		must(client.Infer(t.Context(), answered(hello(), reply)))
		back := server.Requests()[1].Messages[1]
		if back.Text != want.Text || string(back.Reasoning) != want.Thinking || !reflect.DeepEqual(back.Calls, want.Calls) {
			t.Errorf("sent back %+v", back)
		}
	})
}

func TestReasoningGoesBackOnlyToTheModelThatWroteIt(t *testing.T) {
	eachAdapter(t, func(t *testing.T, a adapter) {
		client, server := a.serve(t, modeltest.Reply{Thinking: "private", Calls: []loop.ToolCall{modeltest.Call("t", "{}")}})
		next := answered(hello(), must(client.Infer(t.Context(), hello())))
		for _, other := range adapters {
			if next.Model.Name = "m"; other.protocol == a.protocol {
				next.Model.Name = "another"
			}
			must(other.on(server).Infer(t.Context(), next))
		}
		for _, request := range server.Requests() {
			if strings.Contains(string(request.Body), "private") {
				t.Errorf("reasoning went astray: %s", request.Body)
			}
		}
	})
}

func TestFramingDoesNotChangeAReply(t *testing.T) {
	eachAdapter(t, func(t *testing.T, a adapter) {
		long := strings.Repeat("long ", 1<<18)
		plain := a.render(modeltest.Reply{Text: "@"})
		fromText := regexp.MustCompile(`data:.*@(?s:.*)`).FindString(plain)
		for name, raw := range map[string]string{
			"CRLF":            strings.ReplaceAll(plain, "\n", "\r\n"),
			"comments":        strings.ReplaceAll(plain, "data:", ": wait\nid: 1\ndata:") + ": bye\n\n",
			"pings":           "event: ping\ndata: 12:00:01\n\nevent: open\n\n" + plain,
			"no space":        strings.ReplaceAll(plain, "data: ", "data:"),
			"split data":      strings.ReplaceAll(plain, `,"`, ",\ndata: \""),
			"no last newline": strings.TrimSpace(plain),
			"byte order mark": "\ufeff" + fromText,
			"null errors":     strings.ReplaceAll(plain, "data: {", `data: {"error":null,`),
		} {
			client, _ := a.serve(t, modeltest.Reply{Raw: strings.Replace(raw, "@", long, 1)})
			if reply, err := client.Infer(t.Context(), hello()); err != nil || reply.Text != long {
				t.Errorf("%s: got %d bytes, %v", name, len(reply.Text), err)
			}
		}
	})
}

func TestACallCutByTheOutputLimitCannotRun(t *testing.T) {
	eachAdapter(t, func(t *testing.T, a adapter) {
		for _, written := range []string{``, `{"path":"a`, `{"path":"closed by the server"}`} {
			calls := []loop.ToolCall{modeltest.Call("t", `{"n":1}`), modeltest.Call("t", written)}
			client, server := a.serve(t, modeltest.Reply{Truncated: true, Calls: calls})
			reply := must(client.Infer(t.Context(), hello()))
			if cut := reply.Calls[1].Arguments; !reply.Truncated || !json.Valid(reply.Calls[0].Arguments) || len(cut) == 0 || json.Valid(cut) {
				t.Errorf("%q: got %+v", written, reply)
			}
			must(client.Infer(t.Context(), answered(hello(), reply)))
			if back := server.Requests()[1].Messages[1].Calls[1].Arguments; !strings.Contains(string(back), "cut_off_arguments") {
				t.Errorf("%q went back as %s", written, back)
			}
		}
	})
}

func TestMalformedArgumentsArePassedOnAndIDsAreMadeUnique(t *testing.T) {
	eachAdapter(t, func(t *testing.T, a adapter) {
		client, _ := a.serve(t, modeltest.Reply{Calls: []loop.ToolCall{
			{ID: "same", Name: "t", Arguments: []byte(`{'n': 1}`)}, {ID: "same", Name: "t"},
		}})
		calls := must(client.Infer(t.Context(), hello())).Calls
		if len(calls) != 2 || calls[0].ID != "same" || calls[1].ID == "same" || string(calls[0].Arguments) != `{'n': 1}` || string(calls[1].Arguments) != "{}" {
			t.Errorf("got %+v", calls)
		}
	})
}

func TestAnAwkwardHistoryBecomesValid(t *testing.T) {
	user := func(text string) loop.Message { return loop.Message{Role: loop.RoleUser, Text: text} }
	calls := []loop.ToolCall{
		{ID: "functions.t:0", Name: "gone.tool", Arguments: []byte(`{"a":`)},
		{ID: "x", Name: "", Arguments: []byte(`[1]`)},
		{ID: "x", Name: "t", Arguments: []byte("{\"a\":\"\xff\"}")},
		{ID: "x_2", Name: "t", Arguments: []byte(`{"a":"\ud800"}`)},
		{ID: strings.Repeat("é", 90), Name: "t"},
	}
	request := hello()
	request.Instructions = "Be \xff brief."
	request.Messages = append(request.Messages, user("again"), loop.Message{Role: loop.RoleAssistant, Text: " \n"}, user("bad \xc3"))
	for range 2 {
		request = answered(request, loop.Reply{Text: "\n", Calls: calls, Reasoning: []byte("not JSON")})
		request.Messages[len(request.Messages)-1].Text = ""
		request.Messages = append(request.Messages, user("stop"), user("go on"))
	}
	before := fmt.Sprint(request.Messages)
	eachAdapter(t, func(t *testing.T, a adapter) {
		client, server := a.serve(t, modeltest.Reply{Text: "ok"})
		must(client.Infer(t.Context(), request))
		got := server.Requests()[0]
		if got.Messages[0].Text != "Hello\n\nagain\n\nbad \ufffd" || got.Last().Text != "stop\n\ngo on" || len(got.Tools) != 0 || strings.Contains(string(got.Body), `\ud800`) {
			t.Errorf("sent %s", got.Body)
		}
		if fmt.Sprint(request.Messages) != before {
			t.Error("the session's history was written to")
		}
	})
}

func TestAwkwardToolsAreOfferedAndCalledByTheirRealNames(t *testing.T) {
	long := "docs__" + strings.Repeat("n", 70)
	request := hello()
	request.Tools = []loop.ToolSpec{
		{Name: "docs__a_b"}, {Name: "docs__a.b", Schema: []byte(`{"type":"object","required":null}`)},
		{Name: "docs__検索", Schema: []byte(`{"anyOf":[{"required":["q"]}],"properties":{"q":{"type":"string"}}}`)},
		{Name: "docs__一覧"}, {Name: long + "1"}, {Name: long + "2"},
	}
	eachAdapter(t, func(t *testing.T, a adapter) {
		server := modeltest.New(t, func(r modeltest.Request) (reply modeltest.Reply) {
			for _, tool := range r.Tools {
				reply.Calls = append(reply.Calls, modeltest.Call(tool.Name, "{}"))
			}
			return reply
		})
		reply := must(a.on(server).Infer(t.Context(), request))
		must(a.on(server).Infer(t.Context(), answered(request, reply)))
		again := server.Requests()[1]
		for i, tool := range request.Tools {
			if reply.Calls[i].Name != tool.Name || again.Messages[1].Calls[i].Name != again.Tools[i].Name {
				t.Errorf("%s came back as %s, and went out as %s", tool.Name, reply.Calls[i].Name, again.Messages[1].Calls[i].Name)
			}
		}
		if schema := string(again.Tools[2].Schema); again.Tools[0].Name != "docs__a_b" || !strings.Contains(schema, `"q":{"type":"string"}`) || !strings.Contains(schema, "anyOf") {
			t.Errorf("offered %s", again.Body)
		}
	})
}

func TestAWideFanOutReusesItsConnections(t *testing.T) {
	const width, waves = 200, 3
	eachAdapter(t, func(t *testing.T, a adapter) {
		var arrived [waves]sync.WaitGroup
		for wave := range waves {
			arrived[wave].Add(width)
		}
		server := modeltest.New(t, func(r modeltest.Request) modeltest.Reply {
			wave := &arrived[(r.Number-1)/width]
			wave.Done()
			wave.Wait()
			return modeltest.Reply{Text: "ok"}
		})
		client := a.on(server)
		for range waves {
			var calls sync.WaitGroup
			for range width {
				calls.Go(func() { must(client.Infer(t.Context(), hello())) })
			}
			calls.Wait()
		}
		// On a busy machine some bodies end too late for their connection to be kept.
		if server.Connections() >= 2*width {
			t.Errorf("%d connections for %d calls at a time", server.Connections(), width)
		}
	})
}

func (a adapter) benchmark(b *testing.B, request loop.Request, reply modeltest.Reply, units int, unit string) {
	body := a.render(reply)
	client := must(a.open(remote.Config{BaseURL: "http://models.test", Transport: transport(func(*http.Request) (*http.Response, error) {
		return response(http.StatusOK, nil, body), nil
	})}))
	b.Run(fmt.Sprintf("%s/%d", a.protocol, units), func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			must(client.Infer(b.Context(), request))
		}
		b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*units), "ns/"+unit)
	})
}

func BenchmarkText(b *testing.B) {
	for _, a := range adapters {
		for _, chunks := range []int{100, 100_000} {
			a.benchmark(b, hello(), modeltest.Reply{Text: strings.Repeat("8 runes ", chunks)}, chunks, "chunk")
		}
	}
}

func BenchmarkArguments(b *testing.B) {
	for _, a := range adapters {
		for _, chunks := range []int{100, 100_000} {
			call := modeltest.Call("t", `{"a":"`+strings.Repeat("{ code }", chunks)+`"}`)
			a.benchmark(b, hello(), modeltest.Reply{Calls: []loop.ToolCall{call}}, chunks, "chunk")
		}
	}
}

func BenchmarkHistory(b *testing.B) {
	step := loop.Reply{Text: strings.Repeat("word ", 200), Calls: []loop.ToolCall{{ID: "same", Name: "t", Arguments: []byte(`{"a":1}`)}}}
	for _, a := range adapters {
		for _, steps := range []int{10, 1000} {
			request := hello()
			for range steps {
				request = answered(request, step)
			}
			a.benchmark(b, request, modeltest.Reply{Text: "ok"}, steps, "step")
		}
	}
}
