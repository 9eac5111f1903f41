package rigfile

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/rigdeck/rigdeck/core/identity"
	"github.com/rigdeck/rigdeck/core/loop"
	"github.com/rigdeck/rigdeck/core/scenario"
)

var toolRecord = &record[scenario.Tool]{
	what: "a tool", refine: requiring("capability"),
	keys: func(v *visit, t *scenario.Tool) {
		key(v, "capability", (*string)(&t.Capability), text, "What authority must grant: read, write, exec or a name of your own.")
		key(v, "description", &t.Description, text, "What a model reads about the tool. By default, what the program's tool says.")
		key(v, "schema", &t.Schema, toolSchema, "The JSON Schema of its arguments. By default, the program's.")
		key(v, "ordered", &t.Ordered, flag, "A loop's later calls wait for this one, as they do for a write.")
	},
	check: func(d *decoder, f fields, t *scenario.Tool) {
		if blank(f.get("capability")) {
			d.missing(f, `"capability": read, write, exec or a name of your own`)
		} else if !goodName(loop.DefinitionInvalidTool, "capability")(d, f.get("capability")) {
			t.Capability = ""
		}
		if t.Schema != "" && (t.Schema[0] != '{' || !json.Valid([]byte(t.Schema))) {
			d.report(f.get("schema"), "%v: a schema is a mapping, or a JSON object as text", loop.DefinitionInvalidTool)
			t.Schema = ""
		}
	},
}

var (
	toolSchema    = jsonText(`"schema"`, "")
	declaredTools = mapOf(`"tools"`, toolRecord.form(), true, func(d *decoder, name, _ *yaml.Node) {
		server, _, _ := strings.Cut(name.Value, loop.ServerSeparator)
		if goodName(loop.DefinitionInvalidTool, "tool")(d, name) && (scenario.BuiltinTools[name.Value] != "" || name.Value == loop.SubagentTool || d.servers[server]) {
			d.report(name, "%v: tool %s: a built-in tool or an MCP server has that name", loop.DefinitionInvalidTool, quote(name.Value))
		}
	})

	toolList  = namesThat[string]((*decoder).admitTool)
	toolNames = &form[[]string]{
		read: func(d *decoder, n *yaml.Node, into *[]string) {
			if len(items(n)) > MaxTools {
				d.report(n, "the list is over the limit of %d tools", MaxTools)
			} else {
				toolList.read(d, n, into)
			}
		},
		write: toolList.write,
		schema: func() *schema {
			name := ofType("string")
			for _, builtin := range slices.Sorted(maps.Keys(scenario.BuiltinTools)) {
				name.Examples = append(name.Examples, builtin)
			}
			return oneOrMore(name)
		},
	}

	// modeTools tells no tools from no key. A bare "tools:" is what is left when the last
	// item is deleted, and to inherit there would hand the mode more than it had.
	modeTools = &form[[]string]{
		read: func(d *decoder, n *yaml.Node, into *[]string) {
			if n != nil {
				*into = []string{}
			}
			toolNames.read(d, n, into)
		},
		write: func(w *writer, names *[]string) *yaml.Node {
			if *names != nil && len(*names) == 0 {
				return collection(yaml.SequenceNode, false)
			}
			return toolNames.write(w, names)
		},
		schema: toolNames.schema,
	}
)

// admitTool reports whether a loop's tool is one that the rig can be defined with.
func (d *decoder) admitTool(n *yaml.Node) bool {
	server, tool, single := strings.Cut(n.Value, loop.ServerSeparator)
	var err error
	switch {
	case n.Value == loop.SubagentTool:
		err = errors.New(`the name Subagent is reserved; a loop gets that tool by having "delegates"`)
	case d.names.rig.Capability(n.Value) != "":
		return identity.CheckName(n.Value) == nil && (!single || !d.servers[server])
	case d.names.tools.has[n.Value]:
	case !single && d.names.tools.lacks(server):
		err = unknown{"unknown tool %s%s", choice{server, d.names.tools.names}}
	case single && d.names.servers.lacks(server):
		err = unknown{`%s is not a server under "mcp"%s`, choice{server, d.names.servers.names}}
	case single:
		err = identity.CheckName(tool)
	}
	if err != nil {
		d.report(n, "%v: %v", loop.DefinitionInvalidTool, err)
	}
	return err == nil && d.servers[server] && loop.CheckServerName(server) == nil
}
