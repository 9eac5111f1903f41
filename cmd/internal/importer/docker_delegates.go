package importer

import (
	"slices"

	"go.yaml.in/yaml/v4"
)

// The tools with which a docker-agent delegates.
const (
	transferTask    = "transfer_task"
	handOff         = "handoff"
	runInBackground = "run_background_agent"
)

// delegate gives an agent the delegates that its permissions leave it a way to.
func (t *team) delegate(a *agent, settings *record) {
	var denied, asked []restriction
	for _, permissions := range []*yaml.Node{t.permissions, settings.take("permissions")} {
		denied, asked = append(denied, patternsOf(recordOf(permissions), "deny")...), append(asked, patternsOf(recordOf(permissions), "ask")...)
	}
	allows := func(tool, what string) bool {
		covers := func(r restriction) bool { return r.covers(grant{names: []string{tool}}) }
		if i := slices.IndexFunc(denied, covers); i >= 0 {
			a.at(denied[i].at).note("dropped %s: %s", what, denied[i].why)
			return false
		}
		if i := slices.IndexFunc(asked, covers); i >= 0 {
			a.at(asked[i].at).note("dropped the question before %s: a rig asks before tools, not before delegating", tool)
		}
		return true
	}
	a.Managed = a.Managed && allows(runInBackground, "the managed style of delegation")
	if children := items(settings.take("sub_agents")); len(children) > 0 && (a.Managed || allows(transferTask, "its sub_agents")) {
		a.wants = children
	}
	if handoffs := slices.Concat(items(settings.take("handoffs")), items(settings.take("force_handoff"))); len(handoffs) > 0 && allows(handOff, "its handoffs") {
		a.wants = slices.Concat(a.wants, handoffs)
		a.at(handoffs[0]).note("made its handoffs delegates: each gets a message, not the conversation, and answers back")
	}
}
