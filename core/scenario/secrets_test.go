package scenario_test

import (
	"reflect"
	"strings"
	"testing"

	"github.com/rigdeck/rigdeck/core/scenario"
)

func TestAStoredRigHasNoSecretAndGetsThemBackOnlyFromTheSameRig(t *testing.T) {
	original := scenario.Rig{
		Models: map[string]scenario.Model{"default": {BaseURL: "https://models.example/v1?key=hunter2"}},
		MCP: map[string]scenario.Server{
			"local": {
				Command: []string{"server", "--api-key", "hunter2", "--token=hunter2", "DB_PASSWORD=hunter2", "postgres://me:hunter2@db/app", "--auth", "hunter2",
					"--header", "Authorization: Bearer hunter2", "--port", "80"},
				Env: map[string]string{"A": "hunter2", "B": "${B}", "C": "hunter2${C}"},
			},
			"remote": {URL: "https://tools.example/mcp?k=hunter2", Headers: map[string]string{"X": "Bearer hunter2", "Y": "Bearer ${Y}"}},
		},
	}
	source := (&scenario.Scenario{Rig: original}).Source()
	for _, kept := range []string{`"--port","80"`, `"${B}"`, `"Bearer ${Y}"`, "https://tools.example/mcp"} {
		if strings.Contains(string(source), "hunter2") || !strings.Contains(string(source), kept) {
			t.Fatalf("stored %s", source)
		}
	}
	stored, err := scenario.FromSource(source)
	if err != nil || !stored.Rig.Redacted() || original.Redacted() {
		t.Fatalf("only the stored rig should be redacted: %v", err)
	}
	if stored.Rig.TakeSecrets(&scenario.Rig{Models: original.Models}) {
		t.Error("it took the secrets of another rig")
	}
	if !stored.Rig.TakeSecrets(&original) || !reflect.DeepEqual(stored.Rig, original) {
		t.Errorf("it is now %+v", stored.Rig)
	}
}

func TestARigThatWasStoredWithLessRedactedGetsItsSecretsBack(t *testing.T) {
	rig := func(command ...string) *scenario.Rig {
		return &scenario.Rig{MCP: map[string]scenario.Server{"docs": {Command: command}}}
	}
	stored, original := rig("server", "--auth", "a1b2", "--token", "REDACTED"), rig("server", "--auth", "a1b2", "--token", "c3d4")
	if stored.TakeSecrets(rig("other", "--auth", "a1b2", "--token", "c3d4")) || !stored.TakeSecrets(original) || !reflect.DeepEqual(stored, original) {
		t.Errorf("it is now %+v", stored)
	}
}
