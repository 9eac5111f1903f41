package mcp

import (
	"io"
	"strings"
	"testing"
)

func TestALineThatIsTooLongFailsOnlyTheCallThatItAnswers(t *testing.T) {
	const next = `{"jsonrpc":"2.0","id":8,"result":{}}` + "\n"
	failure := `{"jsonrpc":"2.0","id":7,"error":{"code":-32603,"message":"` + errTooLarge.Error() + `"}}` + "\n"
	filler := strings.Repeat("x", maxMessage+200_000)
	for _, c := range []struct{ start, end, want string }{
		{`{"jsonrpc":"2.0","id":7,"result":{"text":"`, `","id":1}}`, failure},
		{`{"result":{"id":1,"text":"`, `"},"jsonrpc":"2.0","id":7}`, failure},
		{`{"result": {"text": "`, `"}, "id": 7, "jsonrpc": "2.0"}`, failure},
		{`{"jsonrpc":"2.0","id":7,"method":"ping","params":{"text":"`, `"}}`, ""},
		{`log: {"id":7,"result":"`, `"}`, ""},
	} {
		stdout := io.MultiReader(strings.NewReader(c.start), strings.NewReader(filler), strings.NewReader(c.end+"\n"+next))
		if got, err := io.ReadAll(messages(stdout, new(recorder))); err != nil || string(got) != c.want+next {
			t.Errorf("%s…%s gives %.300s (%v)", c.start, c.end, got, err)
		}
	}
}
