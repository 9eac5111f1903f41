package journal

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"math"
	"reflect"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/encoding/protowire"
)

// Format is the version of the stored form that this build writes. Each record has
// its own, so a journal of format 1 simply goes on in format 2.
//
// In every format a record starts with a big-endian CRC-32C of the rest, and then the
// format and the first event's position as zigzag varints. In format 2 each event is
// then the time since the one before, its final flag, and a Protocol Buffers group that
// has the event's number, and holds those of its fields that are not zero.
const Format = 2

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// Encode makes a record of one or more consecutive events, reusing buffer.
func Encode(buffer []byte, events []Event) (Record, error) {
	e := encoder{data: append(buffer[:0], make([]byte, crc32.Size)...)}
	e.data = binary.AppendVarint(binary.AppendVarint(e.data, Format), int64(events[0].Seq))
	known, previous := layouts(), time.Duration(0)
	for _, event := range events {
		e.data = protowire.AppendVarint(binary.AppendVarint(e.data, int64(event.At-previous)), protowire.EncodeBool(event.Final))
		number := event.Body.kind().number
		if skipped, is := event.Body.(*Skipped); is {
			e.data = append(protowire.AppendTag(e.data, number, protowire.StartGroupType), skipped.fields...)
		} else {
			e.group(number, known[number], reflect.ValueOf(event.Body).Elem())
		}
		previous = event.At
	}
	binary.BigEndian.PutUint32(e.data, crc32.Checksum(e.data[crc32.Size:], castagnoli))
	return Record{Last: events[len(events)-1].Seq, Data: e.data}, e.err
}

type encoder struct {
	data     []byte
	lastID   string
	lastText string
	err      error
}

func (e *encoder) group(number protowire.Number, l *layout, value reflect.Value) {
	e.data = protowire.AppendTag(e.data, number, protowire.StartGroupType)
	for i := range l.fields {
		e.field(&l.fields[i], value.Field(l.fields[i].index))
	}
	e.data = protowire.AppendTag(e.data, number, protowire.EndGroupType)
}

func (e *encoder) field(f *field, value reflect.Value) {
	switch f.form {
	case asNumber:
		e.number(f, value.Int())
	case asFloat:
		e.number(f, int64(math.Float64bits(value.Float())))
	case asFlag:
		e.number(f, int64(protowire.EncodeBool(value.Bool())))
	case asWord:
		index := slices.Index(f.words, value.String())
		if e.number(f, int64(index)); index < 0 {
			e.err = fmt.Errorf("unknown %s %q", value.Type(), value)
		}
	case asTime:
		if at, _ := reflect.TypeAssert[time.Time](value); !at.IsZero() {
			e.number(f, at.UnixNano())
		}
	case asText:
		e.lastText = cmp.Or(value.String(), e.lastText)
		fallthrough
	case asSkippableText:
		appendText(e, f, value.String())
	case asRepeat:
		e.repeat(f, value.String())
	case asBytes:
		appendText(e, f, value.Bytes())
	case asLoopID:
		e.loopID(f, value.String())
	case asJSON:
		if !value.IsZero() {
			encoded, _ := json.Marshal(value.Interface()) // plain data always encodes
			appendText(e, f, encoded)
		}
	case asStruct:
		start := len(e.data)
		if e.group(f.number, f.nested, value); len(e.data)-start == 2*protowire.SizeTag(f.number) {
			e.data = e.data[:start] // it is all zeros
		}
	case asPointer:
		if !value.IsNil() {
			e.group(f.number, f.nested, value.Elem())
		}
	case asList:
		for i := range value.Len() {
			e.group(f.number, f.nested, value.Index(i))
		}
	}
}

func (e *encoder) number(f *field, n int64) {
	if n != 0 {
		e.data = binary.AppendVarint(protowire.AppendTag(e.data, f.number, protowire.VarintType), n)
	}
}

func appendText[Text string | []byte](e *encoder, f *field, text Text) {
	if len(text) > 0 {
		e.data = append(e.startBytes(f, len(text)), text...)
	}
}

func (e *encoder) startBytes(f *field, size int) []byte {
	if room := size + 256; cap(e.data)-len(e.data) < room {
		// append grows a large slice by a quarter, and would copy a big commit five times.
		e.data = slices.Grow(e.data, max(room, len(e.data)))
	}
	return protowire.AppendVarint(protowire.AppendTag(e.data, f.number, protowire.BytesType), uint64(size))
}

func (e *encoder) repeat(f *field, text string) {
	if text == "" {
		return
	}
	before, after, found := strings.Cut(text, e.lastText)
	start := uint64(0)
	if found {
		start = uint64(len(before)) + 1
	}
	e.data = protowire.AppendVarint(e.startBytes(f, protowire.SizeVarint(start)+len(before)+len(after)), start)
	e.data = append(append(e.data, before...), after...)
}

func (e *encoder) loopID(f *field, id string) {
	if id == "" {
		return
	}
	shared := min(len(id), len(e.lastID))
	if id[:shared] != e.lastID[:shared] {
		for shared = 0; id[shared] == e.lastID[shared]; {
			shared++
		}
	}
	size := protowire.SizeVarint(uint64(shared)) + len(id) - shared
	e.data = append(protowire.AppendVarint(e.startBytes(f, size), uint64(shared)), id[shared:]...)
	// An ancestor's id is the start of the last one, which may serve again.
	if shared < len(id) {
		e.lastID = id
	}
}
