package importer_test

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/rigdeck/rigdeck/cmd/internal/importer"
	"github.com/rigdeck/rigdeck/core/loop"
	"github.com/rigdeck/rigdeck/core/rig/analysis"
	"github.com/rigdeck/rigdeck/core/scenario"
	"github.com/rigdeck/rigdeck/rigfile"
)

type tree map[string]string

func (source tree) write(t testing.TB) string {
	folder := t.TempDir()
	for name, content := range source {
		path := filepath.Join(folder, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

// imported is a rig as it loads from the file that an import prints.
type imported struct {
	scenario.Rig
	file, notes string
}

func importTree(t *testing.T, source tree) imported {
	t.Helper()
	folder := source.write(t)
	result, err := importer.Import(folder)
	if err != nil {
		t.Fatal(err)
	}
	got := load(t, result)
	got.notes = filepath.ToSlash(strings.ReplaceAll(got.notes, folder+string(filepath.Separator), ""))
	return got
}

// load also checks what holds of every import.
func load(t *testing.T, result importer.Imported) imported {
	t.Helper()
	file := rigfile.Write(&scenario.Scenario{RigOnly: true, Rig: result.Rig})
	loaded, err := rigfile.Parse("imported.yaml", file)
	if err != nil {
		t.Fatalf("%v\n%s", err, file)
	}
	described, err := loaded.Rig.Describe()
	if err != nil {
		t.Fatal(err)
	}
	findings := analysis.Analyze(described)
	if len(findings.Blocked)+len(findings.Unusable) > 0 {
		t.Errorf("part of the rig is out of reach: %+v", findings)
	}
	for _, reach := range findings.Reach {
		if reach.Permission != loop.Ask {
			t.Errorf("it does not ask: %+v", reach)
		}
	}
	return imported{loaded.Rig, string(file), result.Notes.Error()}
}

// outline gives the primers, then each loop with its delegates.
func (i imported) outline() string {
	outline := fmt.Sprint(i.Primers)
	for _, l := range i.Loops {
		if outline += " " + string(l.Name); len(l.Delegates) > 0 {
			outline += fmt.Sprint(l.Delegates)
		}
	}
	return outline
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got\n%+v\nwant\n%+v", got, want)
	}
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in\n%s", part, text)
		}
	}
}

func TestAFolderMayMixFormatsAndHoldOtherFiles(t *testing.T) {
	got := importTree(t, tree{
		"README.md":                     "# Our agents\n",
		"docs/guide.md":                 "How to use them.\n",
		".claude/agents/a.md":           "---\nname: coordinator\n---\nPlan.\n",
		".claude/commands/ship.md":      "---\ndescription: Ship it\n---\nShip.\n",
		".github/issue.md":              "---\nname: Bug\n---\nWhat happened?\n",
		"plugins/x/agents/README.md":    "These are the agents.\n",
		"plugins/x/agents/b.md":         "---\nname: ops/db\n---\n",
		"plugins/x/agents/c.md":         "---\nname: coordinator\n---\n",
		"plugins/x/agents/security.md":  "Look for holes.\n",
		"plugins/x/agents/zz-broken.md": "---\nname: broken\ntools: Read\n",
		"teams/compose.yml":             "services: {}\n",
		"teams/one.yaml":                "agents: {root: {instruction_file: agents/root.md}}\n",
		"teams/agents/root.md":          "Lead.\n",
		"teams/two.yaml":                "agents: {root: {sub_agents: [security]}, security: {}}\n",
	})
	equal(t, got.outline(), "[coordinator-3 root two-root] coordinator-3[coordinator ops-db coordinator-2 security] "+
		"coordinator ops-db coordinator-2 security root two-root[two-security] two-security")
	equal(t, got.Loops[5].Instructions, "Lead.\n")
	contains(t, got.notes, "README.md: skipped", "docs/guide.md: skipped", "ship.md: skipped", "compose.yml:1:1: skipped",
		"zz-broken.md:1:1: skipped: the front matter that starts here has no closing ---", `renamed to ops-db: a name must not contain "/"`)
}

func TestARenamedAgentTakesNoOtherAgentsName(t *testing.T) {
	named := func(name string) string { return "---\nname: " + name + "\n---\n" }
	got := importTree(t, tree{"1.md": named("a"), "2.md": named("a"), "3.md": named("a-2")})
	equal(t, got.outline(), "[coordinator] coordinator[a a-3 a-2] a a-3 a-2")
}

func TestWithNothingUsableTheErrorGivesPlaceAndCause(t *testing.T) {
	bomb := "a0: &a0 [x, x, x, x, x, x, x, x]\n"
	for i := range 12 {
		bomb += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i+1, strings.Repeat(fmt.Sprintf("*a%d, ", i), 8))
	}
	for _, c := range []struct{ name, content, want string }{
		{"a.yaml", "agents:\n  root: a: b\n", "a.yaml:2:10: skipped: invalid YAML: a \":\" is not expected"},
		{"a.yaml", "agents:\n  root: {}\n  root: {}\n", `a.yaml:3:3: skipped: duplicate key "root", first given on line 2`},
		{"a.yaml", "agents: &a {root: *a}\n", "is inside the value that it stands for"},
		{"a.yaml", "agents: {root: {}}\n---\npermissions: {}\n", "a second document"},
		{"a.yaml", bomb, "aliases expand to more than"},
		{"a.yaml", "", "it is not a docker-agent team"},
		{"a.yaml", "agents: [a, b]\n", "it is not a docker-agent team"},
		{"a.md", " \n", "it is not an agent"},
		{"a.md", "caf\xe9", "not UTF-8"},
	} {
		folder := tree{c.name: c.content}.write(t)
		for _, path := range []string{folder, filepath.Join(folder, c.name)} {
			_, err := importer.Import(path)
			contains(t, fmt.Sprint(err), c.want)
		}
	}
	_, err := importer.Import(t.TempDir())
	contains(t, fmt.Sprint(err), "found no docker-agent team")
}

func FuzzWhatIsImportedLoads(f *testing.F) {
	for _, seed := range []string{wholeTeam, leakyTeam, modelsTeam, untidySubagent, subagentWithServer} {
		f.Add(seed)
	}
	path := filepath.Join(f.TempDir(), "source")
	f.Fuzz(func(t *testing.T, source string) {
		if err := os.WriteFile(path, []byte(source), 0o600); err != nil {
			t.Fatal(err)
		}
		if result, err := importer.Import(path); err == nil {
			again, _ := importer.Import(path)
			equal(t, load(t, again), load(t, result))
		} else if strings.Contains(err.Error(), "invalid_") && !strings.Contains(source, "invalid_") {
			t.Errorf("it made a rig that Define refuses: %v", err)
		}
	})
}

func BenchmarkImport(b *testing.B) {
	for _, size := range []int{100, 1000, 10000} {
		source := tree{}
		for i := range size / 2 {
			source[fmt.Sprintf("%d/a.md", i)] = untidySubagent + strings.Repeat("Be thorough, and say what you found.\n", 150)
			source[fmt.Sprintf("%d/a.yaml", i)] = wholeTeam
		}
		folder := source.write(b)
		b.Run(fmt.Sprint(size, "files"), func(b *testing.B) {
			for b.Loop() {
				if _, err := importer.Import(folder); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func TestAnImportInDoubtGrantsLess(t *testing.T) {
	for _, limit := range []string{
		"disallowedTools:\u00a0Bash", "disallowedTools: Write,\u00a0Bash", "disallowedTools: Ba\u200bsh", "\u00a0\u00a0tools:\u2003Read", "tools：Read",
		"disallowedTools: “Bash”", "disallowedTools: `Bash`", "disallowedTools: Write; Bash", "disallowedTools: Bsah", "disallowedTools: shell",
		"disallowedTools: {Bash: false}", "tool: Read, Grep", "tols: Read", "tools Read, Grep", "tools = Read", "- tools: Read", "allowed tools: Read",
		"blockedTools: Bash", "tools: Read, Bash\ndisalowedTools: Bash", "permission: {bash: deny}", "metadata:\n  tools: Read", "hook: {PreToolUse: [{}]}",
	} {
		got := importTree(t, tree{"a.md": "---\nname: a\ndescription: Only reads.\n" + limit + "\n---\nAudit.\n"})
		if slices.Contains(got.Loops[0].Tools, "shell") {
			t.Errorf("%q grants a shell", limit)
		}
	}
	for _, limit := range []string{
		"permission: {deny: [shell]}", "permissions: {denied: [shell]}", "permissions: {deny: 'write_file, shell'}", "permissions: [shell]",
		"permissions: {deny:\u00a0shell}", "read-only: true", "permissions: {deny: [shel]}",
	} {
		for _, source := range []string{"agents: {root: {toolsets: [{type: shell}]}}\n" + limit, "agents: {root: {toolsets: [{type: shell}], " + limit + "}}"} {
			if got := importTree(t, tree{"a.yaml": source}); len(got.Loops[0].Tools) > 0 {
				t.Errorf("%q grants a shell", source)
			}
		}
	}
	sure := importTree(t, tree{"a.md": "---\nname: a\ndescription: |\n  Tools: all of them.\ncategory: ops\ndisallowedTools:\u00a0Write\n---\n"})
	equal(t, sure.Loops[0].Tools, []string{"read_file", "list_files", "search_files", "edit_file", "shell"})
}
