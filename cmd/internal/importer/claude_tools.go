package importer

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/rigdeck/rigdeck/core/scenario"
)

var claudeTools = []counterpart{
	{"read_file", []string{"Read"}},
	{"list_files", []string{"Glob", "LS"}},
	{"search_files", []string{"Grep"}},
	{"write_file", []string{"Write"}},
	{"edit_file", []string{"Edit", "MultiEdit"}},
	{"shell", []string{"Bash"}},
}

var (
	// toolRule matches one entry of a list of tools, such as Read or Bash(git add:*).
	toolRule = regexp.MustCompile(`([^\s,;()\[\]"']+)(\s*\((?:[^()]|\([^()]*\))*(?:\)|.*))?`)
	// sentence matches a list that takes names back, such as "all except Bash".
	sentence = regexp.MustCompile(`(?i)(^|[\s,])(no|not|never|but|except|excluding|without|minus|#) +\w`)
)

// rule is an entry of tools or disallowedTools.
type rule struct {
	name string
	// scope is what follows the name in brackets, unless that leaves it unlimited.
	scope string
}

// rulesOf reads a string, a list, or a mapping of names to true and false.
func rulesOf(n *yaml.Node) (rules []rule) {
	entries := texts(n)
	for _, item := range items(n) {
		for _, f := range recordOf(item).fields {
			if slices.Contains([]string{"true", "yes", "on"}, strings.ToLower(text(f.value))) {
				entries = append(entries, f.key.Value)
			} else if strings.Contains(f.key.Value, "(") { // to YAML, "Bash(git: *)" is a mapping
				entries = append(entries, f.key.Value+": "+text(f.value))
			}
		}
	}
	for _, match := range toolRule.FindAllStringSubmatch(asTyped(strings.Join(entries, ",")), -1) {
		if scope := strings.TrimSpace(match[2]); match[1] != "-" && scope == "(*)" {
			rules = append(rules, rule{name: match[1]})
		} else if match[1] != "-" {
			rules = append(rules, rule{match[1], scope})
		}
	}
	return rules
}

func (r rule) builtins() []grant {
	return grantsOf(claudeTools, func(name string) bool { return strings.EqualFold(name, r.name) })
}

// mcp splits "mcp__server__tool". The tool is empty for all of the server's.
func (r rule) mcp() (server, tool string, isMCP bool) {
	name, isMCP := strings.CutPrefix(r.name, "mcp__")
	server, tool, _ = strings.Cut(strings.TrimSuffix(name, "__*"), "__")
	return server, tool, isMCP
}

func (r rule) delegates() bool { return r.name == "Task" || r.name == "Agent" }

func (a *agent) claudeGrants(front *record) (grants []grant) {
	servers := a.claudeServers(front.take("mcpservers"))
	list := front.take("tools", "allowedtools")
	if list == nil || slices.Contains([]string{"*", "all", "all tools"}, strings.ToLower(strings.Join(texts(list), ","))) {
		a.at(list).note("it may use every tool, so it gets all the built-in ones")
		grants = grantsOf(claudeTools, everyName)
		for _, s := range servers {
			grants = append(grants, s.claudeGrant(""))
		}
		return grants
	}
	if sentence.MatchString(toolRule.ReplaceAllString(asTyped(strings.Join(texts(list), ",")), "$1")) {
		a.at(list).note("gave it no tools: its tools are a sentence, not a list of names")
		return nil
	}
	var unknown []string
	for _, r := range rulesOf(list) {
		name, tool, isMCP := r.mcp()
		switch i := slices.IndexFunc(servers, func(s *server) bool { return s.name == name }); {
		case r.delegates() && r.scope != "":
			for _, delegate := range strings.Split(strings.Trim(r.scope, "()"), ",") {
				a.wants = append(a.wants, scalarAt(list, strings.TrimSpace(delegate)))
			}
		case r.delegates():
			a.startsAny = list
		case r.scope != "":
			a.at(list).note("dropped %s%s: a rig cannot limit a tool to a pattern", r.name, r.scope)
		case isMCP && i >= 0:
			grants = append(grants, servers[i].claudeGrant(tool))
		case isMCP:
			a.at(list).note("dropped %s: the file does not say how to start that MCP server", r.name)
		case r.builtins() != nil:
			if r.name == strings.ToLower(r.name) {
				a.at(list).note("guessed that %s means %s", r.name, r.builtins()[0].tool)
			}
			grants = append(grants, r.builtins()...)
		default:
			unknown = append(unknown, r.name)
		}
	}
	if len(unknown) > 0 {
		a.at(list).note("dropped %s: no counterpart", strings.Join(unknown, ", "))
	}
	for _, s := range servers {
		if !slices.ContainsFunc(grants, func(g grant) bool { return g.server == s }) {
			s.note("dropped the MCP server %s: tools names none of its tools", s.name)
		}
	}
	return grants
}

func (s *server) claudeGrant(tool string) grant {
	return grant{server: s, tool: tool, names: []string{"mcp__" + s.name + "__" + tool}}
}

func (a *agent) claudeServers(n *yaml.Node) (servers []*server) {
	for _, item := range items(n) {
		if !isMapping(item) {
			a.at(item).note("dropped an MCP server that the file names but does not define: %s", strings.SplitN(text(item), "\n", 2)[0])
		}
		for _, f := range recordOf(item).fields {
			settings := recordOf(f.value)
			s := a.at(f.key).newServer(f.key.Value, settings, settings, settings.take("type"))
			a.dropRest(settings, " of "+s.name)
			if s.usable() {
				servers = append(servers, s)
			}
		}
	}
	return servers
}

func (a *agent) claudeRestrictions(front *record) (restrictions []restriction) {
	disallowed := front.take("disallowedtools")
	if isMapping(disallowed) { // whether false means "not allowed" or "not disallowed" is anyone's guess
		restrictions = append(restrictions, doubt(front.byName["disallowedtools"]))
	}
	for _, r := range rulesOf(disallowed) {
		why := "disallowedTools has " + r.name + r.scope
		restrictions = append(restrictions, restriction{disallowed, why, r.covers()})
		if r.delegates() && a.wants != nil {
			a.wants = nil
			a.at(disallowed).note("dropped its delegates: %s", why)
		}
	}
	switch mode := front.take("permissionmode"); fold(text(mode)) {
	case "", "default", "manual":
	case "acceptedits", "bypasspermissions", "auto":
		a.at(mode).note("dropped permissionMode %s: its tools ask first, until you set an authority", text(mode))
	default: // plan changes nothing, and dontAsk refuses all that would ask
		restrictions = append(restrictions, readOnly(mode, "permissionMode is "+text(mode)))
	}
	if flag := front.take("readonly"); isSet(flag) {
		restrictions = append(restrictions, readOnly(flag, "it is read-only"))
	}
	if isolation := front.take("isolation"); isSet(isolation) {
		restrictions = append(restrictions, readOnly(isolation, "it changes only a copy of the workspace, and a rig has no copy"))
	}
	if hooks := front.byName["hooks"]; hooks != nil { // left untaken, so that it is noted as dropped
		restrictions = append(restrictions, hookRestrictions(hooks.value)...)
	}
	return restrictions
}

// restrictStartingAny takes a bare Agent away if the file also names delegates, or has a
// restriction that might bind it: a read-only agent could otherwise start one that writes.
func (a *agent) restrictStartingAny(restrictions []restriction) {
	if a.startsAny == nil {
		return
	}
	agentTool := grant{names: []string{"Agent", "Task"}}
	if i := slices.IndexFunc(restrictions, func(r restriction) bool { return r.covers(agentTool) }); i >= 0 {
		a.at(restrictions[i].at).note("dropped Agent: %s", restrictions[i].why)
		a.startsAny = nil
	} else if len(a.wants) > 0 {
		a.at(a.startsAny).note("dropped the bare Agent: its tools also name the agents that it may start")
		a.startsAny = nil
	}
}

// covers says which tools a rule of disallowedTools takes away.
func (r rule) covers() func(grant) bool {
	if server, tool, isMCP := r.mcp(); isMCP && !strings.Contains(server, "*") {
		return matching("mcp__" + server + "__" + cmp.Or(tool, "*"))
	}
	// A rule about paths binds every tool that reads them, or that writes them.
	if named := r.builtins(); r.scope != "" && named != nil {
		return func(g grant) bool {
			return g.server == nil && scenario.BuiltinTools[g.tool] == scenario.BuiltinTools[named[0].tool]
		}
	}
	return matching(r.name)
}
