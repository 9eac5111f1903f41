package files

import (
	"cmp"

	"github.com/rigdeck/rigdeck/core/identity"
	"github.com/rigdeck/rigdeck/core/session/journal"
	"github.com/rigdeck/rigdeck/internal/scenario"
)

func entriesValue(entries []scenario.Entry) value {
	v := list(entries, entryValue)
	v.block = len(entries) > 1
	return v
}

func entryValue(e scenario.Entry) value {
	silent := len(e.Calls) == 0 && e.Fail == "" && !e.Hang
	calls := list(e.Calls, callValue)
	calls.block = len(e.Calls) > 1
	return timed(e.Timing,
		text(e.Say).when(e.Say != "" || silent).as("say"), calls.ifAny().as("calls"), optional(e.Fail).as("fail"),
	).with(number(e.Tokens).as("tokens"), flag(e.Truncated).as("truncated"), flag(e.Unordered).as("unordered"), number(e.Repeat).as("repeat"))
}

func callValue(c scenario.Call) value {
	times := number(c.Times).as("times")
	if c.Request != nil {
		return mapping(requestValue(c.Request, value{}).as(string(c.Request.Action)), times)
	}
	return timed(c.Timing,
		text(c.Tool).as("tool"), argsValue(c.Args).as("args"), optional(c.Result).as("result"), optional(c.Error).as("error"),
	).with(times)
}

// timed returns a mapping of parts and then the timing.
func timed(t scenario.Timing, parts ...value) value {
	after := duration(t.After.Low)
	if t.After.High > t.After.Low {
		after = literal(durationText(t.After.Low) + ".." + durationText(t.After.High))
	}
	return mapping(parts...).with(
		flag(t.Hang).as("hang"), after.as("after"), flag(t.Flaky).as("flaky"), number(t.Order).as("order"), number(t.Lost).as("lost"),
	)
}

// with adds to a mapping.
func (v value) with(parts ...value) value {
	for _, part := range parts {
		if part.form != absent {
			v.parts = append(v.parts, part)
		}
	}
	return v
}

// requestValue leaves out what the action does not take.
func requestValue(r *journal.Request, parent value) value {
	starts := r.Action == journal.ActionStart
	v := mapping(
		parent.as("parent"), optional(r.Agent).when(starts).as("agent"), optional(r.Mode).when(starts).as("mode"),
		optional(r.Target).when(!starts).as("child"),
	)
	if !r.Action.CarriesMessage() {
		return v
	}
	return v.with(optional(r.Text).as("message"), waitValue(r), duration(r.Timeout).as("timeout"))
}

func waitValue(r *journal.Request) value { return literal("false").when(!r.Wait).as("wait") }

func stepsValue(s *scenario.Scenario) value {
	var first identity.LoopID
	if len(s.Rig.Primers) > 0 {
		first = identity.LoopID(s.Rig.Primers[0])
	}
	return list(s.Steps, func(step scenario.Step) value {
		expect := mapping(expectationValues(step.Expect, scenario.OutcomeFields)...)
		return mapping(operandsValue(&step, first).as(string(step.Op)), expect.ifAny().as("expect")).tall()
	}).ifAny().tall()
}

func operandsValue(step *scenario.Step, first identity.LoopID) value {
	switch r := step.Request; step.Op {
	case scenario.OpSubmit:
		return mapping(text(r.Text).as("message"), text(r.Target).when(r.Target != first).as("to"), waitValue(r)).orJust("message")
	case scenario.OpCancel:
		return text(r.Target)
	case scenario.OpApprove, scenario.OpDeny:
		return mapping(optional(step.Loop).as("loop"), number(step.Tool).as("tool"), optional(step.Reason).as("reason")).orJust("loop")
	case scenario.OpAbandon:
		return number(step.Message)
	case scenario.OpAdvance:
		return literal(durationText(step.Duration))
	case scenario.OpShutdown:
		return mapping(literal(durationText(step.Duration)).as("grace"), flag(step.Background).as("background")).orJust("grace")
	case scenario.OpSettle:
		return flag(true)
	case scenario.OpRestart:
		v := mapping(duration(step.Duration).as("down"), limitsValue(step.Limits).ifAny().as("limits"), flag(step.Background).as("background"))
		if len(v.parts) > 0 {
			return v
		}
		return flag(true)
	case scenario.OpLimits:
		return limitsValue(step.Limits)
	case scenario.OpCheck:
		return checkValue(step.Check)
	default:
		return requestValue(r, text(r.Parent).when(r.Parent != first)).with(flag(step.Background).as("background"))
	}
}

// orJust writes a mapping that has only its main key as that key's value.
func (v value) orJust(main string) value {
	if len(v.parts) == 1 && v.parts[0].key == main {
		return v.parts[0]
	}
	return v
}

func checkValue(c *scenario.Check) value {
	switch {
	case c.Tool != 0:
		return mapping(number(c.Tool).as("tool")).with(expectationValues(c.Want, scenario.ToolFields)...)
	case c.Message != 0:
		return mapping(number(c.Message).as("message")).with(expectationValues(c.Want, scenario.MessageFields)...)
	case c.Loop != "":
		return mapping(text(c.Loop).as("loop")).with(expectationValues(c.Want, scenario.LoopFields)...)
	}
	return mapping(mapping(expectationValues[struct{}](c.Want, nil)...).as("refusals"))
}

// expectationValues writes a key that is not in the table as a count.
func expectationValues[R any](want []scenario.Expectation, table []scenario.Field[R]) []value {
	return list(want, func(e scenario.Expectation) value {
		for _, field := range table {
			if field.Key == e.Key && field.Shape == scenario.Text {
				return text(e.Value).as(e.Key)
			}
		}
		return literal(cmp.Or(e.Value, "null")).as(e.Key)
	}).parts
}
