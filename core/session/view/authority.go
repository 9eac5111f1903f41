package view

import (
	"maps"

	"github.com/rigdeck/rigdeck/core/loop"
	"github.com/rigdeck/rigdeck/core/session/journal"
)

// Grant is a loop's effective permission for one capability.
type Grant struct {
	Permission loop.Permission
	// SetBy is the loop, this one or an ancestor, whose definition set it. It is
	// nil for a primer's default.
	SetBy *Loop
	// Through is the capability that was set. It differs from the one asked for
	// when read or write holds exec back.
	Through loop.Capability
}

// Authority returns what the loop may do with a capability.
func (l *Loop) Authority(capability loop.Capability) Grant {
	grant := l.ceiling(capability)
	if capability == loop.CapabilityExec {
		// A shell can read and write anything.
		for _, implied := range []loop.Capability{loop.CapabilityRead, loop.CapabilityWrite} {
			if other := l.ceiling(implied); other.Permission.StricterThan(grant.Permission) {
				grant = other
			}
		}
	}
	return grant
}

func (l *Loop) ceiling(capability loop.Capability) Grant {
	if grant, set := l.grants[capability]; set {
		return grant
	}
	if capability == loop.CapabilityRead {
		return Grant{Permission: loop.Allow, Through: capability}
	}
	return Grant{Permission: loop.Ask, Through: capability}
}

// inheritAuthority sets a new loop's grants. A child that tightens nothing
// shares its parent's.
func (l *Loop) inheritAuthority() {
	if l.Parent != nil {
		l.grants = l.Parent.grants
	}
	shared := true
	for capability, permission := range l.Agent.Authority {
		if l.Parent != nil && !permission.StricterThan(l.ceiling(capability).Permission) {
			continue
		}
		if shared {
			inherited := l.grants
			l.grants, shared = map[loop.Capability]Grant{}, false
			maps.Copy(l.grants, inherited)
		}
		l.grants[capability] = Grant{Permission: permission, SetBy: l, Through: capability}
	}
}

// Imagine returns a loop that belongs to no session: definition as a child of
// parent, or as a primer if parent is nil. Only its Authority has meaning, for
// reasoning about a rig that is not running.
func Imagine(parent *Loop, definition *journal.Definition) *Loop {
	l := &Loop{Agent: &Agent{Definition: definition}, Parent: parent}
	l.inheritAuthority()
	return l
}
