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
	// Ended is the part of Dollars that is of calls which have ended.
	Ended float64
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

// plus adds what has just been spent, and the whole cost of a call that has ended.
func (s Spend) plus(spent loop.Usage, ended float64) Spend {
	// Rounding keeps ten times $0.10 from falling short of a limit of $1.
	round := func(dollars float64) float64 { return math.Round(dollars*1e9) / 1e9 }
	return Spend{
		Dollars: round(s.Dollars + spent.Cost), Ended: round(s.Ended + ended), Unpriced: s.Unpriced || spent.Unpriced(), Estimated: s.Estimated || spent.Estimated,
	}
}

func inRange(usage loop.Usage) bool {
	return min(usage.Input, usage.Output, usage.Cached, usage.CacheWrite) >= 0 && max(usage.Input, usage.Output, usage.Cached, usage.CacheWrite) <= MaxTokens &&
		usage.Cost >= 0 && usage.Cost <= MaxTokens
}

// charge counts a model call that has ended or been cancelled, with its last usage.
func (s *State) charge(l *Loop, last loop.Usage) {
	whole := last.Plus(l.Uncharged)
	set(s, &l.Uncharged, loop.Usage{})
	set(s, &l.OwnTokens, l.OwnTokens+whole.Total())
	s.spend(l, last, whole)
}

func (s *State) spend(l *Loop, spent, ended loop.Usage) {
	if spent == (loop.Usage{}) && ended == (loop.Usage{}) {
		return
	}
	set(s, &s.Tokens, s.Tokens+ended.Total())
	set(s, &s.Spend, s.Spend.plus(spent, ended.Cost))
	for owner := l; owner != nil; owner = owner.Parent {
		set(s, &owner.Tokens, owner.Tokens+ended.Total())
		set(s, &owner.Spend, owner.Spend.plus(spent, ended.Cost))
	}
}
