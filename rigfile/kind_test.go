package rigfile

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestOnlyOurFilesAreTakenForOurs(t *testing.T) {
	path := filepath.Join(t.TempDir(), "f.yaml")
	for want, sources := range map[Kind][]string{
		Rig: {
			sample(t, "team.yaml"), "\ufeff# note\r\n---\r\n  loops:\r\n    a:\r\n",
		},
		Scenario: {
			sample(t, "everything.yaml"), "rig: team.yaml", "rgi: team.yaml\nstep: []", "title: x\nteam: t.yaml\nsteps:\n- submit: Hi",
			"name: \"open\nrig: team.yaml\nsteps: [", `{"name": "a{", "rig": "team.json"}`, "--- {rig: team.yaml}", "name: x\rrig: team.yaml\r",
			"primer: [a]\nloop:\n\ta: {", `{"primers": ["a"], "loops": {"steps": {`, // what does not parse is left for Read to explain
			"steps:\n" + strings.Repeat("  - advance: 1s\n", 50_000) + "rig: team.yaml",
			"description: " + strings.Repeat("x", 1<<17) + "\nrig: team.yaml",
		},
		NotOurs: {
			"", "\x00\x01", "services:\n  rig:\n    image: x", "name: CI\non: push\njobs:\n  test:\n    steps:\n      - run: make",
			"language: go\nscript: make", "steps:\n  - script: make\n", "name: build\nsteps:\n  - name: gcr.io/builder", "- hosts: all\n  loops: 3",
			`{"name": "app", "scripts": {"start": "node ."}}`, `{"name": "app", "scripts": {"check": "tsc", "submit": "eas submit"}}`,
			"rig: humanoid\nbones: 40", string(Schema()), `{"ok": true, "steps": [{"op": "submit"}], "loops": [], "refusals": {}}`,
			"fig: 1\nstep: 2\ncolour: red",
		},
	} {
		for _, source := range sources {
			if err := os.WriteFile(path, []byte(source), 0o600); err != nil {
				t.Fatal(err)
			}
			if got := KindOf(path); got != want {
				t.Errorf("got kind %d, want %d for:\n%.200s", got, want, source)
			}
		}
	}
	if KindOf(filepath.Dir(path)) != NotOurs || !IsYAML("a b.YML") || !IsYAML("a.json") || IsYAML("a.golden") {
		t.Error("a folder or a name was misjudged")
	}
}
