package importer_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rigdeck/rigdeck/cmd/internal/importer"
	"github.com/rigdeck/rigdeck/core/loop"
	"github.com/rigdeck/rigdeck/core/scenario"
)

const wholeTeam = `version: "2"
x-base: &base {model: fast, instruction: Help.}
models:
  fast: {provider: openai, model: mini, temperature: 0.2, max_tokens: 900, top_p: 0.9}
mcps:
  hub: {ref: "docker:hub", env: {HUB_TOKEN: "${env.HUB_TOKEN}"}, tools: [find, push]}
agents:
  coder:
    <<: *base
    description: Writes code
    handoffs: [root]
    toolsets:
      - {type: shell}
      - {type: mcp, ref: hub, tools: [find]}
      - {type: mcp, command: npx, args: [-y, "@acme/notes@latest", --port, 80]}
  root:
    <<: *base
    instruction: [Plan., Delegate.]
    max_iterations: 5
    sub_agents: [coder, catalog/pirate, coder]
    toolsets: [{type: background_agents}, {type: think}, {type: mcp, ref: hub}]
`

func TestATeamKeepsWhatHasACounterpart(t *testing.T) {
	got := importTree(t, tree{"team.yaml": wholeTeam})
	equal(t, got.file, `primers: [root]
models:
  fast: {provider: openai, model: mini, max_tokens: 900, temperature: 0.2}
mcp:
  hub: {command: [docker, mcp, gateway, run, "--servers", hub], env: {HUB_TOKEN: "${HUB_TOKEN}"}}
  notes: {command: [npx, "-y", "@acme/notes@latest", "--port", "80"]}
loops:
  root:
    instructions: |-
      Plan.

      Delegate.
    model: fast
    tools: [hub__find, hub__push]
    delegates: [coder]
    delegation: managed
    steps: 5
  coder:
    description: Writes code
    instructions: Help.
    model: fast
    tools: [shell, hub__find, notes]
    delegates: [root]
`)
	contains(t, got.notes, "team.yaml:15:9: coder: the MCP server notes no longer gets your whole environment", `"catalog/pirate"`, "toolset think", "top_p of the model fast",
		"made its handoffs delegates", "guessed that docker:hub runs as")
}

func TestEveryAgentOfATeamCanRun(t *testing.T) {
	for agents, want := range map[string]string{
		"{a: {}, b: {}}":                                                                  "[a b] a b, depth 0",
		"[{name: a, sub_agents: b}, {name: b}]":                                           "[a] a[b] b, depth 0",
		"{c: {}, b: {sub_agents: [c]}, root: {}, d: {}}":                                  "[root b d] root c b[c] d, depth 0",
		"{root: {}, a: {sub_agents: [b]}, b: {sub_agents: [a]}}":                          "[root a] root a[b] b[a], depth 0",
		"{root: {sub_agents: [a/b, '']}, a/b: {}, '': {}, x: ~}":                          "[root x] root[a-b agent] a-b agent x, depth 0",
		"{root: {sub_agents: [c, a]}, a: {sub_agents: [b]}, b: {sub_agents: [c]}, c: {}}": "[root] root[c a] a[b] b[c] c, depth 4",
		"{root: {sub_agents: [a]}, a: {handoffs: [root, b]}, b: {}}":                      "[root] root[a] a[root b] b, depth 4",
	} {
		got := importTree(t, tree{"team.yaml": "agents: " + agents})
		equal(t, fmt.Sprintf("%s, depth %d", got.outline(), got.Limits.Depth), want)
	}
}

func TestAChainLongerThanTheDefaultTotalCanRun(t *testing.T) {
	team := "agents:\n  a300: {}\n"
	for i := range 300 {
		team += fmt.Sprintf("  a%d: {sub_agents: [a%d]}\n", i, i+1)
	}
	got := importTree(t, tree{"team.yaml": team})
	equal(t, [2]int{got.Limits.Depth, got.Limits.Total}, [2]int{301, 300})
}

func TestAnAgentGetsNoMoreToolsThanItHad(t *testing.T) {
	const (
		reading = "read_file list_files search_files"
		both    = "toolsets: [{type: filesystem}, {type: shell}]"
		whole   = "toolsets: [{type: mcp, name: db, command: db}]"
		some    = "toolsets: [{type: mcp, name: db, command: db, tools: [get, db_drop]}]"
	)
	for _, c := range []struct{ top, agent, want string }{
		{"", both, reading + " write_file edit_file shell"},
		{"", both + ", readonly: true", reading},
		{"", both + ", hooks: {pre_tool_use: [{matcher: 'shell|edit_file'}]}", reading + " write_file"},
		{"", "toolsets: [{type: filesystem, tools: [read_file, remove_directory]}]", "read_file"},
		{"", "toolsets: [{type: filesystem, tools: []}]", reading + " write_file edit_file"},
		{"", "toolsets: [{type: filesystem, tools: [], readonly: true}]", reading},
		{"", "toolsets: [{type: filesystem, tools: ''}, {type: shell, tools: ['']}]", ""},
		{"mcps: {db: {command: db}}", "toolsets: [{type: mcp, ref: db, tools: []}]", "db"},
		{"mcps: {db: {command: db, tools: [get]}}", "toolsets: [{type: mcp, ref: db, tools: []}]", "db__get"},
		{"", "toolsets: [{type: filesystem, readonly: true}, {type: shell, readonly: true}]", reading},
		{"", "toolsets: [{type: filesystem, allow_list: [src]}]", ""},
		{"", "toolsets: [{type: filesystem, allow_list: [., /tmp], tools: [edit_file]}]", "edit_file"},
		{"", "toolsets: [{type: filesystem, deny_list: [.env]}]", ""},
		{"", "toolsets: [{type: shell, sandbox: {image: alpine}}, {type: script, shell: {ls: {cmd: ls}}}]", ""},
		{"", "toolsets: [{type: shell, env: {A: b}}]", "shell"},
		{"", "toolsets: [{type: mcp, command: db, readonly: true}, {type: mcp, command: db, working_dir: sub}]", ""},
		{"", "toolsets: [{type: mcp, ref: missing}, {type: mcp, remote: {url: '${URL}'}}]", ""},
		{"", "toolsets: [{type: mcp, name: shell, command: sh}]", "shell-server"},
		{"", some, "db__get db__drop"},
		{"toolsets: {sh: {type: shell}}", "use_toolsets: [sh, missing]", "shell"},
		{"runtime: {sandbox: true}", both, reading},
		{"permissions: {allow: [shell, '*_file']}", both, reading + " write_file edit_file shell"},
		{"permissions: {deny: ['shell:cmd=rm *', 'Write_*']}", both, reading + " edit_file"},
		{"permissions: {deny: [shell]}", whole, "db"},
		{"permissions: {deny: ['mcp:other:*']}", whole, "db"},
		{"permissions: {deny: [drop]}", whole, ""},
		{"permissions: {deny: ['mcp:db:drop']}", whole, ""},
		{"permissions: {deny: ['mcp:db:dr*']}", some, "db__get"},
		{"permissions: {deny: [db_drop]}", some, "db__get"},
	} {
		// The child shows that what binds its parent does not bind it.
		got := importTree(t, tree{"team.yaml": c.top + "\nagents:\n  root: {sub_agents: [child], " + c.agent + "}\n  child: {" + both + "}\n"})
		if tools := strings.Join(got.Loops[0].Tools, " "); tools != c.want || c.top == "" && len(got.Loops[1].Tools) != 6 {
			t.Errorf("%q with %q gives %q, and its child %q; want %q", c.agent, c.top, tools, got.Loops[1].Tools, c.want)
		}
	}
}

func TestDelegationThatTheSourceDeniesIsDropped(t *testing.T) {
	for permissions, want := range map[string]string{
		"deny: [transfer_task]": "[root a] root[b] a b",
		"deny: ['*']":           "[root a b] root a b",
		"ask: [transfer_task]":  "[root] root[a b] a b",
	} {
		got := importTree(t, tree{"team.yaml": "permissions: {" + permissions + "}\nagents: {root: {sub_agents: [a], handoffs: [b]}, a: {}, b: {}}"})
		equal(t, got.outline(), want)
		contains(t, got.notes, "root: dropped")
	}
	got := importTree(t, tree{"team.yaml": "agents: {root: {sub_agents: [a], toolsets: [{type: background_agents, tools: [list_background_agents]}]}, a: {}}"})
	equal(t, got.Loops[0].Managed, false)
}

func TestReadingAsksWhereTheSourceAsked(t *testing.T) {
	got := importTree(t, tree{"team.yaml": "permissions: {ask: ['read_*']}\nagents: {root: {toolsets: [{type: filesystem}]}}"})
	equal(t, fmt.Sprint(got.Loops[0].Authority), "map[read:ask]")
}

const modelsTeam = `providers:
  gate: {base_url: "https://gate.example/v1", token_key: GATE_KEY, api_type: openai_chatcompletions}
models:
  old: {type: anthropic, model: one, temperature: 0.2}
  mix: {model: "old,openai/two"}
  any: {first_available: [mistral/three, old]}
  own: {provider: openai, model: four, base_url: "http://127.0.0.1:8000/v1", thinking_budget: low}
  far: {provider: amazon-bedrock, model: five}
  loop: {model: loop}
agents:
  a: {model: old}
  b: {model: mix}
  c: {model: any}
  d: {model: own}
  e: {model: gate/org/six}
  f: {model: "openai/seven, old"}
  g: {model: [dmr/ai/eight]}
  h: {model: far}
  i: {model: loop}
  j: {model: auto}
`

func TestModelsKeepTheirAddressesAndKeyVariables(t *testing.T) {
	got := importTree(t, tree{"team.yaml": modelsTeam})
	var models []scenario.Model
	for _, l := range got.Loops {
		models = append(models, got.Models[l.Model])
	}
	equal(t, models, []scenario.Model{
		{Provider: "anthropic", Model: loop.Model{Name: "one"}},
		{Provider: "anthropic", Model: loop.Model{Name: "one"}},
		{Provider: "openai", BaseURL: "https://api.mistral.ai/v1", APIKeyEnv: "MISTRAL_API_KEY", Model: loop.Model{Name: "three"}},
		{Provider: "openai", BaseURL: "http://127.0.0.1:8000/v1", Model: loop.Model{Name: "four", ReasoningEffort: "low"}},
		{Provider: "openai", BaseURL: "https://gate.example/v1", APIKeyEnv: "GATE_KEY", Model: loop.Model{Name: "org/six"}},
		{Provider: "openai", Model: loop.Model{Name: "seven"}},
		{Provider: "openai", BaseURL: "http://localhost:12434/engines/v1", Model: loop.Model{Name: "ai/eight"}},
		{}, {}, {},
	})
	contains(t, got.notes, `h: dropped the model "far"`, `i: dropped the model "loop"`, "j: it names no model", "after the first: openai/two",
		"dropped the temperature of the model old")
}

// Each made-up secret holds "LEAK".
const leakyTeam = `models:
  m: {provider: openai, model: x, token_key: sk-LEAK, base_url: "https://u:LEAK@gate.example/v1?key=LEAK&v=2"}
  n: {provider: openai, model: x, api_key: LEAK}
agents:
  other: {model: n}
  root:
    model: m
    instruction: Send LEAK12345 or ghp_LEAK0123456789abcdefghij, not sk-your-own-key-goes-in-here.
    sub_agents: ["https://u:LEAK@agents.example/a.yaml?token=LEAK"]
    toolsets:
      - type: mcp
        name: one
        command: docker
        args: [run, -e, API_KEY=LEAK12345, -e, MODE=ro, image]
        env: {DB_PASS: LEAK, DB: "postgres://u:LEAK@db/x", ID: LEAK0123456789abcdefghij, A: "${A:-LEAK}", B: $B, USE_AUTH: true}
      - type: mcp
        command: npx
        args: [--token, LEAK, two, --api-key=LEAK, "Authorization: Bearer LEAK", "redis://:LEAK@db", "run --password LEAK", /data]
        env: [API_KEY=another LEAK, LEVEL=debug]
      - type: mcp
        name: three
        remote:
          url: https://u:LEAK@three.example/s/LEAK0123456789abcdefghij/mcp?api_key=LEAK&mode=ro
          headers: {X-Api-Key: LEAK, X-Readonly: "true"}
`

func TestNoLiteralSecretReachesTheOutput(t *testing.T) {
	got := importTree(t, tree{"team.yaml": leakyTeam})
	if strings.Contains(got.file+got.notes, "LEAK") {
		t.Errorf("a secret got through:\n%s\n%s", got.file, got.notes)
	}
	equal(t, got.MCP["one"], scenario.Server{
		Command: []string{"docker", "run", "-e", "API_KEY", "-e", "MODE=ro", "image"},
		Env: map[string]string{
			"API_KEY": "${API_KEY}", "DB_PASS": "${DB_PASS}", "DB": "${DB}", "ID": "${ID}", "A": "${A}", "B": "${B}", "USE_AUTH": "true",
		},
	})
	equal(t, got.MCP["server"].Env, map[string]string{"API_KEY": "${API_KEY_2}", "LEVEL": "debug"})
	equal(t, got.MCP["three"], scenario.Server{
		URL:     "https://three.example/s/${THREE_TOKEN}/mcp?api_key=${THREE_API_KEY}&mode=ro",
		Headers: map[string]string{"Authorization": "Basic ${THREE_AUTHORIZATION}", "X-Api-Key": "${THREE_X_API_KEY}", "X-Readonly": "true"},
	})
	equal(t, got.Loops[0].Instructions, "Send ${API_KEY} or ${API_KEY_3}, not sk-your-own-key-goes-in-here.")
	contains(t, got.notes, "replaced a literal secret in DB_PASS with ${DB_PASS}", "edit the command before a live run", "replaced a key in its text")
}

func TestAnInstructionFileMustLieInTheTeamsFolder(t *testing.T) {
	folder := tree{
		"private.txt": "Private.", "team/a.txt": "One.", "team/b.txt": "Two.",
		"team/team.yaml": "agents: {root: {instruction_file: [a.txt, ../private.txt, b.txt]}}",
	}.write(t)
	result, err := importer.Import(filepath.Join(folder, "team", "team.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	equal(t, result.Rig.Loops[0].Instructions, "One.\n\nTwo.")
	contains(t, result.Notes.Error(), `dropped the instruction file "../private.txt"`)
}
