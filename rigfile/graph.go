package rigfile

import (
	"cmp"
	"errors"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/rigdeck/rigdeck/core/identity"
	"github.com/rigdeck/rigdeck/core/loop"
	"github.com/rigdeck/rigdeck/core/rig"
	"github.com/rigdeck/rigdeck/core/scenario"
	"github.com/rigdeck/rigdeck/internal/suggest"
)

// graph says where a rig's names were written, to place the faults of Define.
type graph struct {
	top      fields
	servers  map[string]bool
	loops    map[identity.AgentName]*yaml.Node
	mentions map[mention]*yaml.Node
	// unsure says that an edge may be missing because of another problem, so that
	// a loop which seems out of reach may not be.
	unsure bool
}

// mention is a name among a parent's delegates or, with no parent, the primers.
type mention struct{ parent, name identity.AgentName }

// team is what a script and steps need to know of their rig.
type team struct {
	first          identity.LoopID
	primers, loops vocabulary
	steps          int // the limit
}

// noteLoop reports whether a definition's name will do.
func (d *decoder) noteLoop(name *yaml.Node) bool {
	if !goodName(loop.DefinitionInvalidName, "loop")(d, name) {
		d.unsure = true
		return false
	}
	put(&d.loops, identity.AgentName(name.Value), name)
	return true
}

// noteMentions is given a loop's delegates or, with no parent, the primers, and how
// many of them could be read.
func (d *decoder) noteMentions(parent identity.AgentName, list *yaml.Node, read int) {
	d.unsure = d.unsure || read < len(items(list))
	for _, name := range items(list) {
		put(&d.mentions, mention{parent, identity.AgentName(name.Value)}, name)
	}
}

// checkGraph runs what could be read of a rig through rig.Define.
func (d *decoder) checkGraph(top fields, result *scenario.Rig) {
	d.top = top
	d.noteMentions("", top.get("primers"), len(result.Primers))
	if len(result.Loops) == 0 {
		if loops := d.top.get("loops"); empty(loops) || loops.Kind == yaml.MappingNode && len(loops.Content) == 0 {
			d.missing(d.top, `"loops", with at least one loop`)
		}
		return
	}
	var loops, primers []string
	for _, l := range result.Loops {
		loops = append(loops, string(l.Name))
	}
	d.team.loops, d.team.steps = newVocabulary(true, loops...), result.Limits.WithDefaults().Steps
	sound := len(result.Primers) > 0
	for _, name := range result.Primers {
		primers, sound = append(primers, string(name)), sound && d.loops[name] != nil
		d.team.first = cmp.Or(d.team.first, identity.LoopID(name))
	}
	d.team.primers = newVocabulary(sound, primers...)
	d.unsure = d.unsure || !sound
	_, err := result.Describe()
	for _, fault := range leaves(err) {
		d.place(fault)
	}
}

// place relies on Define to report undefined names before unreached loops.
func (d *decoder) place(err error) {
	fault, ok := errors.AsType[*rig.DefinitionError](err)
	if !ok {
		d.report(d.top.node, "%v", err)
		return
	}
	switch defined := d.loops[fault.Loop]; {
	case fault.Kind == rig.DefinitionInvalidPrimer:
		if primers := d.top.get("primers"); len(items(primers)) == 0 && (primers != nil || !d.top.flawed) {
			d.report(cmp.Or(primers, d.top.node), `%v; under "primers", name the loop that users talk to`, fault)
		}
	case defined == nil:
		d.undefined(cmp.Or(d.mentions[mention{fault.Parent, fault.Loop}], d.top.node), fault)
	case !d.unsure:
		d.report(defined, `%v; add it to "primers" or to a loop's "delegates"`, fault)
	}
}

func (d *decoder) undefined(at *yaml.Node, fault *rig.DefinitionError) {
	name, hint := string(fault.Loop), ""
	if strings.Contains(name, ",") {
		hint = "; write several names as a list: [a, b]"
	} else if !d.more {
		hint = suggest.Hint(name, d.team.loops.names)
	}
	d.unsure = d.unsure || hint != ""
	d.report(at, "%v%s", fault, hint)
}

func leaves(err error) (found []error) {
	joined, ok := err.(interface{ Unwrap() []error })
	if !ok && err != nil {
		return []error{err}
	}
	if ok {
		for _, part := range joined.Unwrap() {
			found = append(found, leaves(part)...)
		}
	}
	return found
}
