package machine

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/rigdeck/rigdeck/core/identity"
	"github.com/rigdeck/rigdeck/core/session/journal"
	"github.com/rigdeck/rigdeck/core/session/trace"
	"github.com/rigdeck/rigdeck/core/session/view"
	"github.com/rigdeck/rigdeck/internal/plain"
)

// MaxMessageBytes bounds a message's text.
const MaxMessageBytes = 1 << 20

// checkAsker runs the checks that come before those on the child: shutdown,
// provenance, a closed parent, the request's form, and the style. It returns the
// parent, which is nil for the user. malformed is why the arguments could not be
// read, if they could not.
func checkAsker(s *view.State, r *journal.Request, malformed error) (*view.Loop, *journal.SessionError) {
	if s.Phase == view.Closed || s.Phase == view.Closing && isMessage(r) && (!s.Suspending() || r.By != journal.ByModel) {
		return nil, ErrClosing()
	}
	if r.By == journal.ByUser {
		if primer := s.Loop(r.Target); primer == nil || primer.Parent != nil {
			return nil, refuse(journal.SessionInvalidProvenance, "%s is no primer of this session", quote(r.Target))
		}
		return nil, checkForm(r)
	}
	parent := s.Loop(r.Parent)
	switch {
	case parent == nil:
		return nil, refuse(journal.SessionInvalidProvenance, "%s is no loop of this session", quote(r.Parent))
	case parent.Closed():
		return parent, closedError(parent)
	case len(parent.Agent.Delegates) == 0:
		return parent, refuse(journal.SessionInvalidRequest, "%s has no delegates", parent.ID)
	case malformed != nil:
		return parent, refuse(journal.SessionInvalidRequest, "%s", plain.Prefix(malformed.Error(), 200))
	}
	if err := checkForm(r); err != nil {
		return parent, err
	}
	if !parent.Agent.Managed && (r.Action != journal.ActionStart || !r.Wait) {
		return parent, refuse(journal.SessionActionUnavailable, "%s is sync_only, which allows only a start that waits", parent.ID)
	}
	return parent, nil
}

// ErrClosing returns the refusal of a session whose shutdown has begun.
func ErrClosing() *journal.SessionError {
	return refuse(journal.SessionClosing, "the session is shutting down or shut down")
}

// knownAction keeps models and operators from using the user's actions.
func knownAction(r *journal.Request) bool {
	switch r.Action {
	case journal.ActionSubmit, journal.ActionCancel:
		return r.By == journal.ByUser
	case journal.ActionStart, journal.ActionSend, journal.ActionInterrupt, journal.ActionStop, journal.ActionStatus:
		return r.By == journal.ByModel || r.By == journal.ByOperator
	}
	return false
}

func isMessage(r *journal.Request) bool { return knownAction(r) && r.Action.CarriesMessage() }

func checkForm(r *journal.Request) *journal.SessionError {
	var fault string
	switch {
	case !knownAction(r):
		fault = fmt.Sprintf("%s is not an action", quote(r.Action))
	case r.Action == journal.ActionStart && blank(r.Agent):
		fault = "start needs an agent"
	case r.Action != journal.ActionStart && r.Action != journal.ActionStatus && blank(r.Target):
		fault = fmt.Sprintf("%s needs a child", r.Action)
	case !r.Action.CarriesMessage():
		return nil
	case blank(r.Text):
		fault = "the message is blank"
	case len(r.Text) > MaxMessageBytes:
		fault = "the message is over 1 MiB"
	case r.Timeout < 0:
		fault = "the timeout is negative"
	case r.Action == journal.ActionSend && r.Mode != "":
		fault = "a child keeps the mode that it was started in"
	default:
		return nil
	}
	return refuse(journal.SessionInvalidRequest, "%s", fault)
}

func checkStart(s *view.State, parent *view.Loop, agent identity.AgentName, mode identity.ModeName) *journal.SessionError {
	if !parent.Agent.MayStart(agent) {
		return refuse(journal.SessionUnknownDefinition, "%s is not a delegate of %s, which has %s",
			quote(agent), parent.ID, enumerate(parent.Agent.Delegates))
	}
	if definition := s.Agent(agent); definition.Mode(mode) == nil {
		var modes []identity.ModeName
		for _, known := range definition.Modes[1:] {
			modes = append(modes, known.Name)
		}
		return refuse(journal.SessionUnknownMode, "%s is not a mode of %s, which has %s", quote(mode), agent, enumerate(modes))
	}
	switch limits := &s.Rig.Limits; {
	case parent.Level >= limits.Depth:
		return exceed(journal.SessionLoopDepthExceeded, "", parent.Level, limits.Depth, "%s is at level %d of %d", parent.ID)
	case len(parent.Children) >= limits.Quota:
		return exceed(journal.SessionLoopQuotaExceeded, journal.ScopeParent, len(parent.Children), limits.Quota,
			"%s has started %d of %d children", parent.ID)
	case s.Children() >= limits.Total:
		return exceed(journal.SessionLoopQuotaExceeded, journal.ScopeSession, s.Children(), limits.Total,
			"%s has started %d of %d children", "the session")
	}
	return nil
}

// checkTarget finds the loop that any request but a start is about. A status
// with no child has none.
func checkTarget(s *view.State, parent *view.Loop, r *journal.Request) (*view.Loop, *journal.SessionError) {
	if r.Action == journal.ActionStatus && r.Target == "" {
		return nil, nil
	}
	id := r.Target
	if parent != nil && id.Short() == id {
		id = parent.ID + "/" + id
	}
	target := s.Loop(id)
	switch {
	case target == nil || target.Parent != parent:
		return nil, refuse(journal.SessionLoopNotOwned, "%s is not a child of %s", quote(r.Target), r.Parent)
	case target.State() == journal.LoopStopped && r.Action == journal.ActionSend, target.Closed() && r.Action == journal.ActionInterrupt:
		return nil, closedError(target)
	case r.Action.CarriesMessage() && target.Queued >= s.Rig.Limits.Queue:
		return nil, exceed(journal.SessionQueueFull, "", target.Queued, s.Rig.Limits.Queue, "%s has %d of %d messages queued", target.ID)
	}
	return target, nil
}

// checkModelCall says why l may not call its model again.
func checkModelCall(s *view.State, l *view.Loop) *journal.SessionError {
	switch {
	case l.Lost > 0:
		return nil // the call passed before the crash, and is only made again
	case s.Steps(l) >= s.StepLimit(l):
		return exceed(journal.SessionStepLimitExceeded, "", s.Steps(l), s.StepLimit(l), "%s has made %d of %d model calls", l.ID)
	}
	// Calls under way are left out, since a script says what one used only at its end.
	return checkBudgets(s, l, 0, func(spend view.Spend) float64 { return spend.Ended })
}

// CheckRequest says why a model call of l that has already used something may make no further request.
func CheckRequest(s *view.State, l *view.Loop) error {
	return asError(checkBudgets(s, l, l.Uncharged.Total(), func(spend view.Spend) float64 { return spend.Dollars }))
}

func checkBudgets(s *view.State, l *view.Loop, moreTokens int64, dollars func(view.Spend) float64) *journal.SessionError {
	const spent = "%s has used %d of %d tokens"
	switch limits := &s.Rig.Limits; {
	case limits.Tokens > 0 && s.Tokens+moreTokens >= limits.Tokens:
		return exceed(journal.SessionBudgetExceeded, journal.ScopeSession, s.Tokens+moreTokens, limits.Tokens, spent, "the session")
	case limits.Cost > 0 && dollars(s.Spend) >= limits.Cost:
		return overspent(journal.ScopeSession, dollars(s.Spend), limits.Cost, "the session")
	}
	for owner := l; owner != nil; owner = owner.Parent {
		if budget := owner.Agent.Tokens; budget > 0 && owner.Tokens+moreTokens >= budget {
			return exceed(journal.SessionBudgetExceeded, journal.ScopeLoop, owner.Tokens+moreTokens, budget, spent, owner.ID)
		}
		if budget := owner.Agent.Cost; budget > 0 && dollars(owner.Spend) >= budget {
			return overspent(journal.ScopeLoop, dollars(owner.Spend), budget, owner.ID)
		}
	}
	return nil
}

func overspent(scope journal.Scope, spent, limit float64, owner identity.LoopID) *journal.SessionError {
	return &journal.SessionError{
		Kind: journal.SessionBudgetExceeded, Scope: scope, Detail: fmt.Sprintf("%s has spent %s of %s", owner, trace.Dollars(spent), trace.Dollars(limit)),
	}
}

// takesNumber reports whether a refused request counts as a message.
func takesNumber(r *journal.Request, err *journal.SessionError) bool {
	return isMessage(r) && err.Kind != journal.SessionClosing && err.Kind != journal.SessionInvalidProvenance
}

func closedError(l *view.Loop) *journal.SessionError {
	return refuse(journal.SessionLoopClosed, "%s is %s", l.ID, l.State())
}

func refuse(kind journal.ErrorKind, format string, values ...any) *journal.SessionError {
	return &journal.SessionError{Kind: kind, Detail: fmt.Sprintf(format, values...)}
}

// exceed words a limit that was hit. format takes the owner, used and limit.
func exceed[N int | int64](kind journal.ErrorKind, scope journal.Scope, used, limit N, format string, owner identity.LoopID) *journal.SessionError {
	return &journal.SessionError{
		Kind: kind, Scope: scope, Used: int64(used), Limit: int64(limit), Detail: fmt.Sprintf(format, owner, used, limit),
	}
}

func blank[T ~string](text T) bool { return strings.TrimSpace(string(text)) == "" }

// quote shows a name that a model or user made up, which may be of any size.
func quote[T ~string](name T) string { return strconv.Quote(plain.Prefix(string(name), 200)) }

func enumerate[T ~string](names []T) string {
	const most = 20
	if len(names) == 0 {
		return "none"
	}
	var words []string
	for _, name := range names[:min(len(names), most)] {
		words = append(words, string(name))
	}
	if len(names) > most {
		words = append(words, fmt.Sprintf("and %d more", len(names)-most))
	}
	return strings.Join(words, ", ")
}
