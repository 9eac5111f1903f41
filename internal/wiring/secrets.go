package wiring

import (
	"maps"
	"slices"

	"github.com/rigdeck/rigdeck/internal/process"
	"github.com/rigdeck/rigdeck/internal/scenario"
)

// findSecrets gathers those of every model and server, so that each tool knows them
// all: any may read the rig's file.
func (b *bindings) findSecrets() {
	for _, model := range b.rig.Models {
		if model.APIKeyEnv != "" {
			b.secretEnv = append(b.secretEnv, model.APIKeyEnv)
		}
	}
	b.secrets = map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(b.rig.MCP)) {
		for _, value := range b.rig.MCP[name].SecretArguments() {
			b.secrets[value] = "argument"
		}
		// One that fails does so again later, if a loop uses it.
		if server, err := b.newServer(name, b.rig.MCP[name]); err == nil {
			maps.Copy(b.secrets, server.Secrets())
		}
	}
}

// withholdKeys takes the models' keys out of the messages in a scenario's steps, and
// returns the function that does so for later ones.
func withholdKeys(s *scenario.Scenario, keyEnv []string) func(string) string {
	keys := process.NewSecrets(keyEnv, nil)
	for _, step := range s.Steps {
		// A scenario that has run before may be on a screen, and needs no write.
		if r := step.Request; r != nil && keys.Redact(r.Text) != r.Text {
			r.Text = keys.Redact(r.Text)
		}
	}
	return keys.Redact
}

// storedTarget shows what a server would run or reach, without its secrets.
func (b *bindings) storedTarget(name string) string {
	stored, err := b.newServer(name, b.rig.MCP[name].WithoutSecrets())
	if err != nil {
		return scenario.Redacted
	}
	return stored.Target()
}
