package importer

import (
	"cmp"
	"encoding/json"
	"regexp"
	"strconv"
	"strings"

	"github.com/rigdeck/rigdeck/core/identity"
	"github.com/rigdeck/rigdeck/core/loop"
	"github.com/rigdeck/rigdeck/core/scenario"
)

// namespace maps each name in use to the last number that was put after it.
type namespace map[string]int

// claim takes the name, or else the name with a number.
func (n namespace) claim(name, separator string) string {
	free := name
	for n[free] > 0 {
		n[name]++
		free = name + separator + strconv.Itoa(n[name])
	}
	n[free] = 1
	return free
}

// catalog is a rig's models or servers. Those alike in name and settings are one.
type catalog[T scenario.Model | scenario.Server] struct {
	entries map[string]T
	names   namespace
	keys    map[[2]string]string
}

func newCatalog[T scenario.Model | scenario.Server]() *catalog[T] {
	return &catalog[T]{entries: map[string]T{}, names: namespace{}, keys: map[[2]string]string{}}
}

// add returns the entry's key, which is its name unless that is taken.
func (c *catalog[T]) add(name string, entry T) string {
	settings, _ := json.Marshal(entry) // plain data, with no NaN
	id := [2]string{name, string(settings)}
	if c.keys[id] == "" {
		c.keys[id] = c.names.claim(name, "-")
		c.entries[c.keys[id]] = entry
	}
	return c.keys[id]
}

var (
	notInName       = regexp.MustCompile(`[/\p{Cc}]+`)
	notInServerName = regexp.MustCompile(`[^A-Za-z0-9_-]+|__+`)
)

// loopName returns the nearest name that a rig accepts.
func loopName(name string) string {
	if identity.CheckName(name) == nil {
		return name
	}
	return cmp.Or(strings.TrimSpace(strings.Trim(notInName.ReplaceAllString(strings.ToValidUTF8(name, "-"), "-"), "-")), "agent")
}

// serverName returns the nearest name that a server may have. It goes in front of
// tools' names, of which providers accept few characters.
func serverName(name string) string {
	name = cmp.Or(strings.Trim(notInServerName.ReplaceAllString(name, "-"), "-_"), "server")
	if _, builtin := scenario.BuiltinTools[name]; builtin || loop.CheckServerName(name) != nil {
		return name + "-server"
	}
	return name
}
