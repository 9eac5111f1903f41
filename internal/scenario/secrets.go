package scenario

import (
	"maps"
	"net/url"
	"reflect"
	"regexp"
	"slices"
	"strings"
)

// Redacted stands, in a stored rig, for a value that may have been a secret. A
// live run cannot go on from such a rig alone: it needs the rig's file.
const Redacted = "REDACTED"

// onlyReference matches a value that holds nothing of its own, such as
// "${TOKEN}" or "Bearer ${TOKEN}".
var onlyReference = regexp.MustCompile(`^((Bearer|Basic|Token) )?\$\{\w+\}$`)

// secretFlag matches a command's argument that names a secret, with the value if
// it follows an equals sign.
var secretFlag = regexp.MustCompile(`(?i)^(-{0,2}[\w-]*(?:key|token|secret|password))(=.*)?$`)

// Redacted reports whether a secret is missing from the rig.
func (r *Rig) Redacted() bool {
	var values []string
	for _, model := range r.Models {
		values = append(values, model.BaseURL)
	}
	for _, server := range r.MCP {
		values = append(append(values, server.URL), server.Command...)
		values = slices.AppendSeq(slices.AppendSeq(values, maps.Values(server.Env)), maps.Values(server.Headers))
	}
	return slices.ContainsFunc(values, func(value string) bool { return strings.Contains(value, Redacted) })
}

// TakeSecrets takes the models and servers of original, if they are r's but for
// the secrets. It reports whether it did.
func (r *Rig) TakeSecrets(original *Rig) bool {
	stored := original.withoutSecrets()
	if original.Redacted() || !reflect.DeepEqual(stored.Models, r.Models) || !reflect.DeepEqual(stored.MCP, r.MCP) {
		return false
	}
	r.Models, r.MCP = original.Models, original.MCP
	return true
}

func (r Rig) withoutSecrets() Rig {
	r.Models = mapValues(r.Models, func(model Model) Model {
		model.BaseURL = redactURL(model.BaseURL)
		return model
	})
	r.MCP = mapValues(r.MCP, Server.WithoutSecrets)
	return r
}

// WithoutSecrets returns the server as a journal has it.
func (s Server) WithoutSecrets() Server {
	return Server{
		Command: redactCommand(s.Command), Env: mapValues(s.Env, redactValue), URL: redactURL(s.URL), Headers: mapValues(s.Headers, redactValue),
	}
}

// SecretArguments returns the values in the command that follow a secret's flag.
func (s Server) SecretArguments() (values []string) {
	for i, redacted := range redactCommand(s.Command) {
		if flag, secret := strings.CutSuffix(redacted, Redacted); secret && strings.HasPrefix(s.Command[i], flag) {
			values = append(values, s.Command[i][len(flag):])
		}
	}
	return values
}

func redactValue(value string) string {
	if onlyReference.MatchString(value) {
		return value
	}
	return Redacted
}

func redactURL(address string) string {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" || parsed.User == nil && parsed.RawQuery == "" {
		return address
	}
	if parsed.User != nil {
		parsed.User = url.User(Redacted)
	}
	if parsed.RawQuery != "" {
		parsed.RawQuery = Redacted
	}
	return parsed.String()
}

func redactCommand(command []string) []string {
	var redacted []string
	valueNext := false
	for _, argument := range command {
		flag := secretFlag.FindStringSubmatch(argument)
		switch {
		case valueNext:
			argument = Redacted
		case flag != nil && flag[2] != "":
			argument = flag[1] + "=" + Redacted
		}
		valueNext = !valueNext && flag != nil && flag[2] == "" && flag[1][0] == '-'
		redacted = append(redacted, redactURL(argument))
	}
	return redacted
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
