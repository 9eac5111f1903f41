package files

import (
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/rigdeck/rigdeck/core/session/journal"
	"github.com/rigdeck/rigdeck/internal/scenario"
)

func (d *decoder) script(n *yaml.Node) (script map[string][]scenario.Entry) {
	for name, entries := range d.named(n, `"script"`) {
		if err := d.team.checkScriptKey(name.Value); err != nil {
			d.report(name, "script for %s: %v", quote(name.Value), err)
		}
		put(&script, name.Value, each(d, entries, d.entry))
	}
	return script
}

// checkScriptKey refuses a key that no loop would ever use.
func (t *team) checkScriptKey(key string) error {
	if !t.loops.lacks(key) {
		return nil
	}
	const noLoop = "the rig has no loop %s%s"
	root, below, isID := strings.Cut(key, "/")
	if agent, numbered := cutNumber(key); !isID && numbered && t.loops.has[agent] {
		return errors.New("a child's id starts at its primer, as in " + quote(string(t.first)+"/"+key))
	}
	if t.loops.lacks(root) {
		return unknown{noLoop, choice{root, t.loops.names}}
	}
	if t.primers.lacks(root) {
		return unknown{"an id starts at a primer, which %s is not%s", choice{root, t.primers.names}}
	}
	for part := range strings.SplitSeq(below, "/") {
		agent, numbered := cutNumber(part)
		if !numbered {
			return errors.New(quote(part) + ` needs a definition's name and a number from 1, as in "worker.1"`)
		}
		if t.loops.lacks(agent) {
			return unknown{noLoop, choice{agent, t.loops.names}}
		}
	}
	return nil
}

func cutNumber(part string) (agent string, numbered bool) {
	dot := strings.LastIndexByte(part, '.')
	number, err := strconv.Atoi(part[dot+1:])
	return part[:max(dot, 0)], dot > 0 && err == nil && number > 0 && strconv.Itoa(number) == part[dot+1:]
}

func (d *decoder) entry(n *yaml.Node) scenario.Entry {
	if isScalar(n) {
		return scenario.Entry{Place: placeOf(n), Say: n.Value}
	}
	f := d.fields(n, &entryRecord)
	entry := scenario.Entry{
		Place: placeOf(n), Say: d.text(f.get("say")), Calls: d.calls(f.get("calls")), Fail: d.needText(f.get("fail"), `"fail" needs a cause`),
		Tokens: d.number(f.get("tokens"), 0, MaxTokens), Truncated: d.flag(f.get("truncated")), Unordered: d.flag(f.get("unordered")),
		Repeat: d.count(f.get("repeat"), 1, MaxRepeat), Timing: d.timing(f),
	}
	d.checkRepeat(entry, f.get("repeat"))
	reply := "say"
	if f.get(reply) == nil {
		reply = "calls"
	}
	if d.only(f, reply, "fail", ending(entry.Timing)).name == "" {
		d.missing(f, `"say", "calls", "fail" or "hang: true"`)
	}
	return entry
}

// checkRepeat refuses at once an entry that a run would take gigabytes to refuse.
// A long repeat is no fault where the step limit ends it.
func (d *decoder) checkRepeat(entry scenario.Entry, repeat *yaml.Node) {
	calls := 0
	for _, call := range entry.Calls {
		calls += max(call.Times, 1)
	}
	if calls *= min(entry.Repeat, d.team.steps); entry.Repeat > 1 && calls > scenario.MaxEvents {
		d.report(repeat, "with this repeat, the entry makes %d calls, which is over the limit of %d events in a run", calls, scenario.MaxEvents)
	}
}

// ending returns the key by which a call hangs, if it does: "hang: false" goes
// with any other.
func ending(timing scenario.Timing) string {
	if timing.Hang {
		return "hang"
	}
	return ""
}

// only returns the one of names that f has, and reports any further one.
func (d *decoder) only(f fields, names ...string) (first field) {
	for _, given := range f.given {
		switch {
		case !slices.Contains(names, given.name):
		case first.name == "":
			first = given
		default:
			d.report(given.key, `%s cannot have both %q and %q; remove one, or start a new item with "-"`, f.what, first.name, given.name)
		}
	}
	return first
}

func (d *decoder) timing(f fields) scenario.Timing {
	return scenario.Timing{
		After: d.span(f.get("after")), Hang: d.flag(f.get("hang")), Flaky: d.flag(f.get("flaky")),
		Order: d.count(f.get("order"), math.MinInt, math.MaxInt), Lost: d.count(f.get("lost"), 0, MaxRepeat),
	}
}

func (d *decoder) calls(n *yaml.Node) []scenario.Call {
	calls, total, size := each(d, n, d.call), 0, 0
	for _, call := range calls {
		if size += max(call.Times, 1) * textBytes(call); size > MaxCallBytes {
			d.reportAt(call.Place, "with this call, the entry is over the limit of %d MiB of text", MaxCallBytes>>20)
			break
		}
		if total += max(call.Times, 1); total > MaxCalls {
			d.reportAt(call.Place, "with this call, the entry is over the limit of %d calls", MaxCalls)
			break
		}
	}
	return calls
}

func textBytes(call scenario.Call) int {
	if r := call.Request; r != nil {
		return len(r.Text) + len(r.Agent) + len(r.Mode) + len(r.Target)
	}
	return len(call.Tool) + len(call.Args) + len(call.Result) + len(call.Error)
}

var callKinds = []string{"start", "send", "interrupt", "stop", "status", "tool"}

func (d *decoder) call(n *yaml.Node) scenario.Call {
	f := d.fields(n, &callRecord)
	call := scenario.Call{Place: placeOf(n), Times: d.count(f.get("times"), 1, MaxCalls)}
	switch what := d.only(f, callKinds...); what.name {
	case "":
		d.missing(f, `"tool", or one of the actions start, send, interrupt, stop and status`)
	case "tool":
		call.Tool, call.Args, call.Result = d.text(what.value), d.args(f.get("args")), d.text(f.get("result"))
		call.Error, call.Timing = d.needText(f.get("error"), `"error" needs the text with which the tool fails`), d.timing(f)
		d.only(f, "result", "error", ending(call.Timing))
	default:
		for _, name := range []string{"args", "result", "error", "hang", "after", "flaky", "order", "lost"} {
			if stray := f.find(name).key; stray != nil {
				d.report(stray, `%q goes with "tool"; how %q turns out is up to the child's script`, name, what.name)
			}
		}
		action := journal.Action(what.name)
		call.Request, _ = d.request(action, what.value, recordOf(action, &startCallRecord, &sendCallRecord, &childCallRecord))
	}
	return call
}

const noArgs = "{}"

func (d *decoder) args(n *yaml.Node) string {
	switch {
	case isScalar(n):
		return n.Value
	case d.isMapping(n, `"args"`):
		d.checkColons(n)
		return toJSON(n)
	}
	return noArgs
}
