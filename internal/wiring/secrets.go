package wiring

import (
	"maps"
	"slices"

	"github.com/rigdeck/rigdeck/internal/scenario"
	"github.com/rigdeck/rigdeck/internal/secret"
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
		// One that fails does so again later, if a loop uses it.
		if server, err := b.newServer(name, b.rig.MCP[name]); err == nil {
			maps.Copy(b.secrets, server.Secrets())
		}
	}
}

// withhold takes the secrets out of what a scenario would tell its models.
func withhold(secrets *secret.Set, s *scenario.Scenario) {
	redact := func(texts ...*string) {
		for _, text := range texts {
			// A scenario that has run before may be on a screen, and needs no write.
			if redacted := secrets.Redact(*text); redacted != *text {
				*text = redacted
			}
		}
	}
	for _, step := range s.Steps {
		if step.Request != nil {
			redact(&step.Request.Text)
		}
	}
	for i := range s.Rig.Loops {
		l := &s.Rig.Loops[i]
		redact(&l.Description, &l.Instructions)
		for j := range l.Modes {
			redact(&l.Modes[j].Description, &l.Modes[j].Instructions)
		}
	}
}

// storedTarget shows what a server would run or reach, without its secrets.
func (b *bindings) storedTarget(name string) string {
	stored, err := b.newServer(name, b.rig.MCP[name].WithoutSecrets())
	if err != nil {
		return scenario.Redacted
	}
	return stored.Target()
}
