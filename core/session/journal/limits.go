package journal

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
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
	// Cost bounds the session's cost, in US dollars. By default nothing does.
	Cost float64 `json:"cost,omitempty"`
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
		if l.field(i).IsZero() {
			l.field(i).Set(base.field(i))
		}
	}
	return l
}

// Without returns the limits with each field that base has too set to zero.
func (l Limits) Without(base Limits) Limits {
	for i := range limitKeys {
		if l.field(i).Equal(base.field(i)) {
			l.field(i).SetZero()
		}
	}
	return l
}

// Set changes the limit with that key, as a person has written it.
func (l *Limits) Set(key, written string) error {
	index := slices.Index(limitKeys, key)
	if index < 0 {
		return fmt.Errorf("there is no limit %q%s", key, suggest.Hint(key, limitKeys))
	}
	if l.field(index).CanFloat() {
		dollars, err := strconv.ParseFloat(strings.TrimPrefix(written, "$"), 64)
		if err != nil || dollars == 0 || !(Limit{key, dollars}).Valid() {
			return fmt.Errorf("%s needs a number of dollars above 0, such as 2.50", key)
		}
		l.field(index).SetFloat(dollars)
		return nil
	}
	value, err := strconv.ParseInt(written, 10, 0)
	if err != nil {
		return fmt.Errorf("%s needs a whole number from 1 up", key)
	} else if value < 1 {
		return fmt.Errorf("%s must be at least 1; %s", key, ZeroLimitAdvice)
	}
	l.field(index).SetInt(value)
	return nil
}

// Limit is one of the Limits, under its key.
type Limit struct {
	Key   string
	Value float64
}

// Valid reports whether the value is a number, and not negative.
func (l Limit) Valid() bool { return l.Value >= 0 && !math.IsInf(l.Value, 0) }

// Text returns the value as a person would write it.
func (l Limit) Text() string { return strconv.FormatFloat(l.Value, 'f', -1, 64) }

// List returns the limits in the order of their fields.
func (l Limits) List() []Limit {
	all := make([]Limit, len(limitKeys))
	for i, key := range limitKeys {
		all[i] = Limit{key, l.field(i).Convert(reflect.TypeFor[float64]()).Float()}
	}
	return all
}
