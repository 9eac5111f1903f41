package importer

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/rigdeck/rigdeck/core/loop"
)

var dockerToolsets = map[string][]counterpart{
	"filesystem": {
		{"read_file", []string{"read_file", "read_multiple_files"}},
		{"list_files", []string{"list_directory", "directory_tree"}},
		{"search_files", []string{"search_files_content"}},
		{"write_file", []string{"write_file"}},
		{"edit_file", []string{"edit_file"}},
	},
	"shell": {{"shell", []string{"shell"}}},
}

// harmlessKeys are a toolset's settings that do not limit what it can reach. Any
// other that is not understood may, and so takes the toolset with it.
var harmlessKeys = []string{
	"instruction", "description", "name", "model", "toon", "defer", "version", "timeout", "lifecycle", "env", "post_edit", "ignore_vcs",
	"allow_private_ips",
}

func (t *team) equip(a *agent, settings *record) {
	var grants []grant
	for _, toolset := range slices.Concat(items(settings.take("toolsets")), items(settings.take("use_toolsets"))) {
		grants = append(grants, t.toolset(a, toolset)...)
	}
	denied, asked := a.dockerRestrictions(settings)
	kept := a.equip(grants, slices.Concat(t.denied, denied))
	// All but reading asks already.
	for _, r := range slices.Concat(t.asked, asked) {
		if a.Authority == nil && slices.ContainsFunc(kept, func(g grant) bool { return g.reads() && r.covers(g) }) {
			a.Authority = loop.Authority{loop.CapabilityRead: loop.Ask}
			a.at(r.at).note("all reading asks first, for it and its delegates: %s", r.why)
		}
	}
}

func (t *team) toolset(a *agent, n *yaml.Node) []grant {
	here := a.at(n)
	if !isMapping(n) {
		name := text(n)
		if n = t.toolsets.take(name); !isMapping(n) {
			here.note("dropped the toolset %q: it is not defined", name)
			return nil
		}
	}
	own := recordOf(n)
	kind, shared := text(own.take("type")), t.servers.take(text(own.take("ref")))
	settings := recordOf(n, shared)
	settings.take("type")
	filter, onlyReads := here.toolFilter(settings.take("tools"), shared), isSet(settings.take("readonly", "read_only"))
	var grants []grant
	switch {
	case kind == "background_agents" && (onlyReads || filter != nil && !slices.Contains(here.filterNames(filter), runInBackground)):
		here.note("dropped the toolset %s: it may not use %s", kind, runInBackground)
	case kind == "background_agents":
		a.Managed = true
		here.note("made background_agents the managed style of delegation")
	case kind == "mcp":
		grants = here.dockerServer(settings, own, shared).dockerGrants(filter, text(settings.take("name")))
	case dockerToolsets[kind] != nil:
		grants = here.dockerBuiltins(dockerToolsets[kind], filter)
		if allowed := settings.byName["allow_list"]; allowed != nil {
			allowed.taken = slices.Contains(texts(allowed.value), ".") // file tools stay in the workspace anyway
		}
	default:
		here.note("dropped the toolset %s: no counterpart", cmp.Or(kind, "with no type"))
	}
	if len(grants) == 0 {
		return nil
	}
	if limiting := slices.DeleteFunc(settings.rest(), func(f *field) bool { return slices.Contains(harmlessKeys, f.key.Value) }); len(limiting) > 0 {
		here.note("dropped the toolset %s: a rig cannot keep to its %s", kind, keyNames(limiting))
		return nil
	}
	here.dropRest(settings, " of the toolset "+kind)
	if onlyReads {
		here.note("dropped all of the toolset %s that is not known to only read: it is read-only", kind)
		grants = slices.DeleteFunc(grants, func(g grant) bool { return !g.reads() })
	}
	return grants
}

// toolFilter returns the list that limits a toolset's tools, or nil. docker-agent reads
// an empty list as a missing one, so that of the shared definition then counts.
func (s location) toolFilter(filter, shared *yaml.Node) *yaml.Node {
	isEmpty := func(n *yaml.Node) bool { return n != nil && n.Kind == yaml.SequenceNode && len(n.Content) == 0 }
	if !isEmpty(filter) {
		return filter
	}
	if inherited := recordOf(shared).take("tools"); inherited != nil && !isEmpty(inherited) {
		return inherited
	}
	s.at(filter).note("took an empty list of tools for all of the toolset's, as docker-agent does")
	return nil
}

func (s location) dockerBuiltins(counterparts []counterpart, filter *yaml.Node) []grant {
	if filter == nil {
		return grantsOf(counterparts, everyName)
	}
	names := s.filterNames(filter)
	for _, name := range names {
		if grantsOf(counterparts, func(known string) bool { return known == name }) == nil {
			s.at(filter).note("dropped the tool %s: no counterpart", name)
		}
	}
	return grantsOf(counterparts, func(known string) bool { return slices.Contains(names, known) })
}

func (s location) filterNames(filter *yaml.Node) []string {
	names := strings.Fields(strings.ReplaceAll(strings.Join(texts(filter), " "), ",", " "))
	if len(names) == 0 {
		s.at(filter).note("dropped a toolset: its list of tools is empty")
	}
	return names
}

// dockerServer reads an mcp toolset, whose own keys may refer to a shared one's.
func (s location) dockerServer(settings, own *record, shared *yaml.Node) *server {
	name, ref := text(own.take("name")), text(settings.take("ref"))
	if shared != nil {
		name, ref = cmp.Or(name, ref), text(recordOf(shared).take("ref"))
	}
	remote := recordOf(settings.take("remote"))
	server := s.newServer(name, settings, remote, remote.take("transport_type"))
	server.env = slices.Concat(variablesOf(recordOf(shared).take("env")), variablesOf(own.take("env"))) // the later win
	server.hadEnvironment = len(server.command) > 0
	s.dropRest(remote, " of an MCP server")
	if catalog, listed := strings.CutPrefix(ref, "docker:"); listed {
		server.name, server.command = cmp.Or(name, catalog), []string{"docker", "mcp", "gateway", "run", "--servers", catalog}
		s.note("guessed that %s runs as `%s`", ref, strings.Join(server.command, " "))
	}
	if server.guessed = server.name == ""; server.guessed {
		server.name = cmp.Or(server.guessName(), ref, "server")
	}
	return server
}

// dockerGrants gives the server's tools. If its toolset has a name, the source
// knows them with that in front.
func (s *server) dockerGrants(filter *yaml.Node, toolset string) (grants []grant) {
	grantOf := func(tool string) grant {
		return grant{server: s, tool: tool, names: []string{tool, s.name + "_" + tool, "mcp:" + s.name + ":" + tool}}
	}
	if !s.usable() {
		return nil
	} else if filter == nil {
		return []grant{grantOf("")}
	}
	for _, tool := range s.filterNames(filter) {
		if bare, prefixed := strings.CutPrefix(tool, toolset+"_"); prefixed && toolset != "" && bare != "" {
			tool = bare
		}
		grants = append(grants, grantOf(tool))
	}
	return grants
}

// dockerRestrictions reads what a team or an agent says of its tools' use.
func (s location) dockerRestrictions(settings *record) (denied, asked []restriction) {
	permissions := recordOf(settings.take("permissions"))
	if allowed := permissions.take("allow"); isSet(allowed) {
		s.at(allowed).note("dropped permissions.allow: those tools ask first, until you set an authority")
	}
	denied, asked = patternsOf(permissions, "deny"), patternsOf(permissions, "ask")
	for _, f := range permissions.fields {
		if !f.taken {
			denied = append(denied, doubt(f))
		}
	}
	if given := settings.byName["permissions"]; given != nil && isSet(given.value) && !isMapping(given.value) {
		denied = append(denied, doubt(given))
	}
	if flag := settings.take("readonly", "read_only"); isSet(flag) {
		denied = append(denied, readOnly(flag, "it is read-only"))
	}
	if hooks := settings.byName["hooks"]; hooks != nil { // left untaken, so that it is noted as dropped
		denied = append(denied, hookRestrictions(hooks.value)...)
	}
	for _, key := range []string{"sandbox", "runtime"} {
		if f := settings.byName[key]; f != nil && (key == "sandbox" && isSet(f.value) || isSet(recordOf(f.value).take("sandbox"))) {
			denied = append(denied, readOnly(f.key, "it runs in a sandbox, and a rig has none"))
		}
	}
	return append(denied, doubts(settings, "hooks", "sandbox", "max_consecutive_tool_calls", "code_mode_tools")...), asked
}

// splitLists makes two items of "shell, write_file", which as one would match nothing.
func splitLists(patterns []*yaml.Node) (split []*yaml.Node) {
	for _, pattern := range patterns {
		names := strings.Fields(strings.ReplaceAll(asTyped(text(pattern)), ",", " "))
		if len(names) < 2 || strings.Contains(names[0], "=") {
			names = []string{text(pattern)}
		}
		for _, name := range names {
			split = append(split, scalarAt(pattern, name))
		}
	}
	return split
}

// patternsOf reads patterns such as "read_*", "shell:cmd=rm*" and "mcp:github:*".
// One with a condition on arguments counts for the whole tool.
func patternsOf(permissions *record, key string) (restrictions []restriction) {
	for _, pattern := range splitLists(items(permissions.take(key))) {
		parts := strings.Split(cmp.Or(strings.TrimSpace(text(pattern)), "*"), ":")
		if condition := slices.IndexFunc(parts, func(part string) bool { return strings.Contains(part, "=") }); condition > 0 {
			parts = parts[:condition]
		}
		glob := strings.Join(parts, ":")
		covers := matching(glob)
		if len(parts) == 3 && parts[0] == "mcp" { // the server may go by a name that was guessed here
			ofAnyServer := matching(parts[2])
			covers = func(g grant) bool {
				if g.server == nil {
					return false
				}
				named, _ := path.Match(parts[1], g.server.name)
				return (named || g.server.guessed) && ofAnyServer(g)
			}
		}
		restrictions = append(restrictions, restriction{pattern, "permissions." + key + " has a rule for " + glob, covers})
	}
	return restrictions
}
