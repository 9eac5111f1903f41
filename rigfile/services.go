package rigfile

import (
	"math"
	"net/url"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v4"

	"github.com/rigdeck/rigdeck/core/loop"
	"github.com/rigdeck/rigdeck/core/scenario"
	"github.com/rigdeck/rigdeck/internal/secret"
)

// No message about a model or a server shows a value that may be a secret.

var modelRecord = &record[scenario.Model]{
	what: "a model", refine: requiring("provider", "model"),
	keys: func(v *visit, m *scenario.Model) {
		key(v, "provider", (*string)(&m.Provider), provider, "The API that the model speaks.")
		key(v, "model", &m.Name, text, "The provider's name for the model.")
		key(v, "base_url", &m.BaseURL, text, "The API's http or https address, if not the provider's own.")
		key(v, "api_key_env", &m.APIKeyEnv, text, "The name of the environment variable that holds the key. Never the key itself.")
		key(v, "max_tokens", &m.MaxTokens, maxTokens, "The most tokens in one reply.")
		key(v, "temperature", &m.Temperature, temperature, "The sampling temperature.")
		key(v, "reasoning_effort", &m.ReasoningEffort, text, "How hard the model thinks, in the provider's words, such as low or high.")
		key(v, "context", &m.Context, window, "The model's window, in tokens. By default, the catalogue's.")
		key(v, "price", &m.Price, price, "US dollars per million tokens. By default, the catalogue's.")
		key(v, "retry_for", &m.RetryFor, duration, "How long rate limits and overload are waited out. Default 10m.")
		key(v, "api", &m.API, api, "With openai: responses, the default at OpenAI's own address, or chat.")
	},
	check: func(d *decoder, f fields, m *scenario.Model) {
		if blank(f.get("provider")) {
			d.missing(f, `"provider": `+either(providers))
		}
		if blank(f.get("model")) {
			d.missing(f, `"model": the provider's name for it`)
		}
		if address := d.address(f.get("base_url")); address != nil && address.User != nil {
			d.report(f.get("base_url"), `the address must not hold a user or password; put the key in a variable, and name that in "api_key_env"`)
		}
		if m.API != "" && m.Provider == scenario.Anthropic {
			d.report(f.get("api"), `"api" chooses between OpenAI's protocols; remove it, or set provider to openai`)
		}
		if m.APIKeyEnv != "" && !secret.IsVariable(m.APIKeyEnv) {
			d.report(f.get("api_key_env"), `"api_key_env" takes the name of an environment variable, such as OPENAI_API_KEY, with no "$", and never the key itself`)
		}
	},
}

var (
	models      = mapOf(`"models"`, modelRecord.form(), true, nil)
	providers   = []string{string(scenario.OpenAI), string(scenario.Anthropic)}
	provider    = word("unknown provider", providers...)
	maxTokens   = whole[int](0, math.MaxInt32)
	window      = whole[int64](1, math.MaxInt32)
	api         = word("unknown API", "chat", "responses")
	temperature = optional(amount)
	price       = optional((&record[loop.Price]{
		what: "a price", refine: requiring("input", "output"),
		keys: func(v *visit, p *loop.Price) {
			key(v, "input", &p.Input, amount, "Of the prompt.")
			key(v, "output", &p.Output, amount, "Of the reply, with its reasoning.")
			key(v, "cached", &p.Cached, unlessZero(amount), "Of what is read from a prompt cache. By default, as input.")
			key(v, "cache_write", &p.CacheWrite, unlessZero(amount), "Of what is written to a prompt cache. By default, as input.")
		},
		check: func(d *decoder, f fields, _ *loop.Price) {
			if blank(f.get("input")) || blank(f.get("output")) {
				d.missing(f, `"input" and "output", in dollars per million tokens`)
			}
		},
	}).form())
)

var serverRecord = &record[scenario.Server]{
	what: "an MCP server", refine: func(s *schema) { s.OneOf = requireEach("command", "url") },
	keys: func(v *visit, s *scenario.Server) {
		key(v, "command", &s.Command, command, "The program to start and its arguments, as a list.")
		key(v, "env", &s.Env, env, "Variables for the command: a mapping whose values may hold ${NAME}, or a list of names to pass on.")
		key(v, "url", &s.URL, text, "The http or https address of a running server.")
		key(v, "headers", &s.Headers, headers, "HTTP headers for the url. A value may hold ${NAME}.")
	},
	check: func(d *decoder, f fields, s *scenario.Server) {
		d.address(f.get("url"))
		words := items(f.get("command"))
		switch local, remote := len(words) > 0, !blank(f.get("url")); {
		case local && remote:
			d.report(f.find("url").key, `a server has "command" or "url", not both`)
		case !local && !remote:
			d.missing(f, `"command" or "url"`)
		case local && s.Headers != nil:
			d.report(f.find("headers").key, `"headers" goes with "url"; a command takes "env"`)
		case remote && s.Env != nil:
			d.report(f.find("env").key, `"env" goes with "command"; a url takes "headers"`)
		}
		if isScalar(f.get("command")) && strings.ContainsFunc(words[0].Value, unicode.IsSpace) {
			d.report(words[0], "a command with spaces is ambiguous; write the program and each argument as a list: [program, argument]")
		} else if len(s.Command) > 0 && s.Command[0] == "" {
			d.report(words[0], "the command's program is blank")
		}
	},
}

var (
	servers = mapOf(`"mcp"`, serverRecord.form(), true, func(d *decoder, name, _ *yaml.Node) {
		if err := loop.CheckServerName(name.Value); err != nil {
			d.report(name, "%v: server %s: %v", loop.DefinitionInvalidTool, quote(name.Value), err)
		} else if _, taken := scenario.BuiltinTools[name.Value]; taken {
			d.report(name, "%v: server %s: a built-in tool has that name", loop.DefinitionInvalidTool, quote(name.Value))
		}
		put(&d.servers, name.Value, true)
	})
	command = namesThat[string](func(*decoder, *yaml.Node) bool { return true })
	texts   = mapOf("", alwaysText, false, nil)
	env     = &form[map[string]string]{(*decoder).env, texts.write, func() *schema { return anyOf(texts.schema(), command.schema()) }}
	headers = mapOf(`"headers"`, alwaysText, false, func(d *decoder, name, value *yaml.Node) {
		switch {
		case lacksColon(name, value):
			d.report(name, noColon)
		case !madeOf(name.Value, "!#$%&'*+-.^_`|~"):
			d.report(name, "expected a header's name, such as Authorization")
		case strings.ContainsFunc(value.Value, func(r rune) bool { return r != '\t' && unicode.IsControl(r) }):
			d.report(value, "a header's value must be one line with no control characters")
		}
	})
)

func (d *decoder) env(n *yaml.Node, into *map[string]string) {
	const notAName = "expected a variable's name, of letters, digits and \"_\"; to give it a value, write a mapping: {NAME: value}"
	if !empty(n) && n.Kind == yaml.MappingNode {
		d.checkColons(n)
		for name, value := range pairs(n) {
			if !madeOf(name.Value, "_.-") && !lacksColon(name, value) {
				d.report(name, notAName)
			}
			put(into, name.Value, d.text(value))
		}
		return
	}
	for _, name := range d.words(n) {
		if !secret.IsVariable(name.Value) {
			d.report(name, notAName)
		}
		put(into, name.Value, "${"+name.Value+"}")
	}
}

// madeOf reports whether text is ASCII letters, digits and symbols, and not empty.
func madeOf(text, symbols string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool {
		return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(symbols, r)
	})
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
