package rigfile

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"pgregory.net/rapid"

	"github.com/rigdeck/rigdeck/core/identity"
	"github.com/rigdeck/rigdeck/core/loop"
	"github.com/rigdeck/rigdeck/core/scenario"
	"github.com/rigdeck/rigdeck/core/scenario/randomrig"
	"github.com/rigdeck/rigdeck/core/session/journal"
)

func checkRoundTrip(t rapid.TB, s *scenario.Scenario) {
	t.Helper()
	written := Write(s)
	back, err := Parse("f.yaml", written)
	if err != nil {
		t.Fatalf("%v\nin:\n%.3000s", err, written)
	}
	if !reflect.DeepEqual(placeless(back), placeless(s)) {
		t.Fatalf("wrote:\n%.3000s\n got %.3000s\nwant %.3000s", written, back.Source(), s.Source())
	}
}

func TestATidyFileIsWrittenBackAsItWas(t *testing.T) {
	for _, name := range []string{"team.yaml", "everything.yaml"} {
		if want := sample(t, name); string(Write(mustParse(t, want))) != want {
			t.Errorf("%s became:\n%s", name, Write(mustParse(t, want)))
		}
	}
}

func TestRandomScenariosSurviveWriting(t *testing.T) {
	for seed := range 200 {
		checkRoundTrip(t, rapid.Custom(randomrig.Scenario).Example(seed))
	}
}

// awkwardText joins pieces that mean something to YAML.
func awkwardText() *rapid.Generator[string] {
	piece := rapid.OneOf(rapid.StringN(0, 3, -1), rapid.SampledFrom([]string{
		"a", "word", "no", "~", "null", "True", "010", "1.10", "<<", "---", "...", "é", strings.Repeat("long ", 250), "\xff", "\x00", "\x1b", "\u0085", "\u2028", "\ufeff", "\u200d",
	}), rapid.SampledFrom([]string{"a", " ", "  ", "\n", "\n\n", "\t", "\n\t", "\n ", "\r"}), rapid.SampledFrom(strings.Split(`:#,[]{}"'\-?|>!&*%@`, "")))
	return rapid.Map(rapid.SliceOfN(piece, 0, 6), func(pieces []string) string { return strings.Join(pieces, "") })
}

// holding returns a scenario with text in every kind of position.
func holding(text string, length time.Duration) *scenario.Scenario {
	name := identity.AgentName("a")
	if identity.CheckName(text) == nil {
		name = identity.AgentName(text)
	}
	args, _ := json.Marshal(map[string][]string{text: {text}})
	return &scenario.Scenario{
		Name: text, Description: text,
		Rig: scenario.Rig{
			Primers: []identity.AgentName{name}, Loops: []scenario.Loop{{Settings: loop.Settings{Name: name}, Instructions: text, Model: text}},
			Models: map[string]scenario.Model{text: {Provider: scenario.OpenAI, Model: loop.Model{Name: "m"}}},
			MCP:    map[string]scenario.Server{"s": {Command: []string{"x", text}}},
		},
		Script: map[string][]scenario.Entry{string(name): {
			{Say: text, Timing: scenario.Timing{After: scenario.Range{Low: length}}},
			{Calls: []scenario.Call{{Tool: text, Args: text, Result: text}, {Tool: "t", Args: string(args)}}},
		}},
		Steps: []scenario.Step{{
			Op: scenario.OpSubmit, Request: &journal.Request{Action: "submit", By: "user", Target: identity.LoopID(name), Text: text, Wait: true},
			Expect: []scenario.Expectation{{Key: "text", Value: text}},
		}},
	}
}

func TestAnyTextAndDurationSurviveWriting(t *testing.T) {
	for seed := range 2000 {
		checkRoundTrip(t, holding(awkwardText().Example(seed), time.Duration(rapid.Int64Range(0, math.MaxInt64).Example(seed))))
	}
}

func TestAnyArgumentsSurviveWriting(t *testing.T) {
	deep := strings.Repeat(`{"a":`, MaxNesting-2) + "1" + strings.Repeat("}", MaxNesting-2)
	for _, args := range []string{`{"a":1,"a":2}`, `{"a": 1}`, `{"<<":{"a":1}}`, `{"a":[[],{},[[1e400]],null]}`, `{"a":"\ud800"}`, `[]`, deep} {
		checkRoundTrip(t, holding(args, 0))
	}
}

func FuzzParse(f *testing.F) {
	f.Add(sample(f, "team.yaml"))
	f.Add(sample(f, "everything.yaml"))
	f.Add(head + "script: {worker: [&a {say: !!binary /w==}, {<<: *a, calls: {tool: x, args: {a: [1.10, {b: ~}]}}}]}")
	f.Add(`{"primers": "a", "loops": {"a": {"instructions": "\ud83d\ude00"}}}`)
	for mistake := range strings.SplitSeq(sample(f, "mistakes.txt"), "\n=== ") {
		_, source, _ := strings.Cut(mistake, "\n")
		f.Add(source)
	}
	f.Fuzz(func(t *testing.T, source string) {
		s, err := ReadFS(fstest.MapFS{"f.yaml": {Data: []byte(source)}}, "f.yaml")
		if err == nil {
			checkRoundTrip(t, s)
			return
		}
		if problems, _ := errors.AsType[Problems](err); len(problems) == 0 || problems[0].Line < 1 || problems[0].Column < 1 {
			t.Fatalf("an error with no place: %v", err)
		}
	})
}

func TestALongResultSurvivesWriting(t *testing.T) {
	for _, piece := range []string{"a line of a log\n", "\n", "\x00", "\xff"} {
		s := holding("a", 0)
		s.Script["a"][1].Calls[0].Result = "a" + strings.Repeat(piece, 1<<18/len(piece))
		checkRoundTrip(t, s)
	}
}

func TestALongScenarioSurvivesBeingWrittenInParts(t *testing.T) {
	var source strings.Builder
	source.WriteString("rig: {primers: a, loops: {a: }}\nscript:\n  a:\n")
	for i := range 5 * partSize {
		fmt.Fprintf(&source, "    - \"entry %d\\nends in blank lines\\n\\n\"\n", i)
	}
	source.WriteString("steps:\n" + strings.Repeat("  - submit: Go\n", 3*partSize+1))
	want := mustParse(t, source.String())
	got := mustParse(t, string(Write(want)))
	if len(got.Steps) != len(want.Steps) || !slices.EqualFunc(got.Script["a"], want.Script["a"], func(a, b scenario.Entry) bool { return a.Say == b.Say }) {
		t.Errorf("it was written as:\n%.2000s", Write(want))
	}
}
