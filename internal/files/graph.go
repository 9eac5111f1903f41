package files

import (
	"cmp"
	"errors"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/rigdeck/rigdeck/core/identity"
	"github.com/rigdeck/rigdeck/core/rig"
	"github.com/rigdeck/rigdeck/internal/scenario"
	"github.com/rigdeck/rigdeck/internal/suggest"
)

// graph says where a rig's names were written, to place the faults of Define.
type graph struct {
	top      fields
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

// define runs what could be read of a rig through Define.
func (r *rigDecoder) define(result *scenario.Rig) {
	if len(result.Loops) == 0 {
		if loops := r.top.get("loops"); empty(loops) || loops.Kind == yaml.MappingNode && len(loops.Content) == 0 {
			r.missing(r.top, `"loops", with at least one loop`)
		}
		return
	}
	var loops, primers []string
	for _, l := range result.Loops {
		loops = append(loops, string(l.Name))
	}
	r.team.loops, r.team.steps = newVocabulary(true, loops...), result.Limits.WithDefaults().Steps
	sound := len(result.Primers) > 0
	for _, name := range result.Primers {
		primers, sound = append(primers, string(name)), sound && r.loops[name] != nil
		r.team.first = cmp.Or(r.team.first, identity.LoopID(name))
	}
	r.team.primers = newVocabulary(sound, primers...)
	r.unsure = r.unsure || !sound
	_, err := result.Define(scenario.Offline{})
	for _, fault := range leaves(err) {
		r.place(fault)
	}
}

// place relies on Define to report undefined names before unreached loops.
func (r *rigDecoder) place(err error) {
	fault, ok := errors.AsType[*rig.DefinitionError](err)
	if !ok {
		r.report(r.top.node, "%v", err)
		return
	}
	switch defined := r.loops[fault.Loop]; {
	case fault.Kind == rig.DefinitionInvalidPrimer:
		if primers := r.top.get("primers"); len(items(primers)) == 0 && (primers != nil || !r.top.flawed) {
			r.report(cmp.Or(primers, r.top.node), `%v; under "primers", name the loop that users talk to`, fault)
		}
	case defined == nil:
		r.undefined(cmp.Or(r.mentions[mention{fault.Parent, fault.Loop}], r.top.node), fault)
	case !r.unsure:
		r.report(defined, `%v; add it to "primers" or to a loop's "delegates"`, fault)
	}
}

func (r *rigDecoder) undefined(at *yaml.Node, fault *rig.DefinitionError) {
	name, hint := string(fault.Loop), ""
	if strings.Contains(name, ",") {
		hint = "; write several names as a list: [a, b]"
	} else if !r.more {
		hint = suggest.Hint(name, r.team.loops.names)
	}
	r.unsure = r.unsure || hint != ""
	r.report(at, "%v%s", fault, hint)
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
