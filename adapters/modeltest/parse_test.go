package modeltest

import (
	"strings"
	"testing"
)

func TestRejectsWhatTheRealAPIWould(t *testing.T) {
	const (
		user   = `{"role":"user","content":"hi"}`
		call   = `{"role":"assistant","tool_calls":[{"id":"a","function":{"name":"t","arguments":"{}"}}]}`
		result = `{"role":"tool","tool_call_id":"a","content":"ok"}`
		use    = `{"role":"assistant","content":[{"type":"tool_use","id":"a","name":"t","input":{}}]}`
		answer = `{"role":"user","content":[{"type":"tool_result","tool_use_id":"a","content":"ok"}]}`
	)
	edit := func(text, from, to string) string { return strings.Replace(text, from, to, 1) }
	for _, c := range []struct {
		protocol Protocol
		messages []string
		want     string
	}{
		{OpenAI, []string{user, call, result, user}, ""},
		{OpenAI, nil, "last message"},
		{OpenAI, []string{user, call}, "no result"},
		{OpenAI, []string{user, call, user, result}, "before every call"},
		{OpenAI, []string{user, result}, "no open call"},
		{OpenAI, []string{user, call, result, result}, "no open call"},
		{OpenAI, []string{user, user}, "alternate"},
		{OpenAI, []string{user, `{"role":"assistant"}`, user}, "is empty"},
		{OpenAI, []string{user, edit(call, `"{}"`, `"{"`), result}, "not a JSON object"},
		{OpenAI, []string{user, edit(call, `"t"`, `"a.b"`), result}, "does not match"},
		{OpenAI, []string{edit(user, "hi", "\xff")}, "UTF-8"},
		{Anthropic, []string{user, use, answer}, ""},
		{Anthropic, []string{user, use, user}, "before every call"},
		{Anthropic, []string{user, use, answer, use, answer}, "repeated"},
		{Anthropic, []string{user, edit(use, `"a"`, `"a:0"`), edit(answer, `"a"`, `"a:0"`)}, "does not match"},
		{Anthropic, []string{user, use, edit(answer, `[`, `[{"type":"text","text":"x"},`)}, "must open"},
		{Anthropic, []string{user, edit(use, `[`, `[{"type":"text","text":" "},`), answer}, "blank"},
		{Anthropic, []string{user, edit(use, `[`, `[{"type":"thinking","thinking":"x"},`), answer}, "signature"},
	} {
		const schema = `{"type":"object","properties":{}}`
		body := `{"model":"m","stream":true,"max_tokens":9,"messages":[` + strings.Join(c.messages, ",") +
			`],"tools":[{"name":"t","input_schema":` + schema + `,"function":{"name":"t","parameters":` + schema + `}}]}`
		_, err := Parse(c.protocol, []byte(body))
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s %s: got %v, want %q", c.protocol, c.messages, err, c.want)
		}
	}
}
