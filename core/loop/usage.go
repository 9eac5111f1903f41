package loop

import "cmp"

// Usage counts the tokens of a model call.
type Usage struct {
	// Input includes Cached, which were read from a prompt cache, and CacheWrite.
	Input      int64 `json:"input,omitempty" journal:"1"`
	Output     int64 `json:"output,omitempty" journal:"2"`
	Cached     int64 `json:"cached,omitempty" journal:"3"`
	CacheWrite int64 `json:"cache_write,omitempty" journal:"4"`
	// Estimated says that the service did not report all of these counts.
	Estimated bool `json:"estimated,omitempty" journal:"5"`
	// Cost is in US dollars, and is known only if Priced is set. A session fills both in from
	// the model's Price, unless the Client has.
	Cost   float64 `json:"cost,omitempty" journal:"6"`
	Priced bool    `json:"priced,omitempty" journal:"7"`
}

// Total is what budgets are charged.
func (u Usage) Total() int64 { return u.Input + u.Output }

// Plus returns the usage of two calls together.
func (u Usage) Plus(other Usage) Usage {
	return Usage{
		Input: u.Input + other.Input, Output: u.Output + other.Output, Cached: u.Cached + other.Cached, CacheWrite: u.CacheWrite + other.CacheWrite,
		Estimated: u.Estimated || other.Estimated, Cost: u.Cost + other.Cost, Priced: (u.Priced || other.Priced) && !u.Unpriced() && !other.Unpriced(),
	}
}

// Unpriced reports whether some tokens have a cost that is not known.
func (u Usage) Unpriced() bool { return u.Total() > 0 && !u.Priced }

// Price is what a model's tokens cost, in US dollars per million. A Cached or CacheWrite of
// zero means the price of Input.
type Price struct {
	Input      float64 `json:"input"`
	Output     float64 `json:"output"`
	Cached     float64 `json:"cached,omitempty"`
	CacheWrite float64 `json:"cache_write,omitempty"`
}

// Of returns the cost of that usage, in US dollars.
func (p Price) Of(u Usage) float64 {
	return (float64(max(u.Input-u.Cached-u.CacheWrite, 0))*p.Input + float64(u.Output)*p.Output +
		float64(u.Cached)*cmp.Or(p.Cached, p.Input) + float64(u.CacheWrite)*cmp.Or(p.CacheWrite, p.Input)) / 1e6
}

// Estimate returns the usage of a request and a reply of those sizes, at four bytes a token,
// which is about right for English and code.
func Estimate(requestBytes, replyBytes int) Usage {
	return Usage{Input: int64(requestBytes / 4), Output: int64(replyBytes / 4), Estimated: true}
}
