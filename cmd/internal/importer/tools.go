package importer

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/rigdeck/rigdeck/core/identity"
	"github.com/rigdeck/rigdeck/core/loop"
	"github.com/rigdeck/rigdeck/core/scenario"
	"github.com/rigdeck/rigdeck/internal/suggest"
	"github.com/rigdeck/rigdeck/rigfile"
)

// counterpart is a built-in tool, with the names that a source has for it.
type counterpart struct {
	tool  string
	names []string
}

// grant is a tool that a source gives an agent: a built-in, one tool of a server,
// or all of a server's.
type grant struct {
	tool   string
	server *server
	// names are what the source's rules call it. For a whole server they are only
	// how its tools' names begin.
	names []string
}

func (g grant) wholeServer() bool { return g.server != nil && g.tool == "" }

func (g grant) reads() bool {
	return g.server == nil && scenario.BuiltinTools[g.tool] == loop.CapabilityRead
}

func (g grant) entry(server string) string {
	if g.tool == "" || server == "" {
		return server + g.tool
	}
	return server + loop.ServerSeparator + g.tool
}

// grantsOf returns the built-in tools that have a name which wanted accepts.
func grantsOf(counterparts []counterpart, wanted func(name string) bool) (grants []grant) {
	for _, c := range counterparts {
		if slices.ContainsFunc(c.names, wanted) {
			grants = append(grants, grant{tool: c.tool, names: c.names})
		}
	}
	return grants
}

func everyName(string) bool { return true }

// restriction is a source's rule that takes tools away, or that limits them in a
// way that a rig cannot, so that they have to go.
type restriction struct {
	at     *yaml.Node
	why    string
	covers func(grant) bool
}

func readOnly(at *yaml.Node, why string) restriction {
	return restriction{at, why, func(g grant) bool { return !g.reads() }}
}

// matching covers the tools that a glob may name. What a whole server holds is not
// known before it runs, so it is covered unless its prefix rules that out.
func matching(glob string) func(grant) bool {
	glob = strings.ToLower(strings.TrimSpace(asTyped(glob)))
	literal := glob[:strings.IndexAny(glob+"*", `*?[\`)]
	var known []string
	for _, c := range slices.Concat(claudeTools, dockerToolsets["filesystem"], dockerToolsets["shell"]) {
		known = append(known, c.names...)
	}
	meant, _ := suggest.Closest(glob, known)
	return func(g grant) bool {
		if g.wholeServer() && glob == "shell" {
			return false
		}
		// A built-in tool goes even if its name is a little off, or is rigdeck's own.
		if g.server == nil && literal == glob && (slices.Contains(g.names, meant) || glob == g.tool) {
			return true
		}
		return slices.ContainsFunc(g.names, func(name string) bool {
			if name = strings.ToLower(name); g.wholeServer() {
				return strings.HasPrefix(literal, name) || literal != glob && strings.HasPrefix(name, literal)
			}
			matched, malformed := path.Match(glob, name)
			return matched || malformed != nil
		})
	}
}

var plainMatcher = regexp.MustCompile(`^[\w*|-]+$`)

// hookRestrictions covers the tools that a hook is asked about before they run.
// Such a hook may be all that keeps a shell from doing harm.
func hookRestrictions(hooks *yaml.Node) (restrictions []restriction) {
	const why = "a hook guards it, and rigdeck runs no hooks"
	if isSet(hooks) && !isMapping(hooks) {
		return []restriction{{hooks, why, matching("*")}}
	}
	for _, event := range recordOf(hooks).fields {
		if !slices.Contains([]string{"pretooluse", "permissionrequest"}, fold(event.key.Value)) {
			continue
		}
		for _, hook := range items(event.value) {
			globs := strings.ReplaceAll(text(recordOf(hook).take("matcher")), ".*", "*")
			if !plainMatcher.MatchString(globs) {
				globs = "*"
			} else if strings.Contains(globs, "*") { // a regular expression, which matches any part of a name
				globs = "*" + strings.ReplaceAll(globs, "|", "*|*") + "*"
			}
			for glob := range strings.SplitSeq(globs, "|") {
				restrictions = append(restrictions, restriction{hook, why, matching(glob)})
			}
		}
	}
	return restrictions
}

var separators = strings.NewReplacer("-", "", "_", "", " ", "")

// fold makes one word of disallowedTools, disallowed-tools and disallowed_tools.
func fold(word string) string { return separators.Replace(strings.ToLower(word)) }

// equip gives the agent each tool that no restriction covers, and returns those.
// Only its own list is cut, since an authority would bind its delegates too.
func (a *agent) equip(grants []grant, restrictions []restriction) (kept []grant) {
	listed := map[string]bool{}
	dropped := make([][]string, len(restrictions))
	for _, g := range grants {
		var server string
		if g.server != nil {
			server = g.server.name
		}
		switch i := slices.IndexFunc(restrictions, func(r restriction) bool { return r.covers(g) }); {
		case i >= 0:
			dropped[i] = append(dropped[i], g.entry(server))
		case g.tool != "" && (identity.CheckName(g.tool) != nil || strings.Contains(g.tool, "*")):
			a.note("dropped the tool %q: a rig names each tool in full", g.entry(server))
		case len(a.Tools) == rigfile.MaxTools:
			a.note("dropped the tools after the first %d", rigfile.MaxTools)
		default:
			if entry := g.entry(g.server.register()); !listed[entry] {
				listed[entry], a.Tools, kept = true, append(a.Tools, entry), append(kept, g)
			}
		}
	}
	for i, tools := range dropped {
		if len(tools) > 0 {
			a.at(restrictions[i].at).note("dropped %s: %s", strings.Join(slices.Compact(tools), ", "), restrictions[i].why)
		}
	}
	return kept
}
