package rigfile

import (
	"bytes"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"pgregory.net/rapid"

	"github.com/rigdeck/rigdeck/core/scenario/randomrig"
)

// schemaCheck returns a function that validates a file as an editor would.
func schemaCheck(t *testing.T) func(source string) error {
	t.Helper()
	compiler := jsonschema.NewCompiler()
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(Schema()))
	if err == nil {
		err = compiler.AddResource("schema.json", document)
	}
	if err != nil {
		t.Fatal(err)
	}
	compiled := compiler.MustCompile("schema.json")
	return func(source string) error {
		value, err := jsonschema.UnmarshalJSON(strings.NewReader(toJSON(new(findings).tree([]byte(source)))))
		if err != nil {
			t.Fatal(err)
		}
		return compiled.Validate(value)
	}
}

func TestTheSchemaAcceptsWhatLoads(t *testing.T) {
	check := schemaCheck(t)
	sources := []string{
		sample(t, "team.yaml"), sample(t, "everything.yaml"), "rig: testdata/team.yaml",
		"primers: a\nloops:\n  a:\nlimits: {tokens: 50_000}",
		head + "script: {worker: Hi, planner: {calls: {stop: worker.1}, flaky: yes}}\nsteps: [{status: }, {shutdown: 0}]",
	}
	for seed := range 30 {
		sources = append(sources, string(Write(rapid.Custom(randomrig.Scenario).Example(seed))))
	}
	for _, source := range sources {
		mustParse(t, source)
		if err := check(source); err != nil {
			t.Errorf("%v\nin:\n%s", err, source)
		}
	}
}

func TestTheSchemaRefusesMistakesOfForm(t *testing.T) {
	check := schemaCheck(t)
	for _, source := range []string{
		"loops: {a: {}}", "primers: a\nloops: {a: {delegats: a}}", "primers: a\nloops: {a: {authority: {exec: maybe}}}",
		"primers: a\nloops: {a: {}}\nlimits: {depth: -1}", "primers: a\nloops: {a: {}}\nmcp: {s: {}}", "steps: []",
		head + "script: {worker: [{after: 1s}]}", head + "script: {worker: [{calls: [{tool: x, times: 0}]}]}", head + "steps: [{advance: 5}]",
		head + "steps: [{advance: 1s..2s}]", head + "steps: [{submit: Hi, settle: true}]", head + "steps: [{check: {loop: a, state: asleep}}]",
	} {
		if problems := problemsOf(t, source); check(source) == nil {
			t.Errorf("the schema allows what the loader refuses with %v", problems)
		}
	}
}
