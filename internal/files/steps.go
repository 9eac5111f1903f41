package files

import (
	"slices"
	"sync"

	"go.yaml.in/yaml/v4"

	"github.com/rigdeck/rigdeck/core/identity"
	"github.com/rigdeck/rigdeck/core/session/journal"
	"github.com/rigdeck/rigdeck/internal/scenario"
)

func (d *decoder) step(n *yaml.Node) scenario.Step {
	step := scenario.Step{Place: placeOf(n)}
	if isScalar(n) {
		d.report(n, `a step is a key and a value, such as "submit: Hello" or "settle: true", not just %s`, quote(n.Value))
		return step
	}
	f := d.fields(n, &stepRecord)
	step.Expect = expectations(d, d.fields(f.get("expect"), expectRecord()), scenario.OutcomeFields)
	op := d.only(f, ops()...)
	if step.Op = scenario.Op(op.name); step.Op == "" {
		d.missing(f, "one of "+either(ops()))
		return step
	}
	d.operands(&step, op.value)
	return step
}

var ops = sync.OnceValue(func() []string {
	return slices.DeleteFunc(stepRecord.names(), func(name string) bool { return name == "expect" })
})

func (d *decoder) operands(step *scenario.Step, n *yaml.Node) {
	switch step.Op {
	case scenario.OpSubmit, scenario.OpCancel:
		d.userRequest(step, n)
	case scenario.OpApprove, scenario.OpDeny:
		d.answer(step, n)
	case scenario.OpAbandon:
		step.Message = identity.MessageID(d.ordinal(n))
	case scenario.OpAdvance, scenario.OpShutdown:
		if step.Op == scenario.OpShutdown && n != nil && n.Kind == yaml.MappingNode {
			f := d.fields(n, &shutdownRecord)
			n, step.Background = f.get("grace"), d.flag(f.get("background"))
			if n == nil {
				d.missing(f, `"grace"`)
				break
			}
		}
		if step.Duration = d.duration(n); empty(n) {
			d.report(n, "%q needs %s", step.Op, aDuration)
		}
	case scenario.OpSettle:
		d.switchedOn(step.Op, n)
	case scenario.OpRestart:
		if isScalar(n) {
			d.switchedOn(step.Op, n)
			break
		}
		f := d.fields(n, &restartRecord)
		step.Duration, step.Limits, step.Background = d.duration(f.get("down")), d.limits(f.get("limits")), d.flag(f.get("background"))
	case scenario.OpLimits:
		step.Limits = d.limits(n)
	case scenario.OpCheck:
		step.Check = d.check(n)
	default:
		d.operatorRequest(step, n)
	}
}

func (d *decoder) switchedOn(op scenario.Op, n *yaml.Node) {
	if !d.flagOr(n, true) {
		d.report(n, `write "%s: true", or remove the step`, op)
	}
}

func (d *decoder) userRequest(step *scenario.Step, n *yaml.Node) {
	step.Request = &journal.Request{Action: journal.Action(step.Op), By: journal.ByUser}
	primer := n
	if step.Op == scenario.OpSubmit {
		f := d.shorthand(n, &submitRecord, "message")
		step.Request.Text, step.Request.Wait, primer = d.text(f.get("message")), d.flagOr(f.get("wait"), true), f.get("to")
	}
	name := d.textOr(primer, string(d.team.first))
	step.Request.Target = identity.LoopID(name)
	expectsError := slices.ContainsFunc(step.Expect, func(e scenario.Expectation) bool { return e.Key == "error" && e.Value != "" })
	if d.team.primers.lacks(name) && !expectsError {
		d.report(primer, "%s is not a primer%s", quote(name), choice{name, d.team.primers.names})
	}
}

// shorthand reads a record that may be written as the value of its main key alone.
func (d *decoder) shorthand(n *yaml.Node, r *record, main string) fields {
	if isScalar(n) {
		return fields{record: r, node: n, given: []field{{main, n, n}}}
	}
	return d.fields(n, r)
}

func (d *decoder) operatorRequest(step *scenario.Step, n *yaml.Node) {
	action := journal.Action(step.Op)
	request, f := d.request(action, n, recordOf(action, &startStepRecord, &sendStepRecord, &childStepRecord))
	request.By, request.Parent = journal.ByOperator, identity.LoopID(d.textOr(f.get("parent"), string(d.team.first)))
	step.Request, step.Background = request, d.flag(f.get("background"))
	if step.Background && !request.Wait {
		d.report(f.find("background").key, `"background" is for a request that waits; remove it, or "wait: false"`)
	}
}

func recordOf(action journal.Action, start, send, other *record) *record {
	switch action {
	case journal.ActionStart:
		return start
	case journal.ActionSend:
		return send
	}
	return other
}

// request reads one of the five actions. What it lacks or names wrongly is for
// the engine to refuse when the request is made.
func (d *decoder) request(action journal.Action, n *yaml.Node, r *record) (*journal.Request, fields) {
	var f fields
	switch {
	case action.CarriesMessage():
		f = d.fields(n, r)
	case action == journal.ActionStatus && isScalar(n) && jsonLiteral(n) == "true":
	default:
		f = d.shorthand(n, r, "child")
	}
	return &journal.Request{
		Action: action, Agent: identity.AgentName(d.text(f.get("agent"))), Mode: identity.ModeName(d.text(f.get("mode"))),
		Target: identity.LoopID(d.text(f.get("child"))), Text: d.text(f.get("message")),
		Wait: d.flagOr(f.get("wait"), action.CarriesMessage()), Timeout: d.duration(f.get("timeout")),
	}, f
}

func (d *decoder) answer(step *scenario.Step, n *yaml.Node) {
	f := d.shorthand(n, &answerRecord, "loop")
	step.Loop, step.Tool = identity.LoopID(d.text(f.get("loop"))), identity.ToolID(d.ordinal(f.get("tool")))
	step.Reason = d.text(f.get("reason"))
	if blank(f.get("loop")) && f.get("tool") == nil {
		d.missing(f, `the id of the loop that asks, or {tool: N}`)
	}
}
