package loop

// Capability is a kind of access that tools need: one of the three below, a
// tool server's name, or a name of your own.
type Capability string

// The capabilities of the built-in tools.
const (
	CapabilityRead  Capability = "read"
	CapabilityWrite Capability = "write"
	CapabilityExec  Capability = "exec"
)

// Permission says what happens to a call that needs a capability.
type Permission string

// The permissions, from loosest to strictest.
const (
	Allow Permission = "allow"
	Ask   Permission = "ask"
	Deny  Permission = "deny"
)

// StricterThan reports whether p lets less through than other.
func (p Permission) StricterThan(other Permission) bool {
	return p != other && (p == Deny || other == Allow)
}

// Authority is the ceiling for a loop and every loop below it. A capability
// that is left out is inherited; a primer's is Ask, or Allow for CapabilityRead.
type Authority map[Capability]Permission
