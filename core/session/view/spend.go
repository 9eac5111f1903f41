package view

import (
	"math"

	"github.com/rigdeck/rigdeck/core/loop"
)

// MaxTokens bounds each count of one model call, so that no sum overflows.
const MaxTokens = 1 << 40

// Spend is what some model calls have cost.
type Spend struct {
	// Dollars is only a part of the cost if Unpriced, which says that some tokens had no price.
	Dollars  float64
	Unpriced bool
	// Estimated says that some of the tokens were not reported by a service.
	Estimated bool
}

// Known returns the whole cost, or zero if that is not known.
func (s Spend) Known() float64 {
	if s.Unpriced {
		return 0
	}
	return s.Dollars
}

func (s Spend) plus(usage loop.Usage) Spend {
	// Rounding keeps ten times $0.10 from falling short of a limit of $1.
	const billion = 1e9
	return Spend{math.Round((s.Dollars+usage.Cost)*billion) / billion, s.Unpriced || usage.Unpriced(), s.Estimated || usage.Estimated}
}

func inRange(usage loop.Usage) bool {
	return min(usage.Input, usage.Output, usage.Cached, usage.CacheWrite) >= 0 && max(usage.Input, usage.Output, usage.Cached, usage.CacheWrite) <= MaxTokens &&
		usage.Cost >= 0 && usage.Cost <= MaxTokens
}

// charge counts the usage of a model call that has ended or been cancelled.
func (s *State) charge(l *Loop, usage loop.Usage) {
	usage = usage.Plus(l.Uncharged)
	set(s, &l.Uncharged, loop.Usage{})
	tokens := usage.Total()
	if tokens == 0 && usage.Cost == 0 {
		return
	}
	set(s, &l.OwnTokens, l.OwnTokens+tokens)
	set(s, &s.Tokens, s.Tokens+tokens)
	set(s, &s.Spend, s.Spend.plus(usage))
	for owner := l; owner != nil; owner = owner.Parent {
		set(s, &owner.Tokens, owner.Tokens+tokens)
		set(s, &owner.Spend, owner.Spend.plus(usage))
	}
}
