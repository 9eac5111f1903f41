package journal

import (
	"encoding/json"
	"strconv"
	"time"
)

// Seq is an event's position in its journal, from 1.
type Seq int64

// Event is one thing that happened in a session.
type Event struct {
	Seq Seq
	// At is the time since the session began, on the session's clock.
	At time.Duration
	// Final marks the last of the events that one input caused. A session can
	// go on from a final event, and from no other.
	Final bool
	// Body is a pointer to one of this package's event types. Do not change it.
	Body Body
}

// Body is what an Event says. A type switch tells the kinds apart, and the linter
// finds one that misses a kind and has no default.
//
//sumtype:decl
type Body interface{ kind() kind }

// Type is the event's name in JSON, such as "loop_started".
func (e Event) Type() string { return e.Body.kind().name }

// MarshalJSON writes one flat object: seq, type, at_ms and the body's fields.
func (e Event) MarshalJSON() ([]byte, error) {
	body, err := json.Marshal(e.Body)
	if err != nil {
		return nil, err
	}
	out := append(make([]byte, 0, len(body)+64), `{"seq":`...)
	out = strconv.AppendInt(out, int64(e.Seq), 10)
	out = append(append(append(out, `,"type":"`...), e.Type()...), `","at_ms":`...)
	out = strconv.AppendInt(out, e.At.Milliseconds(), 10)
	if len(body) > len("{}") {
		out = append(out, ',')
	}
	return append(out, body[1:]...), nil
}
