// Package importer makes a rig of other tools' agents: docker-agent team files,
// and Claude Code subagent files. What a rig cannot say exactly is dropped rather
// than widened, and no authority is ever set to allow.
package importer

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/rigdeck/rigdeck/core/identity"
	"github.com/rigdeck/rigdeck/core/loop"
	"github.com/rigdeck/rigdeck/core/scenario"
	"github.com/rigdeck/rigdeck/core/session/journal"
	"github.com/rigdeck/rigdeck/rigfile"
)

// Imported is an imported rig.
type Imported struct {
	Rig scenario.Rig
	// Notes lists all that was dropped or guessed, by file and line.
	Notes rigfile.Problems
}

// Import reads a file, or the files in a folder tree. A file that cannot be used
// is a note, unless none can: then the error is rigfile.Problems.
func Import(path string) (Imported, error) {
	im := &importer{models: newCatalog[scenario.Model](), servers: newCatalog[scenario.Server](), secrets: newSecrets()}
	im.read(path)
	var result Imported
	if len(im.pool)+len(im.teams) > 0 {
		var err error
		if result.Rig, err = im.assemble(path); err != nil {
			return Imported{}, rigfile.Problems{{File: path, Message: err.Error()}}
		}
	}
	slices.SortStableFunc(im.notes, func(a, b rigfile.Problem) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
	})
	for _, note := range im.notes {
		note.Message = im.secrets.mask(note.Message)
		result.Notes = append(result.Notes, note)
	}
	if result.Notes = slices.Compact(result.Notes); len(result.Rig.Loops) == 0 {
		return Imported{}, result.Notes
	}
	return result, nil
}

// importer gathers what the files of one import hold.
type importer struct {
	// pool holds the Claude Code agents. Each of teams is one docker-agent file's
	// agents, with its root first.
	pool  []*agent
	teams [][]*agent

	models  *catalog[scenario.Model]
	servers *catalog[scenario.Server]
	secrets *secrets
	notes   rigfile.Problems
	// included holds the files that were read as an agent's instruction.
	included []string
}

// agent is a loop that still has its source's name, and knows its delegates by theirs.
type agent struct {
	scenario.Loop
	location
	wants []*yaml.Node
	// startsAny is where the source lets it start every subagent, if it does.
	startsAny *yaml.Node
}

// limitSteps takes the key that bounds the agent's model calls. Zero is no bound.
func (a *agent) limitSteps(settings *record, key string) {
	n := settings.take(key)
	if !isSet(n) {
		return
	}
	name, session := settings.byName[key].key.Value, journal.Limits{}.WithDefaults().Steps
	steps, err := strconv.Atoi(text(n))
	if err != nil || steps < 0 {
		a.at(n).note("dropped %s: it is not a number of steps", name)
		return
	}
	if a.Steps = steps; steps > session {
		a.at(n).note("%s is %d, but it stops at %d steps until you raise limits.steps", name, steps, session)
	}
}

// location is a place in a source, and the agent that it belongs to, if any.
type location struct {
	*importer
	file         string
	line, column int
	subject      string
}

// at moves the location to a node, unless that is absent.
func (s location) at(n *yaml.Node) location {
	if n != nil {
		s.line, s.column = n.Line, n.Column
	}
	return s
}

func (s location) note(format string, values ...any) {
	message := fmt.Sprintf(format, values...)
	if s.subject != "" {
		message = s.subject + ": " + message
	}
	s.notes = append(s.notes, rigfile.Problem{File: s.file, Line: s.line, Column: s.column, Message: message})
}

// dropRest notes the keys of a record that nothing has taken.
func (s location) dropRest(r *record, of string) {
	if rest := r.rest(); len(rest) > 0 {
		s.at(rest[0].key).note("dropped %s%s: no counterpart", keyNames(rest), of)
	}
}

func keyNames(fields []*field) string {
	names := make([]string, len(fields))
	for i, f := range fields {
		names[i] = f.key.Value
	}
	return strings.Join(names, ", ")
}

func (s location) newAgent(name string) *agent {
	s.subject = name
	return &agent{Loop: scenario.Loop{Settings: loop.Settings{Name: identity.AgentName(name)}}, location: s}
}
