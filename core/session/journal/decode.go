package journal

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"math"
	"reflect"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/encoding/protowire"
)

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
	if len(data) < crc32.Size || binary.BigEndian.Uint32(data) != crc32.Checksum(data[crc32.Size:], castagnoli) {
		return nil, errors.New("the record's checksum does not match")
	}
	d := decoder{data: data[crc32.Size:], layouts: layouts()}
	format, read := d.signed(), (*decoder).event
	switch {
	case format > Format:
		return nil, TooNew(int(format))
	case format < 1:
		return nil, fmt.Errorf("unknown format %d", format)
	case format == 1:
		read = (*decoder).format1Event
	}
	var event Event
	for event.Seq = Seq(d.signed()); len(d.data) > 0; event.Seq++ {
		read(&d, &event)
		events = append(events, event)
	}
	if d.err == nil && !event.Final {
		return nil, errors.New("the record ends inside a decision")
	}
	return events, d.err
}

// NoEvents returns the error for a journal that lacks even its first event.
func NoEvents() error { return Damaged(1, errors.New("it has no events")) }

// TooNew returns the error for a journal of a later format than this build's.
func TooNew(format int) *SessionError {
	return tooNew(fmt.Sprintf("format %d and this rigdeck reads up to format %d", format, Format))
}

func tooNew(what string) *SessionError {
	return &SessionError{Kind: SessionFormatTooNew, Detail: "the journal has " + what + "; upgrade rigdeck"}
}

// Unmarshal reads JSON that a journal holds. A key that this build does not know may
// be a limit that it would fail to keep, so that is SessionFormatTooNew.
func Unmarshal(data []byte, into any) error {
	strict := json.NewDecoder(bytes.NewReader(data))
	strict.DisallowUnknownFields()
	err := strict.Decode(into)
	if key, unknown := strings.CutPrefix(fmt.Sprint(err), "json: unknown field "); unknown {
		return tooNew("the key " + key + ", which this rigdeck does not know")
	}
	return err
}

// decoder consumes data. After an error it has none left, and gives zeros.
type decoder struct {
	data     []byte
	layouts  map[protowire.Number]*layout
	lastID   string
	lastText string
	err      error
}

var errMalformed = errors.New("a field of the record is cut short or malformed")

func (d *decoder) fail(err error) {
	if d.err == nil && err != nil {
		d.data, d.err = nil, err
	}
}

// take consumes size bytes. Package protowire gives a negative size for bad data.
func (d *decoder) take(size int) (taken []byte) {
	if size < 0 || size > len(d.data) {
		d.fail(errMalformed)
		return nil
	}
	taken, d.data = d.data[:size], d.data[size:]
	return taken
}

func (d *decoder) unsigned() uint64 {
	value, size := protowire.ConsumeVarint(d.data)
	d.take(size)
	return value
}

func (d *decoder) signed() int64 { return protowire.DecodeZigZag(d.unsigned()) }

func (d *decoder) event(event *Event) {
	event.At += time.Duration(d.signed())
	event.Final = d.unsigned() != 0
	number, wire := protowire.DecodeTag(d.unsigned())
	if l := d.layouts[number]; wire != protowire.StartGroupType {
		d.fail(errMalformed)
	} else if l == nil {
		event.Body = &Skipped{number, slices.Clone(d.skip(number, wire, "an event"))}
	} else {
		body := reflect.New(l.of)
		d.group(number, l, body.Elem())
		event.Body, _ = reflect.TypeAssert[Body](body)
	}
}

// skip passes over what this build does not know, if its number says that it may.
func (d *decoder) skip(number protowire.Number, wire protowire.Type, what string) []byte {
	if number < 1 {
		d.fail(errMalformed)
	} else if number < firstSkippable {
		d.fail(tooNew(fmt.Sprintf("%s numbered %d, which this rigdeck does not know", what, number)))
	}
	return d.take(protowire.ConsumeFieldValue(number, wire, d.data))
}

func (d *decoder) group(own protowire.Number, l *layout, value reflect.Value) {
	for d.err == nil {
		number, wire := protowire.DecodeTag(d.unsigned())
		if wire == protowire.EndGroupType && number == own {
			return
		}
		if f := l.find(number); f == nil {
			d.skip(number, wire, "a field of "+l.of.Name())
		} else if wire != f.form.wireType() {
			d.fail(errMalformed)
		} else {
			d.field(f, value.Field(f.index))
		}
	}
}

func (l *layout) find(number protowire.Number) *field {
	for i := range l.fields {
		if l.fields[i].number == number {
			return &l.fields[i]
		}
	}
	return nil
}

func (d *decoder) field(f *field, value reflect.Value) {
	switch f.form {
	case asNumber, asFloat, asFlag, asWord, asTime:
		d.setNumber(f, value, d.signed())
	case asText, asSkippableText, asBytes, asJSON:
		d.setBytes(f, value, d.take(int(d.unsigned())))
	case asLoopID, asRepeat:
		stored := d.take(int(d.unsigned()))
		if n, size := protowire.ConsumeVarint(stored); size < 0 {
			d.fail(errMalformed)
		} else if f.form == asLoopID {
			value.SetString(d.loopID(n, stored[size:]))
		} else {
			value.SetString(d.repeat(n, stored[size:]))
		}
	case asStruct, asPointer, asList:
		d.group(f.number, f.nested, nestedValue(f, value))
	}
}

// nestedValue returns the struct to read into: a field, what it points to, or its next item.
func nestedValue(f *field, value reflect.Value) reflect.Value {
	switch f.form {
	case asPointer:
		value.Set(reflect.New(f.nested.of))
		return value.Elem()
	case asList:
		value.Grow(1)
		value.SetLen(value.Len() + 1)
		return value.Index(value.Len() - 1)
	}
	return value
}

func (d *decoder) setNumber(f *field, value reflect.Value, n int64) {
	switch {
	case n == 0:
	case f.form == asNumber:
		value.SetInt(n)
	case f.form == asFloat:
		value.SetFloat(math.Float64frombits(uint64(n)))
	case f.form == asFlag:
		value.SetBool(true)
	case f.form == asTime:
		value.Set(reflect.ValueOf(time.Unix(0, n).UTC()))
	case n < 0:
		d.fail(errMalformed)
	case n >= int64(len(f.words)):
		d.fail(tooNew(fmt.Sprintf("a %s numbered %d, which this rigdeck does not know", value.Type().Name(), n)))
	default:
		value.SetString(f.words[n])
	}
}

func (d *decoder) setBytes(f *field, value reflect.Value, stored []byte) {
	switch {
	case len(stored) == 0:
	case f.form == asText:
		d.lastText = string(stored)
		value.SetString(d.lastText)
	case value.Kind() == reflect.String:
		value.SetString(string(stored))
	case f.form == asBytes:
		value.SetBytes(slices.Clone(stored))
	default:
		d.fail(Unmarshal(stored, value.Addr().Interface()))
	}
}

func (d *decoder) repeat(start uint64, rest []byte) string {
	switch {
	case start == 0:
		return string(rest)
	case start-1 > uint64(len(rest)):
		d.fail(errMalformed)
		return ""
	}
	return string(rest[:start-1]) + d.lastText + string(rest[start-1:])
}

func (d *decoder) loopID(shared uint64, rest []byte) string {
	switch {
	case shared > uint64(len(d.lastID)):
		d.fail(errors.New("an id shares more than the last one has"))
		return ""
	case len(rest) == 0:
		return d.lastID[:shared]
	}
	d.lastID = d.lastID[:shared] + string(rest)
	return d.lastID
}
