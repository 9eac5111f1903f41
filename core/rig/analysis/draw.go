package analysis

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/rigdeck/rigdeck/core/identity"
	"github.com/rigdeck/rigdeck/core/loop"
	"github.com/rigdeck/rigdeck/core/session/journal"
	"github.com/rigdeck/rigdeck/internal/plain"
)

// notation is a language for graphs. Nodes are numbered, so that a name appears
// nowhere but in a quoted label.
type notation struct {
	start, end string
	// node and primer take a number and a label; edge and blockedEdge two numbers.
	node, primer      string
	edge, blockedEdge string
	lineBreak         string
	escape            func(string) string
}

// Mermaid draws a rig as a Mermaid flowchart. A primer is rounded, a start that
// can never be admitted is dashed, and a label lists what its definition can reach.
func Mermaid(rig *journal.Rig) []byte {
	return draw(rig, notation{
		start: "flowchart TD\n", node: `n%d["%s"]`, primer: `n%d(["%s"])`,
		edge: "n%d --> n%d", blockedEdge: "n%d -.-> n%d", lineBreak: "<br>", escape: escapeMermaid,
	})
}

// DOT draws what Mermaid does, for Graphviz.
func DOT(rig *journal.Rig) []byte {
	return draw(rig, notation{
		start: "digraph rig {\n  node [shape=box]\n", end: "}\n",
		node: `n%d [label="%s"]`, primer: `n%d [label="%s", style="rounded,bold"]`,
		edge: "n%d -> n%d", blockedEdge: "n%d -> n%d [style=dashed]", lineBreak: `\n`,
		escape: strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;").Replace,
	})
}

func draw(rig *journal.Rig, n notation) []byte {
	g := newGraph(rig)
	reach, _ := g.uses()
	captions := n.captions(reach)
	drawing := bytes.NewBufferString(n.start)
	for agent, definition := range rig.Loops {
		format := n.node
		if g.asPrimer[agent] != nil {
			format = n.primer
		}
		label := append([]string{n.escape(plain.Line(definition.Name))}, captions[definition.Name]...)
		fmt.Fprintf(drawing, "  "+format+"\n", agent, strings.Join(label, n.lineBreak))
	}
	for agent, delegates := range g.delegates {
		format := "  " + n.edge + "\n"
		if level := g.level(agent); level == 0 || level == g.lastLevel {
			format = "  " + n.blockedEdge + "\n"
		}
		for _, delegate := range delegates {
			fmt.Fprintf(drawing, format, agent, delegate)
		}
	}
	drawing.WriteString(n.end)
	return drawing.Bytes()
}

// captions gives each definition a line for each capability that it can reach.
func (n notation) captions(reach []Reach) map[identity.AgentName][]string {
	captions := map[identity.AgentName][]string{}
	for _, r := range reach {
		caption := n.escape(plain.Line(r.Capability))
		if r.Permission == loop.Ask {
			caption += " (asks)"
		}
		if !slices.Contains(captions[r.Agent], caption) {
			captions[r.Agent] = append(captions[r.Agent], caption)
		}
	}
	return captions
}

// escapeMermaid writes all but words as entities, since even a quoted label is
// searched for Markdown, HTML, icons and directives.
func escapeMermaid(text string) string {
	runes := []rune(text)
	inWord := func(i int) bool {
		return i >= 0 && i < len(runes) && unicode.In(runes[i], unicode.Letter, unicode.Digit)
	}
	var escaped strings.Builder
	for i, r := range runes {
		if inWord(i) || (r == '-' || r == '_') && inWord(i-1) && inWord(i+1) {
			escaped.WriteRune(r)
		} else {
			fmt.Fprintf(&escaped, "#%d;", r)
		}
	}
	return escaped.String()
}
