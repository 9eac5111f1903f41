package rig

import (
	"errors"
	"fmt"
	"reflect"

	"github.com/rigdeck/rigdeck/core/identity"
	"github.com/rigdeck/rigdeck/core/loop"
)

// DefinitionErrorKind says which part of a rig is at fault. It is an error
// itself, so that errors.Is(err, DefinitionInvalidLoop) works.
type DefinitionErrorKind string

// The faults of a rig.
const (
	DefinitionInvalidLoop   DefinitionErrorKind = "invalid_loop"
	DefinitionInvalidPrimer DefinitionErrorKind = "invalid_primer"
	DefinitionInvalidLimits DefinitionErrorKind = "invalid_limits"
	DefinitionInvalidStore  DefinitionErrorKind = "invalid_store"
)

func (k DefinitionErrorKind) Error() string { return string(k) }

// DefinitionError is one fault in a rig.
type DefinitionError struct {
	Kind DefinitionErrorKind
	// Loop is the definition at fault, or the name that no definition has.
	Loop identity.AgentName
	// Parent is the definition that lists Loop, if that is not registered.
	Parent identity.AgentName
	Detail string
}

func (e *DefinitionError) Error() string { return string(e.Kind) + ": " + e.Detail }

// Is matches the error's kind.
func (e *DefinitionError) Is(target error) bool { return target == e.Kind }

func fault(kind DefinitionErrorKind, name identity.AgentName, format string) *DefinitionError {
	return &DefinitionError{Kind: kind, Loop: name, Detail: fmt.Sprintf(format, name)}
}

func (p *parts) validate() error {
	faults := append(p.checkGraph(), p.checkServers()...)
	for _, limit := range p.limits.List() {
		if !limit.Valid() {
			faults = append(faults, &DefinitionError{Kind: DefinitionInvalidLimits, Detail: "the limit " + limit.Key + " is negative"})
		}
	}
	if len(faults) == 1 {
		return faults[0]
	}
	return errors.Join(faults...)
}

func (p *parts) checkGraph() (faults []error) {
	registered := map[identity.AgentName]loop.Definition{}
	for _, definition := range p.config.Definitions {
		name := definition.Name()
		if _, twice := registered[name]; twice {
			faults = append(faults, fault(DefinitionInvalidLoop, name, "loop %q is registered twice"))
		}
		if name == "" {
			return append(faults, &DefinitionError{Kind: DefinitionInvalidLoop, Detail: "a definition did not come from loop.Define"})
		}
		registered[name] = definition
	}
	for _, definition := range p.config.Definitions {
		for _, delegate := range definition.Delegates() {
			if _, known := registered[delegate]; !known {
				faults = append(faults, &DefinitionError{
					Kind: DefinitionInvalidLoop, Loop: delegate, Parent: definition.Name(),
					Detail: fmt.Sprintf("loop %q delegates to %q, which is not defined", definition.Name(), delegate),
				})
			}
		}
	}
	if len(p.primers) == 0 {
		return append(faults, &DefinitionError{Kind: DefinitionInvalidPrimer, Detail: "the rig has no primer"})
	}
	for _, primer := range p.primers {
		if _, known := registered[primer]; !known {
			faults = append(faults, fault(DefinitionInvalidLoop, primer, "primer %q is not defined"))
		}
	}
	reached := reach(p.primers, registered)
	for _, definition := range p.config.Definitions {
		if !reached[definition.Name()] {
			faults = append(faults, fault(DefinitionInvalidLoop, definition.Name(), "no primer reaches loop %q"))
		}
	}
	return faults
}

func reach(primers []identity.AgentName, registered map[identity.AgentName]loop.Definition) map[identity.AgentName]bool {
	reached := map[identity.AgentName]bool{}
	for next := append([]identity.AgentName(nil), primers...); len(next) > 0; next = next[1:] {
		if name := next[0]; !reached[name] {
			reached[name] = true
			next = append(next, registered[name].Delegates()...)
		}
	}
	return reached
}

// checkServers refuses two servers of one name: authority could not tell them apart.
func (p *parts) checkServers() (faults []error) {
	servers := map[string]loop.ToolServer{}
	for _, definition := range p.config.Definitions {
		for _, mode := range definition.Modes() {
			for _, use := range mode.Servers {
				name := use.Server.Name()
				if first, seen := servers[name]; seen && !reflect.DeepEqual(first, use.Server) {
					faults = append(faults, &DefinitionError{
						Kind: DefinitionInvalidLoop, Loop: definition.Name(),
						Detail: fmt.Sprintf("loop %q uses a second tool server named %q", definition.Name(), name),
					})
				}
				servers[name] = use.Server
			}
		}
	}
	return faults
}
