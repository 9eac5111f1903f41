package journal

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/rigdeck/rigdeck/internal/suggest"
)

// Limits bound a session. A zero field takes its default. A field's JSON key is also
// its key in files and flags.
type Limits struct {
	// Depth bounds the levels of the tree, the primer's included. Default 3.
	Depth int `json:"depth,omitempty"`
	// Quota bounds the children that one parent may ever start. Default 64.
	Quota int `json:"quota,omitempty"`
	// Total bounds the children in the session. Default 256, or Quota if larger.
	Total int `json:"total,omitempty"`
	// Queue bounds the queued messages at one loop. Default 64.
	Queue int `json:"queue,omitempty"`
	// ResponseBytes bounds the response text handed to a parent. Default 65536.
	ResponseBytes int `json:"response_bytes,omitempty"`
	// Steps bounds one loop's model calls since a primer last took up a user
	// message. Default 200.
	Steps int `json:"steps,omitempty"`
	// Parallel bounds the model calls in flight. Default 16.
	Parallel int `json:"parallel,omitempty"`
	// Tokens bounds the session's tokens. By default nothing does.
	Tokens int64 `json:"tokens,omitempty"`
}

// ZeroLimitAdvice ends the error for a limit that a person has written as 0, which
// could mean "none allowed", "no limit" or "the default".
const ZeroLimitAdvice = "leave it out for the default, or set depth to 1 to forbid delegation"

// WithDefaults returns the limits with each zero field set to its default.
func (l Limits) WithDefaults() Limits {
	return l.Over(Limits{Depth: 3, Quota: 64, Total: max(256, l.Quota), Queue: 64, ResponseBytes: 65536, Steps: 200, Parallel: 16})
}

var limitKeys = func() (keys []string) {
	for field := range reflect.TypeFor[Limits]().Fields() {
		keys = append(keys, strings.TrimSuffix(field.Tag.Get("json"), ",omitempty"))
	}
	return keys
}()

func (l *Limits) field(index int) reflect.Value { return reflect.ValueOf(l).Elem().Field(index) }

// Over returns the limits with each zero field taken from base.
func (l Limits) Over(base Limits) Limits {
	for i := range limitKeys {
		if l.field(i).Int() == 0 {
			l.field(i).SetInt(base.field(i).Int())
		}
	}
	return l
}

// Without returns the limits with each field that base has too set to zero.
func (l Limits) Without(base Limits) Limits {
	for i := range limitKeys {
		if l.field(i).Int() == base.field(i).Int() {
			l.field(i).SetZero()
		}
	}
	return l
}

// Set changes the limit with that key, as a person asks.
func (l *Limits) Set(key string, value int64) error {
	index := slices.Index(limitKeys, key)
	switch {
	case index < 0:
		return fmt.Errorf("there is no limit %q%s", key, suggest.Hint(key, limitKeys))
	case value < 1:
		return fmt.Errorf("%s must be at least 1; %s", key, ZeroLimitAdvice)
	}
	l.field(index).SetInt(value)
	return nil
}

// Limit is one of the Limits, under its key.
type Limit struct {
	Key   string
	Value int64
}

// List returns the limits in the order of their fields.
func (l Limits) List() []Limit {
	all := make([]Limit, len(limitKeys))
	for i, key := range limitKeys {
		all[i] = Limit{key, l.field(i).Int()}
	}
	return all
}
