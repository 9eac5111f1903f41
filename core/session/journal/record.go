package journal

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"time"
)

// Format is the version of the stored form that this build writes.
//
// In every format a record starts with a big-endian CRC-32C of the rest, and
// then the format as a varint. In format 1 there follow the first event's
// position and, for each event, its tag, the time since the event before, its
// final flag and its fields (see layout.go).
const Format = 1

const checksumSize = 4

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// Encode makes a record of one or more consecutive events, reusing buffer.
func Encode(buffer []byte, events []Event) (Record, error) {
	c := coder{data: append(buffer[:0], make([]byte, checksumSize)...)}
	format, first := Format, events[0].Seq
	number(&c, &format)
	number(&c, &first)
	var previous time.Duration
	for i := range events {
		event := &events[i]
		kind, gap := event.Body.tag(), event.At-previous
		number(&c, &kind)
		number(&c, &gap)
		flag(&c, &event.Final)
		event.Body.code(&c)
		previous = event.At
	}
	binary.BigEndian.PutUint32(c.data, crc32.Checksum(c.data[checksumSize:], castagnoli))
	return Record{Last: events[len(events)-1].Seq, Data: c.data}, c.err
}

// decodeFrom appends a record's events to events. The record must start at
// next or, if it is the first one read, hold next.
func decodeFrom(events []Event, record Record, next Seq, first bool) ([]Event, error) {
	events, err := decode(events, record.Data)
	switch {
	case errors.Is(err, SessionFormatTooNew):
		return nil, err
	case err != nil:
		return nil, Damaged(next, err)
	}
	start, end := events[0].Seq, events[len(events)-1].Seq
	if end != record.Last || end < next || start > next || start < 1 || start < next && !first {
		return nil, Damaged(next, fmt.Errorf("the next record holds events %d to %d", start, end))
	}
	return events, nil
}

func decode(events []Event, data []byte) ([]Event, error) {
	if len(data) < checksumSize || binary.BigEndian.Uint32(data) != crc32.Checksum(data[checksumSize:], castagnoli) {
		return nil, errors.New("the record's checksum does not match")
	}
	c := coder{reading: true, data: data[checksumSize:]}
	var format int
	if number(&c, &format); format > Format {
		return nil, TooNew(format)
	} else if format < 1 {
		return nil, fmt.Errorf("unknown format %d", format)
	}
	var event Event
	for number(&c, &event.Seq); len(c.data) > 0; event.Seq++ {
		var kind tag
		var gap time.Duration
		number(&c, &kind)
		number(&c, &gap)
		flag(&c, &event.Final)
		if kind < 0 || int(kind) >= len(kinds) {
			return nil, fmt.Errorf("unknown event tag %d", kind)
		}
		event.At += gap
		event.Body = kinds[kind].blank()
		event.Body.code(&c)
		events = append(events, event)
	}
	if c.err == nil && !event.Final {
		return nil, errors.New("the record ends inside a decision")
	}
	return events, c.err
}

// TooNew returns the error for a journal of a later format than this build's.
func TooNew(format int) *SessionError {
	return &SessionError{
		Kind:   SessionFormatTooNew,
		Detail: fmt.Sprintf("the journal has format %d and this rigdeck reads up to format %d; upgrade rigdeck", format, Format),
	}
}
