package arguments_test

import (
	"cmp"
	"testing"

	"github.com/rigdeck/rigdeck/adapters/internal/arguments"
)

const schema = `{"type":"object","properties":{
	"count": {"type":"integer"}, "a.b": {"type":"number"}, "flag": {"type":"boolean"}, "text": {"type":"string"},
	"nullable": {"type":["integer","null"]}, "optional": {"anyOf":[{"type":"boolean"},{"type":"null"}]},
	"either": {"type":["integer","string"]}, "unsure": {"oneOf":[{"type":"integer"},{"$ref":"#/$defs/x"}]}, "any": true,
	"inner": {"type":"object","properties":{"count":{"type":"integer"}}}}}`

func TestOnlyWhatCannotBeAStringLosesItsQuotes(t *testing.T) {
	for given, want := range map[string]string{ // nothing for no change
		`{"count":"2","text":"2","flag":"true"}`:            `{"count":2,"text":"2","flag":true}`,
		"\n { \"a.b\" : \"-1.5E3\",\n\"flag\":\"False\"}\n": "\n { \"a.b\" : -1.5e3,\n\"flag\":false}\n",
		`{"nullable":"0","optional":"true"}`:                `{"nullable":0,"optional":true}`,
		`{"count":"9007199254740993","count":"\u0032"}`:     `{"count":9007199254740993,"count":2}`,

		`{"count":2,"flag":true}`:                           "",
		`{"either":"2","unsure":"2","any":"2","other":"2"}`: "",
		`{"inner":{"count":"2"}}`:                           "",
		`{"count":"1.5","a.b":"NaN","flag":"1"}`:            "",
		`{"count":"007","a.b":"","flag":"yes"}`:             "",
		`{"count":"2,\"text\":\"x\"","a.b":"2\n"}`:          "",
		`{"count":"2"`: "",
		`["2"]`:        "",
		``:             "",
	} {
		if got := string(arguments.Unquote([]byte(schema), []byte(given))); got != cmp.Or(want, given) {
			t.Errorf("%s gives %s", given, got)
		}
	}
}
