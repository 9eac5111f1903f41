package rigfile

import (
	"strconv"

	"go.yaml.in/yaml/v4"

	"github.com/rigdeck/rigdeck/core/identity"
	"github.com/rigdeck/rigdeck/core/scenario"
	"github.com/rigdeck/rigdeck/core/session/journal"
)

// action is one of a parent's requests, as a model's call and as an operator's step.
// What one lacks or names wrongly is for the session to refuse when it is made.
type action struct {
	name journal.Action
	doc  string
	call *form[*journal.Request]
	step *form[scenario.Step]
}

var actions = []action{
	newAction(journal.ActionStart, "Start a child."),
	newAction(journal.ActionSend, "Send a child a further message."),
	newAction(journal.ActionInterrupt, "End the work of a child and all below it."),
	newAction(journal.ActionStop, "Close a child and all below it."),
	newAction(journal.ActionStatus, "Ask for the state of one child, or of all."),
}

func actionNames() (names []string) {
	for _, a := range actions {
		names = append(names, string(a.name))
	}
	return names
}

var underTheAction = belong("one level further in, under the action", "to", "parent", "agent", "mode", "child", "message", "wait", "timeout", "background")

func besideTheAction(key string) func(string) string {
	return belong("one level further out, beside the action", key)
}

func requestKeys(v *visit, name journal.Action, r *journal.Request) {
	if name == journal.ActionStart {
		key(v, "agent", (*string)(&r.Agent), text, "The definition to start.")
		key(v, "mode", (*string)(&r.Mode), text, "The mode to start it in.")
	} else {
		key(v, "child", (*string)(&r.Target), text, "The child: its id, or just the last part, such as worker.1.")
	}
	if name.CarriesMessage() {
		key(v, "message", &r.Text, text, "The message's text.")
		key(v, "wait", &r.Wait, wait, "Wait for the response. True by default.")
		key(v, "timeout", &r.Timeout, duration, "End the message if it has no response this long after it was admitted.")
	}
}

// requestIn returns the request that a pointer holds, which it makes if there is none.
func requestIn(held **journal.Request, name journal.Action, by journal.Actor) *journal.Request {
	if *held == nil {
		*held = &journal.Request{Action: name, By: by}
	}
	return *held
}

func newAction(name journal.Action, doc string) action {
	call := func(v *visit, held **journal.Request) { requestKeys(v, name, requestIn(held, name, "")) }
	step := func(v *visit, s *scenario.Step) {
		r := requestIn(&s.Request, name, journal.ByOperator)
		key(v, "parent", &r.Parent, firstPrimerOr, "The loop to act as. The first primer by default.")
		if requestKeys(v, name, r); name.CarriesMessage() {
			backgroundKey(v, s)
		}
		if v.decoder != nil && s.Background && !r.Wait {
			v.decoder.report(v.given.find("background").key, `"background" is for a request that waits; remove it, or "wait: false"`)
		}
	}
	return action{name, doc, actionForm(name, call, "times"), actionForm(name, step, "expect")}
}

// actionForm reads "stop: worker.1" and "status: true", and writes them in full.
func actionForm[R any](name journal.Action, keys func(*visit, *R), neighbour string) *form[R] {
	r := &record[R]{what: strconv.Quote(string(name)), keys: keys, home: besideTheAction(neighbour)}
	if !name.CarriesMessage() {
		r.what, r.main = "this action", "child"
	}
	return &form[R]{func(d *decoder, n *yaml.Node, into *R) {
		if name == journal.ActionStatus && isScalar(n) && jsonLiteral(n) == "true" {
			n = nil
		}
		r.read(d, n, into)
	}, (&record[R]{keys: keys}).write, r.schema}
}

var firstPrimerOr = &form[identity.LoopID]{
	func(d *decoder, n *yaml.Node, into *identity.LoopID) {
		*into = identity.LoopID(d.textOr(n, string(d.team.first)))
	},
	func(w *writer, id *identity.LoopID) *yaml.Node {
		if *id == w.first {
			return nil
		}
		return textNode(string(*id))
	},
	text.schema,
}

func backgroundKey(v *visit, s *scenario.Step) {
	key(v, "background", &s.Background, flag, "Go on to the next step while this one waits.")
}
