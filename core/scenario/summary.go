package scenario

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/rigdeck/rigdeck/core/session/journal"
)

// Summary says in a few words what a step's op is applied to.
func (s Step) Summary() string {
	switch request, check := s.Request, s.Check; {
	case request != nil && request.Action == journal.ActionStart:
		return string(request.Agent)
	case request != nil:
		return string(request.Target)
	case check != nil:
		return checkSummary(check)
	case s.Tool != 0:
		return fmt.Sprintf("tool %d", s.Tool)
	case s.Message != 0:
		return fmt.Sprintf("message %d", s.Message)
	case s.Duration != 0:
		return s.Duration.String()
	}
	return string(s.Loop)
}

func checkSummary(check *Check) string {
	subject := "refusals"
	switch {
	case check.Tool != 0:
		subject = fmt.Sprintf("tool %d", check.Tool)
	case check.Message != 0:
		subject = fmt.Sprintf("message %d", check.Message)
	case check.Loop != "":
		subject = string(check.Loop)
	case len(check.Want) == 0:
		return "no refusals"
	}
	for _, want := range check.Want {
		subject += fmt.Sprintf(" %s=%s", want.Key, Show(want.Value))
	}
	return subject
}

// ShownBytes is how much of a value Show keeps.
const ShownBytes = 200

// Show quotes a value unless it is one plain word.
func Show(value string) string {
	if len(value) > ShownBytes {
		return strconv.Quote(strings.ToValidUTF8(value[:ShownBytes], "")) + "…"
	}
	if quoted := strconv.Quote(value); value == "" || strings.Contains(value, " ") || len(quoted) != len(value)+2 {
		return quoted
	}
	return value
}
