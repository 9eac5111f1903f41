package importer_test

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"github.com/rigdeck/rigdeck/core/loop"
	"github.com/rigdeck/rigdeck/core/scenario"
)

const untidySubagent = `---
name: reviewer
description: Use after a change. Examples: <example>
Context: a patch is ready
user: "Look it over"
model: which one?
</example>
tools: Read, Grep
model: opus
color: red
---

Review it.  
	- Keep this: indented ${AS_IS}

---
Done.`

func TestASubagentKeepsItsTextHoweverItWasSaved(t *testing.T) {
	utf16 := []byte{0xff, 0xfe}
	for _, b := range []byte(untidySubagent) {
		utf16 = append(utf16, b, 0)
	}
	for _, content := range []string{
		untidySubagent, "\ufeff" + untidySubagent, "\n" + untidySubagent, strings.ReplaceAll(untidySubagent, "\n", "\r\n"), string(utf16),
	} {
		got := importTree(t, tree{"other-name.md": content})
		equal(t, got.Loops, []scenario.Loop{{Settings: loop.Settings{Name: "reviewer", Description: "Use after a change. Examples: <example>\nContext: a patch is ready\nuser: \"Look it over\"\nmodel: which one?\n</example>"}, Model: "opus", Tools: []string{"read_file", "search_files"}, Instructions: "Review it.  \n\t- Keep this: indented ${AS_IS}\n\n---\nDone."}})
		equal(t, got.outline(), "[reviewer] reviewer")
		contains(t, got.notes, "not valid YAML", "reviewer: dropped color", "guessed that the model opus is claude-opus")
	}
}

func TestAFileWithNoFrontMatterGetsItsNameAndNoTools(t *testing.T) {
	for _, front := range []string{"", "---\n---\n", "---\ntitle: A page\n---\n"} {
		got := importTree(t, tree{"helper.md": front + "# Help\n"})
		equal(t, got.Loops, []scenario.Loop{{Settings: loop.Settings{Name: "helper"}, Instructions: "# Help\n"}})
	}
}

func TestASubagentGetsNoMoreToolsThanItHad(t *testing.T) {
	const (
		reading = "read_file list_files search_files"
		noShell = reading + " write_file edit_file"
		all     = noShell + " shell"
		docs    = "mcpServers:\n  - docs: {command: docs-server}\n"
	)
	for front, want := range map[string]string{
		"":                                      all,
		`tools: "*"`:                            all,
		"tools: []":                             "",
		"tools:":                                "",
		`tools: ""`:                             "",
		"tools: Read,Bash, WebFetch, Task":      "read_file shell",
		"tools: Read, sheet editor":             "read_file",
		"tools: Read Write":                     "read_file write_file",
		"tools: [Glob, LS, MultiEdit]":          "list_files edit_file",
		"tools:\n- Read\n- Bash(*)":             "read_file shell",
		"tools:\n- Read\n- Bash(git: *)":        "read_file",
		"tools: Read, Bash(git: *)":             "read_file",
		"tools: [Read, Grep":                    "read_file search_files",
		"tools:Read":                            "read_file",
		"  tools: Read":                         "read_file",
		"Tools: read":                           "read_file",
		"allowed-tools: Read":                   "read_file",
		"tools: {read: true, bash: false}":      "read_file",
		"tools: everything but Write, Bash":     "",
		"tools: Read\ntools: Bash":              "",
		"tools: Grep, Bash(git add:*), Read(a)": "search_files",
		"tools: Bash(echo $(id), Write)":        "",

		"disallowedTools: Bash":                          noShell,
		"disallowed-tools: [Write, Edit]":                reading + " shell",
		"disallowedTools: Bash(rm:*), Edit(/etc/**)":     reading,
		"tools: Grep, Edit\ndisallowedTools: Read(.env)": "edit_file",
		"permissionMode: plan":                           reading,
		"permissionMode: dontAsk":                        reading,
		"permissionMode: bypassPermissions":              all,
		"isolation: worktree":                            reading,
		"readonly: true":                                 reading,
		"hooks: {PreToolUse: [{matcher: Bash}]}":         noShell,
		"hooks: {PreToolUse: [{matcher: 'Ed.*|Write'}]}": reading + " shell",
		"hooks: {PreToolUse: [{hooks: []}]}":             "",
		"hooks: {PostToolUse: [{matcher: Bash}]}":        all,
		"hooks: {PreToolUse: [":                          "",

		"tools: Read, mcp__docs__find": "read_file",
		docs:                           all + " docs",
		docs + "tools: Read":           "read_file",
		docs + "tools: mcp__docs":      "docs",
		docs + "tools: mcp__docs__*":   "docs",
		docs + "tools: mcp__docs__find, mcp__docs__get*":                            "docs__find",
		docs + "disallowedTools: mcp__docs__erase":                                  all,
		docs + "disallowedTools: mcp__*":                                            all,
		docs + "disallowedTools: mcp__other, Bash":                                  noShell + " docs",
		docs + "tools: [mcp__docs__a, mcp__docs__b]\ndisallowedTools: mcp__docs__a": "docs__b",
		docs + "permissionMode: plan":                                               reading,
	} {
		// The first description makes the front matter invalid YAML.
		for _, description := range []string{"Use for: tests", "For tests"} {
			got := importTree(t, tree{"a.md": "---\nname: a\ndescription: " + description + "\n" + front + "\n---\nWork.\n"})
			if tools := strings.Join(got.Loops[0].Tools, " "); tools != want || strings.Contains(want, "docs") != (len(got.MCP) > 0) {
				t.Errorf("%q after %q gives %q and %d servers, want %q", front, description, tools, len(got.MCP), want)
			}
		}
	}
}

const subagentWithServer = `---
name: lead
tools: Agent(worker, missing), mcp__docs
mcpServers:
  - github
  - docs: {type: http, url: "https://docs.example/mcp", headers: {Authorization: Bearer abc}}
model: claude-haiku-5-5
---
Lead.
`

func TestASubagentKeepsItsDelegatesAndServers(t *testing.T) {
	got := importTree(t, tree{"lead.md": subagentWithServer, "worker.md": "---\ndescription: Works\nmodel: inherit\n---\n"})
	equal(t, got.outline(), "[coordinator] coordinator[lead worker] lead[worker] worker")
	equal(t, got.MCP, map[string]scenario.Server{"docs": {
		URL: "https://docs.example/mcp", Headers: map[string]string{"Authorization": "Bearer ${DOCS_AUTHORIZATION}"},
	}})
	equal(t, got.Models[got.Loops[1].Model], scenario.Model{Provider: scenario.Anthropic, Model: loop.Model{Name: "claude-haiku-5-5"}})
	equal(t, got.Loops[2].Model, "")
	contains(t, got.notes, `dropped the delegate "missing"`, "does not define: github", "the model default is claude-")
}

func TestABareAgentMayStartTheOthersUnlessAnythingLimitsIt(t *testing.T) {
	for front, want := range map[string]string{
		"tools: Read, Agent":                     "a[b c]",
		"tools: Task\ndisallowedTools: Bash":     "a[b c]",
		"":                                       "a",
		"tools: Agent, Agent(b)":                 "a[b]",
		"tools: Agent\ndisallowedTools: Task(c)": "a",
		"tools: Agent\npermissionMode: plan":     "a",
		"tools: Agent\ntools: Read":              "a",
		"tools: Agent\nblockedTools: Read":       "a",
		"tools: all but Agent":                   "a",
		"tools: Agent\nhooks: {PreToolUse: [{matcher: Agent|Bash}]}": "a",
	} {
		got := importTree(t, tree{
			"a.md": "---\nname: a\n" + front + "\n---\n", "b.md": "---\nname: b\ntools: Agent\n---\n", "c.md": "---\nname: c\n---\n",
			"team.yaml": "agents: {root: {}}",
		})
		if outline := got.outline(); outline != "[coordinator root] coordinator[a b c] "+want+" b[a c] c root" || got.Limits.Depth != 0 {
			t.Errorf("%q gives %s at depth %d, want %s", front, outline, got.Limits.Depth, want)
		}
	}
	contains(t, importTree(t, tree{"a.md": "---\ntools: Agent\n---\nWork."}).notes, "dropped Agent: no other subagent")
}

func TestASubagentKeepsItsEffortAndItsLimitOnTurns(t *testing.T) {
	source := tree{}
	for name, front := range map[string]string{
		"a": "model: opus\neffort: xhigh\nmaxTurns: 12", "b": "model: opus\nmaxTurns: 500", "c": "effort: low\nmaxTurns: 0", "d": "effort: 9\nmaxTurns: few",
	} {
		source[name+".md"] = "---\n" + front + "\n---\nWork."
	}
	got := importTree(t, source)
	var settings []string
	for _, l := range got.Loops[1:] {
		settings = append(settings, fmt.Sprintf("%s/%s/%d", l.Model, got.Models[cmp.Or(l.Model, scenario.DefaultModel)].ReasoningEffort, l.Steps))
	}
	equal(t, settings, []string{"opus-xhigh/xhigh/12", "opus//500", "default-low/low/0", "//0"})
	contains(t, got.notes, "b: maxTurns is 500, but it stops at 200 steps", "d: dropped effort", "d: dropped maxTurns")
}
