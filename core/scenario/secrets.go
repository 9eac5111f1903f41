package scenario

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/rigdeck/rigdeck/internal/secret"
)

// Redacted stands, in a stored rig, for a value that may have been a secret. A
// live run cannot go on from such a rig alone: it needs the rig's file.
const Redacted = "REDACTED"

// Redacted reports whether a secret is missing from the rig.
func (r *Rig) Redacted() bool {
	return slices.ContainsFunc(r.addresses(), func(value string) bool { return strings.Contains(value, Redacted) })
}

// addresses returns, in a fixed order, all that says where the models and servers
// are and how to be let in there.
func (r *Rig) addresses() (values []string) {
	for _, name := range slices.Sorted(maps.Keys(r.Models)) {
		values = append(values, name, r.Models[name].BaseURL)
	}
	for _, name := range slices.Sorted(maps.Keys(r.MCP)) {
		server := r.MCP[name]
		values = append(append(values, name, server.URL), server.Command...)
		for _, settings := range []map[string]string{server.Env, server.Headers} {
			for _, key := range slices.Sorted(maps.Keys(settings)) {
				values = append(values, key, settings[key])
			}
		}
	}
	return values
}

// TakeSecrets fills in what was redacted from original, if that has the same addresses
// but for the secrets. It reports whether it did.
func (r *Rig) TakeSecrets(original *Rig) bool {
	// What counts as a secret may have changed since r was stored, so original is
	// matched against r, and not redacted to be compared with it.
	fits := func(stored, whole string) bool {
		shape, err := regexp.Compile("(?s)^" + strings.ReplaceAll(regexp.QuoteMeta(stored), Redacted, ".*") + "$")
		return err == nil && shape.MatchString(whole)
	}
	if original.Redacted() || !slices.EqualFunc(r.addresses(), original.addresses(), fits) {
		return false
	}
	for name, model := range r.Models {
		model.BaseURL = original.Models[name].BaseURL
		r.Models[name] = model
	}
	r.MCP = original.MCP
	return true
}

// WithoutSecrets returns the rig as a journal or an export has it.
func (r Rig) WithoutSecrets() Rig {
	r.Models = mapValues(r.Models, func(model Model) Model {
		model.BaseURL = redactURL(model.BaseURL)
		return model
	})
	r.MCP = mapValues(r.MCP, Server.WithoutSecrets)
	return r
}

// WithoutSecrets returns the server as a journal or an export has it. A setting or a
// URL's query is left out even if it looks harmless: it can be read back from the file.
func (s Server) WithoutSecrets() Server {
	command := secret.InCommand(s.Command, redact)
	for i, argument := range command {
		command[i] = withoutQuery(argument)
	}
	return Server{Command: command, Env: mapValues(s.Env, redactSetting), URL: redactURL(s.URL), Headers: mapValues(s.Headers, redactSetting)}
}

func redact(_, _ string) string { return Redacted }

func redactSetting(value string) string {
	if secret.OnlyReferences(value) {
		return value
	}
	return Redacted
}

func redactURL(address string) string { return withoutQuery(secret.InArgument(address, redact)) }

func withoutQuery(address string) string {
	if before, query, _ := strings.Cut(address, "?"); query != "" && strings.Contains(before, "://") {
		return before + "?" + Redacted
	}
	return address
}

func mapValues[V any](values map[string]V, change func(V) V) map[string]V {
	if len(values) == 0 {
		return nil
	}
	changed := make(map[string]V, len(values))
	for key, value := range values {
		changed[key] = change(value)
	}
	return changed
}
