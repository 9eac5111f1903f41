package files

import (
	"math"
	"net/url"
	"strconv"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v4"

	"github.com/rigdeck/rigdeck/core/loop"
	"github.com/rigdeck/rigdeck/internal/scenario"
	"github.com/rigdeck/rigdeck/internal/secret"
)

// No message about a model or a server shows a value that may be a secret.

func (d *decoder) models(n *yaml.Node) (models map[string]scenario.Model) {
	for name, body := range d.named(n, `"models"`) {
		put(&models, name.Value, d.model(body))
	}
	return models
}

func providers() []string { return []string{string(scenario.OpenAI), string(scenario.Anthropic)} }

func (d *decoder) model(n *yaml.Node) scenario.Model {
	f := d.fields(n, &modelRecord)
	if blank(f.get("provider")) {
		d.missing(f, `"provider": `+either(providers()))
	}
	if blank(f.get("model")) {
		d.missing(f, `"model": the provider's name for it`)
	}
	model := scenario.Model{
		Provider: scenario.Provider(d.oneOf(f.get("provider"), "unknown provider", providers()...)), Model: d.text(f.get("model")),
		BaseURL: d.text(f.get("base_url")), APIKeyEnv: d.text(f.get("api_key_env")), MaxTokens: d.count(f.get("max_tokens"), 0, math.MaxInt32),
		Temperature: d.temperature(f.get("temperature")), ReasoningEffort: d.text(f.get("reasoning_effort")),
	}
	if address := d.address(f.get("base_url")); address != nil && address.User != nil {
		d.report(f.get("base_url"), `the address must not hold a user or password; put the key in a variable, and name that in "api_key_env"`)
	}
	if model.APIKeyEnv != "" && !secret.IsVariable(model.APIKeyEnv) {
		d.report(f.get("api_key_env"), `"api_key_env" takes the name of an environment variable, such as OPENAI_API_KEY, with no "$", and never the key itself`)
	}
	return model
}

func blank(n *yaml.Node) bool { return empty(n) || n.Kind == yaml.ScalarNode && n.Value == "" }

func isVariable(name string) bool {
	return madeOf(name, "_") && !unicode.IsDigit(rune(name[0]))
}

// madeOf reports whether text is ASCII letters, digits and symbols, and not empty.
func madeOf(text, symbols string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool {
		return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(symbols, r)
	})
}

func (d *decoder) temperature(n *yaml.Node) *float64 {
	if !d.scalar(n, "a number") {
		return nil
	}
	value, err := strconv.ParseFloat(n.Value, 64)
	if err != nil || value < 0 || math.IsNaN(value) || math.IsInf(value, 0) {
		d.report(n, "expected a number of 0 or more, such as 0.7, not %s", quote(n.Value))
		return nil
	}
	return &value
}

func (d *decoder) address(n *yaml.Node) *url.URL {
	if !isScalar(n) || n.Value == "" {
		return nil
	}
	address, err := url.Parse(n.Value)
	if err != nil || address.Scheme != "http" && address.Scheme != "https" || address.Hostname() == "" {
		d.report(n, "expected an address that starts with http:// or https:// and a host")
		return nil
	}
	return address
}

func (d *decoder) servers(n *yaml.Node) (servers map[string]scenario.Server) {
	for name, body := range d.named(n, `"mcp"`) {
		if err := loop.CheckServerName(name.Value); err != nil {
			d.report(name, "%v: server %s: %v", loop.DefinitionInvalidTool, quote(name.Value), err)
		} else if _, taken := scenario.BuiltinTools[name.Value]; taken {
			d.report(name, "%v: server %s: a built-in tool has that name", loop.DefinitionInvalidTool, quote(name.Value))
		}
		put(&servers, name.Value, d.server(body))
	}
	return servers
}

func (d *decoder) server(n *yaml.Node) scenario.Server {
	f := d.fields(n, &serverRecord)
	server := scenario.Server{
		Command: d.command(f.get("command")), Env: d.env(f.get("env")), URL: d.text(f.get("url")), Headers: d.headers(f.get("headers")),
	}
	d.address(f.get("url"))
	switch local, remote := len(items(f.get("command"))) > 0, !blank(f.get("url")); {
	case local && remote:
		d.report(f.find("url").key, `a server has "command" or "url", not both`)
	case !local && !remote:
		d.missing(f, `"command" or "url"`)
	case local && server.Headers != nil:
		d.report(f.find("headers").key, `"headers" goes with "url"; a command takes "env"`)
	case remote && server.Env != nil:
		d.report(f.find("env").key, `"env" goes with "command"; a url takes "headers"`)
	}
	return server
}

func (d *decoder) command(n *yaml.Node) (command []string) {
	if isScalar(n) && strings.ContainsFunc(n.Value, unicode.IsSpace) {
		d.report(n, "a command with spaces is ambiguous; write the program and each argument as a list: [program, argument]")
		return nil
	}
	for i, word := range d.words(n) {
		if i == 0 && word.Value == "" {
			d.report(word, "the command's program is blank")
		}
		command = append(command, word.Value)
	}
	return command
}

func (d *decoder) env(n *yaml.Node) (env map[string]string) {
	const notAName = "expected a variable's name, of letters, digits and \"_\"; to give it a value, write a mapping: {NAME: value}"
	if !empty(n) && n.Kind == yaml.MappingNode {
		d.checkColons(n)
		for name, value := range pairs(n) {
			if !madeOf(name.Value, "_.-") && !lacksColon(name, value) {
				d.report(name, notAName)
			}
			put(&env, name.Value, d.text(value))
		}
		return env
	}
	for _, name := range d.words(n) {
		if !isVariable(name.Value) {
			d.report(name, notAName)
		}
		put(&env, name.Value, "${"+name.Value+"}")
	}
	return env
}

func (d *decoder) headers(n *yaml.Node) (headers map[string]string) {
	for name, value := range d.named(n, `"headers"`) {
		text := d.text(value)
		switch {
		case lacksColon(name, value):
			d.report(name, noColon)
		case !madeOf(name.Value, "!#$%&'*+-.^_`|~"):
			d.report(name, "expected a header's name, such as Authorization")
		case strings.ContainsFunc(text, func(r rune) bool { return r != '\t' && unicode.IsControl(r) }):
			d.report(value, "a header's value must be one line with no control characters")
		}
		put(&headers, name.Value, text)
	}
	return headers
}
