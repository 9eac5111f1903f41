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
}

// Total is what budgets are charged.
func (u Usage) Total() int64 { return u.Input + u.Output }

// Plus returns the usage of two calls together.
func (u Usage) Plus(other Usage) Usage {
	return Usage{u.Input + other.Input, u.Output + other.Output, u.Cached + other.Cached, u.CacheWrite + other.CacheWrite, u.Estimated || other.Estimated}
}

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
