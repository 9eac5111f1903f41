package journal

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rigdeck/rigdeck/core/identity"
	"github.com/rigdeck/rigdeck/core/loop"
)

// Fingerprint identifies what a rig permits: its primers, delegates, styles,
// modes, authority and tools. Declaration order, instructions, models and
// limits are left out, so a session can be restored under changes to those.
func (r *Rig) Fingerprint() string {
	sum := sha256.Sum256([]byte(strings.Join(r.facts(), "\n")))
	return hex.EncodeToString(sum[:])
}

// Differences lists what changes the fingerprint between r and other.
func (r *Rig) Differences(other *Rig) []string {
	before, after := r.facts(), other.facts()
	return append(missing("removed: ", before, after), missing("added: ", after, before)...)
}

func missing(label string, facts, from []string) []string {
	var lines []string
	for _, fact := range facts {
		if _, found := slices.BinarySearch(from, fact); !found {
			lines = append(lines, label+fact)
		}
	}
	return lines
}

// facts returns one sorted line for each thing that the fingerprint covers.
func (r *Rig) facts() []string {
	var facts []string
	for _, primer := range r.Primers {
		facts = append(facts, fmt.Sprintf("primer %q", primer))
	}
	for _, definition := range r.Loops {
		owner := fmt.Sprintf("loop %q", definition.Name)
		facts = append(facts, fmt.Sprintf("%s delegation %s", owner, definition.Style()))
		for _, delegate := range definition.Delegates {
			facts = append(facts, fmt.Sprintf("%s delegate %q", owner, delegate))
		}
		for capability, permission := range definition.Authority {
			facts = append(facts, fmt.Sprintf("%s authority %q %s", owner, capability, permission))
		}
		for _, mode := range definition.Modes {
			facts = append(facts, mode.facts(owner)...)
		}
	}
	slices.Sort(facts)
	return slices.Compact(facts)
}

func (m Mode) facts(owner string) []string {
	var facts []string
	if m.Name != "" {
		owner += fmt.Sprintf(" mode %q", m.Name)
		facts = append(facts, owner)
	}
	for _, tool := range m.Tools {
		switch {
		case tool.Server:
			facts = append(facts, fmt.Sprintf("%s tool server %q", owner, tool.Name))
		case tool.Capability == "":
			facts = append(facts, fmt.Sprintf("%s tool %q", owner, tool.Name))
		default:
			facts = append(facts, fmt.Sprintf("%s tool %q needing %q", owner, tool.Name, tool.Capability))
		}
	}
	return facts
}

// IsPartOf reports whether other has all that the fingerprint covers of r.
func (r *Rig) IsPartOf(other *Rig) bool { return len(missing("", r.facts(), other.facts())) == 0 }

// OnlyAdds reports whether other differs from r in nothing but further definitions,
// delegates, modes and tools.
func (r *Rig) OnlyAdds(other *Rig) bool {
	authority := map[identity.AgentName]loop.Authority{}
	for _, definition := range other.Loops {
		authority[definition.Name] = definition.Authority
	}
	return r.IsPartOf(other) && len(r.Primers) == len(other.Primers) &&
		!slices.ContainsFunc(r.Loops, func(d Definition) bool { return !maps.Equal(d.Authority, authority[d.Name]) })
}
